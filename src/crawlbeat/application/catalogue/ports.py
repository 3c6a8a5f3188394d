"""Storage for sellers, catalogues, items and changes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple, Protocol

from crawlbeat.application.ports import Projection, RecordCommands, RecordQueries
from crawlbeat.domain.accounts.scope import OwnerScope
from crawlbeat.domain.catalogue.coverage import Coverage
from crawlbeat.domain.catalogue.item import Catalogue, Change, Correction, Item
from crawlbeat.domain.catalogue.seller import OwnedSeller
from crawlbeat.domain.crawling.visit import CachedPage


class CatalogueCommands(Protocol):
    def lock(self, seller_id: int, name: str) -> Catalogue:
        """Locks the catalogue, and creates it if it is missing."""

    def save(self, catalogue: Catalogue) -> None: ...

    def save_items(self, batch: Sequence[Item]) -> None:
        """Inserts new items and sets their ids. It writes every field of existing items."""

    def mark_seen(self, seen: Collection[tuple[int, datetime]]) -> None: ...

    def add_changes(self, run_id: int, batch: Sequence[Change]) -> None:
        """Ids of changes commit in order, so that a reader who pages by id skips none."""

    def add_corrections(self, batch: Sequence[Correction]) -> None: ...

    def cache_pages(self, batch: Collection[CachedPage]) -> None: ...


class CatalogueQueries(Protocol):
    def page_of_items(self, catalogue_id: int, after_key: int | None, limit: int) -> list[Item]:
        """One page of a catalogue's items, removed ones too, in the order of their keys."""

    def items(self, ids: Collection[int]) -> dict[int, Item]: ...

    def coverages(self, seller_id: int) -> list[Coverage]:
        """Returns the coverage of the last crawl of each of the seller's catalogues."""

    def corrections(self, item_id: int, limit: int) -> list[Projection]:
        """Returns the item's corrections, newest first."""

    def count_live(self, catalogue_id: int) -> int: ...

    def count_changes(self, run_id: int, catalogue_id: int) -> dict[str, int]:
        """Counts the changes by kind."""

    def cached_pages(self, keys: Collection[int]) -> dict[int, CachedPage]: ...


class SellerSummary(NamedTuple):
    item_count: int
    read_count: int  # of product pages
    unread_count: int
    last_run_id: int | None  # of the newest run that was started
    observed_at: datetime | None
    next_run_at: datetime | None
    paused_reason: str | None


class SellerQueries(RecordQueries[OwnedSeller], Protocol):
    def page(
        self, scope: OwnerScope, search: str | None, after_id: int, limit: int, only_failing: bool
    ) -> list[OwnedSeller]:
        """Lists sellers. `only_failing` keeps those whose last run failed or was partial."""

    def named(self, user_id: int, names: Collection[str]) -> list[OwnedSeller]: ...

    def with_refs(self, user_id: int, refs: Collection[str]) -> dict[str, OwnedSeller]:
        """Returns the user's own sellers by these UUIDs and names."""

    def with_urls(self, user_id: int, urls: Collection[str]) -> list[OwnedSeller]: ...

    def summaries(self, ids: Collection[int]) -> dict[int, SellerSummary]: ...

    def has_items(self, seller_id: int) -> bool: ...


class SellerCommands(RecordCommands[OwnedSeller], Protocol):
    def purge(self, seller_id: int, limit: int) -> bool:
        """Delete up to `limit` rows of its catalogues. True once nothing is left."""


@dataclass(frozen=True, slots=True)
class ItemFilter:
    scope: OwnerScope
    seller_id: int | None = None
    since: datetime | None = None  # first seen or changed
    search: str | None = None
    availability: str | None = None
    removed: bool | None = False
    up_to_id: int | None = None


@dataclass(frozen=True, slots=True)
class ChangeFilter:
    scope: OwnerScope
    seller_id: int | None = None
    run_id: int | None = None
    item_id: int | None = None
    kinds: Collection[str] = ()
    since: datetime | None = None
    last_id: int | None = None
    down_to_id: int | None = None


class ItemQueries(Protocol):
    def item(self, uuid: str) -> Projection | None: ...

    def items(self, wanted: ItemFilter, after_id: int, limit: int) -> list[Projection]: ...

    def changes(
        self, wanted: ChangeFilter, past_id: int, limit: int, newest_first: bool
    ) -> list[Projection]: ...

    def count_changes(self, wanted: ChangeFilter) -> dict[str, int]:
        """Counts the changes by kind."""

    def last_change_id(self, **of: int) -> int:
        """Returns the newest change's id for a `run_id` or a `user_id`, or 0 if there is none."""

    def item_horizon(self, wanted: ItemFilter, after_id: int, rows: int) -> int | None:
        """Returns the id at which a search has examined `rows` items, or None if it ends sooner."""

    def change_horizon(
        self, wanted: ChangeFilter, past_id: int, rows: int, newest_first: bool = True
    ) -> int | None:
        """Does for changes what `item_horizon` does for items."""
