"""What users are shown: plain JSON values, with public ids. The API's schema is made from these."""

from datetime import datetime
from typing import Annotated, Any, Literal, TypedDict

from crawlbeat.domain.moments import iso


class _DateTime:
    def __get_pydantic_json_schema__(self, *_: object) -> dict[str, str]:
        return {"type": "string", "format": "date-time"}


Time = Annotated[str, _DateTime()]  # ISO 8601, in UTC


def shown_time(moment: datetime | None) -> str | None:
    return iso(moment) if moment else None


class Page[T](TypedDict):
    items: list[T]
    next_cursor: str | None


class UserView(TypedDict):
    id: str
    email: str
    is_admin: bool
    is_active: bool
    has_password: bool
    created_at: Time


class TokenView(TypedDict):
    id: str
    user_id: str
    name: str
    scope: str
    created_at: Time
    expires_at: Time | None


class NewToken(TokenView):
    token: str  # shown this once


class WorkflowView(TypedDict):
    id: str
    user_id: str
    name: str
    description: str
    steps: list[dict[str, Any]]
    needs_seller: bool
    created_at: Time
    updated_at: Time


class UnreadPageView(TypedDict):
    url: str
    reason: str


class CoverageCounts(TypedDict):
    """Of product pages. An unread one gave no product, or no price."""

    found: int
    read: int
    unread: int


class CoverageView(CoverageCounts):
    unread_pages: list[UnreadPageView]  # the first 100 for a run, and 1,000 for a seller
    other_markets: list[str]  # languages and currencies that it saw and left alone


class SellerView(TypedDict):
    id: str
    user_id: str
    name: str
    url: str
    vars: dict[str, str]
    state: Literal["new", "crawling", "ok", "partial", "failed", "paused"]
    status: str  # a sentence
    item_count: int
    coverage: CoverageCounts | None  # of its last crawl
    last_run_id: str | None
    last_crawl_at: Time | None
    next_crawl_at: Time | None
    created_at: Time
    updated_at: Time


class Statistics(TypedDict):
    total_runs: int
    successful_runs: int
    failed_runs: int
    success_rate: float  # from 0 to 1
    average_duration_ms: float
    last_status: str | None


class ScheduleView(TypedDict):
    id: str
    user_id: str  # its creator
    job_id: str
    name: str
    description: str | None
    workflow_id: str
    workflow: str
    seller_id: str | None
    seller: str | None
    function: str | None  # of a job of the Python library
    trigger_type: str
    trigger_description: str
    timezone: str
    cron_expression: str | None
    interval_weeks: int | float | None
    interval_days: int | float | None
    interval_hours: int | float | None
    interval_minutes: int | float | None
    interval_seconds: int | float | None
    run_date: Time | None
    coalesce: bool
    max_instances: int
    misfire_grace_time: int | None
    overlap: str
    jitter_seconds: int
    start_at: Time | None
    end_at: Time | None
    max_runs: int | None
    excluded_dates: list[str]
    run_timeout_seconds: int | None
    pause_after_failures: int | None
    is_active: bool
    state: Literal["active", "late", "paused", "broken", "finished"]
    paused_reason: str | None
    error: str | None
    next_run_at: Time | None
    last_run_at: Time | None
    run_count: int
    running_count: int
    waiting_count: int
    statistics: Statistics
    created_at: Time
    updated_at: Time


class FiringView(TypedDict):
    at: Time
    local: Time  # with the offset of the schedule's zone


class Preview(TypedDict):
    description: str
    timezone: str
    firings: list[FiringView]


class Watched(TypedDict):
    seller: SellerView
    schedule: ScheduleView
    warnings: list[str]


class Imported(TypedDict):
    created: int
    updated: int
    unchanged: int
    schedules_created: int
    schedules_updated: int
    dry_run: bool
    warnings: list[str]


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


class ItemView(TypedDict):
    """An item. Whatever else was read, such as its brand, stands beside these fields."""

    seller: str
    sku: str | None
    name: str | None
    price: str | None
    currency: str | None
    availability: str | None
    url: str
    sources: dict[str, str]
    stale: bool
    id: str
    seller_id: str
    catalogue: str
    first_seen_at: Time
    seen_at: Time
    removed_at: Time | None


ItemView.__pydantic_config__ = {"extra": "allow"}  # type: ignore[attr-defined]


class ChangeView(TypedDict):
    seller: str
    sku: str | None
    name: str | None
    kind: str
    old: str | None
    new: str | None
    url: str
    at: Time
    field: str | None
    percent: float | None
    price: str | None
    currency: str | None
    id: str
    item_id: str
    seller_id: str
    run_id: str | None


class ChangePage(TypedDict):
    items: list[ChangeView]
    next_cursor: str | None
    resume_cursor: str  # oldest first, it gives whatever comes after this page, however much later


class HistoryPoint(TypedDict):
    at: Time
    price: str | None
    availability: str | None
    removed: bool


class CorrectionView(TypedDict):
    """A value that differs only because it was read another way. It is no change."""

    at: Time
    field: str
    old: str | None
    new: str | None
    reason: str


class ItemHistory(TypedDict):
    item: ItemView
    points: list[HistoryPoint]  # oldest first; each holds until the next
    corrections: list[CorrectionView]  # oldest first


class HostView(TypedDict):
    name: str
    rate: float  # in force, before any Crawl-delay
    connections: int
    is_default: bool
    crawl_delay: float
    paused_until: Time | None
    pause_reason: str | None
    warning: str | None


class InstanceView(TypedDict):
    name: str
    roles: list[str]
    up_since: Time


class Health(TypedDict):
    ok: bool
    problems: list[str]
    instances: list[InstanceView]
