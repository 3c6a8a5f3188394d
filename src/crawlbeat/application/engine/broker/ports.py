"""The broker, and what the database knows of the tasks that go through it."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Protocol

from crawlbeat.domain.execution.broker import Load, PublishedTask


class Broker(Protocol):
    """Every failure is raised as Unavailable."""

    def publish(self, lane: str, task_ids: Sequence[int]) -> None:
        """Returns once the broker has confirmed the message."""

    def backlog(self, queue: str) -> int:
        """How many messages wait for a worker."""

    def close(self) -> None: ...


class BrokerQueries(Protocol):
    def loads(self) -> dict[str, Load]:
        """Returns each lane's counts of published and running tasks."""

    def head(self, lane: str, limit: int, except_runs: Collection[int]) -> list[PublishedTask]:
        """Returns the first pending tasks of a lane that are ready to be sent."""

    def published(
        self, *, overdue: bool = False, run_id: int | None = None
    ) -> list[PublishedTask]: ...

    def find(self, task_ids: Collection[int]) -> list[PublishedTask]: ...

    def undeliverable(self) -> list[PublishedTask]:
        """The tasks whose outbox row is FAILED."""


class BrokerCommands(Protocol):
    def lock(self, task_ids: Collection[int]) -> list[PublishedTask]:
        """Lock the outbox rows and the tasks of those that a worker may claim now."""

    def mark_published(self, task_ids: Collection[int], expected_by: datetime) -> None: ...

    def expect_by(self, moments: Mapping[int, datetime]) -> None: ...

    def count_refusal(self, task_id: int, error: str, next_try: datetime) -> int:
        """Returns how often the broker has now refused the task's message."""
