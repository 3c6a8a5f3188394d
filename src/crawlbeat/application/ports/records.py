"""Things with a public id, and the workflows and sellers among them."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, NamedTuple, Protocol

from crawlbeat.domain.owned import OwnedSeller, OwnedWorkflow
from crawlbeat.domain.workflow import Workflow


class Label(NamedTuple):
    uuid: str
    name: str


class Directory(Protocol):
    def labels(self, **ids: Collection[int | None]) -> dict[str, dict[int | None, Label]]:
        """For any of users, workflows, sellers, schedules and runs, in one query."""


class Records[R](Protocol):
    def add(self, new: Sequence[R]) -> None:
        """Store them and set their ids."""

    def save(self, changed: Collection[R]) -> None: ...

    def lock(self, ids: Collection[int]) -> list[R]: ...

    def delete(self, id_: int) -> bool:
        """Whether it was there."""

    def matching(self, limit: int = 2, after_id: int = 0, **equal: Any) -> list[R]:
        """Oldest first. A filter that is None is no filter."""


class Workflows(Records[OwnedWorkflow], Protocol):
    def define(self, workflow: Workflow) -> int:
        """Store a definition and give its id."""

    def documents(self, definition_ids: Collection[int]) -> dict[int, dict[str, Any]]: ...


class SellerFacts(NamedTuple):
    item_count: int
    read_count: int  # of product pages
    unread_count: int
    last_run_id: int | None  # of the newest run that was started
    observed_at: datetime | None
    next_run_at: datetime | None
    paused_reason: str | None


class Sellers(Records[OwnedSeller], Protocol):
    def page(
        self, user_id: int | None, search: str | None, after_id: int, limit: int, troubled: bool
    ) -> list[OwnedSeller]:
        """`troubled` keeps those whose last run failed or was partial."""

    def named(self, user_id: int, names: Collection[str]) -> list[OwnedSeller]: ...

    def referred_to(self, user_id: int, refs: Collection[str]) -> dict[str, OwnedSeller]:
        """The user's own among these UUIDs and names."""

    def at(self, user_id: int, urls: Collection[str]) -> list[OwnedSeller]: ...

    def facts(self, ids: Collection[int]) -> dict[int, SellerFacts]: ...

    def has_items(self, seller_id: int) -> bool: ...

    def purge(self, seller_id: int, limit: int) -> bool:
        """Delete up to `limit` rows of its catalogues. True once nothing is left."""
