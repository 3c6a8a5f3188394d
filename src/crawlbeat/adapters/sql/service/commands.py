from collections.abc import Collection
from datetime import datetime

import sqlalchemy as sa

from crawlbeat.adapters.sql.core.mappers import columns_of, names_of, row_of
from crawlbeat.adapters.sql.core.session import Adapter, among, locked
from crawlbeat.adapters.sql.service.tables import HOST_COLUMNS, hosts, instances
from crawlbeat.domain.execution.heartbeat import SET_BACK, Instance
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

    def waited_for(self, seconds: float) -> list[Host]:
        wanted = (hosts.c.waited >= seconds, hosts.c.pause_seconds > 0, hosts.c.pause_reason != "")
        return [Host(*row) for row in self.sql.all(sa.select(*HOST_COLUMNS).where(*wanted))]

    def saved_after(self, moment: datetime, limit: int) -> list[str]:
        select = sa.select(hosts.c.name).where(hosts.c.saved_at > moment)
        return self.sql.column(select.limit(limit))

    def save(self, changed: Collection[Host]) -> None:
        for host in changed:
            host.saved_at = self.sql.now
        self.sql.update(hosts, [row_of(host, _ALL) for host in changed])

    def renew(self, names: Collection[str], holder: str, until: datetime) -> None:
        held = [host for host in self.lock(names) if host.holder == holder]
        renewed = {"held_until": until, "saved_at": self.sql.now}
        self.sql.update(hosts, [{"id": host.id} | renewed for host in held])


_INSTANCE_FIELDS = names_of(instances)


class SqlInstances(Adapter):
    def save(self, instance: Instance) -> None:
        self.sql.upsert(
            instances,
            [row_of(instance, _INSTANCE_FIELDS)],
            ["name"],
            dict.fromkeys(_INSTANCE_FIELDS, "{new}"),
        )

    def seen_since(self, moment: datetime) -> list[Instance]:
        seen = instances.c.seen_at.between(moment, self.sql.now + SET_BACK)
        select = sa.select(*columns_of(Instance, instances)).where(seen)
        return [Instance(*row) for row in self.sql.all(select)]

    def forget(self, name: str, or_seen_before: datetime) -> None:
        gone = sa.or_(instances.c.name == name, instances.c.seen_at < or_seen_before)
        self.sql.run(instances.delete().where(gone))
