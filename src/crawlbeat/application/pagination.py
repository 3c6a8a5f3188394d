"""Keyset pagination. A cursor is the position of the last row, so every page costs the same."""

import re
from collections.abc import Callable, Sequence
from typing import Any, TypedDict

from crawlbeat.domain.common.errors import Invalid
from crawlbeat.domain.common.text import checked_count, checked_text

DEFAULT_LIMIT, MAX_LIMIT = 100, 1000


def cursor_at(*position: int) -> str:
    return "c" + "-".join(f"{number:x}" for number in position)


def position(cursor: str | None, length: int = 1) -> tuple[int, ...]:
    """Decodes a cursor. The first page's position is all zeros."""
    if not cursor:
        return (0,) * length
    if not re.fullmatch("c" + "-".join(["[0-9a-f]{1,14}"] * length), cursor):
        raise Invalid("send a next_cursor of this list as it came", field="cursor")
    return tuple(int(number, 16) for number in cursor[1:].split("-"))


def after_id(cursor: str | None) -> int:
    return position(cursor)[0]


def page[R, V](
    limit: int,
    read: Callable[[int], Sequence[R]],
    show: Callable[[Sequence[R]], list[V]],
    position_of: Callable[[Any], tuple[int, ...]] = lambda row: (row.id,),
) -> ResultPage[V]:
    # Read one extra row to learn whether another page follows.
    rows = read(checked_count(limit, "limit", 1, MAX_LIMIT) + 1)
    following = cursor_at(*position_of(rows[limit - 1])) if len(rows) > limit else None
    return {"items": show(rows[:limit]), "next_cursor": following}


def search_text(text: str | None) -> str | None:
    return checked_text(text or "", "search", 200, prose=True) or None


class ResultPage[T](TypedDict):
    items: list[T]
    next_cursor: str | None
