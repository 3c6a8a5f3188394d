"""Rows as CSV, JSON Lines or XLSX, in constant memory.

A value's type says what it is: a `Decimal` is a number, a `datetime` a date and a `str` only
ever text.
"""

import codecs
import csv
import io
import json
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from itertools import islice
from typing import IO, Any, BinaryIO, Literal

import orjson

from crawlbeat.domain.common.text import CONTROL_CHARACTER
from crawlbeat.domain.common.time import iso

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
# JSON allows these raw, but terminals obey DEL and C1, and some readers split lines at the rest.
_UNSAFE_UTF8 = re.compile(rb"\x7f|\xc2[\x80-\x9f]|\xe2\x80[\xa8\xa9]")
ROWS_A_SHEET = 1_048_575  # below the header
_LONGEST_CELL = 32_767
_EXACT_DIGITS = 15
_WIDTHS = {"name": 45, "url": 45}
_USUAL_WIDTH = 23  # fits a date; in a narrower column Excel shows ####
_SURROGATE = re.compile(r"[\ud800-\udfff]")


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


def as_json(value: object) -> bytes:
    try:
        data = orjson.dumps(value, _plain, orjson.OPT_PASSTHROUGH_DATETIME)
    except orjson.JSONEncodeError:
        # Half a surrogate pair or a huge integer in one crawled value must not end an export.
        return json.dumps(value, default=_plain, separators=(",", ":")).encode()
    return _UNSAFE_UTF8.sub(lambda found: b"\\u%04x" % ord(found[0].decode()), data)


def as_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, datetime):
        return iso(value)
    if isinstance(value, bool | list | tuple | Mapping):
        return as_json(value).decode()
    return str(value)


def _plain(value: object) -> object:
    return as_text(value) if not isinstance(value, Mapping) else dict(value)


def write_xlsx(rows: Iterable[Mapping[str, Any]], columns: Sequence[str], out: IO[bytes]) -> int:
    """The rows pass through temporary files, not memory."""
    from xlsxwriter import Workbook

    with tempfile.TemporaryDirectory(prefix="crawlbeat-", ignore_cleanup_errors=True) as folder:
        book = Workbook(out, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        styles = {
            "header": book.add_format({"bold": True}),
            "date": book.add_format({"num_format": 'yyyy-mm-dd hh:mm:ss "UTC"'}),
            "text": book.add_format({"quote_prefix": True}),  # stays text even when edited
        }
        sheet, written = _new_sheet(book, columns, styles), 0
        try:
            for row in rows:
                if written and written % ROWS_A_SHEET == 0:
                    sheet = _new_sheet(book, columns, styles)
                line = written % ROWS_A_SHEET + 1
                for index, column in enumerate(columns):
                    if (value := row.get(column)) is not None:
                        _write_cell(sheet, line, index, value, styles)
                written += 1
            book.close()
        finally:
            # After a failure nothing reaches `out`: a partial workbook would look complete.
            for sheet in book.worksheets():
                sheet.row_data_fh.close()
    return written


def _new_sheet(book: Any, columns: Sequence[str], styles: Mapping[str, Any]) -> Any:
    sheet = book.add_worksheet()
    sheet.freeze_panes(1, 0)
    for index, column in enumerate(columns):
        sheet.set_column(index, index, _WIDTHS.get(column, _USUAL_WIDTH))
        _write_text(sheet, 0, index, column, styles["header"])
    return sheet


def _write_cell(
    sheet: Any, line: int, index: int, value: object, styles: Mapping[str, Any]
) -> None:
    if isinstance(value, str):
        _write_text(sheet, line, index, value, styles["text"])
    elif isinstance(value, bool):
        sheet.write_boolean(line, index, value)
    elif isinstance(value, Decimal | int | float) and _fits_a_number_cell(value):
        sheet.write_number(line, index, float(value))
    elif isinstance(value, datetime):
        moment = value.astimezone(UTC).replace(tzinfo=None)
        sheet.write_datetime(line, index, moment, styles["date"])
    else:
        _write_text(sheet, line, index, as_text(value), styles["text"])


def _fits_a_number_cell(value: Decimal | int | float) -> bool:
    number = Decimal(value)
    if not number.is_finite() or abs(number) >= 10**_EXACT_DIGITS:
        return False
    return isinstance(value, float) or number == Decimal(f"{float(number):.{_EXACT_DIGITS}g}")


def _write_text(sheet: Any, line: int, index: int, text: str, style: Any) -> None:
    if not text.isascii():
        text = _SURROGATE.sub("\ufffd", text)
    if len(text) > _LONGEST_CELL // 2:
        # Excel counts UTF-16 units, and "repairs" a workbook that has a longer cell.
        text = text.encode("utf-16-le")[: 2 * _LONGEST_CELL].decode("utf-16-le", "ignore")
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would copy such a text into the sheet as XML. In pieces, it is escaped.
        sheet.write_rich_string(line, index, text[0], text[1], text[2:], style)
    else:
        sheet.write_string(line, index, text, style)
