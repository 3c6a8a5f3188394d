"""IANA time zones, and what their clocks show round a change of offset."""

from bisect import bisect_left
from datetime import UTC, datetime, timedelta
from difflib import get_close_matches
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple
from zoneinfo import ZoneInfo

from crawlbeat.domain.common.errors import Invalid

MINUTES_A_DAY = 1440

_MINUTE = timedelta(minutes=1)
_FIRST_MOMENT = datetime.min.replace(tzinfo=UTC)
# Abbreviations are ambiguous and ignore summer time, so they only ever give a suggestion.
_USUALLY_MEANT = {
    "kst": "Asia/Seoul",
    "jst": "Asia/Tokyo",
    "ist": "Asia/Kolkata",
    "bst": "Europe/London",
    "cest": "Europe/Berlin",
    "edt": "America/New_York",
    "cst": "America/Chicago",
    "cdt": "America/Chicago",
    "pst": "America/Los_Angeles",
    "pdt": "America/Los_Angeles",
}


@cache
def zone_names() -> tuple[str, ...]:
    return tuple(sorted(files("tzdata").joinpath("zones").read_text("ascii").split()))


@lru_cache(maxsize=1024)
def zone(name: str) -> ZoneInfo:
    """The zone of this name, in any case. Its `key` is the proper spelling.

    It comes from the tzdata package, never the system's files, so that all instances agree.
    """
    key = _names_by_lower_case().get(name.strip().lower())
    if key is None:
        raise Invalid(f"unknown time zone {name[:60]!r}; {_suggestion(name)}", field="timezone")
    with files("tzdata").joinpath("zoneinfo", *key.split("/")).open("rb") as file:
        return ZoneInfo.from_file(file, key=key)


@cache
def _names_by_lower_case() -> dict[str, str]:
    return {name.lower(): name for name in zone_names()}


def _suggestion(name: str) -> str:
    typed = name[:60].strip().lower().replace(" ", "_")
    cities = {key.rpartition("/")[2].lower(): key for key in zone_names()}
    known = cities | _names_by_lower_case() | _USUALLY_MEANT
    # In Etc/GMT+9 the sign is the reverse of what people expect, so an offset gets no guess.
    is_offset = any(character.isdigit() for character in typed)
    if not is_offset and (close := get_close_matches(typed, known, n=1, cutoff=0.8)):
        return f"did you mean {known[close[0]]}?"
    return "use an IANA name such as Asia/Seoul, Europe/Berlin or UTC"


def minute_number(moment: datetime) -> int:
    """Whole UTC minutes, counted so that day `date.toordinal()` starts at that times 1440."""
    return (moment - _FIRST_MOMENT) // _MINUTE + MINUTES_A_DAY


def moment_of(minute: int) -> datetime:
    return _FIRST_MOMENT + _MINUTE * (minute - MINUTES_A_DAY)


class Clock(NamedTuple):
    """A zone's clock over a few days, in minute numbers. `wall` is the time that it shows."""

    offset_before: int
    offset_after: int
    changes_at: int

    def once(self, wall: int) -> int:
        """When a fixed time comes: at the end of a gap, and on the first pass of a fold."""
        early = wall - self.offset_before
        return early if early < self.changes_at else max(wall - self.offset_after, self.changes_at)

    def whenever_shown(self, wall: int) -> list[int]:
        """Never in a gap, twice in a fold, otherwise once."""
        early, late = wall - self.offset_before, wall - self.offset_after
        return [early] * (early < self.changes_at) + [late] * (late >= self.changes_at)


@lru_cache(maxsize=8192)
def clock_around(timezone: str, day: int) -> Clock:
    """The clock on a local day (an ordinal) and the day before. No zone changes twice in those."""
    rules = zone(timezone)

    def offset(minute: int) -> int:
        return round((moment_of(minute).astimezone(rules).utcoffset() or timedelta()) / _MINUTE)

    minutes = range((day - 2) * MINUTES_A_DAY, (day + 2) * MINUTES_A_DAY)
    before, after = offset(minutes[0]), offset(minutes[-1])
    if before == after:
        return Clock(before, after, minutes[0])
    return Clock(
        before, after, minutes[bisect_left(minutes, True, key=lambda m: offset(m) == after)]
    )
