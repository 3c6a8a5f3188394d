"""The `tasks` commands."""

from typing import Annotated

import typer

from crawlbeat.domain.common.text import counted
from crawlbeat.entrypoints.cli import use_cases
from crawlbeat.entrypoints.cli.app import group
from crawlbeat.entrypoints.cli.database import database
from crawlbeat.entrypoints.cli.options import Limit, Schedule, Seller, argument, text_option
from crawlbeat.entrypoints.cli.output import File, Format, Output
from crawlbeat.entrypoints.cli.terminal import say, warn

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
    """Show one task and its outbox row."""
    out = Output(format, output)
    with database() as db:
        found = db.read(use_cases.tasks.read_task, task)
        message = db.read(use_cases.tasks.read_outbox_message, task)
    out.record({**found, "outbox": message})


@app.command()
def outbox(
    limit: Annotated[int, typer.Option(min=1, max=100_000, metavar="N", help="At most N.")] = 50,
    format: Format = None,
    output: File = None,
) -> None:
    """List the messages that wait in the outbox, oldest first."""
    out, columns = Output(format, output), ("task_id", "retry_count", "created_at")
    with database() as db:
        pending = db.read(use_cases.tasks.list_pending_messages, limit)
    out.rows(pending, columns, "The outbox is empty.")


@app.command()
def resend() -> None:
    """Send again the tasks whose message the broker refused.

    Their runs are retried, which also repeats the other tasks that failed in them.
    """
    with database() as db:
        result = use_cases.tasks.resend_undeliverable(db.store, db.admin)
    say(f"Put {counted(result.count, 'task')} back into the outbox.")
    warn(result.left)
    if result.left:
        raise typer.Exit(1)
