"""Routes for runs and tasks."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import BeforeValidator

from crawlbeat.application.catalogue import coverage
from crawlbeat.application.catalogue.views import CoverageView
from crawlbeat.application.pagination import DEFAULT_LIMIT, ResultPage
from crawlbeat.application.runs import runs, tasks
from crawlbeat.application.runs.views import FailureGroup, RunView, TaskView
from crawlbeat.domain.execution.run import Status
from crawlbeat.domain.execution.task import TaskStatus
from crawlbeat.entrypoints.api.dependencies import Caller, Cursor, Limit

router = APIRouter(tags=["runs"])

RunStatus = Annotated[Status, BeforeValidator(str.lower)]


@router.get("/runs")
async def list_runs(
    caller: Caller,
    schedule_id: str | None = None,
    workflow_id: str | None = None,
    seller_id: str | None = None,
    status: RunStatus | None = None,
    limit: Limit = DEFAULT_LIMIT,
    cursor: Cursor = None,
) -> ResultPage[RunView]:
    """Newest first."""
    filters = (schedule_id, workflow_id, seller_id, status)
    return await caller.read(runs.list_runs, *filters, limit, cursor)


@router.get("/runs/{id}")
async def read_run(caller: Caller, id: str) -> RunView:
    return await caller.read(runs.read_run, id)


@router.get("/runs/{id}/failures")
async def run_failures(caller: Caller, id: str) -> list[FailureGroup]:
    """Its failed tasks, grouped by reason."""
    return await caller.read(runs.run_failures, id)


@router.get("/runs/{id}/coverage")
async def run_coverage(caller: Caller, id: str) -> CoverageView:
    """How many product pages its crawls found and read, and the unread ones with the reason."""
    return await caller.read(coverage.run_coverage, id)


@router.post("/runs/{id}/cancel")
async def cancel_run(caller: Caller, id: str) -> RunView:
    return await caller.write(runs.cancel_run, id)


@router.post("/runs/{id}/retry")
async def retry_run(caller: Caller, id: str) -> RunView:
    """Repeats what failed or was cancelled, under the same idempotency keys."""
    return await caller.write(runs.retry_run, id)


@router.post("/runs/{id}/accept")
async def accept_run(caller: Caller, id: str) -> RunView:
    """Accepts a suspect crawl as correct, and updates the catalogue from it."""
    return await caller.write(runs.accept_run, id)


@router.get("/crawl/tasks")
async def list_tasks(
    caller: Caller,
    schedule_id: str | None = None,
    run_id: str | None = None,
    seller_id: str | None = None,
    status: Annotated[TaskStatus, BeforeValidator(str.upper)] | None = None,
    limit: Limit = DEFAULT_LIMIT,
    cursor: Cursor = None,
) -> ResultPage[TaskView]:
    """Newest first, run by run."""
    filters = (schedule_id, run_id, seller_id, status)
    return await caller.read(tasks.list_tasks, *filters, limit, cursor)


@router.get("/crawl/tasks/{id}")
async def read_task(caller: Caller, id: str) -> TaskView:
    return await caller.read(tasks.read_task, id)
