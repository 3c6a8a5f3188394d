"""The `hosts` commands."""

from typing import Annotated

import typer

from crawlbeat.domain.common.errors import Invalid
from crawlbeat.entrypoints.cli import use_cases
from crawlbeat.entrypoints.cli.app import group
from crawlbeat.entrypoints.cli.database import database
from crawlbeat.entrypoints.cli.options import argument, given
from crawlbeat.entrypoints.cli.output import File, Format, Output
from crawlbeat.entrypoints.cli.terminal import warn

app = group(
    """See and set how fast each host is crawled.

    \b
    Examples:
      crawlbeat hosts list
      crawlbeat hosts set market.example --rate 10 --connections 16
    """
)


@app.command("list")
def list_(format: Format = None, output: File = None) -> None:
    """List the hosts that were crawled or given limits."""
    from crawlbeat.bootstrap import host_limits

    out, columns = Output(format, output), ("name", "rate", "connections", "is_default")
    with database() as db:
        found = db.listed(use_cases.hosts.list_hosts, host_limits(db.settings))
        out.rows(found, (*columns, "paused_until", "pause_reason", "warning"), "No hosts yet.")


@app.command("set")
def set_(
    host: Annotated[str, argument("HOST", "Its name, or a URL on it.")],
    rate: Annotated[
        float | None, typer.Option(metavar="N", help="Requests a second; 0 lifts the limit.")
    ] = None,
    connections: Annotated[int | None, typer.Option(metavar="N", help="Requests at once.")] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Follow the settings again.")] = False,
    format: Format = None,
    output: File = None,
) -> None:
    """Set a host's limits, for all sellers and runs together."""
    from crawlbeat.bootstrap import host_limits

    limits = dict.fromkeys(("rate", "connections") if reset else ())
    if not (limits := limits | given(rate=rate, connections=connections)):
        raise Invalid("give --rate, --connections or --reset")
    out = Output(format, output)
    with database() as db:
        now = db.write(use_cases.hosts.set_host_limits, host_limits(db.settings), host, **limits)
    pace = f"{now['rate']:g} requests a second" if now["rate"] else "no limit on the rate"
    out.done(f"{now['name']}: {pace}, {now['connections']} at once.", now)
    warn([now["warning"]] if now["warning"] else [])
