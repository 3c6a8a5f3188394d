"""The unit of work: every adapter, on one connection."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from crawlbeat.adapters.sql.accounts.commands import SqlCredentials, SqlSecrets, SqlUsers
from crawlbeat.adapters.sql.alerts.commands import SqlAlerts, SqlChannels, SqlIncidents, SqlRules
from crawlbeat.adapters.sql.catalogue.commands import SqlCatalogueCommands, SqlSellers
from crawlbeat.adapters.sql.catalogue.queries import SqlCatalogueQueries, SqlFeed
from crawlbeat.adapters.sql.core.session import Session
from crawlbeat.adapters.sql.runs.commands import SqlHistoryCommands, SqlRunCommands
from crawlbeat.adapters.sql.runs.queries import SqlRunQueries
from crawlbeat.adapters.sql.schedules.commands import SqlScheduleCommands
from crawlbeat.adapters.sql.schedules.queries import SqlScheduleQueries
from crawlbeat.adapters.sql.service.commands import SqlHostCommands, SqlInstances
from crawlbeat.adapters.sql.service.queries import SqlDirectory, SqlStatusQueries
from crawlbeat.adapters.sql.service.tables import counters
from crawlbeat.adapters.sql.tasks.commands import (
    SqlBrokerCommands,
    SqlOutboxCommands,
    SqlTaskCommands,
)
from crawlbeat.adapters.sql.tasks.queries import SqlBrokerQueries, SqlOutboxQueries, SqlTaskQueries
from crawlbeat.adapters.sql.workflows.commands import SqlExports, SqlWorkflows
from crawlbeat.adapters.sql.workflows.queries import SqlDefinitionQueries
from crawlbeat.domain.workflows.model import Workflow


class SqlTransaction:
    def __init__(self, sql: Session, definitions: dict[int, Workflow]) -> None:
        self.sql = sql
        self.signals = sql.signals
        self.counters: Counter[str] = Counter()

        self.schedules = SqlScheduleCommands(sql)
        self.runs = SqlRunCommands(sql)
        self.run_queries = SqlRunQueries(sql)
        self.tasks = SqlTaskCommands(sql)
        self.task_queries = SqlTaskQueries(sql)
        self.outbox = SqlOutboxCommands(sql)
        self.outbox_queries = SqlOutboxQueries(sql)
        self.broker = SqlBrokerCommands(sql)
        self.broker_queries = SqlBrokerQueries(sql)
        self.history = SqlHistoryCommands(sql)
        self.hosts = SqlHostCommands(sql)
        self.instances = SqlInstances(sql)
        self.definitions = SqlDefinitionQueries(sql, definitions)
        self.catalogues = SqlCatalogueCommands(sql)
        self.catalogue_queries = SqlCatalogueQueries(sql)
        self.users = SqlUsers(sql)
        self.credentials = SqlCredentials(sql)
        self.workflows = SqlWorkflows(sql, self.definitions)
        self.sellers = SqlSellers(sql)
        self.directory = SqlDirectory(sql)
        self.schedule_queries = SqlScheduleQueries(sql)
        self.feed = SqlFeed(sql)
        self.status = SqlStatusQueries(sql)
        self.secrets = SqlSecrets(sql)
        self.channels = SqlChannels(sql)
        self.rules = SqlRules(sql)
        self.incidents = SqlIncidents(sql)
        self.alerts = SqlAlerts(sql)
        self.exports = SqlExports(sql)

    @property
    def now(self) -> datetime:
        return self.sql.now

    @contextmanager
    def dry_run(self, undo: bool) -> Iterator[None]:
        counted = self.counters.copy()
        if undo:
            self.sql.connection.exec_driver_sql("SAVEPOINT dry_run")
        yield
        if undo:
            self.sql.connection.exec_driver_sql("ROLLBACK TO SAVEPOINT dry_run")
            self.sql.connection.exec_driver_sql("RELEASE SAVEPOINT dry_run")
            self.counters = counted

    def flush(self) -> None:
        # Last and in order, since every process adds to these same rows.
        rows = [{"name": name, "value": value} for name, value in sorted(self.counters.items())]
        self.sql.upsert(counters, rows, ["name"], {"value": "{old} + {new}"})
