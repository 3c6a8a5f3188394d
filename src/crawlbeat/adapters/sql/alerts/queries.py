"""Reads channels, rules, incidents and deliveries. A delivery is a task without a run."""

from collections.abc import Collection
from datetime import datetime

import sqlalchemy as sa

from crawlbeat.adapters.sql.alerts.tables import channels, incidents, rules
from crawlbeat.adapters.sql.core.filters import in_scope
from crawlbeat.adapters.sql.core.mappers import row_of
from crawlbeat.adapters.sql.core.records import SqlRecordQueries
from crawlbeat.adapters.sql.core.session import Adapter
from crawlbeat.adapters.sql.schedules.tables import schedules
from crawlbeat.adapters.sql.tasks.tables import tasks
from crawlbeat.application.ports import Projection, given
from crawlbeat.domain.accounts.scope import OwnerScope
from crawlbeat.domain.alerts.channels import Channel, Rule
from crawlbeat.domain.alerts.incidents import Incident
from crawlbeat.domain.execution.task import TaskStatus


class SqlChannelQueries(SqlRecordQueries[Channel]):
    table, record = channels, Channel

    def find(self, ids: Collection[int]) -> dict[int, Channel]:
        return {each.id: each for each in self._all(self._select().where(channels.c.id.in_(ids)))}

    def failing(self, scope: OwnerScope, limit: int) -> list[Channel]:
        select = self._select().where(*in_scope(scope, channels.c.user_id))
        return self._all(select.where(channels.c.error.is_not(None)).limit(limit))


class SqlRuleQueries(SqlRecordQueries[Rule]):
    table, record = rules, Rule

    def covering(self, user_ids: Collection[int], seller_ids: Collection[int]) -> list[Rule]:
        seller = sa.or_(rules.c.seller_id.is_(None), rules.c.seller_id.in_(seller_ids))
        return self._all(self._select().where(rules.c.user_id.in_(user_ids), seller))

    def due(self, limit: int) -> list[int]:
        select = sa.select(rules.c.id).where(rules.c.next_digest_at <= self.sql.now)
        return self.sql.column(select.limit(limit))


class SqlIncidentQueries(SqlRecordQueries[Incident]):
    table, record = incidents, Incident

    def due(self, since: datetime) -> Incident | None:
        select = self._select().where(incidents.c.untold_since <= since).order_by(None)
        return next(iter(self._all(select.order_by(incidents.c.untold_since).limit(1))), None)

    def last_told(self, like: Incident) -> datetime | None:
        same = row_of(like, ("user_id", "cause")) | {"told_broken": like.is_broken}
        told: datetime | None = self.sql.scalar(
            sa.select(sa.func.max(incidents.c.told_at)).select_from(incidents).filter_by(**same)
        )
        return told

    def new_stalls(self, due_before: datetime, limit: int) -> list[Projection]:
        of = schedules.c
        is_noticed = sa.exists().where(
            incidents.c.seller_id == of.seller_id,
            incidents.c.workflow_id == of.workflow_id,
            incidents.c.is_broken,
        )
        is_watched = sa.exists().where(
            rules.c.user_id == of.user_id,
            sa.func.coalesce(rules.c.seller_id, of.seller_id) == of.seller_id,
            rules.c.on_broken,
        )
        is_stalled = sa.or_(of.next_run_at < due_before, of.error.is_not(None))
        select = sa.select(*of["user_id", "seller_id", "workflow_id", "error"]).where(
            of.seller_id.is_not(None), of.deleted_at.is_(None), is_stalled, is_watched, ~is_noticed
        )
        return [row._mapping for row in self.sql.all(select.limit(limit))]


class SqlDeliveryQueries(Adapter):
    def newest(
        self, scope: OwnerScope, lane: str | None, before_id: int, limit: int
    ) -> list[Projection]:
        select = sa.select(
            *tasks.c["id", "crawl_task_id", "payload", "status", "retry_count", "error"],
            *tasks.c["created_at", "updated_at"],
        ).filter_by(run_id=None, kind="alert", **given(lane=lane))
        select = select.where(*in_scope(scope, tasks.c.user_id))
        said_something = sa.or_(tasks.c.status != TaskStatus.SUCCESS, tasks.c.result.is_not(None))
        select = select.where(said_something, *([tasks.c.id < before_id] if before_id else []))
        rows = self.sql.all(select.order_by(tasks.c.id.desc()).limit(limit))
        return [row._mapping for row in rows]
