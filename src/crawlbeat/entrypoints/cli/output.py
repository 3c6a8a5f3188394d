"""Where a command's data goes, and in which format."""

import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Any, BinaryIO, Literal

import typer

from crawlbeat.domain.common.errors import Invalid
from crawlbeat.entrypoints.cli.terminal import counting, say
from crawlbeat.entrypoints.logs import printable

Row = Mapping[str, Any]
FormatName = Literal["table", "jsonl", "csv", "xlsx"]

Format = Annotated[
    FormatName | None,
    typer.Option(
        "--format",
        case_sensitive=False,
        help="By default a table on a terminal, and JSON Lines in a pipe.",
    ),
]
File = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", metavar="FILE", help="Write to a file, in the format of its suffix."
    ),
]

_BY_SUFFIX: dict[str, FormatName] = {".csv": "csv", ".xlsx": "xlsx", ".txt": "table"}
_NOT_WRITTEN = (".xls", ".ods", ".tsv")
_SCREENFUL = 50


class Output:
    """Create it before doing the work, so that an unwritable file fails the command early."""

    def __init__(self, format: FormatName | None = None, file: Path | None = None) -> None:
        self._file = checked_file(file)
        self._is_terminal = self._file is None and sys.stdout.isatty()
        self._is_cut = False
        suffix = self._file.suffix.lower() if self._file else ""
        if not format and suffix in _NOT_WRITTEN:
            raise Invalid(f"{suffix} is not written; use .xlsx, .csv or .jsonl", field="-o")
        self.format = format or _BY_SUFFIX.get(suffix, "table" if self._is_terminal else "jsonl")
        if self.format == "xlsx" and self._is_terminal:
            raise Invalid("a workbook needs a file; add -o FILE.xlsx", field="--format")

    def rows(
        self,
        rows: Iterable[Row],
        columns: Sequence[str],
        empty: str = "Nothing to list.",
        file_columns: Callable[[], Sequence[str]] | None = None,
    ) -> None:
        """Writes rows.

        A table shows `columns`, most important first; other formats hold all fields.
        """
        from crawlbeat.adapters.files.tables import write_table

        rest = iter(rows)
        first = list(islice(rest, 1))
        rows = counting(chain(first, rest), "Writing") if self._file else chain(first, rest)
        if self.format == "table":
            from crawlbeat.entrypoints.cli.layout import table_lines

            room = shutil.get_terminal_size().columns if self._is_terminal else None
            self.lines(table_lines(rows, columns, room))
            if not first:
                say(empty)
            if self._is_cut:
                say(f"These are the newest {_SCREENFUL}. For more, give --limit.")
            return
        if self.format != "jsonl":
            columns = file_columns() if file_columns else list(first[0]) if first else columns
        with writing(self._file) as out:
            write_table(rows, columns, self.format, out)

    def record(self, record: Row, **tables: tuple[Iterable[Row], Sequence[str]]) -> None:
        """Writes one record. `tables` gives the rows and columns of fields to show as tables."""
        if self.format != "table":
            self.rows([record], list(record))
            return
        from crawlbeat.entrypoints.cli.layout import record_lines, table_lines

        lines = list(record_lines({k: v for k, v in record.items() if k not in tables}))
        for name, (rows, columns) in tables.items():
            if table := list(table_lines(rows, columns, None)):
                lines += ["", f"{name.capitalize()}:", *(f"  {line}" for line in table)]
        self.lines(lines)

    def done(self, message: str, record: Row) -> None:
        """Reports a change, as a message for people and as a record for programs."""
        say(message)
        if self.format != "table" or not self._is_terminal:
            self.record(record)

    def newest(self, rows: Iterable[Row], limit: int | None) -> Iterator[Row]:
        """Yields the first `limit` rows.

        Without a limit, a terminal still gets only a screenful.
        """
        most = limit or (_SCREENFUL if self._is_terminal and self.format == "table" else None)
        for count, row in enumerate(rows):
            if count == most:
                self._is_cut = not limit
                return
            yield row

    def lines(self, lines: Iterable[str]) -> None:
        with writing(self._file) as out:
            out.writelines(f"{printable(line)}\n".encode() for line in lines)


def checked_file(file: Path | None) -> Path | None:
    """Checks that the file can be written. Returns None for standard output."""
    if file is None or str(file) in ("-", "/dev/stdout"):
        return None
    if os.path.isdir(file):
        raise Invalid(f"{file} is a folder; name a file in it", field="-o")
    folder = Path(os.path.realpath(file)).parent
    if not _is_device(file) and not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise Invalid(f"{folder} is not a folder that can be written to", field="-o")
    return file


@contextmanager
def writing(file: Path | None) -> Iterator[BinaryIO]:
    """Opens the output. A regular file is replaced atomically, and only on success."""
    if file is None:
        try:
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        except BrokenPipeError:  # the reader, such as head, closed the pipe
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise typer.Exit from None
    elif _is_device(file):
        with file.open("wb") as out:
            yield out
    else:
        target = file.resolve()
        draft = target.with_name(f".crawlbeat-{os.urandom(6).hex()}")
        try:
            with draft.open("xb") as out:
                if target.exists():
                    shutil.copymode(target, draft)
                yield out
                out.flush()
                os.fsync(out.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def _is_device(file: Path) -> bool:
    return os.path.exists(file) and not os.path.isfile(file)
