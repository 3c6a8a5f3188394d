"""Storage for tasks, their outbox, host leases and heartbeats."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Any, Protocol

from crawlbeat.application.ports import Projection
from crawlbeat.domain.accounts.scope import OwnerScope
from crawlbeat.domain.execution.heartbeat import Instance
from crawlbeat.domain.execution.hosts import Host
from crawlbeat.domain.execution.task import OutboxMessage, Task


class TaskCommands(Protocol):
    def save(self, batch: Sequence[Task]) -> None:
        """Inserts new tasks and sets their ids. For others, saves the state and ends the lease."""

    def lock(self, ids: Collection[int]) -> list[Task]: ...

    def lease(self, batch: Sequence[Task], token: str, until: datetime) -> None:
        """Make locked tasks RUNNING under this token."""

    def lock_leased(self, tokens: Mapping[int, str | None]) -> set[int]:
        """Lock the tasks, and give the ids of those that still carry the given token."""

    def renew(self, tokens: Mapping[int, str | None], until: datetime) -> None:
        """Extend the leases. A locked task is about to end, so it is skipped."""

    def end_all(
        self, ids: Collection[int], status: str, error_class: str | None, error: str | None
    ) -> None: ...

    def set_payload(self, task_id: int, payload: dict[str, Any]) -> None: ...

    def delete_of_step(self, run_id: int, step: str) -> None: ...


class TaskQueries(Protocol):
    def find(self, ids: Collection[int]) -> list[Task]: ...

    def with_uuid(self, uuid: str) -> Projection | None: ...

    def horizon(
        self,
        scope: OwnerScope,
        before_run_id: int,
        count: int,
        status: str | None,
        /,
        **of_runs: int,
    ) -> int | None:
        """The id of the `count`-th run that `page` would search, or None if there are fewer."""

    def page(
        self,
        scope: OwnerScope,
        before: tuple[int, int] | None,
        limit: int,
        status: str | None,
        from_run_id: int = 0,
        /,
        **of_runs: int,
    ) -> list[Projection]:
        """Lists tasks, newest first by run id and then task id. `before` is such a pair.

        `of_runs` filters their runs by id, schedule_id or seller_id.
        """

    def failures(self, run_id: int, limit: int) -> list[Projection]:
        """Counts the run's failed tasks by step and reason, the largest group first."""

    def schedules_with_status(
        self, schedule_ids: Collection[int], statuses: Collection[str]
    ) -> set[int]:
        """Returns which of the schedules have a task in one of these statuses."""

    def of_step(self, run_id: int, step: str, after_id: int, limit: int) -> list[Task]:
        """One page of a step's tasks, oldest first."""

    def ids_of_step(
        self, run_id: int, step: str, statuses: Collection[str], lane: str | None = None
    ) -> list[int]: ...

    def existing_keys(self, keys: Collection[int]) -> set[int]:
        """Returns which of the dedupe keys belong to a stored task."""

    def no_longer_leased(self, tokens: Mapping[int, str | None]) -> set[int]:
        """The ids of the tasks that do not carry the given token any more."""

    def expired(self, limit: int) -> list[Task]:
        """Returns running tasks whose lease expired, or predates a clock that was set back."""


class OutboxCommands(Protocol):
    def save(self, batch: Sequence[Task]) -> None:
        """Give each new task its one message."""

    def arm(self, batch: Sequence[tuple[Task, datetime | None]]) -> None:
        """Make the tasks' messages pending again, each from a given time or at once."""

    def end_delays(self, task_ids: Collection[int]) -> None: ...

    def update_status(
        self, task_ids: Collection[int], status: str, error: str | None = None
    ) -> None:
        """Take the tasks' messages out of the queue, as COMPLETED or FAILED."""

    def lock_ready(self, lane: str, limit: int, run_id: int | None = None) -> list[int]:
        """The ids of the tasks at the head of a lane that nobody else has locked."""


class OutboxQueries(Protocol):
    def find_by_task(self, task_ids: Collection[int]) -> list[OutboxMessage]: ...

    def pending(self, fewer_retries_than: int, limit: int) -> list[OutboxMessage]:
        """Returns pending messages that have fewer retries than this, oldest first."""

    def lanes(self) -> list[str]:
        """The lanes that have pending messages."""

    def delayed_after(self, moment: datetime, limit: int) -> list[int]:
        """Returns the ids of delayed tasks whose delay and last update are both after `moment`."""

    def waiting_since(self, lane: str, moment: datetime, limit: int) -> list[int]:
        """The ids of a lane's tasks that have been ready since the moment or longer."""


class HistoryCommands(Protocol):
    """Each deletes one bounded batch, and returns 0 only when nothing is left to do."""

    def prune_delivered(self, before: datetime, limit: int) -> int:
        """Deletes the outbox rows of successful tasks. A retry may still need the others."""

    def prune_successful_tasks(self, before: datetime, limit: int, of: str | None = None) -> int:
        """Deletes them from runs that ended before then. `of` limits it to one workflow name."""

    def prune_runs(self, before: datetime, limit: int, of: str | None = None) -> int: ...

    def prune_runless_tasks(self, before: datetime, limit: int) -> int: ...


class HostCommands(Protocol):
    def lock(self, names: Collection[str]) -> list[Host]:
        """Locks the hosts, and creates the rows that are missing."""

    def save(self, changed: Collection[Host]) -> None: ...

    def renew(self, names: Collection[str], holder: str, until: datetime) -> None: ...


class HostQueries(Protocol):
    def saved_after(self, moment: datetime, limit: int) -> list[str]:
        """Returns the names of hosts saved after `moment`, which means the clock was set back.

        Locking such a host corrects its times.
        """

    def waited_for(self, seconds: float) -> list[Host]:
        """Returns the paused hosts whose earlier pauses add up to `seconds` or more."""


class InstanceCommands(Protocol):
    def save(self, instance: Instance) -> None: ...

    def forget(self, name: str, or_seen_before: datetime) -> None: ...


class InstanceQueries(Protocol):
    def seen_since(self, moment: datetime) -> list[Instance]: ...
