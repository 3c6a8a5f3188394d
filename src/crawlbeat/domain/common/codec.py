"""Dataclasses as stored JSON, which an older or a newer version may have written.

Unknown keys are ignored, and missing keys take their defaults. So a field can be added freely, but
its type never changes. To rename one, raise FORMAT and give the class an `upgrade`.
"""

from collections.abc import Mapping
from dataclasses import MISSING, fields
from functools import cache
from typing import Any

import msgspec

# Release 0.1.0 wrote format 1, without a number.
FORMAT = 2
_FORMAT_KEY = "v"
_ALWAYS_WRITTEN = object()

type Stored = dict[str, Any]


class Unreadable(ValueError):
    """A required key is missing, or a value has the wrong type."""


def encode(record: Any) -> Stored:
    """Nested dataclasses are left to the JSON writer. Empty defaults are left out."""
    stored = {_FORMAT_KEY: FORMAT}
    for name, default in _empty_defaults(record.__class__):
        value = getattr(record, name)
        if value or value != default:
            stored[name] = value
    return stored


def decode[T](kind: type[T], stored: Mapping[str, Any]) -> T:
    """Calls the class's `upgrade(stored, written_as)`, if any, for an older format."""
    try:
        written_as = stored.get(_FORMAT_KEY, 1)
        if written_as < FORMAT and (upgrade := getattr(kind, "upgrade", None)):
            stored = upgrade(stored, written_as)
        return msgspec.convert(stored, kind)
    except (msgspec.ValidationError, AttributeError, TypeError) as error:
        raise Unreadable(f"a stored {kind.__name__} cannot be read: {error}") from error


def renamed(stored: Stored, old: str, new: str) -> Stored:
    """For an `upgrade`."""
    return stored | {new: stored[old]} if old in stored else stored


@cache
def _empty_defaults(kind: Any) -> list[tuple[str, object]]:
    defaults = {
        each.name: each.default if each.default_factory is MISSING else each.default_factory()
        for each in fields(kind)
    }
    return [(name, _ALWAYS_WRITTEN if value else value) for name, value in defaults.items()]
