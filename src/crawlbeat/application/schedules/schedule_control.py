"""Pausing, resuming, deleting, triggering and backfilling schedules."""

from datetime import datetime

from crawlbeat.application.accounts import access
from crawlbeat.application.engine.run_writer import RunWriter
from crawlbeat.application.engine.scheduler import skip_overdue
from crawlbeat.application.runs import control
from crawlbeat.application.runs.runs import run_views
from crawlbeat.application.runs.views import RunView
from crawlbeat.application.schedules.deletion import mark_deleted
from crawlbeat.application.schedules.schedules import (
    BY_A_USER,
    lock_schedule,
    refuse_disabled_owner,
    update_schedule,
)
from crawlbeat.application.schedules.views import ScheduleView, schedule_views
from crawlbeat.application.unit_of_work import SCHEDULES_CHANGED, Transaction
from crawlbeat.domain.accounts.users import User
from crawlbeat.domain.common.errors import Conflict, Invalid
from crawlbeat.domain.common.text import checked_text
from crawlbeat.domain.scheduling.schedule import Schedule
from crawlbeat.domain.scheduling.spec import Spec, checked_moment


def pause_schedule(tx: Transaction, user: User, ref: str) -> ScheduleView:
    schedule = lock_schedule(tx, access.schedule(tx, user, ref))
    pause(tx, schedule)
    return schedule_views(tx, [schedule])[0]


def resume_schedule(tx: Transaction, user: User, ref: str) -> ScheduleView:
    found = access.schedule(tx, user, ref)
    refuse_disabled_owner(tx, found.user_id)
    schedule = lock_schedule(tx, found)
    resume(tx, schedule)
    return schedule_views(tx, [schedule])[0]


def update_and_switch(tx: Transaction, user: User, ref: str, spec: Spec) -> ScheduleView:
    """Edits a schedule, and pauses or resumes it if the spec changes `is_active`."""
    found = access.schedule(tx, user, ref)
    if spec.get("is_active") in (None, found.is_active):
        return update_schedule(tx, user, found.uuid, spec)
    tx.users.lock([found.user_id])  # lock the user before the schedule, as resuming does
    update_schedule(tx, user, found.uuid, spec)
    return (resume_schedule if spec["is_active"] else pause_schedule)(tx, user, found.uuid)


def delete_schedule(tx: Transaction, user: User, ref: str, hard: bool = False) -> None:
    """Cancels waiting runs too. A hard delete also cancels running ones and removes the row."""
    found = access.schedule(tx, user, ref, even_deleted=hard)
    if hard:
        access.require_admin(user)
    for schedule in tx.schedules.lock([found.id]):
        mark_deleted(tx, schedule, stop_running=hard)
        if hard:
            tx.schedules.delete(schedule.id)


def trigger_schedule(
    tx: Transaction, user: User, ref: str, idempotency_key: str | None = None
) -> RunView:
    schedule = access.schedule(tx, user, ref)
    key = idempotency_key and checked_text(idempotency_key, "Idempotency-Key", 255)
    return run_views(tx, [control.trigger(tx, schedule.id, key)])[0]


def backfill_schedule(
    tx: Transaction, user: User, ref: str, start: datetime | str, end: datetime | str
) -> list[RunView]:
    """Runs each due time from `start` to `end` inclusive.

    Naive times are in the schedule's zone.
    """
    schedule = access.schedule(tx, user, ref)
    first = checked_moment(start, schedule.timezone, "start")
    last = checked_moment(end, schedule.timezone, "end")
    if not first or not last:
        raise Invalid("give both ends of the range", field="end" if first else "start")
    return run_views(tx, control.backfill(tx, schedule.id, first, last))


def pause(tx: Transaction, schedule: Schedule) -> None:
    """Pauses a locked schedule. The caller checks permissions."""
    if schedule.is_active:
        run_writer = RunWriter(tx, [schedule])
        skip_overdue(run_writer, schedule, "it was paused")
        schedule.pause(BY_A_USER)
        run_writer.save()


def resume(tx: Transaction, schedule: Schedule) -> None:
    """Resumes a locked schedule, counting from now. The caller checks permissions."""
    if not schedule.paused_reason:
        return
    try:
        schedule.plan_after(tx.now)
    except (ValueError, TypeError) as error:
        raise Conflict(f"edit its trigger first: {error}", code="SCHEDULE_BROKEN") from None
    schedule.failures_in_a_row = 0
    tx.schedules.save_progress([schedule])
    tx.signals.add(SCHEDULES_CHANGED)
