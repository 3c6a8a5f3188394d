"""Reads schedules."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from crawlbeat.adapters.sql.core.filters import containing, in_scope
from crawlbeat.adapters.sql.core.session import Adapter, among
from crawlbeat.adapters.sql.schedules.mappers import SCHEDULE_COLUMNS, schedule_from
from crawlbeat.adapters.sql.schedules.tables import IS_LIVE, IS_PLANNED, schedules
from crawlbeat.domain.accounts.scope import OwnerScope
from crawlbeat.domain.scheduling.schedule import Schedule

_SELECT = sa.select(*SCHEDULE_COLUMNS)
_WITH_JOB_IDS = _SELECT.where(IS_LIVE, among(schedules.c.job_id))
_WITH_UUID = _SELECT.where(schedules.c.uuid == sa.bindparam("uuid"))


_NEXT_FIRING = (
    sa.select(schedules.c.next_run_at)
    .where(IS_PLANNED, schedules.c.next_run_at.is_not(None))
    .order_by(schedules.c.next_run_at)
    .limit(1)
)


class SqlScheduleQueries(Adapter):
    def with_uuid(self, uuid: str) -> Schedule | None:
        row = self.sql.first(_WITH_UUID, uuid=uuid)
        return schedule_from(row) if row else None

    def matching(
        self,
        scope: OwnerScope,
        limit: int = 2,
        after_id: int = 0,
        search: str | None = None,
        **equal: Any,
    ) -> list[Schedule]:
        select = _SELECT.filter_by(**equal).where(IS_LIVE, schedules.c.id > after_id)
        owned = in_scope(scope, schedules.c.user_id, use_index="seller_id" not in equal)
        select = select.where(*owned)
        if search:
            select = select.where(containing(search, schedules.c.name))
        return self._all(select.order_by(schedules.c.id).limit(limit))

    def with_job_ids(self, job_ids: Collection[str]) -> list[Schedule]:
        return [schedule_from(row) for row in self.sql.all(_WITH_JOB_IDS, ids=list(job_ids))]

    def jobs(self, after_id: int, limit: int) -> list[Schedule]:
        select = _SELECT.where(IS_LIVE, schedules.c.job.is_not(None), schedules.c.id > after_id)
        return self._all(select.order_by(schedules.c.id).limit(limit))

    def upcoming(self, scope: OwnerScope, limit: int) -> list[Schedule]:
        select = _SELECT.where(IS_PLANNED, *in_scope(scope, schedules.c.user_id))
        return self._all(select.order_by(schedules.c.next_run_at).limit(limit))

    def next_firing(self) -> datetime | None:
        moment: datetime | None = self.sql.scalar(_NEXT_FIRING)
        return moment

    def of_sellers(self, seller_ids: Collection[int]) -> list[Schedule]:
        select = _SELECT.where(IS_LIVE, schedules.c.seller_id.in_(seller_ids))
        return sorted(self._all(select), key=lambda each: each.id) if seller_ids else []

    def sharing_a_seller(self, workflow_id: int) -> list[int]:
        other = schedules.alias()
        select = sa.select(other.c.workflow_id).where(
            IS_LIVE,
            schedules.c.workflow_id == workflow_id,
            other.c.seller_id == schedules.c.seller_id,
            other.c.workflow_id != workflow_id,
            other.c.deleted_at.is_(None),
        )
        return self.sql.column(select.distinct())

    def count(self, user_id: int) -> int:
        select = sa.select(sa.func.count()).where(IS_LIVE, schedules.c.user_id == user_id)
        return int(self.sql.scalar(select))

    def _all(self, select: sa.Executable) -> list[Schedule]:
        return [schedule_from(row) for row in self.sql.all(select)]
