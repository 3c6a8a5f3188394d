"""The shorthands that a workflow document may use, and the JSON Schema that allows them."""

import dataclasses
import json
import math
import re
from collections.abc import Callable, Iterator
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from crawlbeat.domain.common.errors import Invalid
from crawlbeat.domain.common.text import is_storable
from crawlbeat.domain.common.time import parse_duration
from crawlbeat.domain.workflows.model import Crawl, Export, Http, Notify, Python, Step, Workflow
from crawlbeat.domain.workflows.recipe import Field, Items, Selector
from crawlbeat.domain.workflows.validation.mistakes import (
    MAX_PROBLEMS,
    Mistake,
    Path,
    shown,
    unknown,
)
from crawlbeat.domain.workflows.validation.steps import KINDS

MAX_BYTES = 256 * 1024
MAX_VALUES = 20_000
MAX_DEPTH = 32

DURATIONS = ("timeout", "retry_delay")

_NAMES = ("name", "needs", "function", "channel", "as")
_JSON_SCALAR = re.compile(r"true|false|-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?([eE][-+]?[0-9]{1,3})?")
_INFINITE = (math.inf, -math.inf)
_NUMBER = re.compile(r"[-+]?[0-9.]+")


class UnquotedScalar(str):
    """An unquoted YAML scalar. The field's type decides whether it is text, a number or a flag."""


def _selector(text: str) -> dict[str, Any]:
    return {"json" if text.startswith("$") else "css": text}


def _auto(long_form: dict[str, Any]) -> Callable[[str], dict[str, Any] | None]:
    return lambda text: long_form if text.lower() == "auto" else None


# What a single string means in place of each mapping.
SHORTHANDS: dict[type, Callable[[str], dict[str, Any] | None]] = {
    Crawl: _auto({}),
    Http: lambda text: {"url": text},
    Python: lambda text: {"function": text},
    Export: lambda text: {"what" if text in ("items", "changes") else "format": text},
    Notify: lambda text: {"channel": text},
    Items: _auto({"auto": True}),
    Selector: _selector,
    Field: _selector,
}


def key_of(attribute: str) -> str:
    return attribute.removesuffix("_")


def limit_mistakes(document: Any) -> Iterator[Mistake]:
    """Whatever is too large, or is not JSON that every database can store."""
    pending: list[tuple[Path, Any]] = [((), document)]
    size = 0
    for count, (path, value) in enumerate(pending):
        size += len(value) if isinstance(value, str) else 0
        if size > MAX_BYTES or count > 2 * MAX_VALUES or len(path) > MAX_DEPTH:
            yield (
                (),
                f"a workflow may have at most {MAX_BYTES:,} bytes and {MAX_VALUES:,} values, "
                f"nested {MAX_DEPTH} deep",
            )
            return
        if isinstance(value, dict | list | tuple) and len(pending) + len(value) > 2 * MAX_VALUES:
            yield path, f"a workflow may have at most {MAX_VALUES:,} values"
            return
        if isinstance(value, dict):
            for key, child in value.items():
                if not isinstance(key, str):
                    yield path, "keys must be text"
                pending += [((*path, str(key)), key), ((*path, str(key)), child)]
        elif isinstance(value, list | tuple):
            pending += [((*path, index), child) for index, child in enumerate(value)]
        elif isinstance(value, str):
            if not is_storable(value):
                yield path, "text may not hold NUL or half of a surrogate pair"
        elif isinstance(value, int | float):
            if abs(value) >= 2**63 if isinstance(value, int) else not math.isfinite(value):
                yield path, "a number must be finite, and a whole one must fit in 64 bits"
        elif value is not None:
            yield path, f"a {type(value).__name__} is not a JSON value"


def long_form(value: Any, hint: Any, path: Path, mistakes: list[Mistake]) -> Any:
    """Expand shorthands and settle bare scalars, guided by the type that `value` is to become."""
    if len(mistakes) >= MAX_PROBLEMS:
        return None
    if get_origin(hint) in (Union, UnionType):
        hint = next(option for option in get_args(hint) if option is not NoneType)
    origin, arguments = get_origin(hint), get_args(hint)
    if hint is Any:
        return _json_value(value)
    if dataclasses.is_dataclass(hint):
        return _record(value, hint, path, mistakes)
    if origin is tuple:
        children = value if isinstance(value, list | tuple) else [value]
        return [
            long_form(child, arguments[0], (*path, index), mistakes)
            for index, child in enumerate(children)
        ]
    if origin is dict and isinstance(value, dict):
        return {key: long_form(value[key], arguments[1], (*path, key), mistakes) for key in value}
    if origin is Literal and isinstance(value, str):
        spellings = {option.lower(): option for option in arguments}
        if value.lower() not in spellings:
            mistakes.append((path, unknown("value", value, arguments)))
        return spellings.get(value.lower(), arguments[0])
    if hint is str and isinstance(value, bool | int | float):
        return json.dumps(value)
    if hint in (int, float) and isinstance(value, bool):
        mistakes.append((path, "this should be a number"))
    return str(value) if isinstance(value, str) else value


def _record(value: Any, record: Any, path: Path, mistakes: list[Mistake]) -> Any:
    hints = _hints(record)
    if isinstance(value, str) and record in SHORTHANDS:
        expanded = SHORTHANDS[record](value)
        if expanded is None:
            mistakes.append((path, f'"{shown(value)}" means nothing here; did you mean "auto"?'))
        value = expanded or {}
    if not isinstance(value, dict):
        mistakes.append((path, f"this should be a mapping, with keys from {', '.join(hints)}"))
        return None
    given = {key: child for key, child in value.items() if child is not None or key not in hints}
    if record is Workflow:  # room for an editor's schema, and for YAML anchors
        given = {key: given[key] for key in given if not key.startswith(("$schema", "x-"))}
    if record is Step:
        _complete_step(given, value, path, mistakes)
    if record is Http:
        method = given.get("method", "POST" if given.keys() & {"json", "body"} else "GET")
        given["method"] = method.upper() if isinstance(method, str) else method
    if record is Crawl and isinstance(pages := given.get("pages"), dict) and len(pages) > 1:
        given.setdefault("start_as", next(iter(pages)))
    result = {}
    for key, child in given.items():
        if key in _NAMES and isinstance(child, str):
            child = child.strip()
        if key in hints:
            result[key] = long_form(child, hints[key], (*path, key), mistakes)
        elif len(mistakes) < MAX_PROBLEMS:
            mistakes.append(((*path, key), unknown("key", key, hints)))
    return result


def _complete_step(
    given: dict[str, Any], written: dict[str, Any], path: Path, mistakes: list[Mistake]
) -> None:
    if not given.keys() & KINDS:  # a bare "crawl:"; beside another kind, null means absent
        given.update({kind: {} for kind in KINDS if kind in written})
    for key in DURATIONS:
        if isinstance(text := given.get(key), str) and not _NUMBER.fullmatch(text):
            try:
                given[key] = parse_duration(text).total_seconds()
            except Invalid as error:
                mistakes.append(((*path, key), error.message))


def _json_value(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _json_value(child) for key, child in value.items()}
    if isinstance(value, list | tuple):
        return [_json_value(child) for child in value]
    if isinstance(value, UnquotedScalar):
        spelling = value.lower()
        is_scalar = _JSON_SCALAR.fullmatch(spelling) and json.loads(spelling) not in _INFINITE
        return json.loads(spelling) if is_scalar else str(value)
    return value


@cache
def _hints(record: Any) -> dict[str, Any]:
    return {key_of(field.name): field.type for field in dataclasses.fields(record)}


_TEXT = {"type": "string"}
_AUTO = {"const": "auto"}


def with_shorthands(definitions: dict[str, Any]) -> dict[str, Any]:
    for definition in definitions.values():
        definition["additionalProperties"] = False
        for key, schema in definition["properties"].items():
            schema.pop("title", None)
            if schema.get("type") == "array":
                definition["properties"][key] = {"anyOf": [schema, schema["items"]]}
    step = definitions["Step"]["properties"]
    for key in DURATIONS:
        step[key] = {"anyOf": [step[key], _TEXT], "description": "Seconds, or such as 30s or 5m."}
    for record in SHORTHANDS:
        name = record.__name__
        short = _AUTO if name in ("Crawl", "Items") else _TEXT
        definitions[name] = {"anyOf": [definitions[name], short]}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **definitions.pop("Workflow"),
        "title": "crawlbeat workflow",
        "patternProperties": {r"^(x-|\$schema)": {}},
        "$defs": definitions,
    }
