"""Catalogues, as a crawl reads and writes them."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Protocol

from crawlbeat.application.ports.reading import Projection
from crawlbeat.domain.catalogue.coverage import Coverage
from crawlbeat.domain.catalogue.item import Catalogue, Change, Correction, Item
from crawlbeat.domain.crawling.visit import CachedPage


class CatalogueCommands(Protocol):
    def lock(self, seller_id: int, name: str) -> Catalogue:
        """Makes the catalogue if it is missing."""

    def save(self, catalogue: Catalogue) -> None: ...

    def save_items(self, batch: Sequence[Item]) -> None:
        """Store new items and set their ids; write the others whole."""

    def mark_seen(self, seen: Collection[tuple[int, datetime]]) -> None: ...

    def add_changes(self, run_id: int, batch: Sequence[Change]) -> None:
        """Ids of changes commit in order, so that a reader who pages by id skips none."""

    def add_corrections(self, batch: Sequence[Correction]) -> None: ...

    def remember_pages(self, batch: Collection[CachedPage]) -> None: ...


class CatalogueQueries(Protocol):
    def page_of_items(self, catalogue_id: int, after_key: int | None, limit: int) -> list[Item]:
        """One page of a catalogue's items, removed ones too, in the order of their keys."""

    def items(self, ids: Collection[int]) -> dict[int, Item]: ...

    def coverages(self, seller_id: int) -> list[Coverage]:
        """Of the last crawl of each of its catalogues."""

    def corrections(self, item_id: int, limit: int) -> list[Projection]:
        """Newest first."""

    def count_live(self, catalogue_id: int) -> int: ...

    def count_changes(self, run_id: int, catalogue_id: int) -> dict[str, int]:
        """By kind."""

    def remembered_pages(self, keys: Collection[int]) -> dict[int, CachedPage]: ...
