"""The three triggers. Every time in and out is aware, and those that come out are UTC.

Each trigger answers `next_after` (strictly after), `latest_until` (at or before) and
`count_between` (after < firing <= until).
"""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from crawlbeat.domain.common.time import describe_duration
from crawlbeat.domain.scheduling.cron.description import describe_cron
from crawlbeat.domain.scheduling.cron.firings import (
    count_firings,
    first_firing_after,
    last_firing_until,
)
from crawlbeat.domain.scheduling.cron.syntax import refusal
from crawlbeat.domain.scheduling.zones import minute_number, moment_of, zone


@dataclass(frozen=True, slots=True)
class CronTrigger:
    """Not checked until it is asked something; `checked_cron` is for what users give."""

    expression: str
    timezone: str

    def next_after(self, moment: datetime) -> datetime | None:
        minute = first_firing_after(self.expression, self.timezone, minute_number(moment))
        return None if minute is None else moment_of(minute)

    def latest_until(self, moment: datetime) -> datetime | None:
        minute = last_firing_until(self.expression, self.timezone, minute_number(moment))
        return None if minute is None else moment_of(minute)

    def count_between(self, after: datetime, until: datetime) -> int:
        return count_firings(
            self.expression, self.timezone, minute_number(after), minute_number(until)
        )

    def describe(self) -> str:
        return describe_cron(self.expression)


@dataclass(frozen=True, slots=True)
class IntervalTrigger:
    """Fires at `anchor` and every `every` after it, however late the runs are."""

    every: timedelta
    anchor: datetime

    def next_after(self, moment: datetime) -> datetime | None:
        try:
            return self._firing(self._count_until(moment))
        except OverflowError:
            return None

    def latest_until(self, moment: datetime) -> datetime | None:
        count = self._count_until(moment)
        return self._firing(count - 1) if count else None

    def count_between(self, after: datetime, until: datetime) -> int:
        return max(self._count_until(until) - self._count_until(after), 0)

    def describe(self) -> str:
        words = describe_duration(self.every)
        return f"Every {words.removeprefix('1 ') if words.count(' ') == 1 else words}"

    def _firing(self, index: int) -> datetime:
        return self.anchor.astimezone(UTC) + index * self.every

    def _count_until(self, moment: datetime) -> int:
        return max((moment - self._firing(0)) // self.every + 1, 0)


@dataclass(frozen=True, slots=True)
class DateTrigger:
    at: datetime

    def next_after(self, moment: datetime) -> datetime | None:
        return self.at if self.at > moment else None

    def latest_until(self, moment: datetime) -> datetime | None:
        return self.at if self.at <= moment else None

    def count_between(self, after: datetime, until: datetime) -> int:
        return int(after < self.at <= until)

    def describe(self) -> str:
        clock = f"{self.at.astimezone(UTC):%Y-%m-%d %H:%M:%S}".removesuffix(":00")
        return f"Once, at {clock} UTC"


Trigger = CronTrigger | IntervalTrigger | DateTrigger


def checked_cron(expression: str, timezone: str, now: datetime) -> CronTrigger:
    """A trigger that will fire again, with the zone's name properly spelled."""
    trigger = CronTrigger(expression.strip(), zone(timezone).key)
    if trigger.next_after(now) is not None:
        return trigger
    if CronTrigger(trigger.expression, "UTC").next_after(now) is not None:
        raise refusal(
            f"{trigger.expression!r} never fires: clocks in {trigger.timezone} skip that time "
            "on those days; choose another hour"
        )
    raise refusal(
        f"{trigger.expression!r} never fires: no date has that day of month, month and day of "
        "week; change one of them (L is the last day of a month)"
    )
