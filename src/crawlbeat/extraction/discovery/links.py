"""Turns hrefs into the same-site links that are worth a request."""

import re
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawlbeat.domain.common.url_keys import canonical, same_site
from crawlbeat.domain.common.urls import absolute, host_of, origin_of, path_of
from crawlbeat.extraction.discovery import locales, traps

MAX_LINKS = 50_000
ANCHORS = "a[href]:not([download]), area[href], link[rel~=next][href]"

_LONGEST_CACHED = 400  # characters; with the cache's size, this bounds its memory
# As a whole href, one of these is a value for a currency switcher's script.
_CURRENCY_CODES = frozenset(locales.CURRENCY.upper().split("|"))
_HOME = re.compile(r"/((index|default)\.(html?|php|aspx?))?", re.I)
_PAGE_NUMBER = re.compile(
    r"(?<=[?&])(?:page|paged|pg|p|page[-_]?(?:no|num|number|index)|current_?page|product-page"
    r"|seite|pagina|offset|start|from|skip)=(\d{1,9})(?:&|$)"
    r"|(?:/(?:page|seite|pagina)[-_/]?|[-_]page[-_]?)(\d{1,9})(?:\.html?)?(?=/?(?:\?|$))",
    re.I,
)


class PageLink(NamedTuple):
    url: str  # in the shop's default order and view
    as_linked: str  # with its sorting and filters, but no session id
    series: str  # the same for all numbered pages of one listing
    number: int | None  # its page number or offset
    is_home: bool
    prefix: str  # the start of its path, if that has the shape of a market's
    market_pairs: tuple[str, ...]  # its parameters that choose a language or a currency
    unknown: tuple[tuple[str, str], ...]  # its parameters of unknown meaning


def is_home(url: str) -> bool:
    """Whether it is the site's front page, in whichever language or currency."""
    path, _, query = canonical(url).partition("?")
    return _HOME.fullmatch(path, url.index("/", 8)) is not None and (
        not query or len(_market_pairs(url)) > query.count("&")
    )


def _market_pairs(url: str) -> tuple[str, ...]:
    pairs = url.partition("?")[2].split("&")
    return tuple(pair for pair in pairs if locales.MARKET_KEY.fullmatch(pair.partition("=")[0]))


def on_site(url: str | None, origin: str) -> str | None:
    """The URL under the site's own scheme and host, so that www and http twins are fetched once."""
    if url is None or not same_site(host_of(url), host_of(origin)):
        return None
    return origin + url[url.index("/", 8) :]


def split_page_number(url: str) -> tuple[str, int | None]:
    """The URL of the listing's first page, and which page this is."""
    found = _PAGE_NUMBER.search(url, url.index("/", 8))
    if found is None:
        return url, None
    first = (url[: found.start()] + url[found.end() :]).rstrip("?&")
    return absolute(first) or url, int(found[1] or found[2])


def describe(url: str) -> PageLink:
    as_linked = traps.without_visitor(url)
    url = traps.default_view(as_linked)
    series, number = split_page_number(url)
    path, mark, query = canonical(series).partition("?")
    path = re.sub(r"(/index)?\.html?$|/$", "", path)
    prefix = locales.prefix_of(path_of(url))
    parameters = (_market_pairs(url), traps.unknown_parameters(url)) if "?" in url else ((), ())
    return PageLink(
        url, as_linked, f"{path}/{mark}{query}", number, is_home(url), prefix, *parameters
    )


def crawlable_link(
    href: str, base: str, origin: str, wanted: str = "", encoding: str = "utf-8"
) -> PageLink | None:
    url = on_site(absolute(href, base, encoding), origin)
    if url is None or traps.is_trap(traps.without_visitor(url), wanted):
        return None
    return describe(url)


_cached_crawlable_link = lru_cache(maxsize=16_384)(crawlable_link)


class Resolver:
    """Resolves the links of one page. Navigation is judged once for the whole site."""

    def __init__(self, url: str, base_url: str, encoding: str) -> None:
        self._encoding = encoding
        self._origin = origin_of(url)
        self._base = base_url
        self._wanted = url if traps.is_trap(url) else ""
        self._base_origin = origin_of(self._base)

    def link(self, href: str | None) -> PageLink | None:
        if not href or href[0] == "#" or href in _CURRENCY_CODES:
            return None
        anywhere = href.startswith(("/", "https://", "http://"))
        base = self._base_origin if anywhere else self._base
        resolve = (
            _cached_crawlable_link if len(href) + len(base) <= _LONGEST_CACHED else crawlable_link
        )
        return resolve(href, base, self._origin, self._wanted, self._encoding)

    def anchors(
        self, tree: LexborHTMLParser
    ) -> tuple[list[tuple[LexborNode, PageLink]], str | None]:
        """The page's links with their elements, and a note if the limit left some out."""
        nodes = tree.css(ANCHORS)
        found = [
            (node, link)
            for node in nodes[:MAX_LINKS]
            if (link := self.link(node.attrs.get("href")))
        ]
        return found, f"a page has over {MAX_LINKS:,} links" if len(nodes) > MAX_LINKS else None
