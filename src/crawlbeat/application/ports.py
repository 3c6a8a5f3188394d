"""Storage ports that several subjects share."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple, Protocol

from crawlbeat.domain.accounts.scope import OwnerScope
from crawlbeat.domain.execution.hosts import Host
from crawlbeat.domain.scheduling.schedule import Schedule


class Label(NamedTuple):
    uuid: str
    name: str


class Directory(Protocol):
    def labels(self, **ids: Collection[int | None]) -> dict[str, dict[int | None, Label]]:
        """Looks up UUIDs and names by id, in one query.

        The keywords are users, workflows, sellers, schedules and runs.
        """


class RecordCommands[R](Protocol):
    def add(self, new: Sequence[R]) -> None:
        """Inserts the records and sets their ids."""

    def save(self, changed: Collection[R]) -> None: ...

    def lock(self, ids: Collection[int]) -> list[R]: ...

    def delete(self, id_: int) -> bool:
        """Returns whether the row existed."""


class RecordQueries[R](Protocol):
    def matching(
        self, scope: OwnerScope, limit: int = 2, after_id: int = 0, **equal: Any
    ) -> list[R]:
        """Lists rows, oldest first. A filter that is None matches NULL; see `given`."""


Projection = Mapping[Any, Any]  # a row, by the names of its columns


class Demand(NamedTuple):
    """The active schedules of one host that have the same trigger."""

    host: str
    cron_expression: str | None
    interval: dict[str, float] | None
    schedules: int
    crawled: int  # how many of the schedules have a seller whose page count is known
    pages: int  # the total page count of those sellers


class StatusQueries(Protocol):
    def counters(self, prefixes: Collection[str]) -> dict[str, int]: ...

    def counter(self, name: str) -> int: ...

    def schedule_counts(self) -> dict[bool, int]:
        """Counts the active schedules under True, and the others under False."""

    def late_schedules(self, scope: OwnerScope, before: datetime) -> int: ...

    def broken_schedules(self, scope: OwnerScope, limit: int) -> list[Schedule]: ...

    def outbox_count(self, status: str) -> int: ...

    def outbox_ready_since(self, *, paced: bool) -> datetime | None:
        """Returns when the longest-waiting message became ready.

        With `paced`, it includes pages that wait for their host's rate limit.
        """

    def hosts(self, scope: OwnerScope, after_id: int, limit: int) -> list[Host]:
        """Lists hosts. A user's hosts are the hosts of their sellers."""

    def hosts_named(self, names: Collection[str]) -> list[Host]: ...

    def paused_hosts(self, scope: OwnerScope, limit: int) -> list[Host]: ...

    def demand(self, hosts: Collection[str] | OwnerScope) -> list[Demand]:
        """Counts every owner's schedules on the named hosts, or on the scope's hosts."""

    def demand_of(self, seller_ids: Collection[int]) -> list[Demand]: ...


class MetadataCommands(Protocol):
    def set_default(self, name: str, value: str) -> str:
        """Stores the value unless the name has one already, and returns the stored value."""


def given(**filters: Any) -> dict[str, Any]:
    """Drops the optional filters that are None, since a query would match None as NULL."""
    return {name: value for name, value in filters.items() if value is not None}
