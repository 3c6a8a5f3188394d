"""YAML or JSON text as plain values, with the line of each, within stated limits."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import yaml

from crawlbeat.adapters.files.workflows.shape import (
    MAX_BYTES,
    MAX_DEPTH,
    MAX_VALUES,
    UnquotedScalar,
)
from crawlbeat.domain.workflows.validation.mistakes import InvalidWorkflow, Path, problem_at, shown

Lines = dict[Path, int]

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULLS = ("", "~", "null", "Null", "NULL")
_UNQUOTED = 'put quotes round a value that starts with "{" or "*", or that holds ": "'
_HINTS = {
    r"^```": "remove the ``` lines",
    r"^[ \t]*+(//|/\*)": "remove the comment, or start it with #",
    r"\A\s*\{": "check the commas, quotes and brackets",
    r"(^ *+|[:-])\xa0": "replace the non-breaking spaces with plain ones",
    r"^ *+\t": "indent with spaces, not tabs",
}


def read_text(source: str | bytes) -> tuple[Any, Lines]:
    if len(source) > MAX_BYTES:
        raise _refusal(None, f"a workflow may have at most {MAX_BYTES:,} bytes")
    try:
        data = source.encode() if isinstance(source, str) else source
        text = data.decode(json.detect_encoding(data))
    except UnicodeError:
        raise _refusal(None, "this is not UTF-8 text; save the file as UTF-8") from None
    try:
        document = json.loads(text, object_pairs_hook=_without_duplicates)
    except ValueError, RecursionError:
        # Faulty JSON comes here too, to be refused with its line.
        reader = _YamlReader()
        return reader.read(text), reader.lines
    # JSON differs from YAML in corners (tabs, surrogate pairs), so YAML gives only the lines.
    reader = _YamlReader()
    with suppress(InvalidWorkflow):
        reader.read(text.replace("\t", " ").replace("\\u", "uu"))
    return document, reader.lines


def write_yaml(document: dict[str, Any]) -> str:
    return yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)


class _Dumper(yaml.SafeDumper):
    """Quotes what the reader would take for a number, and escapes unusual line breaks."""

    def represent_str(self, data: str) -> yaml.ScalarNode:
        plain = data.isprintable() and not re.match(r"-?\d", data)
        return self.represent_scalar("tag:yaml.org,2002:str", data, None if plain else '"')


_Dumper.add_representer(str, _Dumper.represent_str)


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(mapping := dict(pairs)) < len(pairs):
        raise ValueError("duplicate key")
    return mapping


def _hint(text: str) -> str:
    hints = (hint for sign, hint in _HINTS.items() if re.search(sign, text, re.M))
    return next(hints, f"check the indent, and {_UNQUOTED}")


def _refusal(line: int | None, message: str, path: Path = ()) -> InvalidWorkflow:
    return InvalidWorkflow([problem_at(path, message, line)])


class _YamlReader:
    """Builds values from parser events, so no tag runs and no scalar's type is guessed."""

    def __init__(self) -> None:
        self.lines: Lines = {}
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._count = 0  # of values, as if every alias were written out
        self._events: Iterator[Any] = iter(())

    def read(self, text: str) -> Any:
        documents: list[Any] = []
        try:
            self._events = yaml.parse(text, Loader=_LOADER)
            for event in self._events:
                if isinstance(event, yaml.NodeEvent):
                    if getattr(event, "value", None) == "":
                        continue
                    if documents:
                        raise _refusal(_line(event), "a file holds one workflow; this is a second")
                    documents.append(self._value(event, ()))
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else None
            message = f"this is not valid YAML or JSON: {error.problem}; {_hint(text)}"
            raise _refusal(line, message) from None
        except (yaml.YAMLError, ValueError) as error:
            if isinstance(error, InvalidWorkflow):
                raise
            raise _refusal(None, "the file holds a control character, such as NUL") from None
        return documents[0] if documents else None

    def _value(self, event: Any, path: Path) -> Any:
        line, before = _line(event), self._count
        self.lines.setdefault(path, line)
        self._count += 1
        if len(path) > MAX_DEPTH:
            raise _refusal(line, f"values may nest at most {MAX_DEPTH} deep")
        value: Any
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise _refusal(line, f"no anchor is named {event.anchor}; {_UNQUOTED}", path)
            value, size = self._anchors[event.anchor]
            self._count += size
        elif event.tag not in (None, "!", "tag:yaml.org,2002:str"):
            raise _refusal(line, f"the tag {shown(event.tag)} is not supported", path)
        elif isinstance(event, yaml.ScalarEvent):
            value = event.value
            if not event.style and event.tag is None:
                value = None if value in _NULLS else UnquotedScalar(value)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(child, (*path, index)) for index, child in self._children()]
        else:
            value = self._mapping(path, event.flow_style)
        if self._count > MAX_VALUES:
            raise _refusal(
                line, f"a workflow may have at most {MAX_VALUES:,} values, aliases included"
            )
        if event.anchor and not isinstance(event, yaml.AliasEvent):
            self._anchors[event.anchor] = (value, self._count - before)
        return value

    def _mapping(self, path: Path, in_braces: bool) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for _, key in self._children():
            if not isinstance(key, yaml.ScalarEvent):
                raise _refusal(_line(key), f"a key must be text; {_UNQUOTED}", path)
            here = (*path, key.value)
            if key.value in own:
                raise _refusal(_line(key), f"this key is already on line {self.lines[here]}", here)
            self.lines[here] = _line(key)
            child = next(self._events)
            if in_braces and not own and _is_placeholder(key, child):
                raise _refusal(_line(key), f'put quotes round "{{{shown(key.value)}}}"', path)
            value = self._value(child, here)
            if key.value == "<<" and not key.style:
                for base in value if isinstance(value, list) else [value]:
                    if not isinstance(base, dict):
                        raise _refusal(_line(key), '"<<" merges mappings only', path)
                    merged = base | merged
            else:
                own[key.value] = value
        return merged | own

    def _children(self) -> Iterator[tuple[int, Any]]:
        for index, event in enumerate(self._events):
            if isinstance(event, yaml.CollectionEndEvent):
                return
            yield index, event


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


def _is_placeholder(key: Any, value: Any) -> bool:
    """To YAML, an unquoted {seller.url} is a mapping with one key and no value."""
    is_name = not key.style and ("." in key.value or key.value == "value")
    return is_name and getattr(value, "value", None) == "" and not value.style
