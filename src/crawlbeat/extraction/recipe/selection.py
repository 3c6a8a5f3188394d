"""Applies selectors to one fetched page, within a time limit."""

import re
import time
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from typing import Any, Literal

from jsonpath_rfc9535 import BasicResolverNative, JSONPathEnvironment, JSONPathError
from selectolax.lexbor import LexborNode

from crawlbeat.domain.common.urls import absolute
from crawlbeat.domain.common.web import WebResponse
from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure
from crawlbeat.domain.workflows.recipe import Selector
from crawlbeat.domain.workflows.templates import as_text
from crawlbeat.extraction.document import JSON_DECODER, HtmlDocument, parse_html, parse_json
from crawlbeat.extraction.recipe.syntax import REGEX_SECONDS, compile_path, compile_regex
from crawlbeat.extraction.visible.elements import short_text

PAGE_SECONDS = 10.0

_JSON_START = re.compile(r"[\[{]")
_NAME = re.compile(r"\['([^'\\]*)'\]")
_LEADING_NAMES = re.compile(rf"\$(?:{_NAME.pattern})*")
_MARKUP = re.compile(rb"(\xef\xbb\xbf)?\s*<")

type Values = Callable[[Iterable[Any]], Iterator[Any]]
# "url" and "image" want an address and "link" prefers one. For a "flag", being there is enough.
Role = Literal["text", "price", "url", "image", "link", "flag"]
_ADDRESSES = {"url": ("a[href], link[href]", "href"), "image": ("img[src]", "src")}
# From the site's root, with nothing to escape and no dot segment, empty segment or empty query.
_READY = re.compile(r"(?!.*(?:/\.|//))/[\w%/:?&=@!$'()*+,~.-]{0,2000}(?<!\?)", re.ASCII)
_cached_absolute = lru_cache(maxsize=4096)(absolute)


class ParsedPage:
    """A parsed answer. A scope is its `root`, or an entry of it: an element or a JSON value."""

    def __init__(self, response: WebResponse, is_json: bool) -> None:
        self.url = response.url
        self.document: HtmlDocument | None = None
        self.root: Any
        self._body = response.body
        self._embedded: dict[tuple[int, str | None], Any] = {}
        if not response.body or response.body.isspace():
            raise TaskFailure(ErrorClass.SERVER, "the page is blank")
        if is_json:
            if _MARKUP.match(response.body):
                raise TaskFailure(ErrorClass.BLOCKED, "the page answered HTML instead of JSON")
            self.root = parse_json(response.body)
        else:
            self.document = parse_html(response.body, response.content_type, response.url)
            self.root = self.document.tree.root
        self._base = self.document.base_url if self.document else self.url
        self._deadline = time.monotonic() + PAGE_SECONDS

    def absolute(self, link: str) -> str | None:
        return resolve(link, self._base, self.document.encoding if self.document else "utf-8")

    def entries(self, each: Selector) -> Iterator[Any]:
        return (entry for entry, _ in self._candidates(each, self.root, None))

    def first(self, selector: Selector, scope: Any, role: Role = "text") -> Any:
        """The first text, number or flag that the selector finds, or None."""
        for _, value in self.matches(selector, scope, role):
            if not isinstance(value, dict | list):
                return value
        return None

    def matches(
        self, selector: Selector, scope: Any, role: Role = "text"
    ) -> Iterator[tuple[Any, Any]]:
        """Yields (entry, value) for each match. `role` says what the value will be used as."""
        for entry, value in self._candidates(selector, scope, role):
            if value is None:
                continue
            for part in self._cut(selector.regex, as_text(value)) if selector.regex else [value]:
                if not isinstance(part, str) or part.strip():
                    yield entry, part

    def has_container(self, selector: Selector) -> bool:
        """Whether the JSON has the member that the path looks into, even an empty one."""
        return _descend(self.root, _leading_names(selector.json or "$")[0]) is not None

    def _candidates(
        self, rule: Selector, scope: Any, role: Role | None
    ) -> Iterator[tuple[Any, Any]]:
        self._check_time()
        if rule.regex and scope is self.root and not (rule.css or rule.json or rule.attr):
            yield scope, self._text
        elif not isinstance(scope, LexborNode):
            yield from ((value, value) for value in self._query(rule.json or "$", scope))
        else:
            # An element comes once for each part of a selector list that it matches.
            found = {n.mem_id: n for n in scope.css(rule.css)}.values() if rule.css else [scope]
            for node in found:
                self._check_time()
                if rule.json:
                    data = self._json_in(node, rule.attr)
                    yield from ((value, value) for value in self._query(rule.json, data))
                else:
                    yield node, None if role is None else element_value(node, rule, role)

    def _query(self, path: str, data: Any) -> Iterator[Any]:
        names, is_whole_path = _leading_names(path)
        if is_whole_path:  # most paths are plain names, so skip the slower library
            yield _descend(data, names)
            return
        query = compile_path(path)
        resolver = _TimedResolver(query.env, data, self._in_time)
        try:
            yield from resolver.resolve(query.env, query.segments, data)
        except JSONPathError, RecursionError:
            raise TaskFailure(ErrorClass.VALIDATION, "the page's JSON nests too deep") from None
        except TimeoutError:
            raise _too_slow(path) from None

    def _cut(self, pattern: str, text: str) -> Iterator[str]:
        compiled = compile_regex(pattern)
        try:
            # Find all matches at once, or the timeout would include the caller's time between them.
            found = compiled.findall(text, timeout=REGEX_SECONDS)
        except TimeoutError, MemoryError:
            raise _too_slow(pattern) from None
        for match in self._in_time(found):
            yield next(filter(None, match), "") if isinstance(match, tuple) else match

    def _json_in(self, node: LexborNode, attr: str | None) -> Any:
        """The JSON in a script or an attribute, also after an assignment such as `state =`."""
        key = (node.mem_id, attr)
        if key not in self._embedded:
            text = (node.attrs.get(attr) if attr else node.text()) or ""
            start = _JSON_START.search(text)
            try:
                data = JSON_DECODER.raw_decode(text, start.start())[0] if start else None
            except ValueError, RecursionError:
                data = None
            self._embedded[key] = data
        return self._embedded[key]

    @cached_property
    def _text(self) -> str:
        return self.document.text if self.document else self._body.decode(errors="replace")

    def _in_time(self, values: Iterable[Any]) -> Iterator[Any]:
        for value in values:
            self._check_time()
            yield value

    def _check_time(self) -> None:
        if time.monotonic() > self._deadline:
            reason = f"the recipe took more than {PAGE_SECONDS:g} s to read the page"
            raise TaskFailure(ErrorClass.VALIDATION, reason)


class _TimedResolver(BasicResolverNative):
    """Checks the time between a path's segments, since a long search may find nothing."""

    def __init__(self, env: JSONPathEnvironment, root: object, in_time: Values) -> None:
        super().__init__(env, root)
        self._in_time = in_time

    def resolve(  # type: ignore[override]
        self, env: JSONPathEnvironment, segments: Any, data: object
    ) -> Iterable[object]:
        """A filter calls this too, for the paths inside it."""
        return _TimedResolver(env, data, self._in_time)._resolve(segments)

    def _resolve_segment(self, segment: Any, nodes: Iterable[object]) -> Iterable[object]:
        return self._in_time(super()._resolve_segment(segment, nodes))


@lru_cache(maxsize=1024)
def _leading_names(path: str) -> tuple[tuple[str, ...], bool]:
    """The member names that a path starts with, and whether they are all of it."""
    spelled = str(compile_path(path))  # in the standard's one spelling: $['items'][*]
    leading = _LEADING_NAMES.match(spelled)
    assert leading
    return tuple(_NAME.findall(leading[0])), leading.end() == len(spelled)


def _descend(data: Any, names: tuple[str, ...]) -> Any:
    for name in names:
        if not isinstance(data, dict) or name not in data:
            return None
        data = data[name]
    return data


def _too_slow(pattern: str) -> TaskFailure:
    reason = f"the regular expression in {pattern[:60]!r} took more than {REGEX_SECONDS:g} s"
    return TaskFailure(ErrorClass.VALIDATION, reason)


def element_value(node: LexborNode, selector: Selector, role: Role) -> str | None:
    """The text or attribute that an element gives, depending on what the value is for."""
    if attr := selector.attr:
        is_flag = role == "flag" and attr in node.attrs
        return node.attrs.get(attr) or (attr if is_flag else None)
    if role in _ADDRESSES:
        css, attr = _ADDRESSES[role]
        if attr not in node.attrs and (inner := node.css_first(css)):
            node = inner
        return node.attrs.get(attr)
    if role == "link" and (href := node.attrs.get("href")):
        return href
    if selector.regex:  # all of the text, since what it looks for may lie deep in a script
        return " ".join(node.text(separator=" ").split())
    return node.tag if role == "flag" else short_text(node, price=role == "price")


def resolve(link: str, base: str, encoding: str = "utf-8") -> str | None:
    """A faster `urls.absolute` for pages with hundreds of links, most of which need no work."""
    origin = _origin(base)
    if origin and _READY.fullmatch(path := link.removeprefix(origin)):
        return origin + path
    link = link.strip()
    if not link or link.startswith("#") or len(link) > 8000:
        return None
    return _cached_absolute(link, base, encoding)


@lru_cache(maxsize=64)
def _origin(base: str) -> str | None:
    root = _cached_absolute("/".join(base.split("/", 3)[:3]).partition("?")[0].partition("#")[0])
    return root[:-1] if root else None
