"""Storage for schedules."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, Protocol

from crawlbeat.domain.accounts.scope import OwnerScope
from crawlbeat.domain.scheduling.schedule import Schedule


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


class ScheduleQueries(Protocol):
    """Deleted schedules are left out unless a method says otherwise."""

    def with_uuid(self, uuid: str) -> Schedule | None:
        """Even a deleted one."""

    def matching(
        self,
        scope: OwnerScope,
        limit: int = 2,
        after_id: int = 0,
        search: str | None = None,
        **equal: Any,
    ) -> list[Schedule]:
        """Oldest first. A filter that is None matches NULL."""

    def with_job_ids(self, job_ids: Collection[str]) -> list[Schedule]: ...

    def jobs(self, after_id: int, limit: int) -> list[Schedule]:
        """Those of the Python library, oldest first."""

    def upcoming(self, scope: OwnerScope, limit: int) -> list[Schedule]: ...

    def next_firing(self) -> datetime | None:
        """The soonest `next_run_at` of any schedule."""

    def of_sellers(self, seller_ids: Collection[int]) -> list[Schedule]: ...

    def sharing_a_seller(self, workflow_id: int) -> list[int]:
        """The other workflows that are scheduled for any seller that this one is."""

    def count(self, user_id: int) -> int: ...
