"""The requests that a follow rule makes of a page."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple
from urllib.parse import urlencode

from crawlbeat.domain.crawling.pages import Follow
from crawlbeat.domain.execution.failures import TaskFailure
from crawlbeat.domain.workflows.recipe import Link
from crawlbeat.domain.workflows.templates import (
    FORM_TYPE,
    as_text,
    body_type,
    render,
    render_body,
    render_json,
)
from crawlbeat.extraction.recipe.fields import FieldReader
from crawlbeat.extraction.recipe.selection import ParsedPage, Role

MAX_LINKS = 50_000
MAX_LINK_BYTES = 32 * 1024 * 1024


class Target(NamedTuple):
    url: str
    method: str
    body: str | None
    carry: dict[str, Any]
    only_if_changed: bool = False


class FollowCollector:
    """Collects a page's targets, grouped as the engine wants them, up to the limits."""

    def __init__(self) -> None:
        self.groups: list[Follow] = []
        self.cut_short: str | None = None
        self._count = self._bytes = 0

    def add(self, page: str, targets: Iterable[Target], deeper: bool) -> list[str]:
        """Returns an identity for each distinct target."""
        taken: dict[str, None] = {}
        last: Follow | None = None
        carry_bytes = 0
        for url, method, body, carry, only_if_changed in targets:
            key = url if body is None else f"{url} {body}"
            if key in taken:
                continue
            if not last or (last.body, last.meta, last.only_if_changed) != (
                body,
                carry,
                only_if_changed,
            ):
                last = Follow(page, [], deeper, method, body, carry, only_if_changed)
                carry_bytes = len(repr(carry))
            self._count += 1
            self._bytes += len(key) + carry_bytes
            if self._count > MAX_LINKS or self._bytes > MAX_LINK_BYTES:
                self.cut_short = (
                    f"a page leads to more than {MAX_LINKS:,} pages or "
                    f"{MAX_LINK_BYTES >> 20} MiB of requests"
                )
                break
            if not last.urls:
                self.groups.append(last)
            last.urls.append(url)
            taken[key] = None
        return list(taken)


def method_of(method: str | None, body: Any) -> str:
    return method or ("GET" if body is None else "POST")


def body_of(template: Any, values: Mapping[str, Any], headers: Mapping[str, str]) -> str | None:
    if template is None:
        return None
    content_type = body_type(headers, template)
    if isinstance(template, str):
        text = render_body(template, values, content_type)
    elif isinstance(template, dict) and content_type.lower().startswith(FORM_TYPE):
        pairs = {key: as_text(value) for key, value in render_json(template, values).items()}
        text = urlencode(pairs, errors="replace")
    else:
        text = json.dumps(render_json(template, values))
    return text.encode(errors="replace").decode().replace("\x00", "")


def link_targets(
    link: Link, source: ParsedPage, values: Mapping[str, Any], headers: Mapping[str, str]
) -> Iterator[Target]:
    method, inherited = method_of(link.method, link.body), values["carry"]
    reader = FieldReader(link.carry, source, values)
    for entry, value in _found(link, source):
        own = reader.read(entry)[0] if link.carry else {}
        carry = inherited | own if own else inherited
        address, body = value, None
        if link.url is not None or link.body is not None:
            known = {**values, "carry": carry, "value": value}
            try:
                address = value if link.url is None else render(link.url, known, "url")
                body = body_of(link.body, known, headers)
            except TaskFailure:  # this entry lacks a value that the request needs
                continue
        if not isinstance(address, dict | list) and (url := source.absolute(as_text(address))):
            # A watched value that cannot be read would look unchanged for ever.
            watched = link.only_if_changed and len(own) == len(link.carry)
            yield Target(url, method, body, carry, watched)


def _found(link: Link, source: ParsedPage) -> Iterator[tuple[Any, Any]]:
    role: Role = "url" if link.url is None else "link"
    if link.each:
        for entry in source.entries(link.each):
            yield from ((entry, value) for _, value in source.matches(link, entry, role))
    elif link.selects:
        yield from source.matches(link, source.root, role)
    else:
        yield source.root, None
