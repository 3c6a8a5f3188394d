"""What the text and XLSX readers of a seller list share: rows, the header and the limits."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from crawlbeat.domain.common.errors import Invalid

MAX_FILE_BYTES = 20_000_000
MAX_ROWS = 100_000
MAX_LINES = 1_048_576  # with the empty ones; as many as a sheet has
MAX_COLUMNS = 100
MAX_TITLE_ROWS = 50

_LONGEST_COLUMN_NAME = 100


class Row(NamedTuple):
    line: int
    cells: list[str]  # trimmed, and without the empty ones at the end
    problem: str | None = None  # why it could not be read


def refusal(message: str) -> Invalid:
    return Invalid(message, field="file")


def too_large(what: str) -> Invalid:
    return refusal(f"{what}; split it into smaller files")


def filled_rows(rows: Iterable[Row]) -> list[Row]:
    """The rows that hold something, trimmed. Stops reading as soon as a limit is passed."""
    filled: list[Row] = []
    characters = 0
    for line, cells, problem in rows:
        # A workbook can repeat one long text in every cell at almost no cost in size.
        characters += sum(map(len, cells))
        if characters > MAX_FILE_BYTES:
            raise too_large(f"it holds more than {MAX_FILE_BYTES:,} characters")
        if not (problem or "".join(cells).strip()):
            continue
        cells = [cell.strip().strip("\ufeff\u200b").strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        if cells or problem:
            filled.append(Row(line, cells, problem))
        if len(filled) > MAX_ROWS + MAX_TITLE_ROWS + 1:
            raise too_many_rows()
    return filled


def too_many_rows() -> Invalid:
    return too_large(f"it has more than {MAX_ROWS:,} rows")


def column_name(heading: str) -> str:
    """The heading as a template spells it: "Seller Code" is {seller.seller_code}."""
    heading = unicodedata.normalize("NFKC", heading[:_LONGEST_COLUMN_NAME]).lower()
    return "_".join(re.findall(r"\w+", heading))


def header_index(rows: Sequence[Row]) -> int | None:
    """The first row with a url column. Any above it are a title."""
    for index, row in enumerate(rows[: MAX_TITLE_ROWS + 1]):
        if "url" in map(column_name, row.cells[: MAX_COLUMNS + 1]):
            return index
    return None
