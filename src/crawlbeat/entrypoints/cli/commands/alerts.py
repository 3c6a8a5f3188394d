"""The `alerts` commands."""

from typing import Annotated

import typer

from crawlbeat.entrypoints.cli import use_cases
from crawlbeat.entrypoints.cli.app import group
from crawlbeat.entrypoints.cli.database import database
from crawlbeat.entrypoints.cli.options import Kinds, Seller, Timezone, argument, text_option
from crawlbeat.entrypoints.cli.output import File, Format, Output
from crawlbeat.entrypoints.cli.terminal import say

app = group(
    """Choose what each channel is told.

    \b
    Examples:
      crawlbeat alerts add team --min-drop 10
      crawlbeat alerts add team --digest 08:30 --timezone Asia/Seoul
      crawlbeat alerts add on-call --no-changes
    """
)

_TABLE = (
    "id", "channel", "seller", "kinds", "min_drop_percent", "price_below", "digest_at",
    "on_changes", "on_broken",
)  # fmt: skip


@app.command()
def add(
    channel: Annotated[str, argument("CHANNEL", "Its name or id.")],
    seller: Seller = None,
    kind: Kinds = None,
    min_drop: Annotated[
        float | None, typer.Option(metavar="PERCENT", help="Only prices that fall this much.")
    ] = None,
    price_below: Annotated[
        float | None, typer.Option(metavar="PRICE", help="Only items that cost less than this.")
    ] = None,
    digest: Annotated[str | None, text_option("HH:MM", "One message a day, at this time.")] = None,
    timezone: Timezone = None,
    changes: Annotated[bool, typer.Option(help="Tell of changes.")] = True,
    broken: Annotated[bool, typer.Option(help="Tell when a crawl breaks and recovers.")] = True,
    format: Format = None,
    output: File = None,
) -> None:
    """Add a rule. Without --seller it covers all sellers."""
    out = Output(format, output)
    with database() as db:
        rule = db.write(
            use_cases.alert_rules.create_rule,
            channel,
            seller,
            kinds=kind or (),
            min_drop_percent=min_drop,
            price_below=price_below,
            digest_at=digest,
            timezone=timezone or "UTC",
            on_changes=changes,
            on_broken=broken,
        )
    out.done(f"{rule['channel']} will hear about {rule['seller'] or 'all sellers'}.", rule)


@app.command("list")
def list_(
    channel: Annotated[str | None, text_option("NAME", "Only this channel's.")] = None,
    seller: Seller = None,
    format: Format = None,
    output: File = None,
) -> None:
    """List the rules."""
    out = Output(format, output)
    with database() as db:
        found = db.listed(use_cases.alert_rules.list_rules, channel=channel, seller=seller)
        out.rows(found, _TABLE, "No rules.")


@app.command()
def delete(rule: Annotated[str, argument("ID", "As `alerts list` shows it.")]) -> None:
    """Delete a rule."""
    with database() as db:
        db.write(use_cases.alert_rules.delete_rule, rule)
    say("Deleted.")
