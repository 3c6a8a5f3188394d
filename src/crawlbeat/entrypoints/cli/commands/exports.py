"""The `exports` commands."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from crawlbeat.domain.common.errors import Invalid
from crawlbeat.entrypoints.cli import use_cases
from crawlbeat.entrypoints.cli.app import group
from crawlbeat.entrypoints.cli.database import database
from crawlbeat.entrypoints.cli.options import Limit, Seller, argument, text_option
from crawlbeat.entrypoints.cli.output import File, Format, Output, checked_file, writing

app = group(
    """List and download the files that export steps wrote.

    \b
    Examples:
      crawlbeat exports list --seller Fernway
      crawlbeat exports get ID -o items.xlsx
    """
)


@app.command("list")
def list_(
    seller: Seller = None,
    run: Annotated[str | None, text_option("ID", "Only this run's.")] = None,
    limit: Limit = None,
    format: Format = None,
    output: File = None,
) -> None:
    """List the files that are still kept, newest first."""
    out, columns = Output(format, output), ("id", "filename", "rows", "created_at", "expires_at")
    with database() as db:
        found = db.listed(use_cases.exports.list_exports, seller=seller, run=run)
        out.rows(out.newest(found, limit), columns, "No exports.")


@app.command()
def get(
    export: Annotated[str, argument("ID", "As `exports list` shows it.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Where to save it.")
    ] = None,
) -> None:
    """Download a file as it was written."""
    target = checked_file(output)
    with database() as db:
        found, content = use_cases.exports.download(db.store, db.admin, export)
        if not target and sys.stdout.isatty():
            raise Invalid(f"name a file, as in -o {found['filename']}")
        with writing(target) as file:
            file.writelines(content)
