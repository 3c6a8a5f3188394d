"""Reads hosts, heartbeats, the service's status, and the names that views show for ids."""

from collections.abc import Collection
from datetime import datetime
from functools import cache
from typing import Any

import sqlalchemy as sa

from crawlbeat.adapters.sql.accounts.tables import users
from crawlbeat.adapters.sql.catalogue.tables import catalogues, sellers
from crawlbeat.adapters.sql.core.filters import in_scope
from crawlbeat.adapters.sql.core.mappers import columns_of
from crawlbeat.adapters.sql.core.session import Adapter, among
from crawlbeat.adapters.sql.runs.tables import runs
from crawlbeat.adapters.sql.schedules.mappers import SCHEDULE_COLUMNS, schedule_from
from crawlbeat.adapters.sql.schedules.tables import IS_LIVE, IS_PLANNED, schedules
from crawlbeat.adapters.sql.service.tables import HOST_COLUMNS, counters, hosts, instances
from crawlbeat.adapters.sql.tasks.tables import outbox
from crawlbeat.adapters.sql.workflows.tables import workflows
from crawlbeat.application.ports import Demand, Label
from crawlbeat.domain.accounts.scope import OwnerScope
from crawlbeat.domain.execution.heartbeat import SET_BACK, Instance
from crawlbeat.domain.execution.hosts import Host
from crawlbeat.domain.execution.task import HOST_LANE, OutboxStatus
from crawlbeat.domain.scheduling.schedule import Schedule

_HOSTS = sa.select(*HOST_COLUMNS).order_by(hosts.c.id)
_COUNTER = sa.select(counters.c.value).where(counters.c.name == sa.bindparam("name"))
_PAGES = sa.select(sa.func.sum(catalogues.c.page_count)).where(
    catalogues.c.seller_id == sellers.c.id, catalogues.c.page_count > 0
)


class SqlStatusQueries(Adapter):
    def counters(self, prefixes: Collection[str]) -> dict[str, int]:
        wanted = sa.or_(*(counters.c.name.startswith(prefix) for prefix in prefixes))
        return {row.name: row.value for row in self.sql.all(counters.select().where(wanted))}

    def counter(self, name: str) -> int:
        return int(self.sql.scalar(_COUNTER, name=name) or 0)

    def schedule_counts(self) -> dict[bool, int]:
        select = sa.select(schedules.c.is_active, sa.func.count()).where(IS_LIVE)
        return {row[0]: row[1] for row in self.sql.all(select.group_by(schedules.c.is_active))}

    def late_schedules(self, scope: OwnerScope, before: datetime) -> int:
        late = (IS_PLANNED, schedules.c.next_run_at < before, *_schedules_of(scope))
        return int(self.sql.scalar(sa.select(sa.func.count()).where(*late)))

    def broken_schedules(self, scope: OwnerScope, limit: int) -> list[Schedule]:
        failing = schedules.c.failures_in_a_row >= schedules.c.pause_after_failures
        select = sa.select(*SCHEDULE_COLUMNS).where(
            schedules.c.is_active == sa.false(),
            IS_LIVE,
            schedules.c.paused_reason.is_not(None),
            sa.or_(schedules.c.error.is_not(None), failing),
            *_schedules_of(scope),
        )
        return [schedule_from(row) for row in self.sql.all(select.limit(limit))]

    def outbox_count(self, status: str) -> int:
        return int(self.sql.scalar(sa.select(sa.func.count()).where(outbox.c.status == status)))

    def outbox_ready_since(self, *, paced: bool) -> datetime | None:
        ready_at = sa.func.coalesce(outbox.c.available_at, outbox.c.created_at)
        select = sa.select(sa.func.min(ready_at)).where(outbox.c.status == OutboxStatus.PENDING)
        if not paced:
            select = select.where(~outbox.c.lane.startswith(HOST_LANE))
        moment: datetime | None = self.sql.scalar(select)
        return moment if moment and moment <= self.sql.now else None

    def hosts(self, scope: OwnerScope, after_id: int, limit: int) -> list[Host]:
        wanted = (hosts.c.id > after_id, *_hosts_of(scope, hosts.c.name))
        return self._hosts(_HOSTS.where(*wanted).limit(limit))

    def hosts_named(self, names: Collection[str]) -> list[Host]:
        return self._hosts(_HOSTS.where(hosts.c.name.in_(names))) if names else []

    def paused_hosts(self, scope: OwnerScope, limit: int) -> list[Host]:
        paused = (hosts.c.pause_reason.is_not(None), hosts.c.ready_at > self.sql.now)
        return self._hosts(_HOSTS.where(*paused, *_hosts_of(scope, hosts.c.name)).limit(limit))

    def demand(self, hosts: Collection[str] | OwnerScope) -> list[Demand]:
        if isinstance(hosts, OwnerScope):
            return self._demand(*_hosts_of(hosts, sellers.c.host))
        return self._demand(sellers.c.host.in_(hosts))

    def demand_of(self, seller_ids: Collection[int]) -> list[Demand]:
        return self._demand(sellers.c.id.in_(seller_ids)) if seller_ids else []

    def _demand(self, *wanted: Any) -> list[Demand]:
        each = (
            sa.select(sellers.c.host, *schedules.c["cron_expression", "interval"])
            .add_columns(_PAGES.scalar_subquery().label("pages"))
            # Test next_run_at, because the index on is_active would also visit every schedule that
            # has no seller.
            .where(schedules.c.seller_id == sellers.c.id, schedules.c.next_run_at.is_not(None))
            .where(schedules.c.seller_id.is_not(None), schedules.c.run_date.is_(None), *wanted)
            .offset(0)  # stops the planner from repeating the subquery for each total
            .subquery()
        )
        same = each.c["host", "cron_expression", "interval"]
        totals = (sa.func.count(), sa.func.count(each.c.pages), sa.func.sum(each.c.pages))
        rows = self.sql.all(sa.select(*same, *totals).group_by(*same))
        return [Demand._make((*row[:-1], int(row[-1] or 0))) for row in rows]

    def _hosts(self, select: sa.Executable) -> list[Host]:
        return [Host(*row) for row in self.sql.all(select)]


def _schedules_of(scope: OwnerScope) -> list[Any]:
    # The index on is_active is narrower, because few schedules are late or broken.
    return in_scope(scope, schedules.c.user_id, use_index=False)


def _hosts_of(scope: OwnerScope, host: sa.Column[str]) -> list[Any]:
    if scope.is_all:
        return []
    own = sellers.alias()
    return [host.in_(sa.select(own.c.host).where(*in_scope(scope, own.c.user_id)))]


_NAMES = {
    "users": users.c.email,
    "workflows": workflows.c.name,
    "sellers": sellers.c.name,
    "schedules": schedules.c.name,
    "runs": runs.c.origin,
}


class SqlDirectory(Adapter):
    def labels(self, **ids: Collection[int | None]) -> dict[str, dict[int | None, Label]]:
        found: dict[str, dict[int | None, Label]] = {kind: {} for kind in ids}
        wanted = {kind: list(real) for kind in ids if (real := set(ids[kind]) - {None})}
        if wanted:
            for kind, id_, uuid, name in self.sql.all(_labels(tuple(wanted)), **wanted):
                found[kind][id_] = Label(uuid, name)
        return found


@cache
def _labels(kinds: tuple[str, ...]) -> sa.Executable:
    return sa.union_all(
        *(
            sa.select(sa.literal_column(f"'{kind}'"), *name.table.c["id", "uuid"], name).where(
                among(name.table.c.id, kind)
            )
            for kind, name in _NAMES.items()
            if kind in kinds
        )
    )


class SqlHostQueries(Adapter):
    def waited_for(self, seconds: float) -> list[Host]:
        wanted = (hosts.c.waited >= seconds, hosts.c.pause_seconds > 0, hosts.c.pause_reason != "")
        return [Host(*row) for row in self.sql.all(sa.select(*HOST_COLUMNS).where(*wanted))]

    def saved_after(self, moment: datetime, limit: int) -> list[str]:
        select = sa.select(hosts.c.name).where(hosts.c.saved_at > moment)
        return self.sql.column(select.limit(limit))


class SqlInstanceQueries(Adapter):
    def seen_since(self, moment: datetime) -> list[Instance]:
        seen = instances.c.seen_at.between(moment, self.sql.now + SET_BACK)
        select = sa.select(*columns_of(Instance, instances)).where(seen)
        return [Instance(*row) for row in self.sql.all(select)]
