"""Messages and progress, on standard error."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from crawlbeat.entrypoints.logs import printable

Report = Callable[[int, int | None, str], None]  # takes the count done, the total and a remark

_ROWS_BEFORE_PROGRESS = 2000


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        say(f"Warning: {warning}")


@contextmanager
def progress(title: str) -> Iterator[Report]:
    """Shows a progress bar on a terminal only, and erases it afterwards."""
    if not sys.stderr.isatty():
        yield lambda done, total, remark: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(24),
        TimeElapsedColumn(),
        TextColumn("{task.fields[remark]}", markup=False),
        console=Console(stderr=True, markup=False, emoji=False, highlight=False),
        refresh_per_second=5,
        redirect_stdout=False,
        transient=True,
    ) as bar:
        task = bar.add_task(printable(title), total=None, remark="")
        # Add one to the total. Rich stops the clock when a bar is full, and the total may grow.
        yield lambda done, total, remark: bar.update(
            task, completed=done, total=total and total + 1, remark=printable(remark)
        )


def counting[T](rows: Iterable[T], title: str) -> Iterator[T]:
    """Yields the rows, and shows progress once there are many."""
    remaining = enumerate(rows, 1)
    for count, row in remaining:
        yield row
        if count == _ROWS_BEFORE_PROGRESS:
            break
    else:
        return
    with progress(title) as report:
        for count, row in remaining:
            yield row
            if count % 500 == 0:
                report(count, None, f"{count:,} rows")
