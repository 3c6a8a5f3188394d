"""The "how often" fields, which adding a seller, importing and editing a schedule share."""

from datetime import datetime
from typing import Any

from crawlbeat.application.schedules.views import Preview, ScheduleView, preview
from crawlbeat.domain.common.errors import Invalid
from crawlbeat.domain.scheduling.spec import UNITS, typed_timing
from crawlbeat.domain.scheduling.zones import zone
from crawlbeat.entrypoints.dashboard.request import DashboardRequest

PRESETS = {"1h": "Hourly", "6h": "Every 6 hours", "1d": "Daily", "1w": "Weekly"}


def typed_spec(request: DashboardRequest) -> dict[str, Any] | None:
    """Returns the timing that the form holds, or None if the user chose no schedule."""
    return _spec({name: request.text(name) for name in _fields(request, None)})


def timing_context(
    request: DashboardRequest, schedule: ScheduleView | None = None
) -> dict[str, Any]:
    """Returns the template's context: the fields' values and a preview of the firings."""
    typed = {
        name: request.value(name, stored) for name, stored in _fields(request, schedule).items()
    }
    firings: Preview | None = None
    refusal = None
    try:
        if spec := _spec(typed):
            firings = preview(spec, request.now)
    except Invalid as error:
        refusal = error.message
    return {"timing": typed, "presets": PRESETS, "firings": firings, "no_firings": refusal}


def local_text(moment: str | None, timezone: str) -> str:
    """Formats a time for a datetime-local input."""
    if not moment:
        return ""
    local = datetime.fromisoformat(moment).astimezone(zone(timezone)).replace(tzinfo=None)
    return local.isoformat(timespec="seconds" if local.second else "minutes")


def _fields(request: DashboardRequest, schedule: ScheduleView | None) -> dict[str, str]:
    blank = {"how": "6h", "every": "12h", "cron_expression": "0 9 * * 1-5", "run_date": ""}
    if not schedule:
        return blank | {"timezone": request.zone.key}
    stored = blank | {"timezone": schedule["timezone"], "how": schedule["trigger_type"]}
    if schedule["trigger_type"] == "interval":
        parts = {unit[0]: schedule.get(f"interval_{unit}") for unit in UNITS}
        every = " ".join(f"{amount}{unit}" for unit, amount in parts.items() if amount)
        return stored | {"every": every, "how": every if every in PRESETS else "interval"}
    if schedule["cron_expression"]:
        return stored | {"cron_expression": schedule["cron_expression"]}
    return stored | {"run_date": local_text(schedule["run_date"], schedule["timezone"])}


def _spec(typed: dict[str, str]) -> dict[str, Any] | None:
    how, timezone = typed["how"], typed["timezone"].strip() or "UTC"
    if how == "never":
        return None
    if how == "date":
        return {"trigger_type": "date", "run_date": typed["run_date"] or None, "timezone": timezone}
    if how == "cron":
        return typed_timing(cron=typed["cron_expression"], timezone=timezone)
    return typed_timing(how if how in PRESETS else typed["every"], timezone=timezone)
