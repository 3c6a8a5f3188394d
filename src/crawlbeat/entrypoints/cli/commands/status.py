"""The `status` command."""

import typer

from crawlbeat.entrypoints.cli.database import database
from crawlbeat.entrypoints.cli.output import File, Format, Output


def status(format: Format = None, output: File = None) -> None:
    """Say in words what is wrong, if anything. It exits with 1 when something is.

    \b
    Example:
      crawlbeat status || echo "crawlbeat needs you"
    """
    from crawlbeat.application.health import health
    from crawlbeat.entrypoints.cli.layout import table_lines

    out = Output(format, output)
    with database() as db:
        found = db.read(health, host_rate=db.settings.host_rate)
    if out.format == "table":
        instances = list(table_lines(found["instances"], ("roles", "up_since", "name"), None))
        out.lines([*(found["problems"] or ["All is well."]), *[""] * bool(instances), *instances])
    else:
        out.record(found)
    raise typer.Exit(0 if found["ok"] else 1)
