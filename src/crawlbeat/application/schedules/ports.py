"""Storage for schedules."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, Protocol

from crawlbeat.domain.accounts.scope import OwnerScope
from crawlbeat.domain.scheduling.schedule import Schedule


class ScheduleCommands(Protocol):
    def add(self, new: Sequence[Schedule]) -> None:
        """Inserts the schedules and sets their ids."""

    def add_missing(self, new: Sequence[Schedule]) -> bool:
        """Inserts those whose job id is free, and sets no ids.

        Returns True only if all were new.
        """

    def lock_jobs(self, job_ids: Collection[str]) -> list[Schedule]: ...

    def save(self, changed: Collection[Schedule]) -> None:
        """Write every field of locked schedules."""

    def save_progress(self, changed: Collection[Schedule]) -> None:
        """Writes only the fields that change when a schedule fires, pauses or ends a run."""

    def lock(self, ids: Collection[int]) -> list[Schedule]: ...

    def delete(self, schedule_id: int) -> None: ...

    def lock_due(self, limit: int) -> list[Schedule]:
        """Locks the most overdue schedules, skipping those that another scheduler has locked."""


class ScheduleQueries(Protocol):
    """Deleted schedules are left out unless a method says otherwise."""

    def with_uuid(self, uuid: str) -> Schedule | None:
        """Finds a schedule, even a deleted one."""

    def matching(
        self,
        scope: OwnerScope,
        limit: int = 2,
        after_id: int = 0,
        search: str | None = None,
        **equal: Any,
    ) -> list[Schedule]:
        """Lists schedules, oldest first. A filter that is None matches NULL."""

    def with_job_ids(self, job_ids: Collection[str]) -> list[Schedule]: ...

    def jobs(self, after_id: int, limit: int) -> list[Schedule]:
        """Lists the Python library's jobs, oldest first."""

    def upcoming(self, scope: OwnerScope, limit: int) -> list[Schedule]: ...

    def next_firing(self) -> datetime | None:
        """Returns the earliest `next_run_at` of any schedule."""

    def of_sellers(self, seller_ids: Collection[int]) -> list[Schedule]: ...

    def sharing_a_seller(self, workflow_id: int) -> list[int]:
        """Returns the ids of other workflows that are scheduled for one of this one's sellers."""

    def count(self, user_id: int) -> int: ...
