"""Which of a shop's product pages a crawl could not read."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from crawlbeat.domain.catalogue.coverage import MAX_LISTED, Coverage, UnreadPage
from crawlbeat.domain.catalogue.diff.identity.evidence import BULK
from crawlbeat.domain.catalogue.diff.identity.grouping import Group
from crawlbeat.domain.catalogue.diff.snapshot import CrawlSnapshot, PageSummary, Round
from crawlbeat.domain.common.url_keys import address_of
from crawlbeat.domain.common.urls import parameters_of
from crawlbeat.domain.crawling.visit import Outcome

SOLD_OUT = "it is sold out and shows no price"
# A crawl is `partial` if more than this share of the product pages went unread.
_TOLERATED = 0.1
# Pages of one URL shape are taken for product pages if at least this share of them are.
_TYPICAL = 0.3
_NUMBER = re.compile(r"\d+")
_LOCALE = re.compile(r"[a-z]{2}([-_][a-z]{2})?", re.I)
_PRODUCT_FOLDER = re.compile(r"/(products?|p|dp|items?|itm)/", re.I)


def measure_coverage(
    snapshot: CrawlSnapshot, groups: Sequence[Group], stale_pages: Iterable[int], needs_price: bool
) -> tuple[Coverage, bool]:
    """The coverage, and whether too much went unread. `stale_pages` are of items not seen."""
    read: set[object] = set()
    unpriced: dict[object, UnreadPage] = {}
    for group in groups:
        first = group.sightings[0]
        product = first.identity.address if first.identity.has_page else group
        if not needs_price or any(each.identity.price for each in group.sightings):
            read.add(product)
        else:
            url = snapshot.pages[first.page].url
            if first.identity.seen_in == BULK:
                url = f"{url.partition('//')[0]}//{first.identity.address}"
            reason = SOLD_OUT if first.is_sold_out else "no price was found on it"
            unpriced.setdefault(product, UnreadPage(url, reason))
    pages = {page.key: page for page in _suspected(snapshot)}
    pages |= {key: snapshot.pages[key] for key in stale_pages if key in snapshot.pages}
    unread = [UnreadPage(p.url, _reason(p)) for p in pages.values() if not p.landing.shows_items]
    unread += [page for product, page in unpriced.items() if product not in read]
    unread.sort(key=lambda page: (page.reason == SOLD_OUT, page.url))
    coverage = Coverage(len(read), len(unread), unread[:MAX_LISTED])
    missed = sum(page.reason != SOLD_OUT for page in unread)
    return coverage, missed > _TOLERATED * coverage.found and (missed > 1 or not read)


def why_nothing_was_found(snapshot: CrawlSnapshot) -> str:
    if snapshot.failures:
        return snapshot.failures.most_common(1)[0][0]
    linked = [page for page in snapshot.pages.values() if page.round == Round.LINKED]
    outcomes = {page.outcome for page in linked}
    if Outcome.DISALLOWED in outcomes:
        return "robots.txt forbids crawling its pages"
    if snapshot.needs_browser:
        return "the shop needs a browser; set `render: true` on the crawl"
    if outcomes == {Outcome.GONE}:
        return "the URL answers 404 or 410"
    for page in snapshot.start_pages:
        if page.target and not page.has_content:
            return f"it redirects to {page.target.url}; use that to crawl what is there"
    if snapshot.sightings:
        return "it leads only to another product, or to another language or currency"
    if reasons := Counter(filter(None, (page.landing.reason for page in linked))):
        return f"a product's page could not be read: {reasons.most_common(1)[0][0]}"
    return "no products recognised; a recipe can say where they are"


def _suspected(snapshot: CrawlSnapshot) -> Iterator[PageSummary]:
    """The pages without an item that look like products', by their content or their address."""
    linked = [page for page in snapshot.pages.values() if page.round == Round.LINKED]
    empty = [
        page
        for page in linked
        if not (page.landing.shows_items or page.landing.listing or page.outcome == Outcome.GONE)
    ]
    shapes = {page.key: _shape(page.url) for page in empty}
    wanted = set(shapes.values()) - {None}
    products = [page for page in snapshot.pages.values() if page.is_product] if wanted else []
    hits, misses = Counter(_shape(page.url) for page in products), Counter(shapes.values())
    product_keys = {page.key for page in products}
    in_lists = _among_products(snapshot) if empty else set()
    for page in empty:
        shape = shapes[page.key]
        if page.landing.reason and page.outcome != Outcome.FAILED:
            yield page
        elif page.target:
            continue
        elif page.key in in_lists or (
            shape and hits[shape] >= _TYPICAL * (hits[shape] + misses[shape])
        ):
            # Categories may share a folder with their products.
            lists_products = not product_keys.isdisjoint(page.links)
            if not page.is_start and (not lists_products or _PRODUCT_FOLDER.search(shape or "")):
                yield page


def _among_products(snapshot: CrawlSnapshot) -> set[int]:
    """The links that appear between the products of a list."""
    found: set[int] = set()
    for page in snapshot.pages.values():
        links = () if page.is_product else page.links
        linked = map(snapshot.pages.get, links)
        positions = [index for index, each in enumerate(linked) if each and each.landing.is_product]
        if len(positions) > 1 and len(positions) * 2 > positions[-1] - positions[0]:
            found.update(links[positions[0] : positions[-1]])
    return found


def _shape(url: str) -> str | None:
    """A pattern that similar URLs share.

    It is None for a plain top-level path, which could be any kind of page.
    """
    address = address_of(url)
    path = address.partition("?")[0]
    if parameters := parameters_of(address):
        return path + str([(k, v if not v[:1].isdecimal() else "") for k, v in parameters.items()])
    folders = [part for part in path.split("/")[1:-1] if not _LOCALE.fullmatch(part)]
    if folders:
        return _NUMBER.sub("", f"/{'/'.join(folders)}/")
    name = path.partition("/")[2]
    return _NUMBER.sub("0", name) if _NUMBER.search(name) else None


def _reason(page: PageSummary) -> str:
    if page.outcome == Outcome.DISALLOWED:
        return "robots.txt forbids it"
    if page.outcome == Outcome.GONE:
        return "it answers 404 or 410"
    return page.landing.reason or (
        "it redirects to another page" if page.target else "no product was found on it"
    )
