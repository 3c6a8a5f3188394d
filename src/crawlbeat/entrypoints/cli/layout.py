"""Formats rows as text tables. Widths come from the first rows, so that the rest can stream."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from itertools import chain, islice
from typing import Any

from rich.cells import cell_len, set_cell_size

from crawlbeat.adapters.files.tables import as_text
from crawlbeat.entrypoints.logs import printable

Row = Mapping[str, Any]

_SAMPLE = 1000
_GAP = "  "
# These columns may be truncated, down to this width. Ids, numbers and times never are.
_NARROWEST = {
    "name": 20, "seller": 14, "url": 28, "request_url": 28, "sku": 20, "status": 24, "error": 20,
    "description": 20, "warning": 20, "old": 12, "new": 12, "schedule": 16, "workflow": 12,
    "trigger_description": 18, "pause_reason": 20, "title": 24, "channel": 12,
    "filename": 20, "steps": 24,
}  # fmt: skip
_HEADINGS = {"trigger_description": "when", "request_url": "url", "duration_ms": "ms"}
_NUMBERS = re.compile(r"price|percent|rate|connections|size|.*(count|_ms)")
_TIMES = re.compile(r"at|.*_(at|until|since|date)|scheduled_for")
_SCHEME = re.compile(r"https?://")
_UTC = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+Z")


def table_lines(rows: Iterable[Row], columns: Sequence[str], room: int | None) -> Iterator[str]:
    """Yields a heading and the rows. It drops columns from the right until they fit `room`."""
    cells = ([_cell(name, row.get(name)) for name in columns] for row in rows)
    if not (sample := list(islice(cells, _SAMPLE))):
        return
    headings = [_heading(name) for name in columns]
    widths = {
        index: max(cell_len(line[index]) for line in (headings, *sample))
        for index in range(len(columns))
        if len(sample) == _SAMPLE or any(line[index] for line in sample)
    }
    if room:
        widths = _fitted(widths, columns, room)
    for line in chain([headings], sample, cells):
        padded = (_padded(line[i], columns[i], width, bool(room)) for i, width in widths.items())
        yield _GAP.join(padded).rstrip()


def record_lines(record: Row) -> Iterator[str]:
    """Yields one line per field, and skips the empty ones."""
    fields = {name: text for name, text in _flattened(record) if text}
    width = max(map(cell_len, fields), default=0)
    for name, text in fields.items():
        yield f"{set_cell_size(name, width)}{_GAP}{text}"


def local_time(moment: datetime | str) -> str:
    if isinstance(moment, str):
        moment = datetime.fromisoformat(moment)
    return f"{moment.astimezone():%Y-%m-%d %H:%M:%S}"


def _flattened(record: Row, prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in record.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{name}.")
        elif not isinstance(value, list) or value:
            yield _cell("", prefix + name), _cell(name, value)


def _fitted(natural: dict[int, int], columns: Sequence[str], room: int) -> dict[int, int]:
    least = {i: min(width, _NARROWEST.get(columns[i], width)) for i, width in natural.items()}
    while len(least) > 1 and _total(least) > room:
        least.popitem()
    widths = dict(least)
    # The narrowest grows first, so that a long URL does not take the room of a name.
    while _total(widths) < room and (short := [i for i in widths if widths[i] < natural[i]]):
        widths[min(short, key=widths.__getitem__)] += 1
    return widths


def _total(widths: dict[int, int]) -> int:
    return sum(widths.values()) + len(_GAP) * (len(widths) - 1)


def _padded(text: str, column: str, width: int, may_cut: bool) -> str:
    spare = width - cell_len(text)
    if spare < 0 and may_cut and column in _NARROWEST:
        if (bare := _SCHEME.sub("", text)) != text:  # drop the URL's scheme first
            return _padded(bare, column, width, may_cut)
        return set_cell_size(text, width - 1) + "…"
    return " " * spare + text if _NUMBERS.fullmatch(column) else text + " " * spare


def _heading(column: str) -> str:
    short = _HEADINGS.get(column) or re.sub("^is_|_at$", "", column).replace("_count", "s")
    return _cell("", short.replace("_", " ").upper())


def _cell(column: str, value: object) -> str:
    if isinstance(value, str) and _TIMES.fullmatch(column) and _UTC.fullmatch(value):
        return local_time(value)
    if isinstance(value, datetime):
        return local_time(value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float | Decimal) and column == "percent":
        return f"{value:+.1f}%"
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        value = ", ".join(value)
    return printable(as_text(value)).replace("\n", " ")
