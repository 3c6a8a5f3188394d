"""The rows of a seller list saved as CSV, TSV or plain text."""

import codecs
import csv
import io
import re
from collections.abc import Iterator

from crawlbeat.adapters.files.sellers.rows import (
    MAX_LINES,
    Row,
    filled_rows,
    header_index,
    refusal,
    too_large,
)
from crawlbeat.domain.common.errors import Invalid

_SEPARATORS = "\t,;|"
_HEAD_CHARACTERS = 20_000
_ENCODING_BY_MARK = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_NOT_FOR_FILES = {"idna", "punycode", "unicode-escape", "raw-unicode-escape", "undefined"}
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # how exports keep Excel from dropping leading zeros
_UNREADABLE = (
    'a quote is unmatched or a cell is too long; put a cell that holds " in quotes, and double it'
)


def text_rows(data: bytes, encoding: str | None) -> list[Row]:
    text = _decoded(data, encoding)
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise too_large(f"it has more than {MAX_LINES:,} lines")
    head = text.lstrip(f"{_SEPARATORS} \r\n")[:_HEAD_CHARACTERS]
    # On a tie it is the tab, so that in a single column a comma stays part of its URL.
    separator = max(_SEPARATORS, key=lambda separator: _header_width(head, separator))
    return filled_rows(_rows(text, separator))


def _decoded(data: bytes, encoding: str | None) -> str:
    marked = (name for mark, name in _ENCODING_BY_MARK.items() if data.startswith(mark))
    name = next(marked, encoding or "utf-8")
    advice = (
        'save it as "CSV UTF-8" or XLSX, or name its encoding with --encoding, '
        "such as cp949 (Korean), cp1252 (Western) or utf-16-le"
    )
    try:
        if codecs.lookup(name).name in _NOT_FOR_FILES:
            raise LookupError(name)
        text = data.decode(name)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise refusal(f"line {line} is not {name} text; {advice}") from None
    except LookupError, ValueError:
        raise Invalid(
            f"unknown encoding {name[:40]!r}; use one such as utf-8, cp949 or cp1252",
            field="encoding",
        ) from None
    if "\0" in text[:4]:
        raise refusal(f"it is not {name} text; {advice}")
    return text


def _header_width(head: str, separator: str) -> int:
    rows = filled_rows(_rows(head, separator))
    index = header_index(rows)
    return 0 if index is None else len(rows[index].cells)


def _rows(text: str, separator: str) -> Iterator[Row]:
    # Unless strict, an unclosed quote would swallow the sellers below it without a word.
    lines = io.StringIO(text, newline=None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        line = reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            yield Row(line, [], _UNREADABLE)
        else:
            yield Row(line, [_unwrapped(cell) if cell[:1] == "=" else cell for cell in cells])


def _unwrapped(cell: str) -> str:
    found = _KEPT_AS_TEXT.fullmatch(cell)
    return found[1] if found else cell
