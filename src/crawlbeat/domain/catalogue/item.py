"""A catalogue, its items, and their history."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from random import getrandbits
from typing import TypedDict

from crawlbeat.domain.catalogue.baseline import Baseline
from crawlbeat.domain.catalogue.coverage import Coverage
from crawlbeat.domain.common.codec import Stored, renamed
from crawlbeat.domain.common.ids import new_uuid
from crawlbeat.domain.common.time import Time
from crawlbeat.domain.common.urls import split_options
from crawlbeat.domain.crawling.pages import PRODUCT_PAGE, PageRequest

PRICE_FIELDS = ("price", "list_price", "currency")
# Each source's own value of these is kept, so that a change of source can be told from a change.
CROSS_CHECKED_FIELDS = ("price", "currency", "availability")
LISTING = "listing:"  # prefixes the source of a field that was read from a listing


class Availability(StrEnum):
    """Stored and shown as its value. An item's fields are text, so compare with `==`."""

    IN_STOCK = "in_stock"
    OUT_OF_STOCK = "out_of_stock"
    PREORDER = "preorder"


@dataclass(slots=True)
class Catalogue:
    seller_id: int
    name: str
    baseline: Baseline | None = None
    coverage: Coverage | None = None  # of the newest compared crawl
    # The shop once gave a changed page its old ETag or date, so its 304s mean nothing.
    has_stuck_validators: bool = False
    comparing_run_id: int | None = None
    observed_at: datetime | None = None  # when the newest compared crawl began
    item_count: int = 0
    page_count: int = 0
    # The counts of `coverage`, which lists of sellers add up.
    read_count: int = 0
    unread_count: int = 0
    id: int = 0


@dataclass(slots=True)
class SourceRequest:
    """The request that rechecks an item when a crawl does not reach it."""

    recipe: int = 0  # the digest of the recipe that it was read with
    url: str | None = None  # of its own page, if it has one
    page: str = ""
    method: str = "GET"
    body: str | None = None
    meta: dict[str, object] = field(default_factory=dict)
    listing: str | None = None  # the name of the listing that it was read from
    is_bulk: bool = False

    @staticmethod
    def upgrade(stored: Stored, written_as: int) -> Stored:
        return renamed(stored, "carry", "meta")


@dataclass(slots=True)
class Evidence:
    """How an item's values were read, so that the next reading is compared like with like."""

    reader: int = 1  # the reader's version
    language: str | None = None
    tax: str | None = None
    witnesses: dict[str, dict[str, str]] = field(default_factory=dict)
    former_sources: list[str] = field(default_factory=list)  # of its price, under this reader
    # While the shop shows another currency: the last price in the usual one, by its code.
    usual_price: dict[str, str] = field(default_factory=dict)
    # The previous source's value before the last change. If it returns, the sources merely
    # disagree.
    disputed: dict[str, str] = field(default_factory=dict)
    # The fields whose new value waits for a second crawl, and the run that first saw it.
    held: dict[str, int] = field(default_factory=dict)


@dataclass(slots=True)
class Item:
    catalogue_id: int
    seller_id: int
    user_id: int
    fields: dict[str, str]
    first_seen_at: datetime
    seen_at: datetime
    sources: dict[str, str] = field(default_factory=dict)
    shop_id: str | None = None
    evidence: Evidence = field(default_factory=Evidence)
    digest: int = 0  # a digest of the sightings that it was last built from
    source_request: SourceRequest = field(default_factory=SourceRequest)
    listed: bool = False  # read from a listing or bulk JSON alone
    # The healthy crawls in a row that found it missing, the last of them, and the first one's time.
    misses: int = 0
    missed_run_id: int | None = None
    missed_since: datetime | None = None
    is_stale: bool = False
    # It was first seen on a page with no history. A later crawl may still show that it is new.
    may_be_new: bool = False
    removed_at: datetime | None = None
    # It left the catalogue but not the shop: it was a duplicate, or other items replace it.
    is_superseded: bool = False
    uuid: str = field(default_factory=new_uuid)
    key: int = field(default_factory=lambda: getrandbits(63))  # only orders a catalogue
    id: int = 0

    def own_page(self) -> PageRequest | None:
        saved = self.source_request
        if saved.is_bulk:  # a platform may go on serving the record of what it no longer sells
            return PageRequest(split_options(self.fields["url"])[0], PRODUCT_PAGE)
        if saved.url is None:
            return None
        return PageRequest(saved.url, saved.page, 0, saved.method, saved.body, saved.meta)


@dataclass(slots=True)
class Change:
    item: Item
    kind: str
    old: str | None = None
    new: str | None = None
    field: str | None = None


@dataclass(slots=True)
class Correction:
    """A value that differs only because it was read another way. It raises no alert."""

    item: Item
    field: str
    old: str | None
    new: str | None
    reason: str


class ChangeView(TypedDict):
    seller: str
    sku: str | None
    name: str | None
    kind: str
    old: str | None
    new: str | None
    url: str
    at: Time
    field: str | None
    percent: float | None
    price: str | None
    currency: str | None
    id: str
    item_id: str
    seller_id: str
    run_id: str | None
