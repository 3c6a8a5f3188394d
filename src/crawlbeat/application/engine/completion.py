"""Stores the outcomes of tasks: results, follow-up tasks, retries, and the runs' progress."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from crawlbeat.application.engine.handler import Attempt, Done, LeaseLost
from crawlbeat.application.engine.run_writer import RunWriter
from crawlbeat.application.unit_of_work import Transaction
from crawlbeat.domain.execution.failures import (
    RETRIED,
    ErrorClass,
    HostPaused,
    Postponed,
    TaskFailure,
)
from crawlbeat.domain.execution.run import Run, Status
from crawlbeat.domain.execution.task import CLAIMABLE, MAX_LOST_LEASES, Task, TaskStatus, backoff

MAX_REASON_LENGTH = 1000
_RUNLESS_RETRY_DELAY = 2.0


def complete_tasks(tx: Transaction, attempts: Sequence[Attempt]) -> set[int]:
    """Returns the ids of the tasks whose lease still held. The others write nothing."""
    tasks = [leased.task for leased, _ in attempts]
    _record_host_pauses(tx, attempts)  # a claim locks hosts first too, so they cannot deadlock
    completion = _Completion(tx, tasks)
    held = tx.tasks.lock_leased({task.id: task.lease_token for task in tasks})
    attempts = [attempt for attempt in attempts if attempt[0].task.id in held]
    done = [outcome for _, outcome in attempts if isinstance(outcome, Done)]
    taken = tx.task_queries.existing_keys(
        {new.dedupe_key for outcome in done for new in outcome.follow if new.dedupe_key}
    )
    for hook in tx.hooks.on_tasks_done:
        hook(tx, done)
    for leased, outcome in attempts:
        task = leased.task.copy()
        match outcome:
            case Done():
                completion.succeed(task, outcome, taken)
            case TaskFailure():
                completion.fail_or_retry(task, outcome)
            case Postponed():
                completion.postpone(task, outcome)
            case LeaseLost():
                completion.lose(task)
    completion.save()
    return held


def rescue_expired(tx: Transaction, limit: int) -> int:
    """Requeue the tasks of workers that have gone silent. Returns how many were found."""
    found = tx.task_queries.expired(limit)
    if found:
        completion = _Completion(tx, found)
        held = tx.tasks.lock_leased({task.id: task.lease_token for task in found})
        # Looked at again under the lock: a worker may have renewed its lease meanwhile.
        for task in tx.task_queries.expired(limit * 2):
            if task.id in held:
                completion.lose(task)
        completion.save()
    return len(found)


def fail_queued(tx: Transaction, ids: list[int], kind: ErrorClass, reason: str) -> None:
    """End tasks that will never be worked on."""
    completion = _Completion(tx, tx.task_queries.find(ids))
    tasks = [task for task in tx.tasks.lock(ids) if task.status in CLAIMABLE]
    completion.run_writer.end_tasks([task.id for task in tasks], TaskStatus.FAILED, kind, reason)
    for task in tasks:
        completion.fail(task, kind, reason)
    completion.save()


class _Completion:
    def __init__(self, tx: Transaction, tasks: Sequence[Task]) -> None:
        self.tx = tx
        self.run_writer = RunWriter(tx)
        # Lock runs before tasks, so that exactly one transaction sees a step's last task end.
        self.run_writer.lock({task.run_id for task in tasks if task.run_id})
        self._changed: list[Task] = []
        self._requeued: list[tuple[Task, datetime | None]] = []

    def succeed(self, task: Task, done: Done, taken_keys: set[int]) -> None:
        task.status, task.result = TaskStatus.SUCCESS, done.result
        task.error_class = task.error = None
        self._changed.append(task)
        if done.effect:
            done.effect(self.tx)
        if not (run := self._run_of(task)):
            return
        state = run.steps[task.step]
        state.open -= 1
        state.counts.update(done.counts)
        if done.update:
            done.update(state)
        if task.kind in self.tx.hooks.counted_tasks:
            state.count("done")
        if done.output is not None:
            state.output = done.output
        if done.follow:
            for new in done.follow:
                new.id = 0  # a transaction that deadlocked may have given it one
            admit = self.tx.hooks.step_types[
                self.run_writer.workflow(run).step(task.step).kind
            ].admit
            follow = admit(state, done.follow, taken_keys) if admit else done.follow
            self.run_writer.add_tasks(run, task.step, follow)
        if done.ending:
            state.end(done.ending[0], self.tx.now, done.ending[1])

    def fail_or_retry(self, task: Task, failure: TaskFailure) -> None:
        is_passing = failure.kind in RETRIED or failure.retry_after is not None
        if not is_passing or task.retry_count >= task.max_retries:
            return self.fail(task, failure.kind, failure.reason)
        run = self._run_of(task)
        first = self.run_writer.workflow(run).step(task.step).retry_delay if run else None
        task.retry_count += 1
        delay = backoff(task.retry_count, _RUNLESS_RETRY_DELAY if first is None else first)
        self._set(task, TaskStatus.RETRY, failure.kind, failure.reason)
        return self._requeue(task, max(delay, failure.retry_after or 0))

    def postpone(self, task: Task, postponed: Postponed) -> None:
        is_host = isinstance(postponed, HostPaused)  # the lane waits, so the task needs no delay
        self._set(task, TaskStatus.WAITING, None, postponed.reason)
        self._requeue(task, 0 if is_host else postponed.seconds)

    def lose(self, task: Task) -> None:
        task.lost_leases += 1
        if task.runs_at_most_once:
            self.fail(task, ErrorClass.LEASE, "its worker stopped, and it may run only once")
        elif task.lost_leases >= MAX_LOST_LEASES:
            self.fail(task, ErrorClass.LEASE, f"its worker went silent {task.lost_leases} times")
        else:
            self._set(task, TaskStatus.TIMEOUT, ErrorClass.LEASE, "its worker went silent")
            self._requeue(task, task.delay_after_lost_lease())

    def fail(self, task: Task, kind: ErrorClass, reason: str) -> None:
        self._set(task, TaskStatus.FAILED, kind, reason)
        if run := self._run_of(task):
            state = run.steps[task.step]
            state.open -= 1
            state.count("failed")
            if task.kind not in self.tx.hooks.optional_tasks:
                state.error = state.error or task.error

    def save(self) -> None:
        self.tx.tasks.save(self._changed)
        self.tx.outbox.arm(self._requeued)
        for run in list(self.run_writer.runs.values()):
            if run.status == Status.RUNNING:
                self.run_writer.advance(run)
        self.run_writer.save()

    def _run_of(self, task: Task) -> Run | None:
        return self.run_writer.runs.get(task.run_id or 0)

    def _set(self, task: Task, status: TaskStatus, kind: ErrorClass | None, reason: str) -> None:
        printable = "".join(c if c.isprintable() else " " for c in reason[:MAX_REASON_LENGTH])
        task.status, task.error_class, task.error = status, kind, printable or "no reason given"
        self._changed.append(task)

    def _requeue(self, task: Task, seconds: float) -> None:
        self._requeued.append((task, self.tx.now + timedelta(seconds=seconds) if seconds else None))


def _record_host_pauses(tx: Transaction, attempts: Sequence[Attempt]) -> None:
    pauses: dict[str, HostPaused] = {}
    recovered: set[str] = set()
    for leased, outcome in attempts:
        if host := leased.host:
            if isinstance(outcome, HostPaused):
                pauses[host.name] = outcome
            elif isinstance(outcome, Done) and host.pause_seconds:
                recovered.add(host.name)
    if pauses or recovered:
        hosts = tx.hosts.lock(recovered | pauses.keys())
        for host in hosts:
            if host.name in recovered:
                host.forget_pauses()
            if pause := pauses.get(host.name):
                host.pause(pause.seconds, pause.reason, tx.now)
        tx.hosts.save(hosts)
