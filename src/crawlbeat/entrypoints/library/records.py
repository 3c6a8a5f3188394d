"""The `Job` and `JobRun` records that the library returns."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal

from crawlbeat.domain.execution.run import Run
from crawlbeat.domain.scheduling.schedule import Schedule
from crawlbeat.domain.scheduling.spec import every


@dataclass(frozen=True, slots=True)
class Job:
    """A job as it was when it was read. Times are in UTC."""

    id: str
    name: str
    function: str
    args: list[Any]
    kwargs: dict[str, Any]
    retries: int | None
    trigger_type: str
    cron_expression: str | None
    interval: timedelta | None
    run_date: datetime | None
    timezone: str
    coalesce: bool
    max_instances: int
    misfire_grace_time: int | None
    state: Literal["pending", "paused", "finished"]
    paused_reason: str | None
    next_run_time: datetime | None
    last_run_time: datetime | None
    run_count: int
    last_status: str | None  # of the last run that ended


@dataclass(frozen=True, slots=True)
class JobRun:
    """One firing of a job, or up to 500 calls that were enqueued together."""

    id: str
    status: str
    scheduled_for: datetime
    started_at: datetime | None
    finished_at: datetime | None
    error: str | None
    succeeded: int  # calls
    failed: int


def job_from(schedule: Schedule) -> Job:
    assert schedule.job
    return Job(
        id=schedule.job_id,
        name=schedule.name,
        function=schedule.job["function"],
        args=schedule.job["args"],
        kwargs=schedule.job["kwargs"],
        retries=schedule.job["retries"],
        trigger_type=schedule.trigger_type,
        cron_expression=schedule.cron_expression,
        interval=every(schedule),
        run_date=schedule.run_date,
        timezone=schedule.timezone,
        coalesce=schedule.coalesce,
        max_instances=schedule.max_instances,
        misfire_grace_time=schedule.misfire_grace_time,
        state=(
            "pending" if schedule.is_active else "paused" if schedule.paused_reason else "finished"
        ),
        paused_reason=schedule.error or schedule.paused_reason,
        next_run_time=schedule.next_run_at,
        last_run_time=schedule.last_run_at,
        run_count=schedule.run_count,
        last_status=schedule.last_status,
    )


def job_run_from(run: Run) -> JobRun:
    return JobRun(
        id=run.uuid,
        status=str(run.status),
        scheduled_for=run.scheduled_for,
        started_at=run.started_at,
        finished_at=run.finished_at,
        error=run.error,
        succeeded=run.total("done"),
        failed=run.total("failed"),
    )
