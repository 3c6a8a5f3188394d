"""Rows as an XLSX workbook. They pass through temporary files, not memory."""

import re
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from typing import IO, Any

from crawlbeat.adapters.files.table_values import as_text

ROWS_A_SHEET = 1_048_575  # below the header

_LONGEST_CELL = 32_767
_EXACT_DIGITS = 15
_WIDTHS = {"name": 45, "url": 45}
_USUAL_WIDTH = 23  # fits a date; in a narrower column Excel shows ####
_SURROGATE = re.compile(r"[\ud800-\udfff]")


def write_xlsx(rows: Iterable[Mapping[str, Any]], columns: Sequence[str], out: IO[bytes]) -> int:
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
