"""Writes and locks schedules."""

from collections.abc import Collection, Sequence

import sqlalchemy as sa

from crawlbeat.adapters.sql.core.mappers import names_of, row_of
from crawlbeat.adapters.sql.core.session import LIMIT, Adapter, among, locked
from crawlbeat.adapters.sql.schedules.mappers import SCHEDULE_COLUMNS, schedule_from
from crawlbeat.adapters.sql.schedules.tables import IS_PLANNED, schedules
from crawlbeat.domain.scheduling.schedule import Schedule

_ALL = names_of(schedules)
_PROGRESS = [
    "id",
    "is_active",
    "paused_reason",
    "error",
    "next_run_at",
    "last_run_at",
    "last_due_at",
    "run_count",
    "fired_count",
    "running_count",
    "waiting_count",
    "total_runs",
    "successful_runs",
    "failed_runs",
    "total_duration_ms",
    "last_status",
    "failures_in_a_row",
    "skips_in_a_row",
]

_SELECT = sa.select(*SCHEDULE_COLUMNS)
_LOCK = locked(_SELECT.where(among(schedules.c.id)).order_by(schedules.c.id))
_LOCK_JOBS = locked(_SELECT.where(among(schedules.c.job_id)).order_by(schedules.c.job_id))
_LOCK_DUE = locked(
    _SELECT.where(IS_PLANNED, schedules.c.next_run_at <= sa.bindparam("now"))
    .order_by(schedules.c.next_run_at)
    .limit(LIMIT),
    skip=True,
)


class SqlScheduleCommands(Adapter):
    def add(self, new: Sequence[Schedule]) -> None:
        ids = self.sql.insert_for_ids(schedules, [row_of(schedule, _ALL) for schedule in new])
        for schedule, id_ in zip(new, ids, strict=True):
            schedule.id = id_

    def add_missing(self, new: Sequence[Schedule]) -> bool:
        return self.sql.insert_missing(schedules, [row_of(each, _ALL) for each in new], ["job_id"])

    def lock_jobs(self, job_ids: Collection[str]) -> list[Schedule]:
        return [schedule_from(row) for row in self.sql.all(_LOCK_JOBS, ids=list(job_ids))]

    def save(self, changed: Collection[Schedule]) -> None:
        self.sql.update(schedules, [row_of(schedule, ["id", *_ALL]) for schedule in changed])

    def save_progress(self, changed: Collection[Schedule]) -> None:
        self.sql.update(schedules, [row_of(schedule, _PROGRESS) for schedule in changed])

    def lock(self, ids: Collection[int]) -> list[Schedule]:
        return [schedule_from(row) for row in self.sql.all(_LOCK, ids=list(ids))]

    def delete(self, schedule_id: int) -> None:
        self.sql.run(schedules.delete().filter_by(id=schedule_id))

    def lock_due(self, limit: int) -> list[Schedule]:
        rows = self.sql.all(_LOCK_DUE, now=self.sql.now, limit=limit)
        return [schedule_from(row) for row in rows]
