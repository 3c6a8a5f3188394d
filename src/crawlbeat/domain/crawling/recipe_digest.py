"""Digests that tell whether two crawls followed the same recipe, even across releases."""

from dataclasses import MISSING, Field, fields, is_dataclass, replace
from typing import Any

import orjson

from crawlbeat.domain.common.ids import key_of
from crawlbeat.domain.workflows.model import Crawl

_IDENTIFYING = ("sku", "url", "variant", "name")
_SELECTOR = "css attr json regex"
# Digests are stored with items, and release 0.1.0 hashed these fields even at their defaults.
# Any other field counts only where a recipe sets it, so adding one changes no digest.
_ALWAYS = {
    "Crawl": "start max_pages max_depth headers render method body start_as pages",
    "Page": "items follow paginate render",
    "Items": "auto each fields listed home",
    "Selector": _SELECTOR,
    "Field": f"{_SELECTOR} from_ value map default divide",
    "Link": f"{_SELECTOR} as_ each url method body carry only_if_changed",
    "Paginate": "next param in_ cursor more total pages size offset first",
}


def recipe_digest(crawl: Crawl) -> int:
    """A digest of everything that decides what is read. The page and depth limits do not count."""
    return key_of(orjson.dumps(_plain(replace(crawl, max_pages=0, max_depth=0))).decode())


def discovery_digest(crawl: Crawl) -> int:
    """A digest of what decides which products are found.

    Headers and descriptive fields do not count.
    """
    pages = dict(crawl.pages)
    for name, page in crawl.pages.items():
        if page.items:
            kept = {each: rule for each, rule in page.items.fields.items() if each in _IDENTIFYING}
            pages[name] = replace(page, items=replace(page.items, fields=kept))
    return recipe_digest(replace(crawl, headers={}, pages=pages))


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        always = _ALWAYS.get(type(value).__name__, "").split()
        return {
            each.name: _plain(getattr(value, each.name))
            for each in fields(value)
            if each.name in always or getattr(value, each.name) != _default(each)
        }
    if isinstance(value, dict):
        return {name: _plain(value[name]) for name in sorted(value)}
    return [_plain(each) for each in value] if isinstance(value, list | tuple) else value


def _default(field: Field[Any]) -> Any:
    return field.default if field.default_factory is MISSING else field.default_factory()
