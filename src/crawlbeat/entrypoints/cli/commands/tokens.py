"""The `token` and `tokens` commands."""

from typing import Annotated

import typer

from crawlbeat.entrypoints.cli import use_cases
from crawlbeat.entrypoints.cli.app import group
from crawlbeat.entrypoints.cli.database import database
from crawlbeat.entrypoints.cli.options import argument, text_option
from crawlbeat.entrypoints.cli.output import File, Format, Output
from crawlbeat.entrypoints.cli.terminal import say

app = group(
    """Make, list and revoke API tokens.

    \b
    Examples:
      crawlbeat tokens add --name prometheus --metrics
      crawlbeat tokens list
    """
)


@app.command("add")
def token(
    user: Annotated[str | None, text_option("EMAIL", "Whose; else the first admin's.")] = None,
    name: Annotated[str, text_option("TEXT", "What it is for.")] = "command line",
    days: Annotated[
        int | None, typer.Option(metavar="N", help="Let it expire; else it lasts until revoked.")
    ] = None,
    metrics: Annotated[bool, typer.Option("--metrics", help="Good for /metrics only.")] = False,
) -> None:
    """Print a new API token and nothing else.

    \b
    Examples:
      curl -H "Authorization: Bearer $(crawlbeat token)" localhost:8000/api/v1/sellers
      crawlbeat token --user analyst@example.com --days 90
    """
    with database() as db:
        made = db.write(
            use_cases.tokens.create_token,
            db.signer(),
            name,
            "metrics" if metrics else "full",
            days,
            user,
        )
    print(made["token"])


@app.command("list")
def list_(format: Format = None, output: File = None) -> None:
    """List the tokens. Their values are not stored, so they cannot be shown again."""
    from crawlbeat.application.accounts.users import list_users

    out = Output(format, output)
    with database() as db:
        emails = {user["id"]: user["email"] for user in db.listed(list_users)}
        rows = (
            {**row, "user": emails.get(row["user_id"])}
            for row in db.listed(use_cases.tokens.list_tokens)
        )
        out.rows(rows, ("id", "name", "user", "scope", "expires_at", "created_at"), "No tokens.")


@app.command()
def revoke(token_id: Annotated[str, argument("ID", "As `tokens list` shows it.")]) -> None:
    """End a token at once."""
    with database() as db:
        db.write(use_cases.tokens.revoke_token, token_id)
    say("Revoked.")
