"""Sellers from a spreadsheet or a plain list of URLs, as people really save them."""

import re
import unicodedata
from collections.abc import Callable
from functools import partial
from itertools import dropwhile

from crawlbeat.adapters.files.sellers.rows import (
    MAX_COLUMNS,
    MAX_FILE_BYTES,
    MAX_ROWS,
    Row,
    column_name,
    header_index,
    refusal,
    too_large,
    too_many_rows,
)
from crawlbeat.adapters.files.sellers.text import text_rows
from crawlbeat.adapters.files.sellers.xlsx import xlsx_rows
from crawlbeat.domain.catalogue.seller import MAX_NAME
from crawlbeat.domain.common.errors import Invalid
from crawlbeat.domain.common.urls import MAX_URL_BYTES, host_of, typed_url
from crawlbeat.domain.crawling.pages import Seller

MAX_CELL_LENGTH = MAX_URL_BYTES

_ZIP_MARK, _OLD_OFFICE_MARK = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
_SEPARATOR = re.compile(r"[,;|]")
_ADD_HEADER = "add a header row that names a url column, such as: name,url"


class BadRows(Invalid):
    def __init__(self, problems: list[tuple[int, str]]) -> None:
        count = "1 row needs" if len(problems) == 1 else f"{len(problems):,} rows need"
        lines = "".join(f"\nline {line}: {problem}" for line, problem in problems)
        super().__init__(f"{count} fixing, so nothing was imported:{lines}", field="file")
        self.problems = problems


def read_sellers(data: bytes, filename: str = "", encoding: str | None = None) -> list[Seller]:
    """Every seller in the file, once each and in order, or a refusal that lists every bad row."""
    rows = _rows(data, filename, encoding)
    index = header_index(rows)
    if index is None:
        rows = _listed_urls(rows)
        sellers = _sellers(rows, _seller_of_url)
    else:
        columns = _columns(rows[index])
        # Files that were joined repeat their header, or have bare URLs above it.
        above = [row for row in rows[:index] if columns == ["url"] and _is_bare_url(row)]
        rows = above + [row for row in rows[index + 1 :] if row.cells != rows[index].cells]
        sellers = _sellers(rows, partial(_seller_of_cells, columns))
    if not sellers:
        raise refusal("it lists no sellers; give one URL a line, or the columns name and url")
    return sellers


def _rows(data: bytes, filename: str, encoding: str | None) -> list[Row]:
    if len(data) > MAX_FILE_BYTES:
        raise too_large(f"it is larger than {MAX_FILE_BYTES // 10**6} MB")
    if data.startswith(_OLD_OFFICE_MARK):
        raise refusal("it is an old .xls workbook or has a password; save it as plain XLSX or CSV")
    if not data.startswith(_ZIP_MARK):
        return text_rows(data, encoding)
    if filename.lower().endswith((".ods", ".numbers", ".xlsb", ".zip")):
        raise refusal(f".{filename.rpartition('.')[2]} files are not read; save it as XLSX or CSV")
    return xlsx_rows(data)


def _columns(header: Row) -> list[str]:
    if len(header.cells) > MAX_COLUMNS:
        raise refusal(f"it has more than {MAX_COLUMNS} columns; delete those that are not needed")
    columns = [column_name(cell) for cell in header.cells]
    for column in columns:
        if column and columns.count(column) > 1:
            raise BadRows([(header.line, f"two columns are named {column!r}; rename one")])
    return columns


def _listed_urls(rows: list[Row]) -> list[Row]:
    """The rows of a list without a header, less its title and its # comments."""
    rows = [row for row in rows if not "".join(row.cells).startswith("#")]
    texts = {row.line: "\t".join(row.cells).strip("\t,;| ") for row in rows}
    listed = list(dropwhile(lambda row: not row.problem and _is_title(texts[row.line]), rows))
    if rows and all(re.search("[\t,;|]", texts[row.line]) for row in listed):
        first = ",".join(rows[0].cells)[:80]
        raise refusal(f"no column is named url (line {rows[0].line} is {first!r}); {_ADD_HEADER}")
    return [
        row._replace(cells=[texts[row.line]]) for row in listed if texts[row.line] or row.problem
    ]


def _is_title(text: str) -> bool:
    return not re.search(r"\w\.[^\W\d]|//|\d\.\d+\.\d+\.\d|localhost", text[:MAX_CELL_LENGTH])


def _is_bare_url(row: Row) -> bool:
    text = " ".join(row.cells)
    return " " not in text and not _is_title(text)


def _sellers(rows: list[Row], read: Callable[[list[str]], Seller]) -> list[Seller]:
    if len(rows) > MAX_ROWS:
        raise too_many_rows()
    by_name: dict[str, tuple[int, Seller]] = {}
    problems: list[tuple[int, str]] = []
    for row in rows:
        try:
            _check_readable(row)
            seller = read(row.cells)
        except Invalid as error:
            problems.append((row.line, error.message))
            continue
        line, first = by_name.setdefault(seller.name, (row.line, seller))
        if seller != first:
            clash = f"{seller.name!r} is on line {line} with other values; rename or delete one"
            problems.append((row.line, clash))
    if problems:
        raise BadRows(problems)
    return [seller for _, seller in by_name.values()]


def _check_readable(row: Row) -> None:
    if row.problem:
        raise Invalid(row.problem)
    for cell in row.cells:
        if len(cell) > MAX_CELL_LENGTH:
            raise Invalid(f"a cell is longer than {MAX_CELL_LENGTH:,} characters; shorten it")
        if found := _NOT_TEXT.search(cell):
            raise Invalid(
                f"it holds the control character U+{ord(found[0]):04X}; "
                "delete it, or check the file's encoding"
            )


def _seller_of_url(cells: list[str]) -> Seller:
    if "\t" in cells[0] or _SEPARATOR.search(cells[0].partition("?")[0]):
        raise Invalid(f"{cells[0][:80]!r} looks like several columns; {_ADD_HEADER}")
    return _seller_of_cells(["url"], cells)


def _seller_of_cells(columns: list[str], cells: list[str]) -> Seller:
    if len(cells) > len(columns):
        raise Invalid(
            f"it has {len(cells)} cells, but the header names {len(columns)}; "
            "name the column, or put quotes round a cell that holds the separator"
        )
    values = {column: cell for column, cell in zip(columns, cells, strict=False) if column and cell}
    url = _url(values.pop("url", ""))
    name = unicodedata.normalize("NFC", " ".join(values.pop("name", url).split()))
    if len(name) > MAX_NAME:
        what = "its URL, which stands in for a name," if name == url else "its name"
        raise Invalid(f"{what} is longer than {MAX_NAME} characters; give a shorter name")
    return Seller(name, url, values)


def _url(cell: str) -> str:
    if not cell:
        raise Invalid("its url is empty; fill it in or delete the row")
    if len(cell.split()) > 1:
        raise Invalid(f"{cell[:80]!r} is not one web address; write any space in a URL as %20")
    url = typed_url(cell)
    # A stray word or number in this column would otherwise pass for a host.
    if "//" not in cell and not re.search(r"\.[a-z]|:|^localhost$|^(\d+\.){3}\d+$", host_of(url)):
        raise Invalid(f"{cell[:80]!r} is not a web address; write it like https://shop.example/")
    return url
