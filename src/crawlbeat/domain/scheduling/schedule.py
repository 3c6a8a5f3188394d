"""A schedule and its due times."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from typing import Any

from crawlbeat.domain.common.ids import key_of, new_uuid
from crawlbeat.domain.common.time import in_zone
from crawlbeat.domain.scheduling.triggers import CronTrigger, DateTrigger, IntervalTrigger, Trigger
from crawlbeat.domain.scheduling.zones import zone

TICK = timedelta(microseconds=1)


@dataclass(slots=True)
class Schedule:
    workflow_id: int
    user_id: int
    name: str
    job_id: str
    trigger_type: str  # cron, interval or date
    created_at: datetime
    updated_at: datetime
    description: str | None = None
    seller_id: int | None = None
    # The admin who made it, if any. It still runs with the secrets and data of `user_id`.
    creator_id: int | None = None
    timezone: str = "UTC"
    cron_expression: str | None = None
    interval: dict[str, float] | None = None  # as sent: any of weeks, days, hours, minutes, seconds
    anchor_at: datetime | None = None  # an interval's first due time
    run_date: datetime | None = None

    coalesce: bool = True
    max_instances: int = 1
    misfire_grace_time: int | None = 60
    overlap: str = "skip"  # skip, queue or cancel
    jitter_seconds: int = 0
    start_at: datetime | None = None
    end_at: datetime | None = None
    max_runs: int | None = None
    excluded_dates: list[str] | None = None  # ISO dates in the schedule's zone
    run_timeout_seconds: int | None = None
    pause_after_failures: int | None = None
    job: dict[str, Any] | None = None  # a Python library job: function, args, kwargs, retries

    is_active: bool = True
    paused_reason: str | None = None  # None while inactive means that it has finished
    error: str | None = None  # why it cannot fire
    next_run_at: datetime | None = None
    last_run_at: datetime | None = None
    last_due_at: datetime | None = None
    run_count: int = 0
    fired_count: int = 0  # runs at its own due times: what max_runs limits
    running_count: int = 0
    waiting_count: int = 0
    deleted_at: datetime | None = None

    # Kept here so that they outlive the runs.
    total_runs: int = 0
    successful_runs: int = 0
    failed_runs: int = 0
    total_duration_ms: int = 0
    last_status: str | None = None
    failures_in_a_row: int = 0
    skips_in_a_row: int = 0

    uuid: str = field(default_factory=new_uuid)
    id: int = 0

    @property
    def trigger(self) -> Trigger:
        if self.trigger_type == "cron" and self.cron_expression:
            return CronTrigger(self.cron_expression, self.timezone)
        if self.trigger_type == "interval" and self.interval and self.anchor_at:
            return IntervalTrigger(timedelta(**self.interval), self.anchor_at)
        if self.trigger_type == "date" and self.run_date:
            return DateTrigger(self.run_date)
        raise ValueError(f"its {self.trigger_type} trigger is incomplete")

    @property
    def jitter(self) -> timedelta:
        """How long after each due time it fires: always the same, so its spacing holds."""
        if not self.jitter_seconds:
            return timedelta()
        return timedelta(milliseconds=key_of(self.uuid) % (self.jitter_seconds * 1000))

    def due_after(self, moment: datetime) -> datetime | None:
        trigger = self.trigger
        due = trigger.next_after(max(moment, self.start_at - TICK) if self.start_at else moment)
        while due and (day := self._excluded_day(due)):
            due = trigger.next_after(max(due, day[1] - TICK))
        return None if due and self.end_at and due > self.end_at else due

    def due_until(self, moment: datetime) -> datetime | None:
        """The last due time that is not after the moment."""
        trigger = self.trigger
        due = trigger.latest_until(min(moment, self.end_at) if self.end_at else moment)
        while due and (day := self._excluded_day(due)):
            due = trigger.latest_until(min(due, day[0]) - TICK)
        return due

    def count_due(self, first: datetime, last: datetime) -> int:
        """How many due times there are from one to another, both included."""
        trigger = self.trigger
        count = 1 + trigger.count_between(first, last)
        for excluded in set(self.excluded_dates or ()):
            start, end = self._day(date.fromisoformat(excluded))
            if first < start <= last:
                count -= trigger.count_between(start - TICK, min(end - TICK, last))
        return count

    def times_between(self, after: datetime, until: datetime) -> Iterator[datetime]:
        """What the trigger gives in a range, also from before the schedule began."""
        unbounded = replace(self, start_at=None, end_at=until)
        if self.interval and self.anchor_at and self.anchor_at > after:
            every = timedelta(**self.interval)
            unbounded.anchor_at = after + (self.anchor_at - after) % every
        while due := unbounded.due_after(after):
            yield (after := due)

    def plan_after(self, moment: datetime) -> None:
        """Set the next firing to the first due time after the moment, or finish."""
        spent = self.max_runs is not None and self.fired_count >= self.max_runs
        # A clock that was set back must not bring a due time round again.
        due = None if spent else self.due_after(max(moment, self.last_due_at or moment))
        self.next_run_at = due + self.jitter if due else None
        self.is_active, self.paused_reason, self.error = due is not None, None, None

    def pause(self, reason: str) -> None:
        self.is_active, self.paused_reason, self.next_run_at = False, reason, None

    def _excluded_day(self, due: datetime) -> tuple[datetime, datetime] | None:
        if not self.excluded_dates:
            return None
        day = due.astimezone(zone(self.timezone)).date()
        return self._day(day) if day.isoformat() in self.excluded_dates else None

    def _day(self, day: date) -> tuple[datetime, datetime]:
        midnight = datetime.combine(day, time())
        return in_zone(midnight, self.timezone), in_zone(midnight + timedelta(1), self.timezone)
