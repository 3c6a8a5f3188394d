"""Runs and tasks as the API and the commands show them."""

from typing import Any, TypedDict

from crawlbeat.application.catalogue.views import CoverageCounts
from crawlbeat.domain.common.time import Time


class StepView(TypedDict):
    name: str
    kind: str
    status: str
    started_at: Time | None
    finished_at: Time | None
    error: str | None
    output: Any
    counts: dict[str, int]
    coverage: CoverageCounts | None  # of a crawl that has ended
    open_tasks: int
    progress: float  # from 0 to 1; it can fall while a crawl finds more pages
    suspect: bool


class RunView(TypedDict):
    id: str
    user_id: str
    schedule_id: str | None
    schedule: str | None
    workflow_id: str | None
    workflow: str
    seller_id: str | None
    seller: str | None
    status: str
    origin: str
    scheduled_for: Time
    triggered_at: Time
    started_at: Time | None
    finished_at: Time | None
    duration_ms: int | None
    error: str | None
    covers: int  # how many due times a skipped or missed row stands for
    covers_until: Time | None
    task_count: int
    counts: dict[str, int]
    coverage: CoverageCounts | None  # of all its crawls
    suspect: bool
    steps: list[StepView]


class FailureGroup(TypedDict):
    step: str
    error_class: str | None
    error: str | None
    count: int
    example_url: str


class OutboxView(TypedDict):
    id: str
    task_id: str
    idempotency_key: str
    status: str
    retry_count: int  # how often the broker refused the message
    created_at: Time
    processed_at: Time | None


class TaskView(TypedDict):
    id: str
    run_id: str | None
    schedule_id: str | None
    seller_id: str | None
    step: str
    kind: str
    request_url: str
    status: str
    retry_count: int
    error_class: str | None
    error: str | None
    idempotency_key: str
    created_at: Time
    updated_at: Time
