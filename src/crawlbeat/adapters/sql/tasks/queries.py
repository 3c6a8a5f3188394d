"""Reads tasks and their outbox rows."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from crawlbeat.adapters.sql.core.filters import in_scope
from crawlbeat.adapters.sql.core.session import LIMIT, Adapter, among
from crawlbeat.adapters.sql.runs.queries import newest_cutoff
from crawlbeat.adapters.sql.runs.tables import runs
from crawlbeat.adapters.sql.tasks.mappers import (
    OUTBOX_COLUMNS,
    TASK_COLUMNS,
    message_from,
    task_from,
)
from crawlbeat.adapters.sql.tasks.tables import outbox, tasks
from crawlbeat.application.ports import Projection
from crawlbeat.domain.accounts.scope import OwnerScope
from crawlbeat.domain.execution.broker import Load, PublishedTask
from crawlbeat.domain.execution.heartbeat import SET_BACK
from crawlbeat.domain.execution.task import OutboxMessage, OutboxStatus, Task, TaskStatus

_SELECT = sa.select(*TASK_COLUMNS)
_SHOWN = sa.select(
    *tasks.c["id", "crawl_task_id", "crawl_scheduler_id", "run_id", "seller_id", "user_id"],
    *tasks.c["step", "kind", "request_url", "status", "retry_count", "error_class", "error"],
    *tasks.c["created_at", "updated_at"],
)
# COALESCE hides the status index, which spans all runs and is too wide for one run's tasks.
_STATUS = sa.func.coalesce(tasks.c.status, "")
_FIND = _SELECT.where(among(tasks.c.id))
_TOKENS = sa.select(tasks.c.id, tasks.c.lease_token).where(among(tasks.c.id))
_KEYS = sa.select(tasks.c.dedupe_key).where(among(tasks.c.dedupe_key, "keys"))
_MAX_PARAMETERS = 5000
_FEW_TASKS = 2000
_ID_TIME_SKEW = timedelta(hours=1)  # a generous bound on how far time order differs from id order


def has_run_out(now: datetime) -> sa.ColumnElement[bool]:
    """Matches tasks whose lease expired, or was granted before the clock was set back."""
    return sa.or_(tasks.c.lease_expires_at < now, tasks.c.updated_at > now + SET_BACK)


class SqlTaskQueries(Adapter):
    def find(self, ids: Collection[int]) -> list[Task]:
        return [task_from(row) for row in self.sql.all(_FIND, ids=list(ids))]

    def with_uuid(self, uuid: str) -> Projection | None:
        row = self.sql.first(_SHOWN.filter_by(crawl_task_id=uuid))
        return row._mapping if row else None

    def horizon(
        self,
        scope: OwnerScope,
        before_run_id: int,
        count: int,
        status: str | None,
        /,
        **of_runs: int,
    ) -> int | None:
        holders = sa.select(tasks.c.id).filter_by(status=status).offset(_FEW_TASKS - 1).limit(1)
        if status and not self.sql.first(holders):
            return None
        order = runs.c.triggered_at if of_runs.get("schedule_id") else runs.c.id
        select = self._runs(scope, 0, before_run_id, of_runs).order_by(order.desc())
        return self.sql.scalar(select.offset(count - 1).limit(1)) or None

    def page(
        self,
        scope: OwnerScope,
        before: tuple[int, int] | None,
        limit: int,
        status: str | None,
        from_run_id: int = 0,
        /,
        **of_runs: int,
    ) -> list[Projection]:
        wanted = [_STATUS.in_([status])] if status else []
        rows: list[Projection] = []
        if before and self.sql.first(
            self._runs(scope, 0, 0, of_runs).where(runs.c.id == before[0])
        ):
            rest = _SHOWN.where(tasks.c.run_id == before[0], tasks.c.id < before[1], *wanted)
            rest = rest.order_by(tasks.c.id.desc()).limit(limit)
            rows = [row._mapping for row in self.sql.all(rest)]
        its_runs = self._runs(scope, from_run_id, before[0] if before else 0, of_runs)
        if limit := limit - len(rows):
            run_ids = self._newest_with(its_runs, status, limit, bool(of_runs.get("schedule_id")))
            select = _SHOWN.where(tasks.c.run_id.in_(run_ids), *wanted)
            select = select.order_by(tasks.c.run_id.desc(), tasks.c.id.desc()).limit(limit)
            rows += [row._mapping for row in self.sql.all(select)]
        return rows

    def _runs(
        self, scope: OwnerScope, from_id: int, before_id: int, of_runs: dict[str, int]
    ) -> sa.Select[int, Any]:
        at = runs.c.triggered_at
        select = sa.select(runs.c.id, at).filter_by(**of_runs)
        select = select.where(*in_scope(scope, runs.c.user_id, use_index=not of_runs))
        id_: sa.ColumnElement[int] = runs.c.id
        if of_runs.get("schedule_id"):
            # Adding 0 to the id keeps the planner on the schedule's index, which is by time.
            id_, time_of = runs.c.id + 0, select.with_only_columns(at)
            if from_id and (first := self.sql.scalar(time_of.where(runs.c.id == from_id))):
                select = select.where(at >= first - _ID_TIME_SKEW)
            if before_id and (last := self.sql.scalar(time_of.where(runs.c.id == before_id))):
                select = select.where(at <= last + _ID_TIME_SKEW)
        if from_id:
            select = select.where(id_ >= from_id)
        return select.where(id_ < before_id) if before_id else select

    def _newest_with(
        self, its_runs: sa.Select[int, Any], status: str | None, limit: int, of_schedule: bool
    ) -> list[int]:
        """Returns the ids of the newest runs that have a matching task.

        Task lists use the indexes on runs, so the busy tasks table needs no extra index.
        """
        any_task = sa.select(tasks.c.id).where(tasks.c.run_id == runs.c.id).limit(1)
        if status:
            any_task = any_task.where(_STATUS.in_([status]))
            holders = sa.select(tasks.c.run_id).filter_by(status=status).limit(_FEW_TASKS)
            if len(run_ids := self.sql.column(holders)) < _FEW_TASKS:
                its_runs = its_runs.where(runs.c.id.in_(set(run_ids) - {None}))
                return sorted(self.sql.column(its_runs), reverse=True)[:limit]
        its_runs = its_runs.where(any_task.scalar_subquery().is_not(None))
        if not of_schedule:
            return self.sql.column(its_runs.order_by(runs.c.id.desc()).limit(limit))
        # Read 100 extra, because runs created together may not have their ids in time order.
        newest = its_runs.where(*newest_cutoff(self.sql, its_runs, limit + 100))
        return sorted(self.sql.column(newest), reverse=True)[:limit]

    def failures(self, run_id: int, limit: int) -> list[Projection]:
        reason, count = tasks.c["step", "error_class", "error"], sa.func.count().label("count")
        select = (
            sa.select(*reason, count, sa.func.min(tasks.c.request_url).label("example_url"))
            .where(tasks.c.run_id == run_id, _STATUS == TaskStatus.FAILED)
            .group_by(*reason)
        )
        return [row._mapping for row in self.sql.all(select.order_by(count.desc()).limit(limit))]

    def schedules_with_status(
        self, schedule_ids: Collection[int], statuses: Collection[str]
    ) -> set[int]:
        schedule = tasks.c.crawl_scheduler_id
        wanted = (schedule.in_(schedule_ids), tasks.c.status.in_(statuses))
        return set(self.sql.column(sa.select(schedule).where(*wanted).distinct()))

    def of_step(self, run_id: int, step: str, after_id: int, limit: int) -> list[Task]:
        wanted = (tasks.c.run_id == run_id, tasks.c.step == step, tasks.c.id > after_id)
        select = _SELECT.where(*wanted).order_by(tasks.c.id).limit(limit)
        return [task_from(row) for row in self.sql.all(select)]

    def ids_of_step(
        self, run_id: int, step: str, statuses: Collection[str], lane: str | None = None
    ) -> list[int]:
        wanted = [tasks.c.run_id == run_id, tasks.c.step == step]
        if lane:
            wanted.append(tasks.c.lane == lane)
        # Filter by status in Python, or the planner may pick the status index of all runs.
        rows = self.sql.all(sa.select(tasks.c.id, tasks.c.status).where(*wanted))
        return [id_ for id_, status in rows if status in statuses]

    def existing_keys(self, keys: Collection[int]) -> set[int]:
        wanted = list(keys)
        return {
            key
            for start in range(0, len(wanted), _MAX_PARAMETERS)
            for key in self.sql.column(_KEYS, keys=wanted[start : start + _MAX_PARAMETERS])
        }

    def no_longer_leased(self, tokens: Mapping[int, str | None]) -> set[int]:
        rows = self.sql.all(_TOKENS, ids=list(tokens))
        return set(tokens) - {id_ for id_, token in rows if token == tokens[id_]}

    def expired(self, limit: int) -> list[Task]:
        wanted = (tasks.c.status == TaskStatus.RUNNING, has_run_out(self.sql.now))
        return [task_from(row) for row in self.sql.all(_SELECT.where(*wanted).limit(limit))]


_MESSAGES = sa.select(*OUTBOX_COLUMNS)


def _lanes_by_skip_scan() -> sa.Executable:
    """Finds the distinct lanes with one index lookup each. MySQL does this by itself."""
    lanes = sa.select(outbox.c.lane).order_by(outbox.c.lane).limit(1)
    first = lanes.where(outbox.c.lane.is_not(None)).scalar_subquery()
    found = sa.select(first.label("lane")).cte("lanes", recursive=True)
    following = lanes.where(outbox.c.lane > found.c.lane).correlate(found).scalar_subquery()
    found = found.union_all(sa.select(following).where(found.c.lane.is_not(None)))
    return sa.select(found.c.lane).where(found.c.lane.is_not(None))


_LANES = _lanes_by_skip_scan()
_DISTINCT_LANES = sa.select(outbox.c.lane).where(outbox.c.lane > "").group_by(outbox.c.lane)


class SqlOutboxQueries(Adapter):
    def find_by_task(self, task_ids: Collection[int]) -> list[OutboxMessage]:
        select = _MESSAGES.where(outbox.c.crawl_task_id.in_(task_ids))
        return [message_from(row) for row in self.sql.all(select)]

    def pending(self, fewer_retries_than: int, limit: int) -> list[OutboxMessage]:
        wanted = (
            outbox.c.status == OutboxStatus.PENDING,
            outbox.c.retry_count < fewer_retries_than,
        )
        select = _MESSAGES.where(*wanted).order_by(outbox.c.id).limit(limit)
        return [message_from(row) for row in self.sql.all(select)]

    def lanes(self) -> list[str]:
        return self.sql.column(_DISTINCT_LANES if self.sql.dialect.skips_in_index else _LANES)

    def delayed_after(self, moment: datetime, limit: int) -> list[int]:
        delayed = (outbox.c.status == OutboxStatus.PENDING, outbox.c.available_at > moment)
        when = sa.select(tasks.c.updated_at).where(tasks.c.id == outbox.c.crawl_task_id)
        select = sa.select(outbox.c.crawl_task_id).where(*delayed, when.scalar_subquery() > moment)
        return self.sql.column(select.limit(limit))

    def waiting_since(self, lane: str, moment: datetime, limit: int) -> list[int]:
        ready_at = sa.func.coalesce(outbox.c.available_at, outbox.c.created_at)
        select = sa.select(outbox.c.crawl_task_id).where(outbox.c.lane == lane, ready_at <= moment)
        return self.sql.column(select.limit(limit))


PUBLISHED_TASKS = sa.select(
    *tasks.c["id", "lane", "run_id", "status", "updated_at", "lease_expires_at"]
)
_FIND_PUBLISHED = PUBLISHED_TASKS.where(among(tasks.c.id))
_LOADS = (
    sa.select(tasks.c.lane, tasks.c.status, sa.func.count(), sa.func.max(tasks.c.updated_at))
    .where(tasks.c.status.in_([TaskStatus.PUBLISHED, TaskStatus.RUNNING]))
    .group_by(tasks.c.status, tasks.c.lane)
)


READY = (
    sa.select(outbox.c.crawl_task_id)
    .where(
        outbox.c.lane == sa.bindparam("lane"),
        sa.or_(outbox.c.available_at.is_(None), outbox.c.available_at <= sa.bindparam("now")),
    )
    .order_by(outbox.c.turn)
    .limit(LIMIT)
)


class SqlBrokerQueries(Adapter):
    def loads(self) -> dict[str, Load]:
        loads: dict[str, Load] = defaultdict(Load)
        for lane, status, count, latest in self.sql.all(_LOADS):
            load = loads[lane]
            load.since = max(latest, load.since or latest)
            if status == TaskStatus.RUNNING:
                load.running = count
            else:
                load.published = count
        return dict(loads)

    def head(self, lane: str, limit: int, except_runs: Collection[int]) -> list[PublishedTask]:
        select = READY
        if except_runs:
            select = select.where(sa.func.coalesce(outbox.c.run_id, 0).not_in(except_runs))
        ids = self.sql.column(select, lane=lane, limit=limit, now=self.sql.now)
        found = {task.task_id: task for task in self.find(ids)}
        return [found[id_] for id_ in ids if id_ in found]

    def published(self, *, overdue: bool = False, run_id: int | None = None) -> list[PublishedTask]:
        select = PUBLISHED_TASKS.where(tasks.c.status == TaskStatus.PUBLISHED)
        if overdue:
            select = select.where(has_run_out(self.sql.now))
        if run_id:  # adding 0 keeps the planner on the status index, where few rows match
            select = select.where(tasks.c.run_id + 0 == run_id)
        return [PublishedTask(*row) for row in self.sql.all(select)]

    def find(self, task_ids: Collection[int]) -> list[PublishedTask]:
        return (
            [PublishedTask(*row) for row in self.sql.all(_FIND_PUBLISHED, ids=list(task_ids))]
            if task_ids
            else []
        )

    def undeliverable(self) -> list[PublishedTask]:
        failed = (outbox.c.status == OutboxStatus.FAILED, outbox.c.crawl_task_id == tasks.c.id)
        return [PublishedTask(*row) for row in self.sql.all(PUBLISHED_TASKS.where(*failed))]
