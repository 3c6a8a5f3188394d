"""Rows as CSV, JSON Lines or XLSX, in constant memory.

A value's type says what it is: a `Decimal` is a number, a `datetime` a date and a `str` only
ever text.
"""

import codecs
import csv
import io
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, BinaryIO, Literal

from crawlbeat.adapters.files.table_values import as_json, as_text
from crawlbeat.adapters.files.table_xlsx import write_xlsx
from crawlbeat.domain.common.text import CONTROL_CHARACTER

TableFormat = Literal["csv", "jsonl", "xlsx"]
Rows = Iterable[Mapping[str, Any]]

MEDIA_TYPES: dict[str, str] = {
    "csv": "text/csv; charset=utf-8",
    "jsonl": "application/x-ndjson",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}

_ROWS_A_CHUNK = 500
_BYTES_A_CHUNK = 1 << 18
# Where Excel expects semicolons it ignores our quotes, and a cell can start in mid-text.
_FORMULA_START = re.compile(r'^(?=\s*[-=+@＝＋－＠])|(?<=[;\t\r\n])(?="*[-=+@])')
_MAY_START_FORMULA = re.compile(r"\s*[-=+@＝＋－＠]|[^;\t\r\n]*+.", re.DOTALL)


def write_table(rows: Rows, columns: Sequence[str], format: TableFormat, out: BinaryIO) -> int:
    """Gives the number of rows written. JSON Lines holds whole rows, whatever `columns` says."""
    if format == "xlsx":
        return write_xlsx(rows, columns, out)
    written = 0
    for count, chunk in _text_chunks(rows, columns, format):
        out.write(chunk)
        written += count
    return written


def stream_table(rows: Rows, columns: Sequence[str], format: TableFormat) -> Iterator[bytes]:
    """What `write_table` writes, in pieces. An XLSX starts to come once all its rows are read."""
    if format != "xlsx":
        yield from (chunk for _, chunk in _text_chunks(rows, columns, format))
        return
    with tempfile.TemporaryFile() as file:
        write_xlsx(rows, columns, file)
        file.seek(0)
        while chunk := file.read(_BYTES_A_CHUNK):
            yield chunk


def _text_chunks(
    rows: Rows, columns: Sequence[str], format: Literal["csv", "jsonl"]
) -> Iterator[tuple[int, bytes]]:
    if format == "csv":
        # Without the mark, Excel reads the file in the machine's old code page.
        yield 0, codecs.BOM_UTF8 + _csv_lines([dict(zip(columns, columns, strict=True))], columns)
    remaining = iter(rows)
    while batch := list(islice(remaining, _ROWS_A_CHUNK)):
        yield len(batch), _csv_lines(batch, columns) if format == "csv" else _json_lines(batch)


def _json_lines(rows: Rows) -> bytes:
    return b"".join([as_json(dict(row)) + b"\n" for row in rows])


def _csv_lines(rows: Rows, columns: Sequence[str]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([_csv_cell(row.get(column)) for column in columns] for row in rows)
    return CONTROL_CHARACTER.sub("\ufffd", text.getvalue()).encode()


def _csv_cell(value: object) -> str:
    if not isinstance(value, str):
        text = as_text(value)
        return _csv_cell(text) if text.startswith(("{", "[")) else text
    return _FORMULA_START.sub("'", value) if _MAY_START_FORMULA.match(value) else value
