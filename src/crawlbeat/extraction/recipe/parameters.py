"""One parameter of a request, in its query, its form or its JSON body."""

import json
from typing import Any
from urllib.parse import quote, unquote_plus

from crawlbeat.domain.crawling.pages import PageRequest
from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure
from crawlbeat.domain.workflows.recipe import Paginate
from crawlbeat.domain.workflows.templates import JSON_TYPE, as_text, body_type


class Parameter:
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
