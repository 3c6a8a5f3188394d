"""Request bodies for schedules. Their rules and defaults are in `domain.scheduling.spec`."""

from typing import Annotated, Any, Literal

from pydantic import Field

from crawlbeat.application.schedules.views import ScheduleView
from crawlbeat.domain.common.time import Time
from crawlbeat.domain.scheduling.spec import NEVER_NULL
from crawlbeat.entrypoints.api.dependencies import Body, examples

Amount = Annotated[float, Field(ge=0)]
Count = Annotated[int, Field(ge=1)]

_WEEKDAYS = {"trigger_type": "cron", "cron_expression": "0 9 * * 1-5", "timezone": "Asia/Seoul"}


class Timing(Body):
    """When a schedule fires. A time without an offset is in `timezone`."""

    model_config = examples(_WEEKDAYS)
    shown = ScheduleView.__annotations__.keys()

    trigger_type: Literal["cron", "interval", "date"] | None = None
    timezone: str | None = Field(None, description="An IANA zone. At first UTC.")
    cron_expression: str | None = None
    interval_weeks: Amount | None = None
    interval_days: Amount | None = None
    interval_hours: Amount | None = None
    interval_minutes: Amount | None = None
    interval_seconds: Amount | None = Field(
        None, description="The five interval fields add up. In an edit, 0 or null drops one."
    )
    run_date: Time | None = None
    start_at: Time | None = None
    end_at: Time | None = None
    max_runs: Count | None = None
    excluded_dates: list[str] | None = Field(None, description="Such as 2027-12-25.")


# No field states a default, or a generated client would send it with every edit.
class ScheduleEdit(Timing):
    """Fields that are left out stay as they are. Null clears a limit."""

    model_config = examples({"cron_expression": "30 8 * * *"}, {"max_instances": 2})

    workflow_id: str | None = None
    seller_id: str | None = None
    name: str | None = None
    description: str | None = None
    is_active: bool | None = Field(None, description="False pauses it, and true resumes it.")
    coalesce: bool | None = Field(None, description="Run overdue times as one. At first true.")
    max_instances: Count | None = Field(None, description="At first 1.")
    misfire_grace_time: Annotated[int, Field(ge=0)] | None = Field(
        None, description="Seconds, or null for no limit. At first 60, or null if it crawls."
    )
    overlap: Literal["skip", "queue", "cancel"] | None = Field(None, description="At first skip.")
    jitter_seconds: Annotated[int, Field(ge=0)] | None = None
    run_timeout_seconds: Count | None = None
    pause_after_failures: Count | None = None


class NewSchedule(ScheduleEdit):
    model_config = examples(
        {"workflow_id": "crawl", "seller_id": "Acme", "name": "Acme on weekdays", **_WEEKDAYS},
        {"workflow_id": "tell-erp", "trigger_type": "interval", "interval_hours": 6},
        {"workflow_id": "tell-erp", "trigger_type": "date", "run_date": "2040-03-01T09:00:00Z"},
    )

    workflow_id: str

    def sent(self) -> dict[str, Any]:
        """Many clients write null for a field that they have no value for."""
        return {k: v for k, v in super().sent().items() if v is not None or k not in NEVER_NULL}


class Backfill(Body):
    """A past range. Both ends count."""

    model_config = examples({"start": "2026-12-01T00:00:00Z", "end": "2026-12-07T23:59:00Z"})

    start: Time
    end: Time
