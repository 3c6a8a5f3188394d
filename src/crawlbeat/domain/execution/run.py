"""A run, the state of its steps, and which step may go next."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from enum import IntEnum, StrEnum
from typing import Any

from crawlbeat.domain.common.codec import Stored
from crawlbeat.domain.common.ids import new_uuid
from crawlbeat.domain.crawling.crawl_state import CrawlState
from crawlbeat.domain.crawling.pages import Seller
from crawlbeat.domain.workflows.model import Step, Workflow


class Status(StrEnum):
    """Of a run or of one of its steps."""

    PENDING = "pending"
    RUNNING = "running"
    COMPLETED = "completed"
    PARTIAL = "partial"
    FAILED = "failed"
    CANCELLED = "cancelled"
    SKIPPED = "skipped"
    MISSED = "missed"


class Pruned(IntEnum):
    """How far the deletion of a run's successful tasks has come."""

    NOT_YET = 0
    IN_PART = 1
    WHOLLY = 2


OPEN = (Status.PENDING, Status.RUNNING)
ENDED_WELL = (Status.COMPLETED, Status.PARTIAL)


@dataclass(frozen=True, slots=True)
class Call:
    """The arguments of one call of a library job."""

    args: list[Any] = field(default_factory=list)
    kwargs: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class JobSpec:
    """A function that the Python library runs."""

    function: str  # its import path
    retries: int | None = None
    id: str | None = None  # of a scheduled job
    args: list[Any] = field(default_factory=list)
    kwargs: dict[str, Any] = field(default_factory=dict)
    calls: list[Call] | None = None  # of an enqueued job, until each has become a task


@dataclass(frozen=True, slots=True)
class RunOptions:
    """What a run was started with."""

    seller: Seller | None = None
    job: JobSpec | None = None
    timeout: int | float | None = None  # seconds
    # The rest is set by an operator who waits for the crawl at a terminal.
    is_awaited: bool = False
    allow_host: str | None = None
    max_pages: int | None = None
    rate: float | None = None
    connections: int | None = None


@dataclass(slots=True)
class StepState:
    status: Status = Status.PENDING
    open: int = 0  # its unfinished tasks; exact, because the run is locked whenever one changes
    started: float | None = None  # Unix time
    finished: float | None = None
    error: str | None = None
    output: Any = None
    counts: dict[str, int] = field(default_factory=dict)
    crawl: CrawlState | None = None

    @staticmethod
    def upgrade(stored: Stored, written_as: int) -> Stored:
        return stored | {"crawl": stored.get("crawl") or None}

    @property
    def is_suspect(self) -> bool:
        return bool(self.crawl and self.crawl.suspect)

    def count(self, name: str, amount: int = 1) -> None:
        self.counts[name] = self.counts.get(name, 0) + amount

    def end(self, status: Status, now: datetime, error: str | None = None) -> None:
        self.status, self.error, self.finished, self.open = status, error, now.timestamp(), 0


@dataclass(slots=True)
class Run:
    user_id: int
    workflow_id: int
    definition_id: int  # the workflow as it was when the run was made
    scheduled_for: datetime
    triggered_at: datetime
    origin: str  # schedule, manual or backfill
    run_key: str = ""  # empty for a firing, so that its due time alone makes it unique
    schedule_id: int | None = None
    seller_id: int | None = None
    options: RunOptions = field(default_factory=RunOptions)
    status: str = Status.PENDING
    steps: dict[str, StepState] = field(default_factory=dict)
    started_at: datetime | None = None
    finished_at: datetime | None = None
    deadline_at: datetime | None = None
    duration_ms: int | None = None
    error: str | None = None
    task_count: int = 0
    # A skipped or missed row stands for this many due times, the last of them `covers_until`.
    covers: int = 1
    covers_until: datetime | None = None
    tasks_pruned: int = Pruned.NOT_YET
    reported_id: int = 0  # the last of its changes that alert rules have been given
    uuid: str = field(default_factory=new_uuid)
    id: int = 0

    @property
    def seller(self) -> Seller | None:
        return self.options.seller

    def total(self, count: str) -> int:
        return sum(state.counts.get(count, 0) for state in self.steps.values())


def steps_to_start(run: Run, workflow: Workflow, now: datetime) -> Iterator[Step]:
    """Mark each step whose needs have ended as running or skipped, and give those that run."""
    undecided = True
    while undecided:
        undecided = False
        for step in workflow.steps:
            state = run.steps[step.name]
            if state.status != Status.PENDING:
                continue
            if any(run.steps[need].status in OPEN for need in step.needs):
                continue
            if _wanted(step, run, workflow):
                state.status, state.started = Status.RUNNING, now.timestamp()
                yield step
            else:
                state.end(Status.SKIPPED, now)
                undecided = True


def _wanted(step: Step, run: Run, workflow: Workflow) -> bool:
    if not step.needs and step.when == "success" and step.if_changes is None:
        return True
    before = [run.steps[name] for name in workflow.upstream(step)]
    changed = any(state.counts.get("changes") for state in before)
    if step.if_changes is not None and step.if_changes != changed:
        return False
    if step.when == "failure":
        return any(state.status == Status.FAILED for state in before)
    return step.when == "always" or all(run.steps[n].status in ENDED_WELL for n in step.needs)


def verdict(run: Run) -> tuple[Status, str | None] | None:
    """How the run ends and why, or None while a step is still to end."""
    states = run.steps.values()
    if any(state.status in OPEN for state in states):
        return None
    for status in (Status.FAILED, Status.PARTIAL):
        for name, state in run.steps.items():
            if state.status == status:
                return status, f"{name}: {state.error}" if len(states) > 1 else state.error
    return Status.COMPLETED, None


def deadline(run: Run, workflow: Workflow) -> float | None:
    """The Unix time at which the run's timeout, or that of a crawl under way, passes."""
    limits = [step_deadline(run, step) for step in workflow.steps] + [run_deadline(run)]
    return min((limit for limit in limits if limit is not None), default=None)


def run_deadline(run: Run) -> float | None:
    timeout = run.options.timeout
    return run.started_at.timestamp() + timeout if timeout and run.started_at else None


def step_deadline(run: Run, step: Step) -> float | None:
    state = run.steps[step.name]
    if step.crawl and step.timeout and state.started and state.status == Status.RUNNING:
        return state.started + step.timeout
    return None
