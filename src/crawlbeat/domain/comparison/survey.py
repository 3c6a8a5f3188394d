"""A compact summary of everything that one crawl saw."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from crawlbeat.domain.catalogue import Outcome, Visit, page_key, request_key
from crawlbeat.domain.crawling.pages import Listing, PageRequest
from crawlbeat.domain.failures import ErrorClass
from crawlbeat.domain.keys import digest_of, key_of
from crawlbeat.domain.urls import canonical


class Sighting(NamedTuple):
    """One product on one page. Its fields stay in the task's result until they are needed."""

    task_id: int
    position: int
    key: int
    place: int
    has_sku: bool
    has_variant: bool
    name_key: int
    listed: bool
    is_bulk: bool
    page_key: int
    digest: int
    at: float


class PageNews(NamedTuple):
    outcome: str
    has_products: bool
    at: float
    is_blank: bool = True


@dataclass(slots=True)
class _ListingTally:
    entries: set[int] = field(default_factory=set)
    originals: set[int] = field(default_factory=set)  # the entries of pages that are no copies
    kinds: set[str] = field(default_factory=set)  # of its pages
    total: int | None = None
    has_repeats: bool = False
    has_ended: bool = False


class Survey:
    def __init__(self) -> None:
        self.sightings: list[Sighting] = []
        self.pages: dict[int, PageNews] = {}
        self.redirects: dict[int, int] = {}  # from one page's key to another's
        self.outcomes: Counter[str] = Counter()
        self.failures: Counter[str] = Counter()  # by reason
        self.blank_pages: set[int] = set()
        self.dead_pages: set[int] = set()
        self.forbidden_pages: set[int] = set()  # by robots.txt
        self.needs_browser = False
        self.is_shut_out = False  # by a block, or because the host cannot be reached
        self._listings: dict[str, _ListingTally] = {}
        self._kinds_with_dead_links: set[str] = set()

    def add_failure(self, request: PageRequest, kind: str | None, reason: str) -> None:
        self.is_shut_out |= kind in (ErrorClass.BLOCKED, ErrorClass.NETWORK)
        self.pages.setdefault(request_key(request), PageNews(Outcome.FAILED, False, 0.0))
        self.outcomes[Outcome.FAILED] += 1
        self.failures[reason] += 1

    def add(self, task_id: int, request: PageRequest, visit: Visit) -> None:
        key = request_key(request)
        self._note(key, PageNews(visit.outcome, bool(visit.products), visit.at, visit.is_blank))
        if visit.url:
            key = page_key(visit.url, request.method, request.body)
            self.redirects[request_key(request)] = key
            self._note(key, PageNews(Outcome.READ, bool(visit.products), visit.at, visit.is_blank))
        self.outcomes[visit.outcome] += 1
        self.needs_browser |= visit.needs_browser
        if visit.listing:
            self._tally(visit.listing, request.page)
        elif visit.outcome in (Outcome.GONE, Outcome.DISALLOWED) and not request.recheck:
            self._kinds_with_dead_links.add(request.page)
            if visit.is_blank:
                unread = self.dead_pages if visit.outcome == Outcome.GONE else self.forbidden_pages
                unread.add(key)
        elif visit.is_blank and not request.recheck:
            self.blank_pages.add(request_key(request))
        for position, product in enumerate(visit.products):
            fields = product.fields
            url, is_bulk = _address(fields.get("url") or request.url), product.is_bulk
            sku, variant = fields.get("sku"), fields.get("variant", "")
            self.sightings.append(
                Sighting(
                    task_id,
                    position,
                    key_of(f"sku {sku}" if sku else f"url {url} {variant}"),
                    key_of(_without_options(url) if is_bulk else url),
                    bool(sku),
                    bool(variant),
                    hash(fields.get("name")),
                    product.listed,
                    is_bulk,
                    key,
                    digest_of((product, 0 if product.listed else key)),
                    visit.at,
                )
            )

    def is_read_in_full(self, name: str) -> bool:
        """Whether this listing would have shown every entry that it has."""
        listing = self._listings.get(name)
        if listing is None:
            return False
        if listing.total is not None:
            return len(listing.entries) >= listing.total
        # With no total to go by, a lost page or a reshuffle (which repeats entries) may hide one.
        gaps = self.blank_pages or listing.kinds & self._kinds_with_dead_links
        lost = self.failures or (gaps and not listing.has_ended)
        return bool(listing.entries) and not lost and not listing.has_repeats

    @property
    def has_short_listing(self) -> bool:
        return any(len(each.entries) < (each.total or 0) for each in self._listings.values())

    def _note(self, key: int, news: PageNews) -> None:
        # A page can be asked for in several ways. The most telling answer counts, in any order.
        earlier = self.pages.get(key)
        if earlier is None or _weight(news) > _weight(earlier):
            self.pages[key] = news

    def _tally(self, listing: Listing, kind: str) -> None:
        tally = self._listings.setdefault(listing.name, _ListingTally())
        tally.kinds.add(kind)
        entries = {hash(entry) for entry in listing.entries}
        if not listing.may_be_copy:
            tally.has_repeats |= not entries.isdisjoint(tally.originals)
            tally.originals |= entries
        tally.has_ended |= listing.is_last
        tally.entries |= entries
        if listing.total is not None:
            tally.total = max(listing.total, tally.total or 0)


def _address(url: str) -> str:
    """The same when a shop moves to HTTPS or to `www.`."""
    return canonical(url).partition("//")[2].removeprefix("www.")


def _without_options(url: str) -> str:
    """The product's page, from the link that bulk JSON gives one of its variants."""
    path, _, query = url.partition("?")
    kept = "&".join(p for p in query.split("&") if not p.startswith(("variant=", "attribute_")))
    return f"{path}?{kept}" if kept else path


def _weight(news: PageNews) -> tuple[bool, bool, bool, float]:
    return news.has_products, news.outcome != Outcome.FAILED, news.outcome != Outcome.GONE, news.at
