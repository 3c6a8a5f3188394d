"""Writes hosts, heartbeats and metadata."""

from collections.abc import Collection
from datetime import datetime

import sqlalchemy as sa

from crawlbeat.adapters.sql.core.mappers import names_of, row_of
from crawlbeat.adapters.sql.core.session import Adapter, among, locked
from crawlbeat.adapters.sql.service.tables import HOST_COLUMNS, hosts, instances, service_metadata
from crawlbeat.domain.execution.heartbeat import Instance
from crawlbeat.domain.execution.hosts import Host

_ALL = ["id", *names_of(hosts)]
_LOCK = locked(sa.select(*HOST_COLUMNS).where(among(hosts.c.name, "names")).order_by(hosts.c.name))


class SqlHostCommands(Adapter):
    def lock(self, names: Collection[str]) -> list[Host]:
        rows = self.sql.all(_LOCK, names=list(names))
        if missing := set(names) - {row.name for row in rows}:
            self.sql.upsert(hosts, [{"name": name} for name in sorted(missing)], ["name"], {})
            rows = self.sql.all(_LOCK, names=list(names))
        found = [Host(*row) for row in rows]
        self.save([host for host in found if host.follow_clock(self.sql.now)])
        return found

    def save(self, changed: Collection[Host]) -> None:
        for host in changed:
            host.saved_at = self.sql.now
        self.sql.update(hosts, [row_of(host, _ALL) for host in changed])

    def renew(self, names: Collection[str], holder: str, until: datetime) -> None:
        held = [host for host in self.lock(names) if host.holder == holder]
        renewed = {"held_until": until, "saved_at": self.sql.now}
        self.sql.update(hosts, [{"id": host.id} | renewed for host in held])


_INSTANCE_FIELDS = names_of(instances)


class SqlInstanceCommands(Adapter):
    def save(self, instance: Instance) -> None:
        self.sql.upsert(
            instances,
            [row_of(instance, _INSTANCE_FIELDS)],
            ["name"],
            dict.fromkeys(_INSTANCE_FIELDS, "{new}"),
        )

    def forget(self, name: str, or_seen_before: datetime) -> None:
        gone = sa.or_(instances.c.name == name, instances.c.seen_at < or_seen_before)
        self.sql.run(instances.delete().where(gone))


class SqlMetadataCommands(Adapter):
    def set_default(self, name: str, value: str) -> str:
        self.sql.upsert(service_metadata, [{"name": name, "value": value}], ["name"], {})
        return str(self.sql.scalar(sa.select(service_metadata.c.value).filter_by(name=name)))
