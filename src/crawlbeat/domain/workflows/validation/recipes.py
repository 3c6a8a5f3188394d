"""What makes a crawl step runnable: rules that fit together and name pages that exist."""

from collections.abc import Iterator
from typing import Any

from crawlbeat.domain.workflows.model import Crawl
from crawlbeat.domain.workflows.recipe import Field, Items, Link, Method, Page, Paginate, Selector
from crawlbeat.domain.workflows.validation.mistakes import (
    ANY,
    SOME,
    Mistake,
    Path,
    Scope,
    choices,
    header_mistakes,
    name_mistakes,
    template_mistakes,
    unknown,
    url_mistakes,
)

_SELLER: Scope = {"seller": ANY}
# Columns that the catalogue itself fills.
_RESERVED_FIELDS = ("id", "seller", "sources")
_NO_SELECTOR = 'say what to find, with "css", "json", "attr" or "regex"'


def crawl_mistakes(path: Path, crawl: Crawl) -> Iterator[Mistake]:
    for index, url in enumerate(crawl.start):
        yield from url_mistakes((*path, "start", index), url, _SELLER)
    yield from header_mistakes((*path, "headers"), crawl.headers, {**_SELLER, "secrets": SOME})
    yield from _request_mistakes(path, crawl.method, crawl.body, _SELLER)
    if crawl.start_as is not None and crawl.start_as not in crawl.pages:
        yield (*path, "start_as"), unknown("page", crawl.start_as, crawl.pages)
    if not crawl.pages:
        if crawl.method == "POST" or crawl.body is not None:
            yield path, 'the automatic crawl sends no POST; add "pages" to read the answer'
        return
    carried = {key for page in crawl.pages.values() for link in page.follow for key in link.carry}
    scope = {**_SELLER, "carry": choices(sorted(carried))}
    for name, page in crawl.pages.items():
        yield from name_mistakes((*path, "pages", name), name)
        yield from _page_mistakes((*path, "pages", name), page, crawl, scope)


def _page_mistakes(path: Path, page: Page, crawl: Crawl, scope: Scope) -> Iterator[Mistake]:
    if not (page.items or page.follow):
        yield path, 'a page needs "items" or "follow"; try "items: auto"'
    reads_html = any(rule.css or rule.attr for rule in page.page_selectors())
    if page.is_json and (reads_html or (page.items and page.items.auto)):
        yield (
            path,
            "this page is read both as JSON and as HTML; for JSON inside HTML, "
            'give "css" (the script) and "json" in one selector',
        )
    if page.items:
        yield from _items_mistakes((*path, "items"), page.items, scope)
        if page.items.home is not None and page.items.home not in crawl.pages:
            yield (*path, "items", "home"), unknown("page", page.items.home, crawl.pages)
    for index, link in enumerate(page.follow):
        yield from _link_mistakes((*path, "follow", index), link, scope)
        if link.as_ not in crawl.pages:
            yield (*path, "follow", index, "as"), unknown("page", link.as_, crawl.pages)
    if page.paginate:
        yield from _paging_mistakes((*path, "paginate"), page.paginate)


def _items_mistakes(path: Path, items: Items, scope: Scope) -> Iterator[Mistake]:
    if items.auto and items.each:
        yield (*path, "each"), '"auto" finds the items itself; remove "each" or "auto"'
    if not items.auto and not items.fields:
        yield path, 'give "fields", or write "items: auto"'
    if items.each:
        yield from _each_mistakes((*path, "each"), items.each)
        if items.fields and not items.fields.keys() & {"sku", "url", "variant", "name"}:
            yield (*path, "fields"), "add sku, url, variant or name, to tell the items apart"
    for name, rule in items.fields.items():
        here = (*path, "fields", name)
        if name in _RESERVED_FIELDS:
            yield here, f'"{name}" is taken; use "sku", or another name such as "shop_{name}"'
        if rule.divide and name not in ("price", "list_price"):
            yield (*here, "divide"), "only price and list_price can be divided"
        yield from name_mistakes(here, name)
        yield from _field_mistakes(here, rule, items.each, scope)


def _field_mistakes(
    path: Path, rule: Field, entry: Selector | None, scope: Scope
) -> Iterator[Mistake]:
    finds = rule.selects or rule.from_ == "url"
    if not finds and rule.value is None:
        yield path, f'{_NO_SELECTOR}, or give a "value"'
    if rule.from_ == "url" and (rule.css or rule.json or rule.attr):
        yield path, 'only "regex" can read the URL'
    if entry and rule.from_ == "item":
        yield from _entry_mistakes(path, rule, entry)
    here = {**scope, "value": ANY} if finds else scope
    yield from template_mistakes((*path, "value"), rule.value, here)


def _entry_mistakes(path: Path, rule: Selector, entry: Selector) -> Iterator[Mistake]:
    if entry.json and (rule.css or rule.attr):
        yield path, 'each entry is JSON; use "json", or add "from: page"'
    if not entry.json and rule.json and not (rule.css or rule.attr):
        yield path, 'each entry is HTML; use "css", or add "from: page"'


def _each_mistakes(path: Path, each: Selector) -> Iterator[Mistake]:
    if not (each.css or each.json) or each.regex or (each.attr and not each.json):
        yield path, 'entries are found with "css" or "json"'


def _link_mistakes(path: Path, link: Link, scope: Scope) -> Iterator[Mistake]:
    if link.each:
        yield from _each_mistakes((*path, "each"), link.each)
        yield from _entry_mistakes(path, link, link.each)
    elif not link.selects and link.url is None:
        yield path, f'{_NO_SELECTOR}, or give a "url"'
    if link.only_if_changed and not link.carry:
        yield (*path, "only_if_changed"), 'add "carry" with the values to watch, such as the price'
    for name, rule in link.carry.items():
        here = (*path, "carry", name)
        if rule.divide:
            yield (*here, "divide"), "divide the price in the field that uses this value"
        yield from name_mistakes(here, name)
        yield from _field_mistakes(here, rule, link.each or (link if link.selects else None), scope)
    if link.selects or link.each:
        scope = {**scope, "value": ANY}
    yield from template_mistakes((*path, "url"), link.url, scope)
    yield from _request_mistakes(path, link.method, link.body, scope)


def _request_mistakes(
    path: Path, method: Method | None, body: Any, scope: Scope
) -> Iterator[Mistake]:
    if method == "GET" and body is not None:
        yield (*path, "method"), "a GET request has no body; did you mean POST?"
    yield from template_mistakes((*path, "body"), body, scope)


def _paging_mistakes(path: Path, paging: Paginate) -> Iterator[Mistake]:
    for name in ("next", "cursor", "more", "total", "pages"):
        if (selector := getattr(paging, name)) and not selector.selects:
            yield (*path, name), _NO_SELECTOR
    if paging.next and (paging.param or paging.cursor):
        yield path, 'give "next" or "param", not both'
    if not (paging.next or paging.param) and (paging.cursor or paging.pages or paging.size):
        yield path, 'add "param": the parameter that chooses the page'
    elif not (paging.next or paging.param or paging.total):
        yield path, 'give "next" (a link) or "param" (a page number, an offset or a cursor)'
