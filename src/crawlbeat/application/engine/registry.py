"""What features register with the engine: task handlers, and hooks in its transactions."""

from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from crawlbeat.application.engine.handler import Done, Handler, LeasedTask, Pacer
from crawlbeat.application.unit_of_work import Transaction
from crawlbeat.domain.execution.run import Run, StepState
from crawlbeat.domain.execution.task import Task
from crawlbeat.domain.scheduling.schedule import Schedule
from crawlbeat.domain.workflows.model import Step


@dataclass
class HandlerRegistry:
    """What one worker can run."""

    handlers: Mapping[str, Handler]  # by the kind of task
    window_of: Callable[[str], int]  # how many of a lane's tasks to hold; 0 leaves it to others
    functions: Callable[[], list[str]] = list  # the lanes of the Python functions it can run
    pacer: Pacer | None = None
    closers: Sequence[Callable[[], Awaitable[None]]] = ()
    pool_of: Callable[[str], str] = str  # lanes of one pool share their window


@dataclass(frozen=True, slots=True)
class StepType:
    """How one kind of step turns into tasks. Each function is called with the run locked."""

    first_tasks: Callable[[Run, Step], list[Task]]
    # Added whenever the step has no open task, until one of its tasks ends the step.
    closing_task: Callable[[Run], Task] | None = None
    # Chooses which follow-up tasks to store, given the dedupe keys that are taken.
    admit: Callable[[StepState, list[Task], set[int]], Iterable[Task]] | None = None


@dataclass(frozen=True, slots=True)
class Hooks:
    """Every process has the same ones, since any of them may start or end a run."""

    step_types: Mapping[str, StepType]  # by the kind of step
    counted_tasks: Collection[str]  # the kinds of task that count as a step's progress
    optional_tasks: Collection[str]  # the kinds of task that can fail without failing their step
    on_tasks_leased: Sequence[Callable[[Transaction, Sequence[LeasedTask]], None]]
    on_tasks_done: Sequence[Callable[[Transaction, Sequence[Done]], None]]
    # Called before the runs are saved, with their schedules by id.
    on_runs_ended: Sequence[Callable[[Transaction, Sequence[Run], Mapping[int, Schedule]], None]]
