"""Options that several commands share, and helpers that read their values."""

import os
import sys
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, Any

import typer

from crawlbeat.domain.common.errors import Invalid

if TYPE_CHECKING:
    from crawlbeat.domain.workflows.model import Workflow


def text_option(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, show_default=False)


def argument(metavar: str, help: str) -> Any:
    return typer.Argument(metavar=metavar, help=help, show_default=False)


ShopUrl = Annotated[str, argument("URL", "A shop, or one listing in it.")]
Seller = Annotated[str | None, text_option("SELLER", "A seller's name, URL or id.", "--seller")]
Every = Annotated[str | None, text_option("DURATION", "An interval, such as 30m, 6h or 1d.")]
Cron = Annotated[str | None, text_option("EXPR", 'A cron expression, such as "0 9 * * 1-5".')]
Timezone = Annotated[str | None, text_option("ZONE", "Such as Asia/Seoul. The default is UTC.")]
Search = Annotated[str | None, text_option("TEXT", "Only those whose name holds this text.")]
Schedule = Annotated[str | None, text_option("NAME", "Only this schedule's.")]
Kinds = Annotated[
    list[str] | None, text_option("KIND", "Such as price or removed. May be repeated.", "--kind")
]
Limit = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="At most N. By default all, or 50 on a terminal."),
]
Variables = Annotated[
    list[str] | None, text_option("NAME=VALUE", "A seller's variable. May be repeated.", "--var")
]
WorkflowFile = Annotated[
    str | None,
    text_option("FILE", "A workflow file, which is stored, or the name of a stored workflow."),
]

_MAX_TEXT_BYTES = 10_000_000


def read_file(path: str, most: int) -> bytes:
    """Reads a file of at most `most` bytes. A dash means standard input."""
    try:
        if path == "-":
            data = sys.stdin.buffer.read(most + 1)
        else:
            with open(path, "rb") as file:
                data = file.read(most + 1)
    except OSError as error:
        raise Invalid(f"cannot read {path}: {error.strerror}") from None
    if len(data) > most:
        raise Invalid(f"{path} is larger than {most / 1e6:.0f} MB")
    return data


def read_hidden(prompt: str, *, twice: bool = False) -> str:
    """Reads a secret from a prompt or standard input.

    An argument would leak into `ps` and history.
    """
    if sys.stdin.isatty():
        return str(typer.prompt(prompt, hide_input=True, confirmation_prompt=twice, err=True))
    try:
        return read_file("-", _MAX_TEXT_BYTES).decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError:
        raise Invalid("standard input is not UTF-8 text") from None


def read_workflow(path: str) -> Workflow:
    from crawlbeat.adapters.files.workflows.document import parse_workflow

    data = read_file(path, _MAX_TEXT_BYTES)
    try:
        return parse_workflow(data)
    except Invalid as error:
        raise Invalid("\n".join(f"{path}: {line}" for line in str(error).split("\n"))) from None


def workflow_or_name(given: str | None) -> Workflow | str | None:
    if given and (os.path.isfile(given) or given.lower().endswith((".yaml", ".yml", ".json"))):
        return read_workflow(given)
    return given or None


def checked_timing(every: str | None, cron: str | None, timezone: str | None) -> dict[str, Any]:
    from crawlbeat.domain.scheduling.spec import new_schedule, typed_timing

    if (every is None) == (cron is None):
        raise Invalid('give either --every, such as 6h, or --cron, such as "0 9 * * *"')
    new_schedule(timing := typed_timing(every, cron, timezone), datetime.now(UTC))
    return timing


def variables_of(pairs: Sequence[str] | None) -> dict[str, str]:
    for pair in pairs or ():
        if "=" not in pair:
            raise Invalid(f"write {pair!r} as NAME=VALUE", field="--var")
    return dict(pair.split("=", 1) for pair in pairs or ())


def given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
