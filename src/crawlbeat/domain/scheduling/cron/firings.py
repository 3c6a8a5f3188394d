"""When a cron expression fires in a zone. All times are minute numbers (see `zones`).

The work goes a day at a time, so a long outage is counted without listing its firings.
"""

from array import array
from bisect import bisect_left, bisect_right
from calendar import monthrange
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from functools import lru_cache
from typing import NamedTuple

from cronsim import CronSim

from crawlbeat.domain.scheduling.cron.syntax import cron_fields
from crawlbeat.domain.scheduling.zones import MINUTES_A_DAY, clock_around

# The rarest date, 29 February on a given weekday, can be 40 years off.
_SEARCH_DAYS = 41 * 366
# A zone's clock can be read for these days without leaving the calendar.
_FIRST_DAY, _LAST_DAY = date.min.toordinal() + 7, date.max.toordinal() - 7


class _Dates(NamedTuple):
    day: str
    month: str
    weekday: str
    both_days: bool


class _Pattern(NamedTuple):
    times: Sequence[int]  # minutes since midnight, in order
    dates: _Dates
    follows_real_time: bool  # crontab's rule for a minute or hour that starts with a star


@lru_cache(maxsize=32_768)
def first_firing_after(expression: str, timezone: str, minute: int) -> int | None:
    pattern, today = _pattern(expression), minute // MINUTES_A_DAY
    for day in _candidate_days(pattern.dates, today - 1, today + _SEARCH_DAYS):
        start, times = _firings_on(pattern, timezone, day)
        if times and start + times[-1] > minute:
            return start + times[bisect_right(times, minute - start)]
    return None


@lru_cache(maxsize=32_768)
def last_firing_until(expression: str, timezone: str, minute: int) -> int | None:
    pattern, today = _pattern(expression), minute // MINUTES_A_DAY
    for day in _candidate_days(pattern.dates, today - _SEARCH_DAYS, today + 1, backwards=True):
        start, times = _firings_on(pattern, timezone, day)
        if times and start + times[0] <= minute:
            return start + times[bisect_right(times, minute - start) - 1]
    return None


def count_firings(expression: str, timezone: str, after: int, until: int) -> int:
    if until <= after:
        return 0
    pattern, count = _pattern(expression), 0
    first, last = after // MINUTES_A_DAY - 1, until // MINUTES_A_DAY + 1
    for day in _candidate_days(pattern.dates, first, last):
        start, times = _firings_on(pattern, timezone, day)
        count += bisect_right(times, until - start) - bisect_right(times, after - start)
    return count


def _firings_on(pattern: _Pattern, timezone: str, day: int) -> tuple[int, Sequence[int]]:
    """The start of a local day, and how many real minutes later each of its firings comes."""
    clock = clock_around(timezone, day)
    start = clock.once(day * MINUTES_A_DAY)
    if clock.offset_before == clock.offset_after:
        return start, pattern.times if _matches(pattern.dates, day) else ()
    # A change at midnight moves the day before's last firings into this day.
    walls = [
        source * MINUTES_A_DAY + time
        for source in (day - 1, day)
        if _matches(pattern.dates, source)
        for time in pattern.times
    ]
    if pattern.follows_real_time:
        firings = {minute for wall in walls for minute in clock.whenever_shown(wall)}
    else:
        firings = {clock.once(wall) for wall in walls}
    end = clock.once((day + 1) * MINUTES_A_DAY)
    return start, sorted(minute - start for minute in firings if start <= minute < end)


def _candidate_days(dates: _Dates, first: int, last: int, backwards: bool = False) -> Iterator[int]:
    first, last = max(first, _FIRST_DAY), min(last, _LAST_DAY)
    years = range(date.fromordinal(first).year, date.fromordinal(last).year + 1)
    for year in reversed(years) if backwards else years:
        days = _candidates_in(dates, year)
        days = days[bisect_left(days, first) : bisect_right(days, last)]
        yield from reversed(days) if backwards else days


@lru_cache(maxsize=4096)
def _candidates_in(dates: _Dates, year: int) -> Sequence[int]:
    """The days that match or follow one that does, and New Year's Day in case it follows one."""
    matching = {
        start + number
        for month in _matcher(dates).months
        for start in [date(year, month, 1).toordinal()]
        for number in range(monthrange(year, month)[1])
        if _matches(dates, start + number)
    }
    following = {day + 1 for day in matching} - {date(year, 12, 31).toordinal() + 1}
    return array("i", sorted(matching | following | {date(year, 1, 1).toordinal()}))


@lru_cache(maxsize=8192)
def _matches(dates: _Dates, day: int) -> bool:
    matcher, calendar_day = _matcher(dates), date.fromordinal(day)
    return calendar_day.month in matcher.months and matcher.match_day(calendar_day)


@lru_cache(maxsize=1024)
def _matcher(dates: _Dates) -> CronSim:
    # cronsim refuses some impossible dates, but not all. It is given every month so that all of
    # them alike turn out to have no firing.
    matcher = parsed(f"* * {dates.day} * {dates.weekday}")
    matcher.months = parsed(f"* * * {dates.month} *").months
    matcher.day_and = dates.both_days
    return matcher


@lru_cache(maxsize=32_768)
def _pattern(expression: str) -> _Pattern:
    minute, hour, day, month, weekday, both_days = cron_fields(expression)
    return _Pattern(
        _times(minute, hour),
        _Dates(day, month, weekday, both_days),
        follows_real_time=minute.startswith("*") or hour.startswith("*"),
    )


@lru_cache(maxsize=4096)
def _times(minute: str, hour: str) -> Sequence[int]:
    values = parsed(f"{minute} {hour} * * *")
    return array("H", sorted(h * 60 + m for h in values.hours for m in values.minutes))


def parsed(plain_expression: str) -> CronSim:
    """cronsim's sets of values. Its own search is not used: near a clock change it can err."""
    return CronSim(plain_expression, datetime.min)  # noqa: DTZ901
