"""Dataclasses from stored JSON, which an older or a newer version may have written."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from functools import cache
from typing import Any


def from_stored[T](kind: Callable[..., T], stored: Mapping[str, Any]) -> T:
    """Unknown keys are dropped, and missing ones take their defaults."""
    names = _names(kind)
    if stored.keys() <= names:
        return kind(**stored)
    return kind(**{name: value for name, value in stored.items() if name in names})


@cache
def _names(kind: Any) -> frozenset[str]:
    return frozenset(each.name for each in fields(kind))
