"""Storage for runs."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, Protocol

from crawlbeat.domain.accounts.scope import OwnerScope
from crawlbeat.domain.execution.run import Run


class RunCommands(Protocol):
    def add(self, new: Sequence[Run]) -> None:
        """Inserts the runs and sets their ids. Raises Conflict if a due time has a run already."""

    def save(self, changed: Collection[Run]) -> None: ...

    def lock(self, ids: Collection[int]) -> list[Run]:
        """Locks runs in id order. Lock a run before ending or adding its tasks."""

    def lock_of_schedule(self, schedule_id: int, status: str, limit: int) -> list[Run]:
        """Locks the schedule's oldest runs in this status."""


class RunQueries(Protocol):
    def find(self, ids: Collection[int]) -> list[Run]: ...

    def with_uuid(self, uuid: str) -> Run | None: ...

    def last_id(self) -> int: ...

    def newest(
        self, scope: OwnerScope, limit: int, before_id: int = 0, from_id: int = 0, **equal: Any
    ) -> list[Run]:
        """Lists runs, newest first. A filter that is None matches NULL."""

    def history(
        self,
        scope: OwnerScope,
        schedule_id: int,
        before: tuple[datetime, int] | None,
        limit: int,
        **equal: Any,
    ) -> list[Run]:
        """Lists a schedule's runs, newest first by trigger time and then by id."""

    def with_key(self, schedule_id: int, run_key: str) -> Run | None: ...

    def past_deadline(self, limit: int) -> list[int]: ...
