"""Finds the parameters that a shop adds to its links anew on each visit."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from crawlbeat.domain.common.urls import path_of, without_parameters
from crawlbeat.extraction.discovery import traps
from crawlbeat.extraction.discovery.links import PageLink
from crawlbeat.extraction.url_shapes import is_handler

_MOST_LINKS_IN_A_CARD = 4
_MOST_KEYS = 20  # each costs a pass over the links that carry it

_TOKEN = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])[\w%.-]{6,}|[\d.]{9,}|[\w-]{16,}")
_DIGIT = re.compile(r"\d")


class _Use(NamedTuple):
    rest: str  # the link without the parameter
    value: str


def per_visit_keys(
    links: list[PageLink], here: PageLink, canonical_url: str, is_product: bool
) -> set[str]:
    """The parameters that change on each visit.

    Known ones, such as a product's id, are never included.
    """
    carriers: dict[str, dict[str, str]] = defaultdict(dict)
    for link in links:
        for key, value in link.unknown:
            if key in carriers or len(carriers) < _MOST_KEYS:
                carriers[key][link.url] = value
    if not carriers:
        return set()
    total = len({link.url for link in links})
    own, kept = dict(here.unknown), dict(traps.unknown_parameters(canonical_url))
    found = set()
    for key, values in carriers.items():
        uses = [_Use(without_parameters(url, {key}), value) for url, value in values.items()]
        page = without_parameters(here.url, {key})
        if _tells_pages_apart(uses, page):
            continue
        telling = [use for use in uses if _stands_alone(use.rest)]
        if key not in own:
            is_per_visit = _is_stamped(telling, is_on_most=2 * len(uses) > total)
        elif key not in kept:
            is_per_visit = any(is_product or use.rest != page for use in telling)
        else:
            is_per_visit = _has_changed(telling, page, own[key], is_product)
        if is_per_visit:
            found.add(key)
    return found


def _tells_pages_apart(uses: list[_Use], page: str) -> bool:
    """Whether one URL has many values for it, so that it selects products or variants."""
    counts = Counter(use.rest for use in uses)
    return max(counts.values()) > _MOST_LINKS_IN_A_CARD or (
        counts[page] > 1 and not _are_tokens(uses)
    )


def _stands_alone(url: str) -> bool:
    return not is_handler(path_of(url)) or _DIGIT.search(url.partition("?")[2]) is not None


def _is_stamped(uses: list[_Use], is_on_most: bool) -> bool:
    """Whether links to different pages all carry the same token, or each a different one."""
    values, pages = {use.value for use in uses}, {use.rest for use in uses}
    if len(pages) < 2 or 1 < len(values) < len(uses):
        return False
    is_counted = is_on_most and all(map(_DIGIT.search, values))
    if len(values) == 1:
        return is_counted or _are_tokens(uses)
    are_products = all(map(traps.names_product, pages))
    if _are_tokens(uses):
        return is_on_most or are_products
    return is_counted and len(pages) == len(uses) and (are_products or len(pages) > 2)


def _has_changed(uses: list[_Use], page: str, own: str, is_product: bool) -> bool:
    """Whether the page was asked for with one value and hands out others."""
    others = [use for use in uses if use.rest != page]
    if not others or any(use.value == own for use in uses):
        return False
    return is_product or _are_tokens(others) or _is_stamped(uses, is_on_most=True)


def _are_tokens(uses: list[_Use]) -> bool:
    return all(_TOKEN.fullmatch(use.value[:100]) for use in uses)
