"""Writes runs, and prunes old runs with their tasks and outbox rows."""

from collections.abc import Collection, Sequence
from datetime import datetime

import sqlalchemy as sa

from crawlbeat.adapters.sql.core.mappers import names_of
from crawlbeat.adapters.sql.core.session import Adapter, among, locked
from crawlbeat.adapters.sql.runs.mappers import RUN_COLUMNS, run_from, run_row
from crawlbeat.adapters.sql.runs.tables import runs
from crawlbeat.adapters.sql.tasks.tables import outbox, tasks
from crawlbeat.adapters.sql.workflows.tables import workflows
from crawlbeat.domain.execution.run import Pruned, Run
from crawlbeat.domain.execution.task import UNFINISHED, OutboxStatus, TaskStatus

_ALL = names_of(runs)
_PROGRESS = [
    "id",
    "status",
    "options",
    "steps",
    "started_at",
    "finished_at",
    "deadline_at",
    "duration_ms",
    "error",
    "task_count",
    "tasks_pruned",
    "reported_id",
]

_SELECT = sa.select(*RUN_COLUMNS).order_by(runs.c.id)
_LOCK = locked(_SELECT.where(among(runs.c.id)))


class SqlRunCommands(Adapter):
    def add(self, new: Sequence[Run]) -> None:
        ids = self.sql.insert_for_ids(runs, [run_row(run, _ALL) for run in new])
        for run, id_ in zip(new, ids, strict=True):
            run.id = id_

    def save(self, changed: Collection[Run]) -> None:
        self.sql.update(runs, [run_row(run, _PROGRESS) for run in changed])

    def lock(self, ids: Collection[int]) -> list[Run]:
        return [run_from(row) for row in self.sql.all(_LOCK, ids=list(ids))]

    def lock_of_schedule(self, schedule_id: int, status: str, limit: int) -> list[Run]:
        wanted = (runs.c.schedule_id == schedule_id, runs.c.status == status)
        ids = self.sql.column(sa.select(runs.c.id).where(*wanted).order_by(runs.c.id).limit(limit))
        return [run for run in self.lock(ids) if run.status == status]


class SqlHistoryCommands(Adapter):
    def prune_delivered(self, before: datetime, limit: int) -> int:
        status = sa.select(tasks.c.status).where(tasks.c.id == outbox.c.crawl_task_id)
        # Scan from the oldest row and stop early, because most rows are too new to prune.
        oldest = sa.select(outbox.c.id, outbox.c.processed_at, status.scalar_subquery())
        # COALESCE hides the status index. With it, SQLite would sort all rows for every batch.
        is_delivered = sa.func.coalesce(outbox.c.status, "") == OutboxStatus.COMPLETED
        oldest = oldest.where(is_delivered).order_by(outbox.c.id)
        after = 0
        while rows := self.sql.all(oldest.where(outbox.c.id > after).limit(limit)):
            old = [(id_, status) for id_, processed_at, status in rows if processed_at < before]
            if ids := [id_ for id_, status in old if status == TaskStatus.SUCCESS]:
                return self.sql.run(outbox.delete().where(outbox.c.id.in_(ids)))
            if not old:
                break
            after = rows[-1].id
        return 0

    def prune_successful_tasks(self, before: datetime, limit: int, of: str | None = None) -> int:
        run_ids = self._lock_ended(before, limit, Pruned.IN_PART, of)
        run_ids = run_ids or self._lock_ended(before, limit, Pruned.NOT_YET, of)
        if not run_ids:
            return 0
        wanted = (tasks.c.run_id.in_(run_ids), tasks.c.status == TaskStatus.SUCCESS)
        deleted = self._delete_tasks(sa.select(tasks.c.id).where(*wanted).limit(limit))
        progress = Pruned.IN_PART if deleted == limit else Pruned.WHOLLY
        return self.sql.run(
            runs.update().where(runs.c.id.in_(run_ids)).values(tasks_pruned=progress)
        )

    def prune_runs(self, before: datetime, limit: int, of: str | None = None) -> int:
        run_ids = self._lock_ended(before, limit, Pruned.WHOLLY, of)
        if not run_ids:
            return 0
        select = sa.select(tasks.c.id).where(tasks.c.run_id.in_(run_ids)).limit(limit)
        if (deleted := self._delete_tasks(select)) == limit:
            return deleted
        return self.sql.run(runs.delete().where(runs.c.id.in_(run_ids)))

    def prune_runless_tasks(self, before: datetime, limit: int) -> int:
        old = (tasks.c.run_id.is_(None), tasks.c.updated_at < before)
        select = sa.select(tasks.c.id).where(*old, tasks.c.status.not_in(UNFINISHED))
        return self._delete_tasks(select.limit(limit))

    def _lock_ended(
        self, before: datetime, limit: int, tasks_pruned: Pruned, of: str | None
    ) -> list[int]:
        """Locks the oldest ended runs, up to about `limit` tasks, so no retry reopens them."""
        select = (
            sa.select(runs.c.id, runs.c.task_count)
            .where(runs.c.tasks_pruned == tasks_pruned, runs.c.finished_at < before)
            .order_by(runs.c.finished_at)
        )
        if of:
            named = self.sql.column(sa.select(workflows.c.id).filter_by(name=of))
            select = select.where(runs.c.workflow_id.in_(named))
        ids, task_count = [], 0
        for id_, count in self.sql.all(locked(select.limit(limit), skip=True)):
            if task_count < limit:
                ids.append(id_)
                task_count += count
        return ids

    def _delete_tasks(self, select: sa.Select[int]) -> int:
        ids = self.sql.column(select)
        self.sql.run(outbox.delete().where(outbox.c.crawl_task_id.in_(ids)))
        return self.sql.run(tasks.delete().where(tasks.c.id.in_(ids)))
