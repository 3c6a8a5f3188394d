"""Finds a listing's other pages, and where they end.

Some shops offer a next page for ever, either empty or a copy of the last. So each request for a
next page carries a digest of the page before. After the first few pages, an equal digest ends the
listing. The digest travels as a hint, so a page that many others link is still fetched once.
"""

import hashlib
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from selectolax.lexbor import LexborNode

from crawlbeat.domain.common.urls import path_of
from crawlbeat.domain.crawling.pages import HINT, Follow
from crawlbeat.extraction.discovery.links import PageLink, is_home, split_page_number

_TRUSTED_PAGES = 10

_NEXT_NAME = re.compile(r"(?<![a-z])(next|load-?more)", re.I)
_NEXT_TEXT = re.compile(
    r"\W*(next( page)?|(load|show|view) more( \w+)?|more|older|weiter|nächste( seite)?|suivante?"
    r"|siguiente|successiv[ao]|volgende|próxim[ao]|다음|次へ|下一页)\W*|[›»>→]",
    re.I,
)
_PAGER_TEXT = re.compile(r"\W*((page\s*)?\d{1,5}|prev(ious)?( page)?|first|last)?\W*", re.I)
_MAY_BE_AN_ID = re.compile(r"[?&](p|from)=\d", re.I)
_DIGITS = re.compile(r"[-_/]?\d+|\.html?$|/$")


class PagerState(NamedTuple):
    """What a listing's page passes to the request for the next page."""

    links: str  # a digest of all that it links
    cards: str  # a digest of its entries
    name: str  # of the listing

    @classmethod
    def of(cls, links: Iterable[str], cards: Iterable[str], name: str) -> PagerState:
        return cls(_digest(links), _digest(cards), name)

    @classmethod
    def from_previous_page(cls, meta: dict[str, Any]) -> PagerState:
        hint = meta.get(HINT, "")
        return cls(*hint) if isinstance(hint, list) else cls(hint, "", "")


def is_numbered(here: PageLink) -> bool:
    """Whether its address alone makes it a page of a series. `/?p=12` is a post."""
    return here.number is not None and not (
        _MAY_BE_AN_ID.search(here.url) and is_home(split_page_number(here.url)[0])
    )


def first_page(anchors: Iterable[tuple[LexborNode, PageLink]], here: PageLink) -> PageLink | None:
    """The link labelled "1" on a page that is numbered in a form of its own, such as /shoes/2."""
    shape = _shape(here)
    if here.number is not None:
        return None
    return next(
        (
            link
            for node, link in anchors
            if node.text(strip=True) == "1" and link.series != here.series and _shape(link) == shape
        ),
        None,
    )


def may_repeat_first_page(pager: list[PageLink], here: PageLink) -> bool:
    """Whether this may be the first page again. `?page=1` is, unless the shop counts from 0."""
    return here.number == 0 or (
        here.number == 1 and all(split_page_number(link.url)[1] != 0 for link in pager)
    )


def pager_links(anchors: Iterable[tuple[LexborNode, PageLink]], here: PageLink) -> list[PageLink]:
    """The links to other pages of the listing that `here` is a page of."""
    shape = _shape(here)
    found = {}
    for node, link in anchors:
        if link.series == here.series and (link.number is not None or here.number is not None):
            # Only its label tells a page from a product's id or from another sort order.
            is_plain = link.as_linked == link.url and not _MAY_BE_AN_ID.search(link.url)
            if is_plain or _is_next(node) or _is_page_label(node):
                is_first = link.number == 1 and node.text(strip=True) == "1"
                if is_first or link.url not in found:  # 0 is the first page however a shop counts
                    found[link.url] = link._replace(number=0) if is_first else link
        elif link.url != here.url and _shape(link) == shape and _is_next(node):
            found[link.url] = link._replace(number=None)
    return list(found.values())


def turn_pages(
    pager: list[PageLink], here: PageLink, state: PagerState, kind: str, meta: dict[str, Any]
) -> list[Follow]:
    """Where to go from a page of a listing. Pagination adds no depth."""
    has_entries = state.links != _digest([])
    is_trusted = has_entries and 0 < (here.number or 0) <= _TRUSTED_PAGES
    if PagerState.from_previous_page(meta).links == state.links and not is_trusted:
        return []
    is_first = HINT not in meta and (here.number or 1) == 1
    meta = {key: value for key, value in meta.items() if key != HINT}
    trusted, later, unnumbered = [], [], []
    for link in pager:
        if link.number is None and link.series != here.series:
            unnumbered.append(link.url)
        elif (link.number or 0) <= min(here.number or 0, 1):
            continue  # the first page, where the crawl came in, perhaps under another address
        elif is_first or (has_entries and (link.number or 1) <= _TRUSTED_PAGES):
            trusted.append(link)
        elif (link.number or 1) > (here.number or 1):
            later.append((link.number, link.url))
    watched = [min(later)[1]] if later else unnumbered[:1]
    watched += [link.url for link in trusted if link.number == (here.number or 1) + 1]
    others = [link.url for link in trusted if link.url not in watched]
    follow = [
        Follow(kind, watched, deeper=False, meta={**meta, HINT: list(state)}),
        Follow(kind, others, deeper=False, meta=meta),
    ]
    return [each for each in follow if each.urls]


def _digest(entries: Iterable[str]) -> str:
    return hashlib.blake2b("\n".join(sorted(entries)).encode(), digest_size=8).hexdigest()


def _shape(link: PageLink) -> str:
    return _DIGITS.sub("", path_of(link.series))


def _is_next(node: LexborNode) -> bool:
    names = [node.attrs.get(name) for name in ("rel", "class", "id", "aria-label", "title")]
    if node.parent is not None:
        names.append(node.parent.attrs.sget("class")[:200])
    return bool(
        _NEXT_NAME.search(" ".join(filter(None, names)))
        or _NEXT_TEXT.fullmatch(node.text(strip=True)[:40])
    )


def _is_page_label(node: LexborNode) -> bool:
    text = node.text(strip=True)[:40]
    return bool(text and _PAGER_TEXT.fullmatch(text))
