"""The storage interface of the use cases. A use case is a function that takes `tx` first.

A plain name such as `tx.sellers` holds commands: writes and locking reads. Its partner, such as
`tx.seller_queries`, only reads. So do `tx.definitions`, `tx.status` and `tx.directory`.
"""

from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager
from datetime import datetime
from typing import TYPE_CHECKING, Concatenate, Protocol

from crawlbeat.application.accounts.ports import CredentialCommands, UserCommands, UserQueries
from crawlbeat.application.alerts.ports import (
    ChannelCommands,
    ChannelQueries,
    DeliveryQueries,
    IncidentCommands,
    IncidentQueries,
    RuleCommands,
    RuleQueries,
)
from crawlbeat.application.catalogue.ports import (
    CatalogueCommands,
    CatalogueQueries,
    ItemQueries,
    SellerCommands,
    SellerQueries,
)
from crawlbeat.application.engine.broker.ports import BrokerCommands, BrokerQueries
from crawlbeat.application.engine.ports import (
    HistoryCommands,
    HostCommands,
    HostQueries,
    InstanceCommands,
    InstanceQueries,
    OutboxCommands,
    OutboxQueries,
    TaskCommands,
    TaskQueries,
)
from crawlbeat.application.ports import (
    Directory,
    MetadataCommands,
    RecordCommands,
    RecordQueries,
    StatusQueries,
)
from crawlbeat.application.runs.ports import RunCommands, RunQueries
from crawlbeat.application.schedules.ports import ScheduleCommands, ScheduleQueries
from crawlbeat.application.workflows.ports import (
    DefinitionQueries,
    ExportCommands,
    ExportQueries,
    WorkflowCommands,
)
from crawlbeat.domain.accounts.users import Credential, Secret
from crawlbeat.domain.workflows.model import OwnedWorkflow

if TYPE_CHECKING:
    from crawlbeat.application.engine.registry import Hooks

SCHEDULES_CHANGED = "schedules"


class Transaction(Protocol):
    # After the commit, this process's listeners receive each signal: the name of a lane that has
    # new work, or SCHEDULES_CHANGED.
    signals: set[str]
    # The commit adds these amounts to the stored counters.
    counters: Counter[str]
    # What the features add to the engine's transactions.
    hooks: Hooks

    @property
    def now(self) -> datetime: ...

    @property
    def users(self) -> UserCommands: ...
    @property
    def user_queries(self) -> UserQueries: ...
    @property
    def credentials(self) -> CredentialCommands: ...
    @property
    def credential_queries(self) -> RecordQueries[Credential]: ...
    @property
    def secrets(self) -> RecordCommands[Secret]: ...
    @property
    def secret_queries(self) -> RecordQueries[Secret]: ...

    @property
    def workflows(self) -> WorkflowCommands: ...
    @property
    def workflow_queries(self) -> RecordQueries[OwnedWorkflow]: ...
    @property
    def definitions(self) -> DefinitionQueries: ...
    @property
    def exports(self) -> ExportCommands: ...
    @property
    def export_queries(self) -> ExportQueries: ...

    @property
    def schedules(self) -> ScheduleCommands: ...
    @property
    def schedule_queries(self) -> ScheduleQueries: ...

    @property
    def runs(self) -> RunCommands: ...
    @property
    def run_queries(self) -> RunQueries: ...
    @property
    def history(self) -> HistoryCommands: ...

    @property
    def tasks(self) -> TaskCommands: ...
    @property
    def task_queries(self) -> TaskQueries: ...
    @property
    def outbox(self) -> OutboxCommands: ...
    @property
    def outbox_queries(self) -> OutboxQueries: ...
    @property
    def broker(self) -> BrokerCommands: ...
    @property
    def broker_queries(self) -> BrokerQueries: ...

    @property
    def sellers(self) -> SellerCommands: ...
    @property
    def seller_queries(self) -> SellerQueries: ...
    @property
    def catalogues(self) -> CatalogueCommands: ...
    @property
    def catalogue_queries(self) -> CatalogueQueries: ...
    @property
    def item_queries(self) -> ItemQueries: ...

    @property
    def channels(self) -> ChannelCommands: ...
    @property
    def channel_queries(self) -> ChannelQueries: ...
    @property
    def rules(self) -> RuleCommands: ...
    @property
    def rule_queries(self) -> RuleQueries: ...
    @property
    def incidents(self) -> IncidentCommands: ...
    @property
    def incident_queries(self) -> IncidentQueries: ...
    @property
    def delivery_queries(self) -> DeliveryQueries: ...

    @property
    def hosts(self) -> HostCommands: ...
    @property
    def host_queries(self) -> HostQueries: ...
    @property
    def instances(self) -> InstanceCommands: ...
    @property
    def instance_queries(self) -> InstanceQueries: ...
    @property
    def metadata(self) -> MetadataCommands: ...
    @property
    def status(self) -> StatusQueries: ...
    @property
    def directory(self) -> Directory: ...

    def dry_run(self, undo: bool) -> AbstractContextManager[None]:
        """If `undo` is true, rolls back everything that is written inside the block."""


class Store(Protocol):
    listeners: list[Callable[[str], None]]

    def read[**P, T](
        self, work: Callable[Concatenate[Transaction, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T: ...

    def write[**P, T](
        self, work: Callable[Concatenate[Transaction, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Runs `work` in one transaction.

        After a deadlock it calls `work` again, so `work` must not change its arguments.
        """

    def yield_write_lock(self) -> None:
        """Lets other writers in. Call it between the transactions of a long job."""
