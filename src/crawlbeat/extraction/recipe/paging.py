"""Builds the requests for a listing's further pages."""

import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, unquote_plus

from crawlbeat.domain.common.ids import digest_of
from crawlbeat.domain.common.url_keys import canonical
from crawlbeat.domain.common.urls import MAX_URL_BYTES
from crawlbeat.domain.crawling.pages import PageRequest
from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure
from crawlbeat.domain.workflows.recipe import Paginate, Selector
from crawlbeat.domain.workflows.templates import JSON_TYPE, as_text, body_type
from crawlbeat.extraction.recipe.links import Target
from crawlbeat.extraction.recipe.selection import ParsedPage, Role

# Requests for a listing's later pages describe its first page under this reserved key.
LISTING = "$listing"

_COUNT = re.compile(r"\d{1,3}(?:[,.'’\s]\d{2,3})*[,.'’\s]\d{3}(?!\d)|\d+")
_MAX_COUNT = 10**9


def digest(texts: list[str]) -> str:
    """Returns text, since not every JSON column can hold a 64-bit number."""
    return format(digest_of(sorted(texts)), "x")


def listing_of(request: PageRequest) -> dict[str, str]:
    """The name and the first URL of the listing that a request belongs to."""
    if known := request.meta.get(LISTING):
        return {"name": known["name"], "url": known["url"]}
    name = canonical(request.url) + (f" {digest([request.body])}" if request.body else "")
    return {"name": name, "url": request.url}


def may_be_past_the_end(request: PageRequest) -> bool:
    return "seen" in request.meta.get(LISTING, {})


class Pager:
    """What one page says of the rest of its listing."""

    def __init__(self, paging: Paginate, request: PageRequest, source: ParsedPage, max_pages: int):
        self._paging, self._request, self._source = paging, request, source
        self._max_pages = max_pages
        self._carry = {**request.meta, LISTING: listing_of(request)}
        self.total = _count(self._first(paging.total))
        self.cut_short: str | None = None
        self.is_short = self.is_repeat = False  # set only when pages are fetched one by one

    def targets(self, entries: list[str]) -> Iterator[Target]:
        paging = self._paging
        if as_text(self._first(paging.more)).lower() in ("", "false", "0") and paging.more:
            return
        if paging.next:
            link = self._source.first(paging.next, self._source.root, "url")
            if isinstance(link, str) and (url := self._source.absolute(link)):
                yield Target(url, "GET", None, self._carry)
        elif paging.cursor:
            if (cursor := self._first(paging.cursor)) not in (None, False):
                yield from self._at(cursor, self._carry)
        elif paging.param and (paging.total or paging.pages):
            if LISTING not in self._request.meta:
                yield from self._all_at_once(len(entries))
        elif paging.param and entries:
            yield from self._one_more(entries)

    def _all_at_once(self, entries: int) -> Iterator[Target]:
        paging = self._paging
        size = paging.size or entries
        pages = _count(self._first(paging.pages))
        if pages is None and self.total is not None and size:
            pages = -(-self.total // size)
        if pages is None:
            if entries or self.total:
                self.cut_short = "the number of pages in a listing could not be read"
            return
        if pages > self._max_pages:
            self.cut_short = f"a listing claims more than {self._max_pages:,} pages"
        first, current = self._position()
        for index in range(min(pages, self._max_pages)):
            if (number := first + index * (size if paging.offset else 1)) != current:
                yield from self._at(number, self._carry)

    def _one_more(self, entries: list[str]) -> Iterator[Target]:
        # Past its end, many a listing repeats its last page instead of showing an empty one.
        seen, before = digest(entries), self._request.meta.get(LISTING, {})
        size = before.get("size", len(entries))
        self.is_short, self.is_repeat = len(entries) < size, seen == before.get("seen")
        if not self.is_repeat:
            step = (self._paging.size or len(entries)) if self._paging.offset else 1
            carry = {**self._carry, LISTING: {**self._carry[LISTING], "seen": seen, "size": size}}
            yield from self._at(self._position()[1] + step, carry)

    def _position(self) -> tuple[int, int]:
        """The parameter's value on the listing's first page, and on this one."""
        current = _count(Parameter(self._paging, self._request).value())
        first = self._paging.first
        if first is None:
            first = 0 if self._paging.offset or current == 0 else 1
        return first, first if current is None else current

    def _at(self, value: Any, carry: dict[str, Any]) -> Iterator[Target]:
        url, body = Parameter(self._paging, self._request).set_to(value)
        if len(url) > MAX_URL_BYTES:
            self.cut_short = f"a listing's next URL has more than {MAX_URL_BYTES:,} bytes"
        else:
            yield Target(url, self._request.method if body is None else "POST", body, carry)

    def _first(self, selector: Selector | None) -> Any:
        role: Role = "flag" if selector is self._paging.more else "text"
        return self._source.first(selector, self._source.root, role) if selector else None


def _count(value: Any) -> int | None:
    """A count; in text such as "1–20 of 1,234" it is the largest number."""
    if isinstance(value, str) and not re.fullmatch(r"\s*-\d+\s*", value):
        numbers = (re.sub(r"\D", "", number) for number in _COUNT.findall(value[:200]))
        value = max(map(int, numbers), default=None)
    if isinstance(value, bool) or not isinstance(value, int | float) or not value >= 0:
        return None
    return int(min(value, _MAX_COUNT))


class Parameter:
    """One parameter of a request, in its query, its form or its JSON body."""

    def __init__(self, paging: Paginate, request: PageRequest) -> None:
        self._name = paging.param or ""
        self._url, self._body = request.url, request.body
        self._in_body = paging.in_ == "body" or (paging.in_ is None and request.body is not None)
        self._is_json = self._in_body and body_type({}, self._body) == JSON_TYPE

    def value(self) -> Any:
        if self._is_json:
            _, holder, key = self._json()
            return holder.get(key)
        own = (pair for pair in self._pairs() if self._is_own(pair))
        return next((unquote_plus(pair.partition("=")[2]) for pair in own), None)

    def set_to(self, value: Any) -> tuple[str, str | None]:
        """The request's URL and body with another value. All else stays as it was written."""
        if self._is_json:
            document, holder, key = self._json()
            holder[key] = as_text(value) if isinstance(holder.get(key), str) else value
            return self._url, json.dumps(document)
        own = f"{quote(self._name, safe='[]')}={quote(as_text(value), safe='', errors='replace')}"
        pairs = [own if self._is_own(pair) else pair for pair in self._pairs()]
        text = "&".join(pairs if own in pairs else [*pairs, own])
        if self._in_body:
            return self._url, text
        return f"{self._url.partition('?')[0]}?{text}", self._body

    def _pairs(self) -> list[str]:
        text = (self._body or "") if self._in_body else self._url.partition("?")[2]
        return [pair for pair in text.split("&") if pair]

    def _is_own(self, pair: str) -> bool:
        return unquote_plus(pair.partition("=")[0]) == self._name

    def _json(self) -> tuple[Any, dict[str, Any], str]:
        """The body, and the object and key in it that a dotted name leads to."""
        *parents, key = self._name.split(".")
        try:
            document = holder = json.loads(self._body or "{}")
            for parent in parents:
                holder = holder.setdefault(parent, {})
        except ValueError, AttributeError, RecursionError:
            holder = None
        if not isinstance(holder, dict):
            reason = f"the request's body has no JSON object to hold {self._name[:60]!r}"
            raise TaskFailure(ErrorClass.VALIDATION, reason)
        return document, holder, key
