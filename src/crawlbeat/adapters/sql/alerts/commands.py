"""Writes channels, rules and incidents."""

from collections.abc import Collection

import sqlalchemy as sa

from crawlbeat.adapters.sql.alerts.tables import channels, incidents, rules
from crawlbeat.adapters.sql.catalogue.tables import sellers
from crawlbeat.adapters.sql.core.mappers import names_of, row_of
from crawlbeat.adapters.sql.core.records import SqlRecordCommands
from crawlbeat.adapters.sql.core.session import locked
from crawlbeat.domain.alerts.channels import Channel, Rule
from crawlbeat.domain.alerts.incidents import Incident


class SqlChannelCommands(SqlRecordCommands[Channel]):
    table, record = channels, Channel

    def record_attempt(self, channel_id: int, error: str | None) -> None:
        when = {"last_failure_at" if error else "last_success_at": self.sql.now}
        self.sql.run(channels.update().filter_by(id=channel_id).values(error=error, **when))


class SqlRuleCommands(SqlRecordCommands[Rule]):
    table, record = rules, Rule

    def delete_of_channel(self, channel_id: int) -> None:
        self.sql.run(rules.delete().filter_by(channel_id=channel_id))

    def prune_orphans(self) -> int:
        count = 0
        for table in (rules, incidents):
            is_gone = ~sa.exists().where(sellers.c.id == table.c.seller_id)
            select = sa.select(table.c.id).where(table.c.seller_id.is_not(None), is_gone)
            if ids := self.sql.column(select.limit(500)):
                count += self.sql.run(table.delete().where(table.c.id.in_(ids)))
        return count


class SqlIncidentCommands(SqlRecordCommands[Incident]):
    table, record = incidents, Incident

    def add_if_missing(self, new: Collection[Incident]) -> None:
        rows = [row_of(each, names_of(incidents)) for each in new]
        self.sql.upsert(incidents, rows, ["seller_id", "workflow_id"], {})

    def lock_of_sellers(self, seller_ids: Collection[int]) -> list[Incident]:
        return self._all(locked(self._select().where(incidents.c.seller_id.in_(seller_ids))))

    def lock_untold(self, like: Incident) -> list[Incident]:
        select = self._select().filter_by(**row_of(like, ("user_id", "cause", "is_broken")))
        return self._all(locked(select.where(incidents.c.untold_since.is_not(None))))
