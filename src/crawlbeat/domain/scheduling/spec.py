"""A schedule as users state it: every field's check and default, for creating and for editing."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import partial
from typing import Any

from crawlbeat.domain.common.errors import Invalid
from crawlbeat.domain.common.text import checked_choice, checked_count, checked_text
from crawlbeat.domain.common.time import (
    LONGEST_DURATION,
    SHORTEST_DURATION,
    in_zone,
    parse_duration,
)
from crawlbeat.domain.scheduling.schedule import Schedule
from crawlbeat.domain.scheduling.triggers import checked_cron
from crawlbeat.domain.scheduling.zones import zone

Spec = Mapping[str, Any]

UNITS = {"weeks": 604_800, "days": 86_400, "hours": 3600, "minutes": 60, "seconds": 1}
TRIGGER_FIELDS = {
    "cron": ("cron_expression",),
    "interval": tuple(f"interval_{unit}" for unit in UNITS),
    "date": ("run_date",),
}
MAX_EXCLUDED_DATES = 1000
_YEAR = 366 * 86_400


def _flag(value: Any, field: str) -> bool:
    if not isinstance(value, bool):
        raise Invalid("this must be true or false", field=field)
    return value


def _dates(value: Any, field: str) -> list[str] | None:
    if not isinstance(value, list | tuple) or len(value) > MAX_EXCLUDED_DATES:
        raise Invalid(f"give a list of at most {MAX_EXCLUDED_DATES:,} dates", field=field)
    try:
        days = {date.fromisoformat(str(day)) for day in value}
    except ValueError:
        raise Invalid("write each as a real date, like 2027-12-25", field=field) from None
    if not all(2 < day.year < 9998 for day in days):
        raise Invalid("a year is out of range; use 3 to 9997", field=field)
    return sorted(day.isoformat() for day in days) or None


_CHECKS: dict[str, Callable[[Any, str], Any]] = {
    "name": partial(checked_text, longest=200),
    "description": partial(checked_text, longest=2000, prose=True),
    "timezone": lambda value, field: zone(checked_text(value, field, 64)).key,
    "coalesce": _flag,
    "max_instances": partial(checked_count, least=1, most=1000),
    "misfire_grace_time": partial(checked_count, least=0, most=10 * _YEAR),
    "overlap": partial(checked_choice, choices=("skip", "queue", "cancel")),
    "jitter_seconds": partial(checked_count, least=0, most=86_400),
    "max_runs": partial(checked_count, least=1, most=10**9),
    "excluded_dates": _dates,
    "run_timeout_seconds": partial(checked_count, least=1, most=_YEAR),
    "pause_after_failures": partial(checked_count, least=1, most=10**6),
}
NEVER_NULL = {"name", "timezone", "coalesce", "max_instances", "overlap", "jitter_seconds"}
_KNOWN = {"trigger_type", "start_at", "end_at", *_CHECKS}.union(*TRIGGER_FIELDS.values())


def new_schedule(
    spec: Spec, now: datetime, *, workflow_id: int = 0, user_id: int = 0, crawls: bool = False
) -> Schedule:
    """A checked schedule with its first firing planned. Its job id is its UUID."""
    blank = Schedule(workflow_id, user_id, "", "", "", now, now)
    blank.job_id = blank.uuid
    if crawls:  # a late crawl is still worth having
        blank.misfire_grace_time = None
    schedule = with_spec(blank, spec, now)
    schedule.plan_after(now)
    return schedule


def with_spec(current: Schedule, spec: Spec, now: datetime) -> Schedule:
    """A copy with the given fields checked and set. The next firing is left for the caller to plan.

    A timing that is sent again unchanged is accepted even if it has passed.
    """
    if unknown := spec.keys() - _KNOWN:
        raise Invalid("a schedule has no such field", field=min(unknown)[:80])
    schedule = replace(current)
    for field, value in spec.items():
        if field in _CHECKS and (value is not None or field in NEVER_NULL):
            setattr(schedule, field, _CHECKS[field](value, field))
        elif field in _CHECKS:
            setattr(schedule, field, None)
    for field in ("start_at", "end_at"):
        if field in spec:
            setattr(schedule, field, checked_moment(spec[field], schedule.timezone, field))
    _set_trigger(schedule, spec)
    if timing_of(schedule) != timing_of(current):
        if (every(schedule), schedule.start_at) != (every(current), current.start_at):
            length = every(schedule)
            schedule.anchor_at = (schedule.start_at or now + length) if length else None
        _refuse_if_it_never_fires(schedule, now)
    return schedule


def due_times_of(schedule: Schedule) -> tuple[object, ...]:
    """Equal for two versions of a schedule whose trigger and jitter are the same."""
    cron = schedule.cron_expression and (schedule.cron_expression, schedule.timezone)
    return cron, every(schedule), schedule.run_date, schedule.start_at, schedule.jitter_seconds


def timing_of(schedule: Schedule) -> tuple[object, ...]:
    """Equal for two versions of a schedule that fire at the same times."""
    excluded = schedule.excluded_dates and (schedule.excluded_dates, schedule.timezone)
    return due_times_of(schedule), schedule.end_at, schedule.max_runs, excluded


def every(schedule: Schedule) -> timedelta | None:
    return timedelta(**schedule.interval) if schedule.interval else None


def typed_timing(
    every: str | None = None, cron: str | None = None, timezone: str | None = None
) -> dict[str, Any]:
    """The fields for "6h" or a cron expression, which replace whatever trigger there was."""
    if (every is None) == (cron is None):
        raise Invalid("give either an interval, such as 6h, or a cron expression", field="every")
    spec: dict[str, Any] = {"timezone": timezone} if timezone else {}
    if every is None:
        return spec | {"trigger_type": "cron", "cron_expression": cron}
    seconds = parse_duration(every).total_seconds()
    unit = next((unit for unit, length in UNITS.items() if seconds % length == 0), "seconds")
    spec |= dict.fromkeys(TRIGGER_FIELDS["interval"])
    return spec | {"trigger_type": "interval", f"interval_{unit}": seconds / UNITS[unit]}


def checked_moment(value: Any, timezone: str, field: str) -> datetime | None:
    """A datetime or its ISO text, in UTC. Without an offset it is in `timezone`."""
    if value is None:
        return None
    try:
        moment = value if isinstance(value, datetime) else datetime.fromisoformat(value.upper())
    except AttributeError, TypeError, ValueError:
        raise Invalid("write a real date and time, like 2027-03-01T09:00", field=field) from None
    return in_zone(moment, timezone, field)


def _set_trigger(schedule: Schedule, spec: Spec) -> None:
    given = {
        kind: field
        for kind, fields in TRIGGER_FIELDS.items()
        for field in fields
        if spec.get(field) not in (None, 0)
    }
    kind = spec.get("trigger_type") or next(iter(given), schedule.trigger_type)
    if spec.get("trigger_type") not in (None, schedule.trigger_type):
        given.pop(schedule.trigger_type, None)  # the old trigger, sent back as it was read
    schedule.trigger_type = checked_choice(kind, "trigger_type", tuple(TRIGGER_FIELDS))
    for other, field in given.items():
        if other != kind:
            raise Invalid(f"this is for {other} triggers, not {kind}; leave it out", field=field)
    expression = spec.get("cron_expression", schedule.cron_expression)
    run_date = spec.get("run_date", schedule.run_date)
    schedule.interval = _interval(schedule.interval, spec) if kind == "interval" else None
    schedule.cron_expression = schedule.run_date = None
    if kind == "cron":
        if expression is None:
            raise Invalid("a cron trigger needs one, like 0 9 * * 1-5", field="cron_expression")
        schedule.cron_expression = checked_text(expression, "cron_expression", 200)
    elif kind == "date":
        if run_date is None:
            raise Invalid("a date trigger needs one, like 2027-03-01T09:00", field="run_date")
        schedule.run_date = checked_moment(run_date, schedule.timezone, "run_date")


def _interval(current: dict[str, float] | None, spec: Spec) -> dict[str, float]:
    parts: dict[str, float] = {}
    longest, field = LONGEST_DURATION.total_seconds(), "interval_seconds"
    for unit in UNITS:
        amount = spec.get(f"interval_{unit}", (current or {}).get(unit))
        if amount is not None:
            field = f"interval_{unit}"
            if type(amount) not in (int, float) or not 0 <= amount <= longest / UNITS[unit]:
                raise Invalid("this must be a number from 0 up to 100 years", field=field)
            parts[unit] = int(amount) if amount % 1 == 0 else amount
    if not SHORTEST_DURATION <= timedelta(**parts) <= LONGEST_DURATION:
        raise Invalid("an interval must add up to between 1 second and 100 years", field=field)
    return parts


def _refuse_if_it_never_fires(schedule: Schedule, now: datetime) -> None:
    if schedule.cron_expression:
        checked_cron(schedule.cron_expression, schedule.timezone, now)
    if schedule.run_date and schedule.run_date <= now:
        raise Invalid("this time has passed; choose one in the future", field="run_date")
    if schedule.due_after(now):
        return
    if replace(schedule, end_at=None).due_after(now):
        raise Invalid("the schedule would end before it fires; choose a later time", field="end_at")
    field = "excluded_dates" if schedule.excluded_dates else "start_at"
    raise Invalid("this leaves the schedule no time to fire; change it", field=field)
