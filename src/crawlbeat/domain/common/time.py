"""Durations and points in time, as people type them and as output shows them."""

import re
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Annotated

from crawlbeat.domain.common.errors import Invalid
from crawlbeat.domain.scheduling.zones import clock_around, minute_number, moment_of, zone

SHORTEST_DURATION = timedelta(seconds=1)
LONGEST_DURATION = timedelta(days=36_500)

_MAX_LENGTH = 100
_SECONDS_IN = {
    spelling: seconds
    for seconds, spellings in {
        604_800: "w wk wks week weeks",
        86_400: "d day days",
        3600: "h hr hrs hour hours",
        60: "m min mins minute minutes",
        1: "s sec secs second seconds",
    }.items()
    for spelling in spellings.split()
}
_NUMBER = r"[0-9]+(?:\.[0-9]+)?|\.[0-9]+"
_PART = re.compile(rf"({_NUMBER}) ?([a-z]+)")
_DURATION = re.compile(rf"{_PART.pattern}(?:,? ?(?:and )?{_PART.pattern})*")
_HOW = "write it like 90s, 15m, 6h, 1h30m, 2d or 1w"


def parse_duration(text: str, field: str = "every") -> timedelta:
    typed = " ".join(text.lower().split())
    if len(typed) > _MAX_LENGTH:
        raise Invalid(f"a duration has at most {_MAX_LENGTH} characters; {_HOW}", field=field)
    if re.fullmatch(_NUMBER, typed):
        raise Invalid(
            f"{typed} needs a unit: {typed}s, {typed}m, {typed}h or {typed}d", field=field
        )
    if not _DURATION.fullmatch(typed):
        raise Invalid(f"{text[:40]!r} is not a duration; {_HOW}", field=field)
    seconds = Decimal(0)
    for number, unit in _PART.findall(typed.replace(" and ", " ")):
        if unit not in _SECONDS_IN:
            raise Invalid(f"{unit!r} is not one of the units s, m, h, d and w; {_HOW}", field=field)
        seconds += Decimal(number) * _SECONDS_IN[unit]
    if not SHORTEST_DURATION.total_seconds() <= float(seconds) <= LONGEST_DURATION.total_seconds():
        raise Invalid(f"{typed} is not between 1 second and 100 years", field=field)
    return timedelta(microseconds=round(seconds * 1_000_000))


def describe_duration(delta: timedelta) -> str:
    """Exact, such as "1 hour 30 minutes"."""
    rest = abs(delta)
    amounts = {
        "day": str(rest.days),
        "hour": str(rest.seconds // 3600),
        "minute": str(rest.seconds // 60 % 60),
        "second": f"{rest.seconds % 60}.{rest.microseconds:06}".rstrip("0").rstrip("."),
    }
    words = " ".join(
        f"{amount} {unit}{'' if amount == '1' else 's'}"
        for unit, amount in amounts.items()
        if amount != "0"
    )
    return f"-{words}" if delta < timedelta(0) else words or "0 seconds"


# Matches text that was meant as a date, not as a duration, so that the error can say so.
_MEANT_AS_DATE = re.compile(r"\d+[-/:]|\d+\.\d+\.|\d{8}(T|$)|\D*$")


def parse_moment(text: str, now: datetime, timezone: str = "UTC", field: str = "since") -> datetime:
    """An ISO 8601 date or time, in `timezone` unless it has an offset, or a duration ago."""
    typed = text.strip().upper()
    if not _MEANT_AS_DATE.match(typed):
        return now - parse_duration(typed.removesuffix("AGO").lower(), field)
    try:
        moment = datetime.fromisoformat(typed)
    except ValueError:
        raise Invalid(
            f"{text[:40]!r} is not a time; write a real date like 2027-03-01 or "
            "2027-03-01T09:00, or how long ago, like 6h",
            field=field,
        ) from None
    return in_zone(moment, timezone, field)


def in_zone(moment: datetime, timezone: str, field: str | None = None) -> datetime:
    """The moment in UTC. One without an offset is what the clock in `timezone` shows."""
    zone(timezone)
    # The margin lets every later step convert to any zone.
    if not 1 < moment.year < 9999:
        raise Invalid(f"the year {moment.year} is out of range; use 2 to 9998", field=field)
    if moment.utcoffset() is not None:
        return moment.astimezone(UTC)
    clock = clock_around(timezone, moment.toordinal())
    wall = minute_number(moment.replace(tzinfo=UTC))
    start = moment_of(clock.once(wall))
    if not clock.whenever_shown(wall):
        return start
    return start.replace(second=moment.second, microsecond=moment.microsecond)


def iso(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat().removesuffix("+00:00") + "Z"


class _DateTime:
    def __get_pydantic_json_schema__(self, *_: object) -> dict[str, str]:
        return {"type": "string", "format": "date-time"}


Time = Annotated[str, _DateTime()]  # ISO 8601, in UTC


def shown_time(moment: datetime | None) -> str | None:
    return iso(moment) if moment else None
