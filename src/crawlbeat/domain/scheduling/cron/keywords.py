"""APScheduler 3's keyword form of a cron trigger, as an expression with the same meaning."""

import re
from collections.abc import Mapping
from datetime import UTC
from typing import Any

from crawlbeat.domain.common.errors import Invalid
from crawlbeat.domain.scheduling.cron.syntax import (
    DAY,
    HOUR,
    MAX_EXPRESSION_LENGTH,
    MINUTE,
    MONTH,
    CronField,
    plain_field,
)
from crawlbeat.domain.scheduling.zones import zone

# Largest unit first. A field defaults to this value if it is smaller than all given ones, else to
# *.
_DEFAULTS = {
    "year": "*",
    "month": "1",
    "day": "1",
    "week": "*",
    "day_of_week": "*",
    "hour": "0",
    "minute": "0",
    "second": "0",
}
_FROM_MONDAY = CronField(
    "day of week", 0, 6, "monday tuesday wednesday thursday friday saturday sunday"
)
_POSITIONS = {"1st": "#1", "2nd": "#2", "3rd": "#3", "4th": "#4", "5th": "#5", "last": "L"}
_POSITIONED_WEEKDAY = re.compile(rf"({'|'.join(_POSITIONS)}) +([a-z]+)")


def cron_from_keywords(arguments: Mapping[str, Any]) -> tuple[str, str]:
    """The expression and the zone's name. A refusal's field is the keyword at fault."""
    given = {name: value for name, value in arguments.items() if value is not None}
    timezone = zone_name(given.pop("timezone", None))
    values = _with_defaults(given)
    for name in ("year", "week"):
        if values[name] != "*":
            raise Invalid(
                f"cron has no {name}; use start_date and end_date, or an interval", field=name
            )
    if not re.fullmatch("0+", values["second"]):
        raise Invalid("cron fires on the minute; use second=0, or an interval", field="second")
    minute = _plain(values["minute"], MINUTE, "minute")
    hour = _plain(values["hour"], HOUR, "hour")
    month = _plain(values["month"], MONTH, "month")
    day, weekday = _day_fields(values["day"], _weekdays(values["day_of_week"]))
    return f"{minute} {hour} {day} {month} {weekday}", timezone


def zone_name(timezone: object) -> str:
    name = "UTC" if timezone is UTC else getattr(timezone, "key", timezone)
    if not isinstance(name, str):
        raise Invalid(
            'a time zone is required, as a name such as "Asia/Seoul" or a ZoneInfo',
            field="timezone",
        )
    return zone(name).key


def _with_defaults(given: Mapping[str, Any]) -> dict[str, str]:
    for name, value in given.items():
        if name not in _DEFAULTS:
            raise Invalid(f"not a cron keyword; use {', '.join(_DEFAULTS)}", field=str(name))
        if len(str(value)) > MAX_EXPRESSION_LENGTH:
            raise Invalid(f"longer than {MAX_EXPRESSION_LENGTH} characters", field=name)
    if not given:
        raise Invalid("give cron_expression, or keywords such as hour=9", field="cron_expression")
    names = list(_DEFAULTS)
    greater = names[: max(map(names.index, given))]
    values = _DEFAULTS | dict.fromkeys(greater, "*") | dict(given)
    return {
        name: ",".join(term.strip() for term in str(value).lower().split(","))
        for name, value in values.items()
    }


def _plain(text: str, field: CronField, keyword: str) -> str:
    if re.search("[a-z]/", text):
        raise Invalid(
            f"APScheduler ignores a step after a name, as in {text!r}; use numbers", field=keyword
        )
    try:
        return plain_field(text, field)
    except Invalid as error:
        raise Invalid(error.message, field=keyword) from None


def _weekdays(text: str) -> set[int]:
    """Numbered as in cron, where 0 is Sunday."""
    weekdays: set[int] = set()
    for term in _plain(text, _FROM_MONDAY, "day_of_week").split(","):
        span, _, step = term.replace("*", "0-6").partition("/")
        first, _, last = span.partition("-")
        end = last or (6 if step else first)
        weekdays.update((day + 1) % 7 for day in range(int(first), int(end) + 1, int(step or 1)))
    return weekdays


def _day_fields(text: str, weekdays: set[int]) -> tuple[str, str]:
    dates, positions = [], []
    for term in text.split(","):
        if found := _POSITIONED_WEEKDAY.fullmatch(term):
            weekday = (int(_plain(found[2], _FROM_MONDAY, "day")) + 1) % 7
            if weekday in weekdays:
                positions.append(f"{weekday}{_POSITIONS[found[1]]}")
        else:
            dates.append(_plain("l" if term == "last" else term, DAY, "day"))
    day, any_weekday = ",".join(dates), len(weekdays) == 7
    if not dates and not positions:
        raise Invalid(f"{text!r} never falls on that day_of_week; drop one of them", field="day")
    if not positions:
        listed = "*" if any_weekday else ",".join(map(str, sorted(weekdays)))
        return day, listed if "*" in (day, listed) else f"+{listed}"
    if not dates:
        return "*", ",".join(positions)
    if not any_weekday:
        raise Invalid(
            f"cron cannot combine {text!r} with day_of_week; split it into two jobs", field="day"
        )
    # Either may match, and in cron a leading star would ask for both.
    return day.replace("*", "1-31"), ",".join(positions)
