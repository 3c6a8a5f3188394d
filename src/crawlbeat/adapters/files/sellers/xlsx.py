"""The rows of a seller list saved as an XLSX workbook."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import closing
from datetime import date, datetime, time
from decimal import ROUND_HALF_UP, Decimal
from itertools import count
from typing import Any

from crawlbeat.adapters.files.sellers.rows import (
    MAX_COLUMNS,
    MAX_LINES,
    Row,
    filled_rows,
    header_index,
    refusal,
    too_large,
)
from crawlbeat.domain.common.errors import Invalid

MAX_UNPACKED_BYTES = 100_000_000
MAX_XML_ELEMENTS = 3_000_000
MAX_PARTS = 1000

# openpyxl streams cells and their texts, but builds costly objects from every other element.
_STREAMED_PART = re.compile(r"xl/(worksheets/[^/]+|sharedStrings|calcChain)\.xml")
_OTHER_ELEMENT_COST = 10
# Scripts write formulas without results, which openpyxl would give as empty cells.
_UNCALCULATED = re.compile(rb'<c (?![^<>]*t="str")[^<>]*><f[^<>]*>[^<]*</f>(<v ?/>|<v></v>)?</c>')
_EXCEL_DIGITS = 15
_FORMAT_EXTRAS = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].')
_PLAIN_FORMAT = re.compile(
    r"(?P<before>[^0#?]*)(?P<whole>[0#](?:[0#,\- ]*[0#])?)"
    r"(?:\.(?P<zeros>0*)(?P<optional>#*))?(?P<after>[^0#?]*)"
)
_PRIVATE_PLANE = 0xF0000  # where quoted text is kept from being read as part of the format


def xlsx_rows(data: bytes) -> list[Row]:
    """The rows of the visible sheet that has a url column, or else of the only one in use."""
    from openpyxl import load_workbook

    try:
        _check_parts(data)
        with closing(load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as book:
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            lines_read = count(1)  # one limit for all sheets together
            sheets = {sheet.title: filled_rows(_rows(sheet, lines_read)) for sheet in visible}
    except Invalid:
        raise
    except Exception as error:  # a damaged workbook raises errors of a dozen kinds
        raise refusal("it is damaged or not an XLSX workbook; save it as XLSX or CSV") from error
    titles = [title for title, rows in sheets.items() if header_index(rows) is not None]
    titles = titles or [title for title, rows in sheets.items() if rows]
    if len(titles) > 1:
        raise refusal(
            f"the sellers could be on sheet {titles[0]!r} or {titles[1]!r}; "
            "give just one sheet a url column, or hide the others"
        )
    return sheets[titles[0]] if titles else []


def _check_parts(data: bytes) -> None:
    """Refuses what would be too costly to open, or would be misread."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = archive.infolist()
        if len(parts) > MAX_PARTS:
            raise too_large(f"the workbook has more than {MAX_PARTS:,} parts")
        if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
            raise too_large(f"it unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB")
        elements = 0
        for part in parts:
            # Only deflate is unpacked in bounded steps, and Excel uses nothing else.
            if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile(part.filename)
            cost = 1 if _STREAMED_PART.fullmatch(part.filename) else _OTHER_ELEMENT_COST
            with archive.open(part) as file:
                while chunk := file.read(1 << 20):
                    if _UNCALCULATED.search(chunk):
                        raise refusal(
                            "it has a formula without a saved result; open it in Excel and save it"
                        )
                    elements += cost * (chunk.count(b"<") - chunk.count(b"</"))
                    if elements > MAX_XML_ELEMENTS:
                        raise too_large("the workbook has too many cells and styles")


def _rows(sheet: Any, lines_read: Iterator[int]) -> Iterator[Row]:
    from openpyxl.cell.read_only import EMPTY_CELL

    sheet.reset_dimensions()  # some programs state a size that would cut rows off
    for line, row in enumerate(sheet.iter_rows(max_col=MAX_COLUMNS + 1), 1):
        if next(lines_read) > MAX_LINES:
            raise too_large(f"it has more than {MAX_LINES:,} lines")
        stored = [cell for cell in row if cell is not EMPTY_CELL]
        if not stored:
            continue
        cells = row[: stored[-1].column]
        problem = next(filter(None, map(_problem, cells)), None)
        yield Row(line, [_displayed(cell) for cell in cells], problem)


def _problem(cell: Any) -> str | None:
    if cell.data_type == "e":
        return f"cell {cell.coordinate} shows the error {str(cell.value)[:20]!r}; correct it"
    if cell.data_type == "n" and abs(cell.value or 0) >= 10**_EXCEL_DIGITS:
        return (
            f"cell {cell.coordinate} is a number, of which Excel keeps {_EXCEL_DIGITS} digits; "
            "format it as text and type it again"
        )
    return None


def _displayed(cell: Any) -> str:
    value = cell.value
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case int() | float() if abs(value) < 10**_EXCEL_DIGITS:
            return _formatted(Decimal(f"{value:.{_EXCEL_DIGITS}g}"), cell.number_format)
        case datetime() if value.time() == time():
            return date.isoformat(value)
    return str(value)


def _formatted(number: Decimal, number_format: str) -> str:
    """Applies formats such as 00000, 000-0000, "S"000, #,##0.00 and 0%. Others give the number."""
    pattern = _FORMAT_EXTRAS.sub(_literal, number_format[:255]).split(";")[0]
    found = _PLAIN_FORMAT.fullmatch(pattern)
    if not found:
        return f"{number:f}"
    places = len(found["zeros"] or "")
    size = abs(number) * (100 if "%" in pattern else 1)
    exponent = -places - len(found["optional"] or "")
    rounded = size.scaleb(-exponent).to_integral_value(ROUND_HALF_UP).scaleb(exponent)
    digits, _, fraction = f"{rounded:f}".partition(".")
    fraction = fraction.rstrip("0").ljust(places, "0")
    whole = _filled(found["whole"], digits)
    text = f"{found['before']}{whole}{'.' if fraction else ''}{fraction}{found['after']}"
    text = text.translate({_PRIVATE_PLANE + ord(mark): mark for mark in "0#?%;"})
    return f"-{text}" if number < 0 else text


def _literal(extra: re.Match[str]) -> str:
    text = "".join(filter(None, extra.groups()))
    return text.translate({ord(mark): _PRIVATE_PLANE + ord(mark) for mark in "0#?%;"})


def _filled(places: str, digits: str) -> str:
    """Puts the digits into the format's places from the right; the first place takes the rest."""
    if "," in places:
        return f"{int(digits):,}"
    left, filled = list(digits), []
    for place in reversed(places):
        filled.append(left.pop() if place in "0#" and left else place.replace("#", ""))
    return "".join(left + filled[::-1])
