"""Templates: `{a.b}` is looked up in nested mappings and escaped for where it lands.

One pass over the template is all there is, so a substituted value is never expanded again.
"""

import html
import json
import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import lru_cache
from typing import Any, Literal
from urllib.parse import quote, quote_plus

from crawlbeat.domain.common.urls import absolute
from crawlbeat.domain.crawling.pages import Seller
from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure
from crawlbeat.domain.workflows.model import Step

Name = tuple[str, ...]

MAX_RENDERED_LENGTH = 4 * 1024 * 1024
JSON_TYPE = "application/json"
FORM_TYPE = "application/x-www-form-urlencoded"

_NAME = r"[A-Za-z_][\w-]*(?:\.[\w-]+)*"
_PLACEHOLDER = re.compile(rf"\{{(\{{{_NAME}\}})\}}|\{{({_NAME})\}}")
_CONTROL = re.compile(r"[\x00-\x1f\x7f\x85\u2028\u2029]+")
_IN_HOST = re.compile(r"https?://[^/?#]*", re.I)
_JSON_ESCAPE = re.compile(r"\\.", re.S)
_JSON_START = re.compile(r'\s*(\[|\{\s*["}])')


@lru_cache(maxsize=512)
def parts_of(template: str) -> tuple[str | Name, ...]:
    """Literal text and placeholders, in order. `{{a}}` is the text `{a}`."""
    parts: list[str | Name] = []
    position = 0
    for match in _PLACEHOLDER.finditer(template):
        parts += [template[position : match.start()], match[1] or tuple(match[2].split("."))]
        position = match.end()
    return tuple(part for part in (*parts, template[position:]) if part)


def names_in(value: Any) -> Iterator[Name]:
    """The placeholders of a template, or of every string in a JSON value."""
    if isinstance(value, str):
        yield from (part for part in parts_of(value) if isinstance(part, tuple))
    elif isinstance(value, Mapping | list | tuple):
        for child in value.items() if isinstance(value, Mapping) else value:
            yield from names_in(child)


def secret_names(step: Step) -> set[str]:
    templates: list[Any] = [step.crawl.headers] if step.crawl else []
    if step.http:
        templates += [step.http.url, step.http.headers, step.http.json, step.http.body]
    return {name[1] for name in names_in(templates) if name[0] == "secrets" and len(name) > 1}


def seller_values(seller: Seller) -> dict[str, Any]:
    return {"vars": dict(seller.vars), **seller.vars, "name": seller.name, "url": seller.url}


def render(template: str, values: Mapping[str, Any], into: Literal["url", "header", "text"]) -> str:
    if into == "url":
        return _render_url(template, values)
    text = render_body(template, values, "text/plain")
    return _CONTROL.sub(" ", text).strip() if into == "header" else text


def render_json(value: Any, values: Mapping[str, Any]) -> Any:
    """Fill in every string. One that is exactly a placeholder keeps the value's JSON type."""
    if isinstance(value, str):
        match parts_of(value):
            case [tuple() as name]:
                found = _look_up(name, values)
                is_json = isinstance(found, dict | list | int | float | None)
                return found if is_json else as_text(found)
        return render(value, values, "text")
    if isinstance(value, Mapping):
        return {render(key, values, "text"): render_json(value[key], values) for key in value}
    if isinstance(value, list | tuple):
        return [render_json(child, values) for child in value]
    return value


def render_body(template: str, values: Mapping[str, Any], content_type: str) -> str:
    """A raw body, with values escaped as JSON, a form, markup or not at all."""
    kind = content_type.partition(";")[0].strip().lower()
    pieces, length, in_string = [], 0, False
    for part in parts_of(template):
        if isinstance(part, str):
            piece = part
            if kind.endswith("json"):
                in_string ^= _JSON_ESCAPE.sub("", part).count('"') % 2 == 1
        else:
            piece = _escaped(_look_up(part, values), kind, in_string)
        length += len(piece)
        if length > MAX_RENDERED_LENGTH:
            raise _refusal(f"a template gives more than {MAX_RENDERED_LENGTH:,} characters")
        pieces.append(piece)
    return "".join(pieces)


def body_type(headers: Mapping[str, str], body: Any) -> str:
    """The Content-Type that the headers name; otherwise JSON or a form, by the body's look."""
    for name, value in headers.items():
        if name.lower() == "content-type":
            return value
    return FORM_TYPE if isinstance(body, str) and not _JSON_START.match(body) else JSON_TYPE


def redact(text: str, secrets: Mapping[str, str]) -> str:
    """The text without the secrets, in any of the forms that a request gives them."""
    forms = set()
    for secret in secrets.values():
        forms |= {secret, _CONTROL.sub(" ", secret).strip(), absolute(secret) or ""}
        forms |= {quote(secret, safe=safe, errors="replace") for safe in ("", "/", ":")}
        forms |= {quote_plus(secret, errors="replace"), html.escape(secret), repr(secret)[1:-1]}
        for ascii_only in (True, False):
            escaped = json.dumps(secret, ensure_ascii=ascii_only)[1:-1]
            forms |= {escaped, escaped.replace("/", r"\/")}
    longest_first = sorted(filter(None, forms), key=len, reverse=True)
    return re.sub("|".join(map(re.escape, longest_first)), "***", text) if longest_first else text


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, datetime):
        return value.isoformat().replace("+00:00", "Z")
    if isinstance(value, bool | dict | list):
        return json.dumps(value, ensure_ascii=False, default=as_text)
    return "" if value is None else str(value)


def _escaped(value: Any, kind: str, in_string: bool) -> str:
    if kind.endswith("json"):
        if in_string:
            return json.dumps(as_text(value), ensure_ascii=False)[1:-1]
        return json.dumps(value, ensure_ascii=False, default=as_text)
    if kind == FORM_TYPE:
        return quote_plus(as_text(value), errors="replace")
    return html.escape(as_text(value)) if kind.endswith(("xml", "html")) else as_text(value)


def _render_url(template: str, values: Mapping[str, Any]) -> str:
    url, is_base = "", False
    for index, part in enumerate(parts_of(template.strip())):
        if isinstance(part, str):
            # A seller's URL may or may not end in a slash: "{seller.url}/search" suits both.
            url += part.removeprefix("/") if is_base and url.endswith("/") else part
        elif index == 0:
            url = as_text(_look_up(part, values)).strip()
        else:
            text = as_text(_look_up(part, values))
            if text in (".", "..") and "?" not in url:
                raise _refusal(f"{{{'.'.join(part)}}} would change the URL's folder")
            url += quote(text, safe=":" if _IN_HOST.fullmatch(url) else "", errors="replace")
        is_base = index == 0 and isinstance(part, tuple)
        if len(url) > MAX_RENDERED_LENGTH:
            raise _refusal("a template gives a URL that is too long")
    return url


def _look_up(name: Name, values: Mapping[str, Any]) -> Any:
    found: Any = values
    for key in name:
        if isinstance(found, Mapping) and key in found:
            found = found[key]
        elif (
            isinstance(found, list) and key.isdecimal() and len(key) < 10 and int(key) < len(found)
        ):
            found = found[int(key)]
        else:
            raise _refusal(f"{{{'.'.join(name)}}} has no value")
    return found


def _refusal(reason: str) -> TaskFailure:
    return TaskFailure(ErrorClass.VALIDATION, reason)
