"""Recovers expired leases and fails timed-out work."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from crawlbeat.application.engine.completion import fail_queued, rescue_expired
from crawlbeat.application.engine.heartbeat import Heartbeat
from crawlbeat.application.engine.run_writer import RunWriter
from crawlbeat.application.unit_of_work import Store, Transaction
from crawlbeat.domain.execution import run as runs
from crawlbeat.domain.execution.failures import ErrorClass
from crawlbeat.domain.execution.heartbeat import SET_BACK, SILENCE
from crawlbeat.domain.execution.run import Status
from crawlbeat.domain.execution.task import HOST_LANE, JOB_LANE, STEP_LANE

BATCH = 500
_END_OF_TIME = datetime(9000, 1, 1, tzinfo=UTC)
# After a sleep or an outage, live workers get this long to renew before their tasks are taken.
_GRACE_AFTER_WAKING = timedelta(seconds=2)


@dataclass
class Reaper:
    """Each job reads first, and takes write locks only if there is something to do."""

    store: Store
    heartbeat: Heartbeat
    host_patience: float | None  # None leaves the hosts to other processes
    unclaimed_seconds: float
    _followed: datetime | None = None  # the `up_since` at which delays were last corrected

    def step(self) -> float:
        now = self.store.read(lambda tx: tx.now)
        up_since = self.heartbeat.up_since(now)
        up_for = now - up_since
        found = self.end_overdue_runs() + self.give_up_on_hosts()
        if up_for >= _GRACE_AFTER_WAKING:
            found += self.rescue()
            # A jump of the clock resets `up_since`, so correct the delays once for each value.
            if self._followed != up_since and not self.follow_clock():
                self._followed = up_since
        if up_for >= SILENCE:
            found += self.fail_unclaimed()
        return 0.01 if found else 1

    def rescue(self) -> int:
        if not self.store.read(lambda tx: tx.task_queries.expired(1)):
            return 0
        return self.store.write(rescue_expired, BATCH)

    def follow_clock(self) -> int:
        """Corrects delays that were set before the clock went back, or they would last too long."""
        ids = self.store.read(lambda tx: tx.outbox_queries.delayed_after(tx.now + SET_BACK, BATCH))
        if ids:
            self.store.write(lambda tx: tx.outbox.end_delays(ids))
        hosts = self.store.read(lambda tx: tx.host_queries.saved_after(tx.now + SET_BACK, BATCH))
        if hosts:
            self.store.write(lambda tx: tx.hosts.lock(hosts))
        return len(ids) + len(hosts)

    def end_overdue_runs(self) -> int:
        ids = self.store.read(lambda tx: tx.run_queries.past_deadline(20))
        if ids:
            self.store.write(_time_out, ids)
        return len(ids)

    def give_up_on_hosts(self) -> int:
        if (patience := self.host_patience) is None:
            return 0
        hosts = self.store.read(lambda tx: tx.host_queries.waited_for(patience))
        for host in hosts:
            if ids := self.store.read(_queued, HOST_LANE + host.name, _END_OF_TIME):
                reason = f"gave up waiting for the host: {host.pause_reason}"
                self.store.write(fail_queued, ids, ErrorClass.NETWORK, reason)
            else:
                self.store.write(_start_waiting_anew, host.name)
        return len(hosts)

    def fail_unclaimed(self) -> int:
        found = self.store.read(_unclaimed, timedelta(seconds=self.unclaimed_seconds))
        for lane, ids in found.items():
            reason = f"no running process can run {lane.partition(':')[2]}"
            self.store.write(fail_queued, ids, ErrorClass.VALIDATION, reason)
        return len(found)


def _time_out(tx: Transaction, run_ids: list[int]) -> None:
    run_writer, now = RunWriter(tx), tx.now.timestamp()
    for run in run_writer.lock(run_ids):
        if run.status != Status.RUNNING:
            continue
        if (runs.run_deadline(run) or now + 1) <= now:
            run_writer.stop(run, Status.FAILED, f"timed out after {run.options.timeout} s")
            continue
        for step in run_writer.workflow(run).steps:
            if (runs.step_deadline(run, step) or now + 1) <= now:
                reason = f"timed out after {step.timeout:g} s"
                run_writer.stop_step(run, step.name, Status.FAILED, reason)
        run_writer.advance(run)
    run_writer.save()


def _queued(tx: Transaction, lane: str, since: datetime) -> list[int]:
    return tx.outbox_queries.waiting_since(lane, since, BATCH)


def _start_waiting_anew(tx: Transaction, name: str) -> None:
    hosts = tx.hosts.lock([name])
    hosts[0].forget_pauses()
    tx.hosts.save(hosts)


def _unclaimed(tx: Transaction, patience: timedelta) -> dict[str, list[int]]:
    lanes = {lane for lane in tx.outbox_queries.lanes() if lane.startswith((JOB_LANE, STEP_LANE))}
    for instance in tx.instance_queries.seen_since(tx.now - SILENCE) if lanes else ():
        lanes -= set(instance.functions)
    return {lane: ids for lane in lanes if (ids := _queued(tx, lane, tx.now - patience))}
