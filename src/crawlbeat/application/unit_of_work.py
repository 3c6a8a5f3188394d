"""What the use cases need of storage. A use case is a function whose first argument is `tx`."""

from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager
from datetime import datetime
from typing import Concatenate, Protocol

from crawlbeat.application.accounts import ports
from crawlbeat.application.alerts.ports import Alerts, Channels, Incidents, Rules
from crawlbeat.application.catalogue import ports as catalogue_ports
from crawlbeat.application.catalogue.ports import Feed, Sellers
from crawlbeat.application.engine import ports as fleet
from crawlbeat.application.engine import ports as task_ports
from crawlbeat.application.engine.broker.ports import BrokerCommands, BrokerQueries
from crawlbeat.application.ports import Directory, Records, StatusQueries
from crawlbeat.application.runs.ports import RunCommands, RunQueries
from crawlbeat.application.schedules.ports import ScheduleCommands, ScheduleQueries
from crawlbeat.application.workflows.ports import DefinitionQueries, Exports, Workflows
from crawlbeat.domain.accounts.users import Secret

SCHEDULES_CHANGED = "schedules"


class Transaction(Protocol):
    # Told to this process's listeners after the commit: lanes with new work, or SCHEDULES_CHANGED.
    signals: set[str]
    # Added to the stored counters with the commit.
    counters: Counter[str]

    @property
    def now(self) -> datetime: ...
    @property
    def schedules(self) -> ScheduleCommands: ...
    @property
    def runs(self) -> RunCommands: ...
    @property
    def run_queries(self) -> RunQueries: ...
    @property
    def definitions(self) -> DefinitionQueries: ...
    @property
    def tasks(self) -> task_ports.TaskCommands: ...
    @property
    def task_queries(self) -> task_ports.TaskQueries: ...
    @property
    def outbox(self) -> task_ports.OutboxCommands: ...
    @property
    def outbox_queries(self) -> task_ports.OutboxQueries: ...
    @property
    def broker(self) -> BrokerCommands: ...
    @property
    def broker_queries(self) -> BrokerQueries: ...
    @property
    def history(self) -> task_ports.HistoryCommands: ...
    @property
    def hosts(self) -> fleet.HostCommands: ...
    @property
    def instances(self) -> fleet.Instances: ...
    @property
    def catalogues(self) -> catalogue_ports.CatalogueCommands: ...
    @property
    def catalogue_queries(self) -> catalogue_ports.CatalogueQueries: ...
    @property
    def users(self) -> ports.Users: ...
    @property
    def credentials(self) -> ports.Credentials: ...
    @property
    def workflows(self) -> Workflows: ...
    @property
    def sellers(self) -> Sellers: ...
    @property
    def directory(self) -> Directory: ...
    @property
    def schedule_queries(self) -> ScheduleQueries: ...
    @property
    def feed(self) -> Feed: ...
    @property
    def status(self) -> StatusQueries: ...
    @property
    def secrets(self) -> Records[Secret]: ...
    @property
    def channels(self) -> Channels: ...
    @property
    def rules(self) -> Rules: ...
    @property
    def incidents(self) -> Incidents: ...
    @property
    def alerts(self) -> Alerts: ...
    @property
    def exports(self) -> Exports: ...

    def dry_run(self, undo: bool) -> AbstractContextManager[None]:
        """Takes back all that is written inside it, if `undo`."""


class Store(Protocol):
    listeners: list[Callable[[str], None]]

    def read[**P, T](
        self, work: Callable[Concatenate[Transaction, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T: ...

    def write[**P, T](
        self, work: Callable[Concatenate[Transaction, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """One transaction. After a deadlock `work` is called again, so it changes no argument."""

    def give_way(self) -> None:
        """Between the transactions of a long job: lets other writers have their turn."""
