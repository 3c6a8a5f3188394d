"""Sellers, items and changes as the API and the commands show them."""

from typing import Literal, TypedDict

from crawlbeat.application.schedules.views import ScheduleView
from crawlbeat.domain.catalogue.item import ChangeView
from crawlbeat.domain.common.time import Time


class UnreadPageView(TypedDict):
    url: str
    reason: str


class CoverageCounts(TypedDict):
    """Of product pages. An unread one gave no product, or no price."""

    found: int
    read: int
    unread: int


class CoverageView(CoverageCounts):
    unread_pages: list[UnreadPageView]  # the first 100 for a run, and 1,000 for a seller
    other_markets: list[str]  # languages and currencies that it saw and left alone


class SellerView(TypedDict):
    id: str
    user_id: str
    name: str
    url: str
    vars: dict[str, str]
    state: Literal["new", "crawling", "ok", "partial", "failed", "paused"]
    status: str  # a sentence
    item_count: int
    coverage: CoverageCounts | None  # of its last crawl
    last_run_id: str | None
    last_crawl_at: Time | None
    next_crawl_at: Time | None
    created_at: Time
    updated_at: Time


class Watched(TypedDict):
    seller: SellerView
    schedule: ScheduleView
    warnings: list[str]


class Imported(TypedDict):
    created: int
    updated: int
    unchanged: int
    schedules_created: int
    schedules_updated: int
    dry_run: bool
    warnings: list[str]


class ItemView(TypedDict):
    """An item. Whatever else was read, such as its brand, stands beside these fields."""

    seller: str
    sku: str | None
    name: str | None
    price: str | None
    currency: str | None
    availability: str | None
    url: str
    sources: dict[str, str]
    stale: bool
    id: str
    seller_id: str
    catalogue: str
    first_seen_at: Time
    seen_at: Time
    removed_at: Time | None


# Without this, Pydantic would drop an item's extra fields from the API's responses.
ItemView.__pydantic_config__ = {"extra": "allow"}  # type: ignore[attr-defined]


class ChangePage(TypedDict):
    items: list[ChangeView]
    next_cursor: str | None
    resume_cursor: str  # in oldest-first order, poll with this to get all later changes


class HistoryPoint(TypedDict):
    at: Time
    price: str | None
    availability: str | None
    removed: bool


class CorrectionView(TypedDict):
    """A value that differs only because it was read another way. It is no change."""

    at: Time
    field: str
    old: str | None
    new: str | None
    reason: str


class ItemHistory(TypedDict):
    item: ItemView
    points: list[HistoryPoint]  # oldest first; each holds until the next
    corrections: list[CorrectionView]  # oldest first
