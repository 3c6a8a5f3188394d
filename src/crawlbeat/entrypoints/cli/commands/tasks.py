"""The `tasks` commands."""

from typing import Annotated

import typer

from crawlbeat.entrypoints.cli import use_cases
from crawlbeat.entrypoints.cli.app import group
from crawlbeat.entrypoints.cli.database import database
from crawlbeat.entrypoints.cli.options import Limit, Schedule, Seller, argument, text_option
from crawlbeat.entrypoints.cli.output import File, Format, Output
from crawlbeat.entrypoints.cli.terminal import say, warn


def resend() -> None:
    """Send again the tasks whose message the broker refused.

    Their runs are retried, which also repeats the other tasks that failed in them.
    """
    from crawlbeat.application.runs.tasks import resend_undeliverable
    from crawlbeat.domain.common.text import counted

    with database() as db:
        result = resend_undeliverable(db.store, db.admin)
    say(f"Put {counted(result.count, 'task')} back into the outbox.")
    warn(result.left)
    if result.left:
        raise typer.Exit(1)


app = group(
    """Look at the single requests and steps of runs.

    \b
    Example:
      crawlbeat tasks list --seller Fernway --status failed
    """
)


@app.command("list")
def list_(
    schedule: Schedule = None,
    run: Annotated[str | None, text_option("ID", "Only this run's.")] = None,
    seller: Seller = None,
    status: Annotated[
        str | None, text_option("STATUS", "Such as waiting, success or failed.", "--status")
    ] = None,
    limit: Limit = None,
    format: Format = None,
    output: File = None,
) -> None:
    """List tasks, newest first."""
    out, columns = Output(format, output), ("id", "status", "request_url", "error", "kind")
    with database() as db:
        found = db.listed(use_cases.tasks.list_tasks, schedule, run, seller, status)
        out.rows(out.newest(found, limit), (*columns, "updated_at"), "No tasks.")


@app.command()
def show(
    task: Annotated[str, argument("ID", "As `tasks list` shows it.")],
    format: Format = None,
    output: File = None,
) -> None:
    """Show one task."""
    out = Output(format, output)
    with database() as db:
        out.record(db.read(use_cases.tasks.read_task, task))


app.command()(resend)
