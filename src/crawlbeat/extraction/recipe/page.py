"""Reads one kind of page by the recipe's rules for it."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from crawlbeat.domain.common.web import WebResponse
from crawlbeat.domain.crawling.pages import Listing, PageReading, PageRequest, Product
from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure
from crawlbeat.domain.workflows.model import Crawl
from crawlbeat.domain.workflows.recipe import Link
from crawlbeat.extraction.discovery.links import split_page_number
from crawlbeat.extraction.reading import challenge, needs_browser
from crawlbeat.extraction.recipe.fields import is_displayed
from crawlbeat.extraction.recipe.items import ItemReader, identity, merged
from crawlbeat.extraction.recipe.links import FollowCollector, Target, link_targets
from crawlbeat.extraction.recipe.paging import LISTING, Pager, digest, listing_of
from crawlbeat.extraction.recipe.selection import ParsedPage

MAX_ITEMS = 50_000


class PageReader:
    def __init__(self, crawl: Crawl, name: str, seller: Mapping[str, Any]) -> None:
        self._crawl, self._name, self._seller = crawl, name, seller
        self._page = page = crawl.pages[name]
        self.is_json = page.is_json
        items = page.items
        shows_one_product = bool(items and items.fields and not items.each)
        # A plain link to a page of the same kind is the listing's next page.
        self._next_links = [
            link
            for link in page.follow
            if link.as_ == name and not link.carry and not shows_one_product
        ]
        self._links = [link for link in page.follow if link not in self._next_links]
        self._is_paged = bool(page.paginate or self._next_links)
        self._items = None
        if items:
            listed = items.listed
            if listed is None:
                links_items = "url" in items.fields and items.fields["url"].from_ == "item"
                listed = bool(items.each) and (
                    self._is_paged or links_items or name == crawl.start_page
                )
            links = [link for other in crawl.pages.values() for link in other.follow]
            displayed = {
                key for link in links for key in link.carry if is_displayed(link.carry[key])
            }
            self._items = ItemReader(items, listed, displayed)

    def read(self, request: PageRequest, response: WebResponse) -> PageReading:
        source = ParsedPage(response, self.is_json)
        carry = {key: value for key, value in request.meta.items() if key != LISTING}
        values = {"seller": self._seller, "carry": carry}
        listing = listing_of(request)
        reading = PageReading()
        if self._items:
            url = listing["url"] if self._items.listed or self._is_paged else source.url
            found = self._items.read(source, values, url, request.body is not None)
            products = list(islice(found, MAX_ITEMS + 1))
            if len(products) > MAX_ITEMS:
                reading.cut_short = f"a page has more than {MAX_ITEMS:,} items"
            reading.products = merged(products[:MAX_ITEMS])

        follows = FollowCollector()
        linked = [
            follows.add(link.as_, self._targets(link, source, values, reading.products), True)
            for link in self._links
        ]
        listed = [identity(product) for product in reading.products if product.listed]
        entries = (
            listed or max(linked, key=len, default=[]) or list(map(identity, reading.products))
        )
        self._detect_block(source, reading, any(linked))

        for link in self._next_links:
            targets = link_targets(
                link, source, {**values, "carry": {**carry, LISTING: listing}}, self._crawl.headers
            )
            follows.add(self._name, _without_first(targets, listing), False)
        part = Listing(listing["name"], entries)
        # A pager also links to the first page, under an address of its own.
        part.may_be_copy = LISTING in request.meta and split_page_number(request.url)[1] in (0, 1)
        if self._page.paginate:
            pager = Pager(self._page.paginate, request, source, self._crawl.max_pages)
            follows.add(self._name, _without_first(pager.targets(entries), listing), False)
            part.total, part.is_last = pager.total, pager.is_short
            part.may_be_copy |= pager.is_repeat
            reading.cut_short = reading.cut_short or pager.cut_short
        if self._is_paged or (self._items and self._items.listed) or listed:
            reading.listing = part
            if not entries and part.total is None and self._lost_its_list(request, source):
                reading.cut_short = "a page of a listing held no list of entries"
        reading.follow = follows.groups
        reading.cut_short = reading.cut_short or follows.cut_short
        return reading

    def _targets(
        self, link: Link, source: ParsedPage, values: dict[str, Any], products: list[Product]
    ) -> Iterator[Target]:
        if link.as_ == self._name and self._page.items and not self._page.items.each:
            values = {**values, "carry": {}}  # do not pass this product's values to another
        targets = link_targets(link, source, values, self._crawl.headers)
        if not link.only_if_changed or not (detail := self._crawl.pages[link.as_].items):
            return targets
        # A cached detail page outranks the listing, so refetch it when the listed values change.
        shared: dict[str, list[str]] = {}
        for product in products:
            shared.setdefault(product.fields["url"], []).extend(
                f"{name}={value}"
                for name, value in product.fields.items()
                if detail.auto or name in detail.fields
            )
        marks = {url: {"$listed": digest(shared[url])} for url in shared}
        return (
            target._replace(carry=target.carry | marks.get(target.url, {})) for target in targets
        )

    def _detect_block(self, source: ParsedPage, reading: PageReading, has_links: bool) -> None:
        """Tell a page with nothing on it from a captcha and from a shell that needs scripts."""
        items = self._items
        if not source.document or (has_links and not self._only_constant_links()):
            return
        if items and any(map(items.proves_page, reading.products)):
            return
        if reason := challenge(source.document):
            raise TaskFailure(ErrorClass.BLOCKED, reason)
        reading.needs_browser = not reading.products and needs_browser(source.document)

    def _only_constant_links(self) -> bool:
        return not any(link.selects or link.each for link in self._links)

    def _lost_its_list(self, request: PageRequest, source: ParsedPage) -> bool:
        """An error answered with 200 must not pass for the listing's end."""
        items, paging = self._page.items, self._page.paginate
        if self.is_json:
            lists = [items.each] if items and items.each else []
            lists += [link.each or link for link in self._links if link.each or link.json]
            return bool(lists) and not any(map(source.has_container, lists))
        ends_with_an_empty_page = paging and paging.param and not (paging.cursor or paging.pages)
        is_listing = not (items and items.auto and not self._links)
        return is_listing and LISTING in request.meta and not ends_with_an_empty_page


def _without_first(targets: Iterable[Target], listing: Mapping[str, str]) -> Iterator[Target]:
    return (target for target in targets if target.body or target.url != listing["url"])
