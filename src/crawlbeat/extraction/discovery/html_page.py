"""Reads one HTML page: its products, and where the crawl goes from it."""

import re
from functools import cached_property
from typing import Any

from crawlbeat.domain.common.url_keys import product_key
from crawlbeat.domain.common.urls import absolute, origin_of, without_parameters
from crawlbeat.domain.crawling.pages import HINT, Follow, Listing, PageReading, Product
from crawlbeat.extraction.discovery import traps
from crawlbeat.extraction.discovery.entries import Anchor, Layout, grid_links, product_links
from crawlbeat.extraction.discovery.kinds import Kind
from crawlbeat.extraction.discovery.links import PageLink, Resolver, describe, on_site
from crawlbeat.extraction.discovery.market import Market
from crawlbeat.extraction.discovery.market_signs import MarketSigns
from crawlbeat.extraction.discovery.pagination import (
    PagerState,
    first_page,
    is_numbered,
    may_repeat_first_page,
    pager_links,
    turn_pages,
)
from crawlbeat.extraction.discovery.visit_parameters import per_visit_keys
from crawlbeat.extraction.document import HtmlDocument
from crawlbeat.extraction.reading import needs_browser, read_products, why_unread

_REFRESH = re.compile(r"""url\s*=\s*['"]?([^'"]+)""", re.I)


class HtmlPage:
    def __init__(
        self, document: HtmlDocument, url: str, is_home_page: bool, market: Market | None
    ) -> None:
        """A home page only lists products, so none counts as its own.

        Without a `market`, the crawl starts here and keeps to this page's market.
        """
        self.document = document
        self._origin = origin_of(url)
        self._address = describe(url)
        self._is_home_page = is_home_page
        self._given_market = market
        self._signs = MarketSigns(document, self._address)
        self._resolver = Resolver(url, document.base_url, document.encoding)
        self._cut_short: str | None = None
        self.foreign = self._signs.foreign_to(market) if market else {}
        products = [] if self.foreign else read_products(document)
        self.own = [] if is_home_page else [product for product in products if not product.listed]
        self.listed = [] if self.own else products

    @cached_property
    def market(self) -> Market:
        if self._given_market:
            return self._given_market
        if self.choice:
            return self._signs.market_at(self.choice, self._as_linked)
        return self._signs.market(self._as_linked, self._is_home_page)

    @cached_property
    def choice(self) -> PageLink | None:
        """The link to follow, if this is a home page that only offers a choice of markets."""
        return (
            self._signs.choice(self._as_linked) if self._is_home_page and not self.listed else None
        )

    def as_other_market(self, kind: Kind, meta: dict[str, Any]) -> PageReading:
        """For a page in another market, follows only its equivalent in the crawl's market."""
        twin = self._signs.twin_in(self.market)
        reading = PageReading(other_markets=self.foreign)
        if twin and not twin.is_home:
            scope = {key: value for key, value in meta.items() if key != HINT}
            reading.follow = [
                Follow(self.market.kind(kind), [self.market.adopt(twin).url], meta=scope)
            ]
        return reading

    def with_page_details(self, reading: PageReading) -> PageReading:
        """Adds the page's language, canonical link and other markets to the reading."""
        reading.language = self.document.language
        reading.has_canonical_link = bool(self.own) and self.document.has_canonical_link
        if self._given_market is None:
            reading.other_markets = self._signs.others(self._as_linked, self.market)
        return reading

    def finish(self, reading: PageReading) -> PageReading:
        """The last step for every page that was read for its products."""
        if not self.own:
            reading.needs_browser = not self.listed and needs_browser(self.document)
            if not (self.listed or reading.listing or self._is_home_page):
                reading.unread_reason = why_unread(self.document)
        return self.with_page_details(reading)

    def as_product(self) -> PageReading:
        """The page's own product and nothing else."""
        return PageReading(self.own)

    def as_part_of_site(self, meta: dict[str, Any]) -> PageReading:
        if self.own and self._is_copy():
            return self.as_product()
        reading = PageReading(self.own + self.listed)
        links = [link for _, link in self._anchors] or self._refresh()
        if not self.own:
            paged = {link.url for link in self._pager}
            links = [link for link in links if link.url not in paged]
        urls = [link.url for link in links if self._leads_on(link)]
        urls += [self._mark_as_listed(product, Kind.PAGE) for product in self.listed]
        if not self.own:
            self._paginate(reading, self._pager, Kind.PAGE, meta)
        return self._finish(reading, [Follow(self.market.kind(Kind.PAGE), _distinct(urls))])

    def as_listing(self, meta: dict[str, Any]) -> PageReading:
        """The products that it lists, its other pages, and what lies in `meta`'s folder."""
        if self.own:
            return self.as_product()
        scope = {"folder": meta["folder"]} if "folder" in meta else {}
        top = self._origin + scope["folder"] if scope else None
        pager = self._pager
        paged = {link.url for link in pager}
        content = [(node, link) for node, link in self._content if link.url not in paged]
        aside = {link.url for _, link in self._anchors} - {link.url for _, link in self._content}
        urls = product_links([each for each in content if self._leads_on(each[1])], self._here)

        def is_inside(url: str) -> bool:
            return top is not None and url.startswith(top)

        reading = PageReading()
        for product in self.listed:
            home = self._own_url(product) or ""
            if home not in aside or is_inside(home):
                urls.append(
                    self._mark_as_listed(product, Kind.SECTION if is_inside(home) else Kind.ITEM)
                )
                reading.products.append(product)
        urls += [
            link.url
            for _, link in self._anchors
            if is_inside(link.url) and link.url not in paged and self._leads_on(link)
        ]
        urls = [url for url in _distinct(urls) if url != top]
        filtered = [link._replace(url=link.as_linked) for link in pager]  # as the user chose
        self._paginate(reading, filtered, Kind.SECTION, meta)
        return self._finish(
            reading,
            [
                Follow(
                    self.market.kind(Kind.SECTION),
                    [url for url in urls if is_inside(url)],
                    meta=scope,
                ),
                Follow(self.market.kind(Kind.ITEM), [url for url in urls if not is_inside(url)]),
            ],
        )

    @property
    def has_pager(self) -> bool:
        return bool(self._pager)

    @cached_property
    def _pager(self) -> list[PageLink]:
        return pager_links(self._anchors, self._here)

    @cached_property
    def _as_linked(self) -> list[Anchor]:
        anchors, self._cut_short = self._resolver.anchors(self.document.tree)
        return anchors

    @cached_property
    def _anchors(self) -> list[Anchor]:
        """The links that stay in the market, at the addresses that the crawl asks for."""
        market, anchors = self.market, self._as_linked
        switches = self._signs.switches(market, self._resolver)
        if market.has_siblings or switches:
            anchors = [
                (node, link)
                for node, link in anchors
                if not market.foreign_prefix(link) and link.url not in switches
            ]
        return [
            (node, self._normalized(link) if market.pinned or "?" in link.url else link)
            for node, link in anchors
        ]

    @cached_property
    def _here(self) -> PageLink:
        return self._normalized(self._address)

    @cached_property
    def _per_visit(self) -> set[str]:
        links = [link for _, link in self._as_linked]
        return per_visit_keys(links, self._address, self.document.canonical_url, bool(self.own))

    def _normalized(self, link: PageLink) -> PageLink:
        if link.unknown and self._per_visit:
            link = describe(without_parameters(link.as_linked, self._per_visit))
        return self.market.adopt(link)

    @cached_property
    def _content(self) -> list[Anchor]:
        layout = Layout(self.document.tree)
        return [(node, link) for node, link in self._anchors if layout.is_content(node)]

    def _paginate(
        self, reading: PageReading, pager: list[PageLink], kind: Kind, meta: dict[str, Any]
    ) -> None:
        """Says which listing the page is a part of, and follows that listing's other pages."""
        here, before = self._here, PagerState.from_previous_page(meta)
        first = first_page(self._anchors, here)
        is_paged = bool(pager or first or before.links or is_numbered(here))
        without_url = [_identity(product) for product in reading.products if not product.home_url]
        if not is_paged and not without_url:
            return
        name = before.name or (first or here).series
        own_urls = [product.home_url for product in reading.products if product.home_url]
        entries = _distinct((is_paged and self._grid()) or own_urls) + without_url
        state = PagerState.of(self._everything_listed(), entries, name)
        if without_url or not traps.has_product_id(here.url):  # "next" there is the next product
            is_copy = state.cards == before.cards or may_repeat_first_page(pager, here)
            reading.listing = Listing(name, entries, is_last=not is_paged, may_be_copy=is_copy)
        pager = [link for link in pager if link.url != here.url and not link.is_home]
        reading.follow += turn_pages(pager, here, state, self.market.kind(kind), meta)

    def _grid(self) -> list[str]:
        paged = {link.url for link in self._pager}
        content = [
            (node, link)
            for node, link in self._content
            if link.url not in paged and self._leads_on(link)
        ]
        pager = [node for node, link in self._anchors if link.url in paged]
        return grid_links(content, self._here, [self.document.tree.css_first("h1"), *pager[-1:]])

    def _everything_listed(self) -> set[str]:
        paged = {link.as_linked for link in self._pager}
        return {
            link.series if link.number == self._here.number else link.url
            for _, link in self._content
            if link.as_linked not in paged and not link.is_home
        } | set(map(_identity, self.listed))

    def _leads_on(self, link: PageLink) -> bool:
        if link.url == self._here.url or link.is_home:
            return False
        return "?" not in link.series or not traps.narrows(link.series, self._here.series)

    def _own_url(self, product: Product) -> str | None:
        """The page of this site that the product names as its own, unless it is this one."""
        url = product.fields.get("url")
        link = self._resolver.link(url) if url != self._here.url else None
        link = link and self._normalized(link)
        if link is None or link.is_home or product_key(link.url) == product_key(self._here.url):
            return None
        return link.url

    def _mark_as_listed(self, product: Product, kind: Kind) -> str:
        home = self._own_url(product)
        product.listed, product.home_url = True, home
        product.home_page = self.market.kind(kind) if home else None
        if home is None and not product.fields.keys() & {"sku", "variant"}:
            # Without a variant, next week's featured product would look like a change to this one.
            product.fields["variant"] = product.fields.get("name", "1")
            product.sources["variant"] = product.sources.get("name", "text")
        return home or ""

    def _is_copy(self) -> bool:
        """Whether the page was copied from another site. If so, its links are not followed."""
        link = self.document.tree.css_first('link[rel="canonical"][href^="http"]')
        href = link.attrs.sget("href") if link else self._here.url
        return href != self._here.url and on_site(absolute(href), self._origin) is None

    def _refresh(self) -> list[PageLink]:
        meta = self.document.tree.css_first('meta[http-equiv="refresh" i]')
        target = _REFRESH.search(meta.attrs.get("content") or "") if meta else None
        link = self._resolver.link(target[1]) if target else None
        return [link] if link else []

    def _finish(self, reading: PageReading, follow: list[Follow]) -> PageReading:
        reading.follow += [each for each in follow if each.urls]
        reading.cut_short = self._cut_short
        return reading


def _identity(product: Product) -> str:
    return " ".join(product.fields.get(key, "") for key in ("sku", "url", "variant", "name"))


def _distinct(urls: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, urls)))
