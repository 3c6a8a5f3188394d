"""What becomes of each due time of a schedule: the misfire and coalescing rules."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from crawlbeat.domain.execution.run import Status
from crawlbeat.domain.scheduling.schedule import TICK, Schedule

MAX_CATCH_UP = 1000


@dataclass(slots=True)
class Misfire:
    """Consecutive due times that do not run."""

    first: datetime
    last: datetime
    count: int
    status: Status
    reason: str


@dataclass(slots=True)
class Firing:
    due: list[datetime]  # to run, oldest first
    misfire: Misfire | None  # covers all the earlier due times
    last: datetime
    catching_up: bool


def overdue(schedule: Schedule, now: datetime) -> tuple[datetime, datetime] | None:
    """The first and last due times that have come and are not yet accounted for."""
    if not schedule.is_active or schedule.next_run_at is None or schedule.next_run_at > now:
        return None
    first, until = schedule.next_run_at - schedule.jitter, now - schedule.jitter
    second = schedule.due_after(first)
    if second is None or second > until:
        return first, first
    return first, schedule.due_until(until) or second


def plan_firing(schedule: Schedule, now: datetime, up_since: datetime) -> Firing | None:
    """Decides which overdue times run. `up_since` is when the schedulers' current uptime began.

    Only a due time before that can be missed. A later one is merely late because the service is
    busy.
    """
    span = overdue(schedule, now)
    if span is None:
        return None
    first, last = span
    down_until = up_since - schedule.jitter
    oldest = first
    if schedule.misfire_grace_time is not None:
        grace = timedelta(seconds=schedule.misfire_grace_time)
        oldest = max(first, min(down_until, now - schedule.jitter - grace))

    due: list[datetime] = []
    candidate: datetime | None = last
    while candidate and candidate >= oldest:
        if len(due) == (1 if schedule.coalesce else MAX_CATCH_UP):
            break
        due.append(candidate)
        candidate = None if candidate == first else _before(schedule, candidate, first)
    due.reverse()

    misfire = None
    if candidate:
        count = schedule.count_due(first, candidate)
        if first < down_until:
            misfire = Misfire(first, candidate, count, Status.MISSED, "no scheduler was running")
        else:
            misfire = Misfire(first, candidate, count, Status.SKIPPED, "merged into a later run")
    return Firing(due, misfire, last, catching_up=first < down_until or len(due) > 1)


def _before(schedule: Schedule, due: datetime, first: datetime) -> datetime:
    return max(schedule.due_until(due - TICK) or first, first)
