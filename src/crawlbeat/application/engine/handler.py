"""What a handler is given, and what it gives back."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

from crawlbeat.application.unit_of_work import Transaction
from crawlbeat.domain.execution.failures import Postponed, TaskFailure
from crawlbeat.domain.execution.hosts import Host, HostPace
from crawlbeat.domain.execution.run import Run, Status, StepState
from crawlbeat.domain.execution.task import Task
from crawlbeat.domain.workflows.model import Step, Workflow


@dataclass(slots=True, eq=False)
class LeasedTask:
    """A leased task, with its run as it was at the claim."""

    task: Task
    clock_offset: float  # the database's time minus this machine's
    context: tuple[Run, Workflow] | None = None
    host: Host | None = None
    prefetched: object = None  # set by an `on_tasks_leased` hook

    @property
    def run(self) -> Run:
        assert self.context, "this kind of task belongs to a run"
        return self.context[0]

    @property
    def workflow(self) -> Workflow:
        assert self.context, "this kind of task belongs to a run"
        return self.context[1]

    @property
    def step(self) -> Step:
        return self.workflow.step(self.task.step)

    @property
    def state(self) -> StepState:
        return self.run.steps[self.task.step]

    def time(self) -> float:
        return time.time() + self.clock_offset


@dataclass(slots=True)
class Done:
    """All of it is committed together with the task's completion, or not at all."""

    result: Any = None  # kept with the task
    output: Any = None  # the step's output, for later steps
    follow: list[Task] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)  # set on the step
    update: Callable[[StepState], None] | None = None  # called with the run locked
    ending: tuple[Status, str | None] | None = None  # ends the step
    record: object = None  # stored by an `on_tasks_done` hook
    effect: Callable[[Transaction], None] | None = None
    after_commit: Callable[[], None] | None = None


class LeaseLost(Exception):
    """The task is no longer this worker's."""


Outcome = Done | TaskFailure | Postponed | LeaseLost
Attempt = tuple[LeasedTask, Outcome]
Handler = Callable[[LeasedTask], Awaitable[Done]]


def hold_lease(tx: Transaction, task: Task) -> None:
    """Raises LeaseLost. Call it first in each transaction that a handler writes in."""
    if not tx.tasks.lock_leased({task.id: task.lease_token}):
        raise LeaseLost


class Pacer(Protocol):
    def adopt(self, host: str, pace: HostPace) -> None: ...
    def pace(self, host: str) -> HostPace: ...
