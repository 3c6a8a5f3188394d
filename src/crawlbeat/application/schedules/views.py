"""Schedules as users see them, and their coming firings."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, Literal, TypedDict, cast

from crawlbeat.application.ports import Label
from crawlbeat.application.unit_of_work import Transaction
from crawlbeat.domain.common.text import checked_count
from crawlbeat.domain.common.time import Time, iso, shown_time
from crawlbeat.domain.scheduling.schedule import Schedule
from crawlbeat.domain.scheduling.spec import UNITS, Spec, new_schedule
from crawlbeat.domain.scheduling.zones import zone

LATE = timedelta(minutes=1)
MAX_PREVIEW = 1000

_GONE = Label("", "")
_AS_STORED = """job_id name description trigger_type timezone cron_expression coalesce max_instances
    misfire_grace_time overlap jitter_seconds max_runs run_timeout_seconds pause_after_failures
    is_active paused_reason error run_count running_count waiting_count""".split()  # noqa: SIM905
_TIMES = (
    "run_date",
    "start_at",
    "end_at",
    "next_run_at",
    "last_run_at",
    "created_at",
    "updated_at",
)


def schedule_views(tx: Transaction, found: Sequence[Schedule]) -> list[ScheduleView]:
    labels = tx.directory.labels(
        users=[each.creator_id or each.user_id for each in found],
        workflows=[each.workflow_id for each in found],
        sellers=[each.seller_id for each in found],
    )
    views = []
    for each in found:
        workflow = labels["workflows"].get(each.workflow_id, _GONE)
        seller = labels["sellers"].get(each.seller_id)
        view: dict[str, Any] = {
            "id": each.uuid,
            "user_id": labels["users"][each.creator_id or each.user_id].uuid,
            "workflow_id": workflow.uuid,
            "workflow": workflow.name,
            "seller_id": seller and seller.uuid,
            "seller": seller and seller.name,
            "function": (each.job or {}).get("function"),
            "trigger_description": _description(each),
            "state": _state(each, tx.now),
            **{name: getattr(each, name) for name in _AS_STORED},
            **{f"interval_{unit}": (each.interval or {}).get(unit) for unit in UNITS},
            **{name: shown_time(getattr(each, name)) for name in _TIMES},
            "excluded_dates": each.excluded_dates or [],
            "statistics": _statistics(each),
        }
        views.append(cast(ScheduleView, view))
    return views


def preview(spec: Spec, now: datetime, count: int = 5) -> Preview:
    """Returns an unsaved schedule's firings. It omits jitter, which depends on the saved id."""
    return firings_of(new_schedule({**spec, "jitter_seconds": 0}, now), count)


def firings_of(schedule: Schedule, count: int) -> Preview:
    count = checked_count(count, "count", 1, MAX_PREVIEW)
    if schedule.max_runs:
        count = min(count, schedule.max_runs - schedule.fired_count)
    firings: list[FiringView] = []
    due = schedule.next_run_at and schedule.next_run_at - schedule.jitter
    while due and due.year < 9999 and len(firings) < count:
        at = due + schedule.jitter
        firings.append({"at": iso(at), "local": at.astimezone(zone(schedule.timezone)).isoformat()})
        due = schedule.due_after(due)
    return {
        "description": _description(schedule),
        "timezone": schedule.timezone,
        "firings": firings,
    }


def _description(schedule: Schedule) -> str:
    try:
        return schedule.trigger.describe()
    except ValueError, TypeError:  # a broken schedule must still be listed
        return "Cannot be read"


def _state(schedule: Schedule, now: datetime) -> str:
    if schedule.is_active:
        return "late" if schedule.next_run_at and schedule.next_run_at < now - LATE else "active"
    if schedule.error:
        return "broken"
    return "paused" if schedule.paused_reason else "finished"


def _statistics(schedule: Schedule) -> Statistics:
    total = schedule.total_runs
    return {
        "total_runs": total,
        "successful_runs": schedule.successful_runs,
        "failed_runs": schedule.failed_runs,
        "success_rate": round(schedule.successful_runs / total, 4) if total else 0.0,
        "average_duration_ms": round(schedule.total_duration_ms / total, 1) if total else 0.0,
        "last_status": schedule.last_status,
    }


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
