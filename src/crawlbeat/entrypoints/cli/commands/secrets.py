"""The `secrets` commands."""

from typing import Annotated

from crawlbeat.entrypoints.cli import use_cases
from crawlbeat.entrypoints.cli.app import group
from crawlbeat.entrypoints.cli.database import database
from crawlbeat.entrypoints.cli.options import argument, read_hidden
from crawlbeat.entrypoints.cli.output import File, Format, Output
from crawlbeat.entrypoints.cli.terminal import say

app = group(
    """Store the values that workflows use as {secrets.NAME}.

    \b
    Examples:
      crawlbeat secrets set erp_key
      crawlbeat secrets set erp_key < key.txt
    """
)

Name = Annotated[str, argument("NAME", "Letters, digits, hyphens and underscores.")]


@app.command("set")
def set_(name: Name) -> None:
    """Store a secret, typed at a prompt or read from standard input."""
    value = read_hidden("Value")
    with database() as db:
        db.write(use_cases.secrets.set_secret, db.vault(), name, value)
    say(f"Stored {name}.")


@app.command("list")
def list_(format: Format = None, output: File = None) -> None:
    """List the names. Values are never shown."""
    out = Output(format, output)
    with database() as db:
        out.rows(db.listed(use_cases.secrets.list_secrets), ("name", "updated_at"), "No secrets.")


@app.command()
def delete(name: Name) -> None:
    """Delete a secret."""
    with database() as db:
        db.write(use_cases.secrets.delete_secret, name)
    say("Deleted.")
