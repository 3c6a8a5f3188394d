"""Writes and locks tasks and their outbox rows."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from crawlbeat.adapters.sql.core.mappers import row_of
from crawlbeat.adapters.sql.core.session import Adapter, among, locked
from crawlbeat.adapters.sql.tasks.mappers import TASK_COLUMNS, task_from, task_row
from crawlbeat.adapters.sql.tasks.queries import PUBLISHED_TASKS, READY, SqlBrokerQueries
from crawlbeat.adapters.sql.tasks.tables import outbox, tasks
from crawlbeat.domain.common.ids import new_uuid
from crawlbeat.domain.execution.broker import PublishedTask
from crawlbeat.domain.execution.task import CLAIMABLE, OutboxStatus, Task, TaskStatus

_STATE = ("id", "status", "retry_count", "lost_leases", "error_class", "error", "result")

_LOCK = locked(sa.select(*TASK_COLUMNS).where(among(tasks.c.id)).order_by(tasks.c.id))
_TOKENS = sa.select(tasks.c.id, tasks.c.lease_token).where(among(tasks.c.id)).order_by(tasks.c.id)
_LOCK_TOKENS = locked(_TOKENS)
_LOCK_FREE_TOKENS = locked(_TOKENS, skip=True)
_UPDATE = tasks.update().where(among(tasks.c.id))
# After the clock is set back, a lease with a future updated_at counts as expired. Renewing moves
# updated_at back to now, so a live worker keeps its tasks.
_NOW = sa.bindparam("now", type_=tasks.c.updated_at.type)
_RENEW = _UPDATE.values(
    updated_at=sa.case((tasks.c.updated_at > _NOW, _NOW), else_=tasks.c.updated_at)
)


class SqlTaskCommands(Adapter):
    def save(self, batch: Sequence[Task]) -> None:
        now = self.sql.now
        released = {"updated_at": now, "lease_token": None, "lease_expires_at": None}
        self.sql.update(tasks, [row_of(task, _STATE) | released for task in batch if task.id])
        new = [task for task in batch if not task.id]
        rows = [task_row(task) | {"created_at": now, "updated_at": now} for task in new]
        for task, id_ in zip(
            new, self.sql.insert_for_ids(tasks, rows, "crawl_task_id"), strict=True
        ):
            task.id = id_

    def lock(self, ids: Collection[int]) -> list[Task]:
        return [task_from(row) for row in self.sql.all(_LOCK, ids=list(ids))]

    def lease(self, batch: Sequence[Task], token: str, until: datetime) -> None:
        values = {"status": TaskStatus.RUNNING, "lease_token": token, "lease_expires_at": until}
        self.sql.run(_UPDATE, ids=[task.id for task in batch], updated_at=self.sql.now, **values)
        for task in batch:
            task.status, task.lease_token = TaskStatus.RUNNING, token

    def lock_leased(self, tokens: Mapping[int, str | None]) -> set[int]:
        return self._matching(_LOCK_TOKENS, tokens)

    def renew(self, tokens: Mapping[int, str | None], until: datetime) -> None:
        if ids := self._matching(_LOCK_FREE_TOKENS, tokens):
            self.sql.run(_RENEW, ids=list(ids), now=self.sql.now, lease_expires_at=until)

    def end_all(
        self, ids: Collection[int], status: str, error_class: str | None, error: str | None
    ) -> None:
        values = {"status": status, "error_class": error_class, "error": error}
        released = {"updated_at": self.sql.now, "lease_token": None, "lease_expires_at": None}
        self.sql.update(tasks, [{"id": id_} | values | released for id_ in sorted(ids)])

    def set_payload(self, task_id: int, payload: dict[str, Any]) -> None:
        self.sql.update(tasks, [{"id": task_id, "payload": payload}])

    def delete_of_step(self, run_id: int, step: str) -> None:
        wanted = (tasks.c.run_id == run_id, tasks.c.step == step)
        ids = sa.select(tasks.c.id).where(*wanted)
        self.sql.run(outbox.delete().where(outbox.c.crawl_task_id.in_(ids)))
        self.sql.run(tasks.delete().where(*wanted))

    def _matching(self, select: sa.Executable, tokens: Mapping[int, str | None]) -> set[int]:
        rows = self.sql.all(select, ids=list(tokens))
        return {id_ for id_, token in rows if token and token == tokens[id_]}


_LOCK_READY = locked(READY, skip=True)
_LOCK_READY_OF_RUN = locked(READY.where(outbox.c.run_id == sa.bindparam("run")), skip=True)


class SqlOutboxCommands(Adapter):
    def save(self, batch: Sequence[Task]) -> None:
        now = self.sql.now
        rows = [
            {
                "crawl_task_outbox_id": new_uuid(),
                "crawl_task_id": task.id,
                "idempotency_key": task.idempotency_key,
                "message_payload": {"crawl_task_id": task.uuid, "kind": task.kind},
                "status": OutboxStatus.PENDING,
                "created_at": now,
                "run_id": task.run_id,
                "lane": task.lane,
                "turn": task.priority,
            }
            for task in batch
        ]
        self.sql.insert(outbox, rows)
        self.sql.signals.update(task.lane for task in batch)

    def arm(self, batch: Sequence[tuple[Task, datetime | None]]) -> None:
        pending = {"status": OutboxStatus.PENDING, "processed_at": None, "retry_count": 0}
        rows = [
            {"crawl_task_id": task.id, "lane": task.lane, "available_at": at} | pending
            for task, at in batch
        ]
        self.sql.update(outbox, rows, key="crawl_task_id")
        self.sql.signals.update(task.lane for task, at in batch if at is None)

    def end_delays(self, task_ids: Collection[int]) -> None:
        rows = [{"crawl_task_id": id_, "available_at": None} for id_ in sorted(task_ids)]
        self.sql.update(outbox, rows, key="crawl_task_id")

    def update_status(
        self, task_ids: Collection[int], status: str, error: str | None = None
    ) -> None:
        ended = {"status": status, "processed_at": self.sql.now, "lane": None, "error": error}
        rows = [{"crawl_task_id": id_} | ended for id_ in sorted(task_ids)]
        self.sql.update(outbox, rows, key="crawl_task_id")

    def lock_ready(self, lane: str, limit: int, run_id: int | None = None) -> list[int]:
        values = {"lane": lane, "limit": limit, "now": self.sql.now}
        if run_id is None:
            return self.sql.column(_LOCK_READY, **values)
        return self.sql.column(_LOCK_READY_OF_RUN, run=run_id, **values)


_LOCK_MESSAGES = locked(
    sa.select(outbox.c.crawl_task_id, outbox.c.lane, outbox.c.available_at)
    .where(among(outbox.c.crawl_task_id))
    .order_by(outbox.c.crawl_task_id)
)
_LOCK_TASKS = locked(PUBLISHED_TASKS.where(among(tasks.c.id)).order_by(tasks.c.id))


class SqlBrokerCommands(Adapter):
    def lock(self, task_ids: Collection[int]) -> list[PublishedTask]:
        # Skip running tasks before locking: a worker's commit locks the task and then the outbox
        # row, and this locks them in the other order.
        seen = SqlBrokerQueries(self.sql).find(task_ids)
        if not (ids := [task.task_id for task in seen if task.status in CLAIMABLE]):
            return []
        ids = [
            id_
            for id_, pending_in, available_at in self.sql.all(_LOCK_MESSAGES, ids=ids)
            if not (pending_in and available_at and available_at > self.sql.now)
        ]
        found = [PublishedTask(*row) for row in self.sql.all(_LOCK_TASKS, ids=ids)]
        return [task for task in found if task.status in CLAIMABLE]

    def mark_published(self, task_ids: Collection[int], expected_by: datetime) -> None:
        values = {
            "status": TaskStatus.PUBLISHED,
            "updated_at": self.sql.now,
            "lease_expires_at": expected_by,
        }
        self.sql.update(tasks, [{"id": id_} | values for id_ in task_ids])

    def expect_by(self, moments: Mapping[int, datetime]) -> None:
        self.sql.update(tasks, [{"id": id_, "lease_expires_at": at} for id_, at in moments.items()])

    def count_refusal(self, task_id: int, error: str, next_try: datetime) -> int:
        values = {"retry_count": outbox.c.retry_count + 1, "error": error, "available_at": next_try}
        self.sql.run(outbox.update().filter_by(crawl_task_id=task_id).values(values))
        count = sa.select(outbox.c.retry_count).filter_by(crawl_task_id=task_id)
        return int(self.sql.scalar(count))
