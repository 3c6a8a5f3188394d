"""Starts, cancels and retries runs for users. Callers check permissions first."""

from dataclasses import replace
from datetime import datetime
from hashlib import sha256

from crawlbeat.application.engine.run_writer import RunWriter
from crawlbeat.application.engine.scheduler import RunMaker
from crawlbeat.application.engine.statistics import uncount_ending
from crawlbeat.application.unit_of_work import Transaction
from crawlbeat.domain.common.errors import Conflict, Invalid, NotFound
from crawlbeat.domain.common.ids import new_uuid
from crawlbeat.domain.execution.run import OPEN, Pruned, Run, RunOptions, Status, StepState
from crawlbeat.domain.execution.task import TaskStatus
from crawlbeat.domain.scheduling.schedule import TICK, Schedule

MAX_BACKFILL = 1000


def start(
    tx: Transaction,
    user_id: int,
    workflow_id: int,
    seller_id: int | None = None,
    options: RunOptions | None = None,
) -> Run:
    """Run a workflow now, without a schedule."""
    options = options or RunOptions()
    if seller_id:
        options = replace(options, seller=tx.definitions.sellers([seller_id])[seller_id])
    definition_id = tx.definitions.current([workflow_id])[workflow_id]
    run = Run(user_id, workflow_id, definition_id, tx.now, tx.now, "manual")
    run.seller_id, run.options = seller_id, options
    run_writer = RunWriter(tx)
    run_writer.submit(run)
    run_writer.save()
    return run


def trigger(tx: Transaction, schedule_id: int, idempotency_key: str | None = None) -> Run:
    schedule = _lock_schedule(tx, schedule_id)
    run_key = sha256(idempotency_key.encode()).hexdigest() if idempotency_key else new_uuid()
    if idempotency_key and (earlier := tx.run_queries.with_key(schedule_id, run_key)):
        return earlier
    _refuse_if_inactive(schedule)
    _refuse_if_full(schedule)
    run = RunMaker(tx, [schedule])(schedule, tx.now, "manual", run_key)
    run_writer = RunWriter(tx, [schedule])
    run_writer.submit(run)
    run_writer.save()
    return run


def backfill(tx: Transaction, schedule_id: int, start: datetime, end: datetime) -> list[Run]:
    """One run for each time that the trigger gives in a past range. They go one after another."""
    schedule = _lock_schedule(tx, schedule_id)
    if end > tx.now or end < start:
        raise Invalid("the range must lie in the past and not end before it starts", field="end")
    run_writer, make, run_key = RunWriter(tx, [schedule]), RunMaker(tx, [schedule]), new_uuid()
    made: list[Run] = []
    for due in schedule.times_between(start - TICK, end):
        if schedule.waiting_count >= MAX_BACKFILL or len(made) == MAX_BACKFILL:
            raise Invalid(
                f"at most {MAX_BACKFILL} runs may wait; choose a shorter range", field="end"
            )
        made.append(make(schedule, due, "backfill", run_key))
        run_writer.submit(made[-1])
    run_writer.save()
    return made


def cancel(tx: Transaction, run_id: int, reason: str = "cancelled by a user") -> Run:
    run_writer, run = _lock_run(tx, run_id)
    if run.status not in (*OPEN, Status.CANCELLED):
        raise Conflict(f"the run has ended already, as {run.status}", code="RUN_ENDED")
    if run.status in OPEN:
        run_writer.stop(run, Status.CANCELLED, reason)
        run_writer.save()
    return run


def retry(tx: Transaction, run_id: int) -> Run:
    """Repeat the tasks that failed or were cancelled, under their old idempotency keys."""
    run_writer, run = _lock_run(tx, run_id)
    if run.status not in (Status.FAILED, Status.PARTIAL, Status.CANCELLED):
        raise Conflict(f"a {run.status} run has nothing to retry", code="NOTHING_TO_RETRY")
    _reopen(run_writer, run)
    for name, state in run.steps.items():
        if state.status != Status.COMPLETED:
            _retry_step(run_writer, run, name)
    run.tasks_pruned = Pruned.NOT_YET
    run_writer.advance(run)
    run_writer.save()
    return run


def accept(tx: Transaction, run_id: int) -> Run:
    """Believe a crawl that was set aside as suspect, and go on with the steps after it."""
    run_writer, run = _lock_run(tx, run_id)
    suspect = [state for state in run.steps.values() if state.is_suspect]
    if not suspect or run.status in OPEN:
        raise Conflict("the run has no suspect crawl to accept", code="NOT_SUSPECT")
    if run.tasks_pruned:
        raise Conflict("its pages are no longer kept; accept a newer run", code="RUN_PRUNED")
    _reopen(run_writer, run)
    for name, state in run.steps.items():
        if state.crawl and state.crawl.suspect:
            state.crawl.suspect, state.crawl.accepted = False, True
            state.status, state.error, state.started = Status.RUNNING, None, tx.now.timestamp()
        elif state.status == Status.SKIPPED:
            run.steps[name] = StepState()
    run_writer.advance(run)
    run_writer.save()
    return run


def _retry_step(run_writer: RunWriter, run: Run, name: str) -> None:
    tx, state = run_writer.tx, run.steps[name]
    ids = tx.task_queries.ids_of_step(run.id, name, (TaskStatus.FAILED, TaskStatus.CANCELLED))
    is_crawl = run_writer.workflow(run).step(name).crawl is not None
    if not ids or (is_crawl and (run.tasks_pruned or state.is_suspect)):
        # Start the step over: no task failed, or its pages were pruned or are suspect.
        tx.tasks.delete_of_step(run.id, name)
        run.steps[name] = StepState()
        return
    for start in range(0, len(ids), 1000):
        tasks = tx.tasks.lock(ids[start : start + 1000])
        for task in tasks:
            task.status, task.retry_count, task.lost_leases = TaskStatus.WAITING, 0, 0
            task.error_class = task.error = None
        tx.tasks.save(tasks)
        tx.outbox.arm([(task, None) for task in tasks])
    state.status, state.error, state.started = Status.RUNNING, None, tx.now.timestamp()
    state.open, state.finished = len(ids), None
    state.counts.pop("failed", None)
    if state.crawl:
        state.crawl.rechecked = state.crawl.confirmed = False


def _reopen(run_writer: RunWriter, run: Run) -> None:
    for schedule in run_writer.tx.schedules.lock([run.schedule_id] if run.schedule_id else []):
        _refuse_if_full(schedule)
        uncount_ending(run, schedule)
        run_writer.schedules[schedule.id] = schedule
    run.status, run.started_at = Status.RUNNING, run_writer.tx.now
    run.error = run.finished_at = run.duration_ms = None


def _lock_run(tx: Transaction, run_id: int) -> tuple[RunWriter, Run]:
    run_writer = RunWriter(tx)
    for run in run_writer.lock([run_id]):
        return run_writer, run
    raise NotFound("no such run")


def _lock_schedule(tx: Transaction, schedule_id: int) -> Schedule:
    for schedule in tx.schedules.lock([schedule_id]):
        if not schedule.deleted_at:
            return schedule
    raise NotFound("no such schedule")


def _refuse_if_inactive(schedule: Schedule) -> None:
    if not schedule.is_active:
        state = "paused; resume it first" if schedule.paused_reason else "finished"
        raise Conflict(f"the schedule is {state}", code="SCHEDULER_NOT_ACTIVE")


def _refuse_if_full(schedule: Schedule) -> None:
    if schedule.running_count + schedule.waiting_count >= schedule.max_instances:
        raise Conflict(
            "the schedule has as many runs under way as its max_instances allows",
            code="DUPLICATE_TASK_EXISTS",
        )
