"""Makes every change to a run, and writes one transaction's changes in batches."""

from collections.abc import Collection, Iterable
from datetime import UTC, datetime

from crawlbeat.application.engine import statistics
from crawlbeat.application.unit_of_work import Transaction
from crawlbeat.domain.execution import run as runs
from crawlbeat.domain.execution.run import OPEN, Run, Status, StepState
from crawlbeat.domain.execution.task import UNFINISHED, OutboxStatus, Task, TaskStatus
from crawlbeat.domain.scheduling.schedule import Schedule
from crawlbeat.domain.workflows.model import Workflow

# A run's n-th task queues as if it had come this many seconds after the run's first. A small
# run thus overtakes a huge one on the same host, and the huge one still cannot starve.
PRIORITY_STEP_SECONDS = 10


class RunWriter:
    def __init__(self, tx: Transaction, locked_schedules: Iterable[Schedule] = ()) -> None:
        self.tx = tx
        self.schedules = {schedule.id: schedule for schedule in locked_schedules}
        self.runs: dict[int, Run] = {}
        self._new_runs: list[Run] = []
        self._new_tasks: list[tuple[Run, Task]] = []
        self._uncounted: list[tuple[Run, bool]] = []  # ended, and whether it had started
        self._ended: list[Run] = []

    def lock(self, run_ids: Collection[int]) -> list[Run]:
        if missing := set(run_ids) - self.runs.keys():
            self.runs.update((run.id, run) for run in self.tx.runs.lock(missing))
        return [self.runs[id_] for id_ in run_ids if id_ in self.runs]

    def lock_of_schedule(self, schedule: Schedule, status: Status, limit: int) -> list[Run]:
        """The schedule's oldest runs in this status, as this transaction has them."""
        stored = self.tx.runs.lock_of_schedule(schedule.id, status, limit + len(self.runs))
        known = [self.runs.setdefault(run.id, run) for run in stored]
        known += [run for run in self._new_runs if run.schedule_id == schedule.id]
        return [run for run in known if run.status == status][:limit]

    def workflow(self, run: Run) -> Workflow:
        return self.tx.definitions.workflow(run.definition_id)

    def submit(self, run: Run) -> None:
        """Add a run. It starts now, or waits if its schedule, which is locked, is at its limit."""
        run.steps = {step.name: StepState() for step in self.workflow(run).steps}
        self._new_runs.append(run)
        schedule = self.schedules[run.schedule_id] if run.schedule_id else None
        if schedule:
            schedule.run_count += 1
            schedule.last_run_at = self.tx.now
            if schedule.waiting_count or schedule.running_count >= schedule.max_instances:
                schedule.waiting_count += 1
                return
            schedule.running_count += 1
        self._start(run)

    def record_unrun(self, run: Run, status: Status, reason: str) -> None:
        """Add the row that accounts for due times which do not run."""
        run.status, run.error, run.finished_at = status, reason, self.tx.now
        self._new_runs.append(run)
        self._uncounted.append((run, False))

    def add_tasks(self, run: Run, step: str, tasks: Iterable[Task]) -> None:
        first_priority = int(run.triggered_at.timestamp())
        for task in tasks:
            task.step, task.user_id = step, run.user_id
            task.schedule_id, task.seller_id = run.schedule_id, run.seller_id
            task.priority = task.priority or first_priority + run.task_count * PRIORITY_STEP_SECONDS
            run.task_count += 1
            run.steps[step].open += 1
            self._new_tasks.append((run, task))

    def advance(self, run: Run) -> None:
        """Close the steps that have no task left, start those that follow, or end the run."""
        now, workflow, step_types = self.tx.now, self.workflow(run), self.tx.hooks.step_types
        for step in workflow.steps:
            state = run.steps[step.name]
            if state.status != Status.RUNNING or state.open:
                continue
            closing_task = step_types[step.kind].closing_task
            if closing_task and not state.error:
                self.add_tasks(run, step.name, [closing_task(run)])
            else:
                state.end(Status.FAILED if state.error else Status.COMPLETED, now, state.error)
        for step in runs.steps_to_start(run, workflow, now):
            self.add_tasks(run, step.name, step_types[step.kind].first_tasks(run, step))
        if ending := runs.verdict(run):
            self._end(run, *ending)
        else:
            deadline = runs.deadline(run, workflow)
            run.deadline_at = datetime.fromtimestamp(deadline, UTC) if deadline else None

    def stop_step(self, run: Run, step: str, status: Status, reason: str) -> None:
        self._new_tasks = [(r, t) for r, t in self._new_tasks if r is not run or t.step != step]
        if run.id and run.steps[step].open:
            ids = self.tx.task_queries.ids_of_step(run.id, step, UNFINISHED)
            self.end_tasks(ids, TaskStatus.CANCELLED, None, reason)
        run.steps[step].end(status, self.tx.now, reason)

    def end_tasks(self, ids: list[int], status: str, error_class: str | None, reason: str) -> None:
        # Lock the outbox first, as a claim does, so that the two cannot deadlock.
        self.tx.outbox.update_status(ids, OutboxStatus.COMPLETED)
        self.tx.tasks.end_all(ids, status, error_class, reason)

    def stop(self, run: Run, status: Status, reason: str) -> None:
        """End an open run now, as cancelled or failed."""
        for name, state in run.steps.items():
            if state.status in OPEN:
                is_running = state.status == Status.RUNNING
                self.stop_step(run, name, status if is_running else Status.CANCELLED, reason)
        self._end(run, status, reason)

    def save(self) -> None:
        self._count_ended()
        ended, self._ended = self._ended, []
        for hook in self.tx.hooks.on_runs_ended:
            hook(self.tx, ended, self.schedules)
        self.tx.runs.save(self.runs.values())
        self.tx.runs.add(self._new_runs)
        for run, task in self._new_tasks:
            task.run_id = run.id
        tasks = [task for _, task in self._new_tasks]
        self.tx.tasks.save(tasks)
        self.tx.outbox.save(tasks)
        self.tx.schedules.save_progress(self.schedules.values())

    def _start(self, run: Run) -> None:
        run.status, run.started_at = Status.RUNNING, self.tx.now
        self.advance(run)

    def _end(self, run: Run, status: Status, error: str | None) -> None:
        now = self.tx.now
        self._uncounted.append((run, run.status == Status.RUNNING))
        run.status, run.error, run.finished_at, run.deadline_at = status, error, now, None
        if run.started_at:
            run.duration_ms = max(0, round((now - run.started_at).total_seconds() * 1000))

    def _count_ended(self) -> None:
        while ended := self._uncounted:
            self._uncounted = []
            ids = {run.schedule_id for run, _ in ended if run.schedule_id}
            if missing := ids - self.schedules.keys():
                self.schedules.update((each.id, each) for each in self.tx.schedules.lock(missing))
            for run, was_running in ended:
                schedule = self.schedules.get(run.schedule_id or 0)
                statistics.count_ending(self.tx.counters, run, schedule, was_running)
                self._ended.append(run)
            for id_ in ids & self.schedules.keys():
                self.start_waiting(self.schedules[id_])

    def start_waiting(self, schedule: Schedule) -> None:
        room = schedule.max_instances - schedule.running_count
        if schedule.waiting_count and room > 0:
            for run in self.lock_of_schedule(schedule, Status.PENDING, room):
                schedule.waiting_count -= 1
                schedule.running_count += 1
                self._start(run)
