"""A catalogue's items and changes, and what a crawl saw of each page."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple

from crawlbeat.domain.crawling.pages import Follow, Listing, PageReading, PageRequest, Product
from crawlbeat.domain.keys import key_of, new_uuid
from crawlbeat.domain.urls import canonical


@dataclass(slots=True)
class Catalogue:
    seller_id: int
    name: str
    baseline: int | None = None  # the recipe and caps under which discovery was once complete
    # Pages that were blank, dead or forbidden even then. What turns up behind one is not news.
    blind_spots: list[int] | None = None
    comparing_run_id: int | None = None
    observed_at: datetime | None = None  # when the newest compared crawl began
    item_count: int = 0
    page_count: int = 0
    id: int = 0


@dataclass(slots=True)
class Item:
    catalogue_id: int
    seller_id: int
    user_id: int
    key: int
    place: int  # the key of its URL, by which it is known when its SKU is unreadable
    fields: dict[str, str]
    first_seen_at: datetime
    seen_at: datetime
    sources: dict[str, str] = field(default_factory=dict)
    digest: int = 0  # of the sightings that it was last made from
    # The request for its own page, or {"listing": name} if it has none.
    home: dict[str, Any] | None = None
    home_key: int | None = None
    listed: bool = False  # read from a listing alone
    misses: int = 0
    missed_run_id: int | None = None
    is_stale: bool = False
    removed_at: datetime | None = None
    uuid: str = field(default_factory=new_uuid)
    id: int = 0


class Known(NamedTuple):
    """As little of an item as matching needs, so that a whole catalogue fits in memory."""

    id: int
    key: int
    place: int
    has_sku: bool
    name_key: int
    digest: int
    home_key: int | None
    listed: bool
    misses: int
    missed_run_id: int | None
    is_stale: bool
    is_removed: bool
    seen_at: float


@dataclass(slots=True)
class Change:
    item: Item
    kind: str
    old: str | None = None
    new: str | None = None
    field: str | None = None


class Outcome(StrEnum):
    READ = "read"
    GONE = "gone"  # 404 or 410
    MOVED = "moved"  # redirected for good, and read there
    UNREAD = "unread"  # answered, but says nothing about what lived there
    DISALLOWED = "disallowed"
    FAILED = "failed"


@dataclass(slots=True)
class Visit:
    """The result of a page's task."""

    outcome: str
    at: float  # Unix time, by the database's clock
    url: str | None = None  # where it moved to
    products: list[Product] = field(default_factory=list)
    listing: Listing | None = None
    needs_browser: bool = False
    is_blank: bool = False  # neither products nor links


@dataclass(slots=True)
class RememberedPage:
    """A page's last reading, which a 304 confirms."""

    key: int
    catalogue_id: int
    version: int  # of everything but the page that the reading depends on
    etag: str | None
    last_modified: str | None
    reading: PageReading


def page_key(url: str, method: str = "GET", body: str | None = None) -> int:
    return key_of(canonical(url) if method == "GET" else f"{canonical(url)} {method} {body}")


def request_key(request: PageRequest) -> int:
    return page_key(request.url, request.method, request.body)


def visit_from(stored: dict[str, Any]) -> Visit:
    return Visit(**_revived(stored))


def reading_from(stored: dict[str, Any]) -> PageReading:
    reading = PageReading(**_revived(stored))
    reading.follow = [Follow(**follow) for follow in stored["follow"]]
    return reading


def _revived(stored: dict[str, Any]) -> dict[str, Any]:
    return stored | {
        "products": [Product(**product) for product in stored["products"]],
        "listing": stored["listing"] and Listing(**stored["listing"]),
    }
