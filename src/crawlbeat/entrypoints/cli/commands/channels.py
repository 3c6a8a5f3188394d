"""The `channels` commands."""

from typing import TYPE_CHECKING, Annotated

import typer

from crawlbeat.entrypoints.cli import use_cases
from crawlbeat.entrypoints.cli.app import group
from crawlbeat.entrypoints.cli.database import database
from crawlbeat.entrypoints.cli.options import Limit, argument, read_hidden, text_option
from crawlbeat.entrypoints.cli.output import File, Format, Output
from crawlbeat.entrypoints.cli.terminal import say

if TYPE_CHECKING:
    from crawlbeat.application.alerts.views import NewChannel

app = group(
    """Add and test the places that alerts go to. `alerts add` says what each is told.

    \b
    Examples:
      crawlbeat channels add erp https://erp.example/hooks/prices
      crawlbeat channels add team - < slack-url.txt
      crawlbeat channels test team
    """
)

Ref = Annotated[str, argument("CHANNEL", "Its name or id.")]
_URL = "A webhook's or an Apprise URL; - asks for it, which keeps it out of the shell's history."


@app.command()
def add(
    name: Annotated[str, argument("NAME", "What to call it.")],
    url: Annotated[str, argument("URL", _URL)],
    format: Format = None,
    output: File = None,
) -> None:
    """Add a channel. Its URL is stored encrypted, and never shown again."""
    out, url = Output(format, output), checked_channel_url(url)
    with database() as db:
        added = db.write(use_cases.channels.create_channel, db.channel_kit(), name, url)
    out.done(f"Added {added['name']}. Give it a rule with: crawlbeat alerts add", added)
    tell_signing_secret(added)


@app.command("list")
def list_(format: Format = None, output: File = None) -> None:
    """List the channels, and whether each works."""
    out, columns = Output(format, output), ("name", "state", "description", "error")
    with database() as db:
        out.rows(
            db.listed(use_cases.channels.list_channels),
            (*columns, "last_success_at"),
            "No channels.",
        )


@app.command()
def edit(
    channel: Ref,
    name: Annotated[str | None, text_option("TEXT", "Its new name.")] = None,
    url: Annotated[str | None, text_option("URL", _URL, "--url")] = None,
    format: Format = None,
    output: File = None,
) -> None:
    """Rename a channel or change its URL. Waiting messages go to the new one."""
    out, url = Output(format, output), None if url is None else checked_channel_url(url)
    with database() as db:
        edited = db.write(use_cases.channels.update_channel, db.channel_kit(), channel, name, url)
    out.done(f"Saved {edited['name']}.", edited)
    tell_signing_secret(edited)


@app.command()
def test(channel: Ref) -> None:
    """Send a test message now, and wait for the answer."""
    with database() as db:
        trial = use_cases.channels.send_test(db.store, db.admin, db.channel_kit(), channel)
    say("Delivered." if trial["delivered"] else f"Not delivered: {trial['error']}")
    raise typer.Exit(0 if trial["delivered"] else 1)


@app.command()
def rotate(channel: Ref) -> None:
    """Give a webhook a new signing secret, and print it."""
    with database() as db:
        print(
            db.write(use_cases.channels.rotate_signing_secret, db.channel_kit(), channel)[
                "signing_secret"
            ]
        )


@app.command()
def deliveries(
    channel: Annotated[str | None, argument("CHANNEL", "Only this channel's.")] = None,
    limit: Limit = None,
    format: Format = None,
    output: File = None,
) -> None:
    """List the messages that were sent or are waiting, newest first."""
    out, columns = Output(format, output), ("created_at", "status", "title", "channel", "error")
    with database() as db:
        found = db.listed(use_cases.channels.list_deliveries, channel=channel)
        out.rows(out.newest(found, limit), columns, "No messages.")


@app.command()
def delete(channel: Ref) -> None:
    """Delete a channel and its rules."""
    with database() as db:
        db.write(use_cases.channels.delete_channel, channel)
    say("Deleted.")


def checked_channel_url(given: str) -> str:
    from crawlbeat.adapters.notify import check_channel_url

    check_channel_url(url := (read_hidden("URL") if given == "-" else given).strip())
    return url


def tell_signing_secret(channel: NewChannel) -> None:
    if secret := channel["signing_secret"]:
        say(f"The webhook's signing secret, shown only now: {secret}")
