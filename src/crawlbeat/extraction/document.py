"""Response bodies as HTML trees and JSON values, within limits."""

import json
import re
from functools import cached_property
from typing import Any

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser
from w3lib.encoding import html_to_unicode

from crawlbeat.domain.common.url_keys import same_site
from crawlbeat.domain.common.urls import absolute, host_of
from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure
from crawlbeat.extraction.html_limits import refuse_costly_html
from crawlbeat.extraction.url_shapes import is_wider

MAX_JSON_DEPTH = 100
_CANONICAL = 'link[rel~="canonical" i][href]'

_LANGUAGE = re.compile(r"\s*([a-z]{2,3}([-_][a-z0-9]{2,8}){0,3})\b", re.I | re.A)
_LANGUAGE_META = 'meta[http-equiv="content-language" i], meta[property="og:locale"]'

# Not strict: shops leave raw line breaks in strings. NaN and Infinity are no values.
JSON_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)


class HtmlDocument:
    """A parsed page. Readers share the tree, so none may change it."""

    def __init__(self, url: str, text: str, encoding: str = "utf-8") -> None:
        refuse_costly_html(text)
        self.url = url
        self.text = text
        self.encoding = encoding
        # With events on, a long <select> takes quadratic time.
        self.tree = LexborHTMLParser(text, options=LexborDocumentOptions.WO_EVENTS)

    @cached_property
    def base_url(self) -> str:
        base = self.tree.css_first("base[href]")
        return (base and absolute(base.attrs.sget("href"), self.url, self.encoding)) or self.url

    def absolute(self, link: str) -> str | None:
        """One of the page's links, as a browser would ask for it."""
        return absolute(link, self.base_url, self.encoding)

    @cached_property
    def language(self) -> str | None:
        """The language that the page declares, in lower case: "en-gb"."""
        root = self.tree.root
        declared = root and (root.attrs.get("lang") or root.attrs.get("xml:lang"))
        if not declared and self.tree.head and (meta := self.tree.head.css_first(_LANGUAGE_META)):
            declared = meta.attrs.get("content")
        found = _LANGUAGE.match(declared or "")
        return found[1].lower().replace("_", "-") if found else None

    @property
    def has_canonical_link(self) -> bool:
        return self.tree.css_first(_CANONICAL) is not None

    @cached_property
    def canonical_url(self) -> str:
        """The address the page gives itself, unless that is another site's or a wider page's."""
        link = self.tree.css_first(_CANONICAL)
        href = link.attrs.sget("href").strip() if link else ""
        if not href or href == self.url:
            return self.url
        url = self.absolute(href)
        if url is None or not same_site(host_of(url), host_of(self.url)):
            return self.url
        if is_site_root(url) and not is_site_root(self.url):
            return self.url
        return self.url if is_wider(url, self.url, self.tree) else url


def is_site_root(url: str) -> bool:
    return url.split("/", 3)[3:] in ([], [""])


def parse_html(body: bytes, content_type: str, url: str) -> HtmlDocument:
    encoding, text = html_to_unicode(content_type, body)
    return HtmlDocument(url, text, encoding)


def parse_json(body: bytes | str) -> Any:
    """Plain JSON values. Integers are exact; `machine_price` gets a float's digits back."""
    text = body.decode("utf-8-sig", "replace") if isinstance(body, bytes) else body
    try:
        value = JSON_DECODER.decode(text.removeprefix("\ufeff"))
        too_deep = text.count("[") + text.count("{") > MAX_JSON_DEPTH and _too_deep(value)
    except RecursionError:
        too_deep = True
    except ValueError as error:
        raise TaskFailure(ErrorClass.VALIDATION, f"the answer is not JSON: {error}") from None
    if too_deep:
        reason = f"the JSON is nested more than {MAX_JSON_DEPTH} levels deep"
        raise TaskFailure(ErrorClass.VALIDATION, reason)
    return value


def _too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_JSON_DEPTH):
        level = [
            child
            for parent in level
            for child in (parent.values() if type(parent) is dict else parent)
            if type(child) in (dict, list)
        ]
    return bool(level)
