"""Schedules and their runs."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, Protocol

from crawlbeat.domain.crawling.pages import Seller
from crawlbeat.domain.runs import Run
from crawlbeat.domain.schedules import Schedule
from crawlbeat.domain.workflow import Workflow


class ScheduleCommands(Protocol):
    def add(self, new: Sequence[Schedule]) -> None:
        """Store them and set their ids."""

    def add_missing(self, new: Sequence[Schedule]) -> bool:
        """Store those whose job id is free, without setting ids. True only if all were stored."""

    def lock_jobs(self, job_ids: Collection[str]) -> list[Schedule]: ...

    def save(self, changed: Collection[Schedule]) -> None:
        """Write every field of locked schedules."""

    def save_progress(self, changed: Collection[Schedule]) -> None:
        """Write what firing and the ending of runs change."""

    def lock(self, ids: Collection[int]) -> list[Schedule]: ...

    def delete(self, schedule_id: int) -> None: ...

    def lock_due(self, limit: int) -> list[Schedule]:
        """The longest overdue that no other scheduler has locked."""


class RunCommands(Protocol):
    def add(self, new: Sequence[Run]) -> None:
        """Store them and set their ids. A due time that has a run already is a Conflict."""

    def save(self, changed: Collection[Run]) -> None: ...

    def lock(self, ids: Collection[int]) -> list[Run]:
        """In the order of their ids. Whoever ends or adds a run's tasks locks it first."""

    def lock_of_schedule(self, schedule_id: int, status: str, limit: int) -> list[Run]:
        """The schedule's oldest runs in this status."""


class RunQueries(Protocol):
    def find(self, ids: Collection[int]) -> list[Run]: ...

    def with_uuid(self, uuid: str) -> Run | None: ...

    def last_id(self) -> int: ...

    def newest(self, limit: int, before_id: int = 0, from_id: int = 0, **equal: Any) -> list[Run]:
        """A filter that is None is no filter."""

    def history(
        self, schedule_id: int, before: tuple[datetime, int] | None, limit: int, **equal: Any
    ) -> list[Run]:
        """Newest first, by when they were triggered and then by id."""

    def with_key(self, schedule_id: int, run_key: str) -> Run | None: ...

    def past_deadline(self, limit: int) -> list[int]: ...

    def next_firing(self) -> datetime | None:
        """The soonest `next_run_at` of any schedule."""


class DefinitionQueries(Protocol):
    """What a run is made from."""

    def workflow(self, definition_id: int) -> Workflow:
        """Definitions never change, so each is read once a process."""

    def preload(self, definition_ids: Collection[int]) -> None:
        """Read in one query what `workflow` is about to be asked for."""

    def current(self, workflow_ids: Collection[int]) -> dict[int, int]:
        """Each workflow's present definition id."""

    def sellers(self, ids: Collection[int]) -> dict[int, Seller]: ...
