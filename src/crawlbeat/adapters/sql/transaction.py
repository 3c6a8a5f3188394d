"""The unit of work: it gives every adapter the same connection."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property

from crawlbeat.adapters.sql.accounts.commands import (
    SqlCredentialCommands,
    SqlSecretCommands,
    SqlUserCommands,
)
from crawlbeat.adapters.sql.accounts.queries import (
    SqlCredentialQueries,
    SqlSecretQueries,
    SqlUserQueries,
)
from crawlbeat.adapters.sql.alerts.commands import (
    SqlChannelCommands,
    SqlIncidentCommands,
    SqlRuleCommands,
)
from crawlbeat.adapters.sql.alerts.queries import (
    SqlChannelQueries,
    SqlDeliveryQueries,
    SqlIncidentQueries,
    SqlRuleQueries,
)
from crawlbeat.adapters.sql.catalogue.commands import SqlCatalogueCommands, SqlSellerCommands
from crawlbeat.adapters.sql.catalogue.queries import (
    SqlCatalogueQueries,
    SqlItemQueries,
    SqlSellerQueries,
)
from crawlbeat.adapters.sql.core.session import Session
from crawlbeat.adapters.sql.runs.commands import SqlHistoryCommands, SqlRunCommands
from crawlbeat.adapters.sql.runs.queries import SqlRunQueries
from crawlbeat.adapters.sql.schedules.commands import SqlScheduleCommands
from crawlbeat.adapters.sql.schedules.queries import SqlScheduleQueries
from crawlbeat.adapters.sql.service.commands import (
    SqlHostCommands,
    SqlInstanceCommands,
    SqlMetadataCommands,
)
from crawlbeat.adapters.sql.service.queries import (
    SqlDirectory,
    SqlHostQueries,
    SqlInstanceQueries,
    SqlStatusQueries,
)
from crawlbeat.adapters.sql.service.tables import counters
from crawlbeat.adapters.sql.tasks.commands import (
    SqlBrokerCommands,
    SqlOutboxCommands,
    SqlTaskCommands,
)
from crawlbeat.adapters.sql.tasks.queries import SqlBrokerQueries, SqlOutboxQueries, SqlTaskQueries
from crawlbeat.adapters.sql.workflows.commands import SqlExportCommands, SqlWorkflowCommands
from crawlbeat.adapters.sql.workflows.queries import (
    SqlDefinitionQueries,
    SqlExportQueries,
    SqlWorkflowQueries,
)
from crawlbeat.application.engine.registry import Hooks
from crawlbeat.domain.workflows.model import Workflow


class _Lazy[A]:
    """Builds an adapter on first use, because a transaction needs only a few of them."""

    def __init__(self, build: Callable[[Session], A]) -> None:
        self._build = build

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, tx: SqlTransaction, owner: type) -> A:
        adapter = tx.__dict__[self._name] = self._build(tx.sql)
        return adapter


class SqlTransaction:
    users = _Lazy(SqlUserCommands)
    user_queries = _Lazy(SqlUserQueries)
    credentials = _Lazy(SqlCredentialCommands)
    credential_queries = _Lazy(SqlCredentialQueries)
    secrets = _Lazy(SqlSecretCommands)
    secret_queries = _Lazy(SqlSecretQueries)

    workflow_queries = _Lazy(SqlWorkflowQueries)
    exports = _Lazy(SqlExportCommands)
    export_queries = _Lazy(SqlExportQueries)

    schedules = _Lazy(SqlScheduleCommands)
    schedule_queries = _Lazy(SqlScheduleQueries)

    runs = _Lazy(SqlRunCommands)
    run_queries = _Lazy(SqlRunQueries)
    history = _Lazy(SqlHistoryCommands)

    tasks = _Lazy(SqlTaskCommands)
    task_queries = _Lazy(SqlTaskQueries)
    outbox = _Lazy(SqlOutboxCommands)
    outbox_queries = _Lazy(SqlOutboxQueries)
    broker = _Lazy(SqlBrokerCommands)
    broker_queries = _Lazy(SqlBrokerQueries)

    sellers = _Lazy(SqlSellerCommands)
    seller_queries = _Lazy(SqlSellerQueries)
    catalogues = _Lazy(SqlCatalogueCommands)
    catalogue_queries = _Lazy(SqlCatalogueQueries)
    item_queries = _Lazy(SqlItemQueries)

    channels = _Lazy(SqlChannelCommands)
    channel_queries = _Lazy(SqlChannelQueries)
    rules = _Lazy(SqlRuleCommands)
    rule_queries = _Lazy(SqlRuleQueries)
    incidents = _Lazy(SqlIncidentCommands)
    incident_queries = _Lazy(SqlIncidentQueries)
    delivery_queries = _Lazy(SqlDeliveryQueries)

    hosts = _Lazy(SqlHostCommands)
    host_queries = _Lazy(SqlHostQueries)
    instances = _Lazy(SqlInstanceCommands)
    instance_queries = _Lazy(SqlInstanceQueries)
    metadata = _Lazy(SqlMetadataCommands)
    status = _Lazy(SqlStatusQueries)
    directory = _Lazy(SqlDirectory)

    def __init__(self, sql: Session, definitions: dict[int, Workflow], hooks: Hooks) -> None:
        self.sql, self.hooks = sql, hooks
        self.signals = sql.signals
        self.counters: Counter[str] = Counter()

        self._definition_cache = definitions

    @cached_property
    def definitions(self) -> SqlDefinitionQueries:
        return SqlDefinitionQueries(self.sql, self._definition_cache)

    @cached_property
    def workflows(self) -> SqlWorkflowCommands:
        return SqlWorkflowCommands(self.sql, self.definitions)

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
        # Every process updates these rows. Lock them last and in sorted order to avoid deadlocks.
        rows = [{"name": name, "value": value} for name, value in sorted(self.counters.items())]
        self.sql.upsert(counters, rows, ["name"], {"value": "{old} + {new}"})
