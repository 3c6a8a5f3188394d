"""A compact summary of one crawl: its run, its pages and the products on them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from sys import intern

from crawlbeat.domain.catalogue.diff.identity.evidence import (
    BULK,
    LISTED,
    PAGE,
    Identity,
    identity_of,
)
from crawlbeat.domain.catalogue.diff.listings import ListingTally
from crawlbeat.domain.catalogue.item import Availability
from crawlbeat.domain.common.ids import digest_of, key_of
from crawlbeat.domain.common.url_keys import address_of, page_key
from crawlbeat.domain.crawling.pages import SAMPLE_PAGE, PageRequest, Product
from crawlbeat.domain.crawling.visit import READER_VERSION, Outcome, Visit
from crawlbeat.domain.execution.failures import ErrorClass


class Round(IntEnum):
    """Why a page was fetched."""

    LINKED = 0
    RECHECK = 1  # it is a known item's page
    CONFIRM = 2  # once more, before a change is reported


@dataclass(slots=True, eq=False)
class PageSummary:
    """The most informative response that a page gave in this crawl."""

    key: int
    url: str
    task_id: int
    outcome: str
    round: Round  # the earliest round that requested it
    at: float = 0.0
    is_start: bool = False
    shows_items: bool = False
    is_product: bool = False  # it is some product's own page
    is_blank: bool = True
    is_cut_short: bool = False
    links: tuple[int, ...] = ()
    listing: str | None = None
    target: PageSummary | None = None  # where it redirects to
    language: str | None = None
    reason: str | None = None  # why it failed, or gave no item
    outcome_again: str | None = None  # the outcome of the confirming fetch

    @property
    def landing(self) -> PageSummary:
        return self.target or self

    @property
    def has_content(self) -> bool:
        return not self.landing.is_blank or self.landing.listing is not None

    @property
    def is_gone_or_moved(self) -> bool:
        """Whether it is gone or permanently redirected, unless to an unreadable product page."""
        is_elsewhere = self.outcome == Outcome.MOVED and not self.landing.reason
        return self.outcome == Outcome.GONE or is_elsewhere


@dataclass(slots=True, eq=False)
class Sighting:
    """One product on one page. Its fields stay in the task's result until they are needed."""

    identity: Identity
    task_id: int
    position: int
    page: int  # the key of the page that showed it
    own_page: int | None  # the key of its own page
    round: Round
    # The kind of source, kind of page and language. Within one scope a product has one spelling, so
    # two spellings mean two products.
    naming_scope: str
    currency: str
    is_sold_out: bool
    is_own_canonical: bool  # its page has a canonical link to itself
    picture: int | None
    digest: int
    at: float


class CrawlSnapshot:
    def __init__(self) -> None:
        self.sightings: list[Sighting] = []
        self.pages: dict[int, PageSummary] = {}
        self.listings: dict[str, ListingTally] = {}
        self.failures: Counter[str] = Counter()  # by reason
        self.other_markets: dict[str, str] = {}
        self.language: str | None = None  # of the start page
        self.reader = READER_VERSION  # the oldest that read a page; a run can span an upgrade
        self.needs_browser = False
        self.is_bulk_overruled = False
        self.is_locked_out = False  # by a block, or because the host cannot be reached

    def add_failure(
        self, task_id: int, request: PageRequest, kind: str | None, reason: str, is_start: bool
    ) -> None:
        if request.page == SAMPLE_PAGE:
            return
        self.is_locked_out |= kind in (ErrorClass.BLOCKED, ErrorClass.NETWORK)
        self.failures[reason] += 1
        key = page_key(request.url, request.body)
        page = PageSummary(key, request.url, task_id, Outcome.FAILED, _round(request))
        page.reason, page.is_start = reason, is_start
        self._keep(page)

    def add(self, task_id: int, request: PageRequest, visit: Visit, is_start: bool) -> None:
        if request.page == SAMPLE_PAGE:
            self.is_bulk_overruled |= visit.overrules_bulk
            return
        round_ = _round(request)
        key = page_key(request.url, request.body)
        page = PageSummary(key, request.url, task_id, visit.outcome, round_, visit.at, is_start)
        landed = page
        if visit.url and (moved := page_key(visit.url, request.body)) != key:
            # The crawl was not led to this address, so it does not count as linked.
            unlinked = max(round_, Round.RECHECK)
            landed = PageSummary(moved, visit.url, task_id, Outcome.READ, unlinked, visit.at)
        elif visit.url and visit.outcome == Outcome.MOVED:
            page.outcome = Outcome.READ
        landed.shows_items, landed.is_blank = bool(visit.products), visit.is_blank
        landed.is_product = not visit.listing and any(not each.listed for each in visit.products)
        landed.links, landed.reason = tuple(visit.links), visit.unread_reason
        landed.is_cut_short = visit.is_cut_short
        landed.language = visit.language and intern(visit.language)
        if visit.listing and round_ == Round.LINKED:
            landed.listing = visit.listing.name
            tally = self.listings.setdefault(landed.listing, ListingTally())
            tally.add(landed.key, visit.listing, visit.next_pages)
            tally.is_cut_short |= visit.is_cut_short
        if landed is not page:
            page.target = self._keep(landed)
        self._keep(page)

        self.reader = min(self.reader, visit.reader)
        self.needs_browser |= visit.needs_browser
        if round_ == Round.LINKED:
            self.other_markets |= visit.other_markets
        if is_start and visit.language:
            self.language = self.language or visit.language
        address = address_of(landed.url, request.body) if visit.products else ""
        for position, product in enumerate(visit.products):
            self.sightings.append(
                _sighting(product, position, task_id, request, visit, landed.key, address)
            )

    @property
    def start_pages(self) -> Iterator[PageSummary]:
        return (page for page in self.pages.values() if page.is_start)

    def _keep(self, page: PageSummary) -> PageSummary:
        """Merges the responses for a page that was requested several times, in any order."""
        kept = self.pages.setdefault(page.key, page)
        if page.round == Round.CONFIRM:
            kept.outcome_again = page.outcome
        if kept is page:
            return kept
        links = tuple(dict.fromkeys(kept.links + page.links))
        shared = min(kept.round, page.round), kept.is_start or page.is_start
        listing, again = kept.listing or page.listing, kept.outcome_again
        if _weight(page) > _weight(kept):
            for name in PageSummary.__slots__:  # in place, since redirects point at it
                setattr(kept, name, getattr(page, name))
        kept.round, kept.is_start = shared
        kept.links, kept.listing, kept.outcome_again = links, listing, again
        return kept


def _round(request: PageRequest) -> Round:
    return Round.CONFIRM if request.confirm else Round.RECHECK if request.recheck else Round.LINKED


def _weight(page: PageSummary) -> tuple[bool, ...]:
    has_answered = page.outcome != Outcome.FAILED
    return page.landing.shows_items, page.has_content, has_answered, page.outcome != Outcome.GONE


def _sighting(
    product: Product,
    position: int,
    task_id: int,
    request: PageRequest,
    visit: Visit,
    page: int,
    address: str,
) -> Sighting:
    seen_in = BULK if product.is_bulk else LISTED if product.listed else PAGE
    own_address: str | None = address
    if seen_in != PAGE:
        url = product.own_url
        own_address = address_of(url) if url else None
    fields = product.fields
    identity = identity_of(
        fields, product.sources, product.shop_id, seen_in, visit.reader, own_address
    )
    identity.address = identity.address or address
    identity.is_preselected = (
        seen_in == PAGE and bool(identity.variant) and len(visit.products) == 1
    )
    kind = request.page if "recipe" in product.sources.values() else ""
    return Sighting(
        identity,
        task_id,
        position,
        page,
        page if seen_in == PAGE else key_of(own_address) if own_address else None,
        _round(request),
        intern(f"{seen_in} {kind} {(visit.language or '')[:2]}"),
        intern(fields.get("currency", "")),
        fields.get("availability") == Availability.OUT_OF_STOCK,
        seen_in == PAGE and visit.has_canonical_link and identity.declared == identity.address,
        hash(fields["image"]) if "image" in fields else None,
        digest_of((product, page if seen_in == PAGE else 0)),
        visit.at,
    )


@dataclass(frozen=True, slots=True)
class CrawlMetadata:
    run_id: int
    recipe: int  # its digest
    discovery: int  # the digest of only those parts that decide which products are found
    began: float
    now: float
    is_automatic: bool = True
    is_cut_short: bool = False
    is_accepted: bool = False  # a user has said that the suspect crawl is right
