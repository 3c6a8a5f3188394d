"""Reads runs."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from crawlbeat.adapters.sql.core.filters import in_scope
from crawlbeat.adapters.sql.core.session import Adapter, Session, among
from crawlbeat.adapters.sql.runs.mappers import RUN_COLUMNS, run_from
from crawlbeat.adapters.sql.runs.tables import runs
from crawlbeat.domain.accounts.scope import OwnerScope
from crawlbeat.domain.execution.run import Run, Status

_SELECT = sa.select(*RUN_COLUMNS)
_FIND = _SELECT.where(among(runs.c.id))
_FEW_RUNS = 2000


def newest_cutoff(sql: Session, select: sa.Select[*tuple[Any, ...]], count: int) -> list[Any]:
    """Returns a condition that keeps about the newest `count` of a schedule's runs.

    Their index orders by time alone. Without the cutoff, MySQL sorts them all to break ties by id.
    """
    at = runs.c.triggered_at
    oldest = sql.scalar(select.with_only_columns(at).order_by(at.desc()).offset(count - 1).limit(1))
    return [at >= oldest] if oldest else []


class SqlRunQueries(Adapter):
    def find(self, ids: Collection[int]) -> list[Run]:
        return [run_from(row) for row in self.sql.all(_FIND, ids=list(ids))]

    def with_uuid(self, uuid: str) -> Run | None:
        row = self.sql.first(_SELECT.filter_by(uuid=uuid))
        return run_from(row) if row else None

    def last_id(self) -> int:
        return self.sql.scalar(sa.select(sa.func.max(runs.c.id))) or 0

    def newest(
        self, scope: OwnerScope, limit: int, before_id: int = 0, from_id: int = 0, **equal: Any
    ) -> list[Run]:
        select = self._with(scope, equal).order_by(runs.c.id.desc()).limit(limit)
        if before_id:
            select = select.where(runs.c.id < before_id)
        if from_id:
            select = select.where(runs.c.id >= from_id)
        return [run_from(row) for row in self.sql.all(select)]

    def history(
        self,
        scope: OwnerScope,
        schedule_id: int,
        before: tuple[datetime, int] | None,
        limit: int,
        **equal: Any,
    ) -> list[Run]:
        at = runs.c.triggered_at
        select = self._with(scope, {"schedule_id": schedule_id, **equal})
        if before:
            select = select.where(at <= before[0], sa.or_(at < before[0], runs.c.id < before[1]))
        select = select.where(*newest_cutoff(self.sql, select, limit))
        rows = self.sql.all(select.order_by(at.desc(), runs.c.id.desc()).limit(limit))
        return [run_from(row) for row in rows]

    def with_key(self, schedule_id: int, run_key: str) -> Run | None:
        row = self.sql.first(_SELECT.filter_by(schedule_id=schedule_id, run_key=run_key))
        return run_from(row) if row else None

    def past_deadline(self, limit: int) -> list[int]:
        select = sa.select(runs.c.id).where(runs.c.deadline_at <= self.sql.now)
        return self.sql.column(select.limit(limit))

    def _with(self, scope: OwnerScope, equal: dict[str, Any]) -> sa.Select[*tuple[Any, ...]]:
        """Steers the planner to the narrowest index. Adding 0 to a column hides its index."""
        narrow = equal.keys() & {"seller_id", "schedule_id"}
        is_rare_status = equal.get("status", Status.COMPLETED) != Status.COMPLETED
        hidden = set()
        if is_rare_status and narrow:
            same = sa.select(runs.c.id).filter_by(status=equal["status"])
            if not self.sql.first(same.offset(_FEW_RUNS).limit(1)):
                hidden = narrow
        columns = {name: runs.c[name] + 0 if name in hidden else runs.c[name] for name in equal}
        return _SELECT.where(
            *(columns[name] == value for name, value in equal.items()),
            *in_scope(scope, runs.c.user_id, use_index=not (narrow or is_rare_status)),
        )
