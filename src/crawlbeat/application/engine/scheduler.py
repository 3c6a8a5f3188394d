"""Turns due schedules into runs, and says how long to sleep until the next."""

import logging
from collections.abc import Collection
from datetime import datetime

from crawlbeat.application.engine.heartbeat import Heartbeat
from crawlbeat.application.engine.run_writer import RunWriter
from crawlbeat.application.engine.statistics import observe
from crawlbeat.application.unit_of_work import Store, Transaction
from crawlbeat.domain.common.codec import decode
from crawlbeat.domain.common.errors import Unavailable
from crawlbeat.domain.execution.run import JobSpec, Run, RunOptions, Status
from crawlbeat.domain.scheduling.misfires import Firing, Misfire, overdue, plan_firing
from crawlbeat.domain.scheduling.schedule import Schedule


class RunMaker:
    """Makes runs of the given schedules, from their workflows and sellers as they are now."""

    def __init__(self, tx: Transaction, schedules: Collection[Schedule]) -> None:
        self._now = tx.now
        self._definitions = tx.definitions.current({each.workflow_id for each in schedules})
        self._sellers = tx.definitions.sellers({s.seller_id for s in schedules if s.seller_id})

    def __call__(
        self, schedule: Schedule, due: datetime, origin: str = "schedule", run_key: str = ""
    ) -> Run:
        options = RunOptions(
            self._sellers[schedule.seller_id] if schedule.seller_id else None,
            decode(JobSpec, schedule.job | {"id": schedule.job_id}) if schedule.job else None,
            schedule.run_timeout_seconds or None,
        )
        return Run(
            schedule.user_id,
            schedule.workflow_id,
            self._definitions[schedule.workflow_id],
            due,
            self._now,
            origin,
            run_key,
            schedule.id,
            schedule.seller_id,
            options,
        )


def fire_due(tx: Transaction, up_since: datetime, limit: int, taken: list[int]) -> None:
    """Fire a batch: runs, first tasks, outbox rows and next firings.

    `taken` receives the schedules' ids, so that the caller has them even if this fails.
    """
    schedules = tx.schedules.lock_due(limit)
    taken[:] = [schedule.id for schedule in schedules]
    if not schedules:
        return
    run_writer, make = RunWriter(tx, schedules), RunMaker(tx, schedules)
    for schedule in schedules:
        if firing := plan_firing(schedule, tx.now, up_since):
            _fire(run_writer, make, schedule, firing)
    run_writer.save()


def pause_broken(tx: Transaction, schedule_id: int, error: str) -> None:
    """Stop a schedule that cannot fire, and show why."""
    for schedule in tx.schedules.lock([schedule_id]):
        schedule.pause("it could not fire")
        schedule.error = error
        tx.schedules.save_progress([schedule])


def skip_overdue(run_writer: RunWriter, schedule: Schedule, reason: str) -> None:
    """Before a pause, deletion or new timing: account for due times not yet fired."""
    if span := overdue(schedule, run_writer.tx.now):
        misfire = Misfire(*span, schedule.count_due(*span), Status.SKIPPED, reason)
        _record_misfire(run_writer, RunMaker(run_writer.tx, [schedule]), schedule, misfire)
        schedule.last_due_at = misfire.last


def _fire(run_writer: RunWriter, make: RunMaker, schedule: Schedule, firing: Firing) -> None:
    if firing.misfire:
        _record_misfire(run_writer, make, schedule, firing.misfire)
    for due in firing.due:
        if schedule.max_runs is not None and schedule.fired_count >= schedule.max_runs:
            break
        if reason := _make_room(run_writer, schedule, firing):
            _record_misfire(
                run_writer, make, schedule, Misfire(due, due, 1, Status.SKIPPED, reason)
            )
            continue
        schedule.fired_count += 1
        schedule.skips_in_a_row = 0
        run_writer.submit(make(schedule, due))
        lateness = run_writer.tx.now - due - schedule.jitter
        observe(run_writer.tx.counters, "lateness", round(lateness.total_seconds() * 1000))
    schedule.last_due_at = firing.last
    schedule.plan_after(firing.last)


def _make_room(run_writer: RunWriter, schedule: Schedule, firing: Firing) -> str | None:
    """Apply the overlap policy. Returns why this due time is skipped, if it is."""
    if schedule.running_count < schedule.max_instances and not schedule.waiting_count:
        return None
    # A schedule that coalesces keeps one waiting run, however often the scheduler restarts.
    if firing.catching_up and not (schedule.coalesce and schedule.waiting_count):
        return None
    if schedule.overlap == "cancel":
        surplus = schedule.running_count - schedule.max_instances + 1
        for run in run_writer.lock_of_schedule(schedule, Status.RUNNING, max(surplus, 0)):
            run_writer.stop(run, Status.CANCELLED, "a newer run took its place")
        return None
    if schedule.overlap == "queue":
        return "a run was already waiting" if schedule.waiting_count else None
    return "the previous run was still going"


def _record_misfire(
    run_writer: RunWriter, make: RunMaker, schedule: Schedule, misfire: Misfire
) -> None:
    run = make(schedule, misfire.first)
    run.covers, run.covers_until = misfire.count, misfire.last
    run_writer.record_unrun(run, misfire.status, misfire.reason)


log = logging.getLogger(__name__)

BATCH = 500
# How soon a change that another process made is seen.
POLL_SECONDS = 0.25


class Scheduler:
    def __init__(self, store: Store, heartbeat: Heartbeat) -> None:
        self._store = store
        self._heartbeat = heartbeat
        self._batch = BATCH

    def step(self) -> float:
        wait = self._store.read(_seconds_to_next_firing)
        if wait > 0:
            return min(wait, POLL_SECONDS)
        taken: list[int] = []
        try:
            self._store.write(self._fire, taken)
        except Unavailable:
            if taken:  # MySQL hangs up on a batch that is too large for it
                self._batch = max(1, len(taken) // 2)
            raise
        except Exception as error:
            if not taken:
                raise
            # Halve the batch until only the broken schedule is left in it.
            self._batch = max(1, len(taken) // 2)
            if len(taken) == 1:
                log.exception("a schedule cannot fire")
                self._store.write(pause_broken, taken[0], f"{type(error).__name__}: {error}"[:500])
            return 0
        self._batch = min(BATCH, self._batch * 2)
        return 0 if taken else 0.01  # another scheduler has locked what is due

    def _fire(self, tx: Transaction, taken: list[int]) -> None:
        fire_due(tx, self._heartbeat.watched_since(tx.now), self._batch, taken)


def _seconds_to_next_firing(tx: Transaction) -> float:
    moment = tx.schedule_queries.next_firing()
    return (moment - tx.now).total_seconds() if moment else POLL_SECONDS
