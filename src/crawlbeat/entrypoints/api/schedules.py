"""Routes for schedules."""

from typing import Annotated, Literal

from fastapi import APIRouter, Body, Header, Query

from crawlbeat.application.pagination import DEFAULT_LIMIT, ResultPage
from crawlbeat.application.runs import runs
from crawlbeat.application.runs.views import RunView
from crawlbeat.application.schedules import schedule_control, schedules, views
from crawlbeat.application.schedules.views import Preview, ScheduleView
from crawlbeat.entrypoints.api.dependencies import Caller, Cursor, Limit
from crawlbeat.entrypoints.api.runs import RunStatus
from crawlbeat.entrypoints.api.schedule_bodies import Backfill, NewSchedule, ScheduleEdit, Timing

router = APIRouter(prefix="/schedules", tags=["schedules"])

Firings = Annotated[int, Query(ge=1, le=views.MAX_PREVIEW)]


@router.post("", status_code=201)
async def create_schedule(caller: Caller, body: NewSchedule) -> ScheduleView:
    return await caller.write(schedules.create_schedule, body.sent())


@router.get("")
async def list_schedules(
    caller: Caller,
    workflow_id: str | None = None,
    seller_id: str | None = None,
    is_active: bool | None = None,
    trigger_type: Literal["cron", "interval", "date"] | None = None,
    search: str | None = None,
    limit: Limit = DEFAULT_LIMIT,
    cursor: Cursor = None,
) -> ResultPage[ScheduleView]:
    filters = (workflow_id, seller_id, is_active, trigger_type, search)
    return await caller.read(schedules.list_schedules, *filters, limit, cursor)


@router.post("/bulk", status_code=201)
async def create_schedules(
    caller: Caller, body: Annotated[list[NewSchedule], Body(max_length=schedules.MAX_BULK)]
) -> list[ScheduleView]:
    """All or nothing."""
    return await caller.write(schedules.create_schedules, [each.sent() for each in body])


@router.post("/preview")
async def preview_timing(caller: Caller, body: ScheduleEdit, count: Firings = 5) -> Preview:
    """The firings and the description of a schedule that is not saved."""
    timing = {name: value for name, value in body.sent().items() if name in Timing.model_fields}
    return await caller.read(lambda tx, user: views.preview(timing, tx.now, count))


@router.get("/{id}")
async def read_schedule(caller: Caller, id: str) -> ScheduleView:
    return await caller.read(schedules.read_schedule, id)


@router.put("/{id}")
async def update_schedule(caller: Caller, id: str, body: ScheduleEdit) -> ScheduleView:
    """A new timing counts from now. Other edits keep the pending firing."""
    return await caller.write(schedule_control.update_and_switch, id, body.sent())


@router.delete("/{id}", status_code=204)
async def delete_schedule(caller: Caller, id: str, hard_delete: bool = False) -> None:
    """Cancels its waiting runs. A hard delete, which is for admins, cancels running ones too."""
    await caller.write(schedule_control.delete_schedule, id, hard_delete)


@router.post("/{id}/trigger", status_code=201)
async def trigger_schedule(
    caller: Caller, id: str, key: Annotated[str | None, Header(alias="Idempotency-Key")] = None
) -> RunView:
    """Runs it now. The same `Idempotency-Key` again gives the same run."""
    return await caller.write(schedule_control.trigger_schedule, id, key)


@router.post("/{id}/pause")
async def pause_schedule(caller: Caller, id: str) -> ScheduleView:
    return await caller.write(schedule_control.pause_schedule, id)


@router.post("/{id}/resume")
async def resume_schedule(caller: Caller, id: str) -> ScheduleView:
    """Resumes the schedule. Its next firing is counted from now."""
    return await caller.write(schedule_control.resume_schedule, id)


@router.post("/{id}/backfill", status_code=201)
async def backfill_schedule(caller: Caller, id: str, body: Backfill) -> list[RunView]:
    """One run for each time that the trigger gives in the range, at most 1,000."""
    return await caller.write(schedule_control.backfill_schedule, id, body.start, body.end)


@router.get("/{id}/preview")
async def preview_schedule(caller: Caller, id: str, count: Firings = 5) -> Preview:
    return await caller.read(schedules.preview_schedule, id, count)


@router.get("/{id}/history")
async def schedule_history(
    caller: Caller,
    id: str,
    status: RunStatus | None = None,
    limit: Limit = DEFAULT_LIMIT,
    cursor: Cursor = None,
) -> ResultPage[RunView]:
    """Its runs, newest first."""
    return await caller.read(runs.schedule_history, id, status, limit, cursor)
