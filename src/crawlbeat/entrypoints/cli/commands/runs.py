"""The `runs` commands."""

from typing import TYPE_CHECKING, Annotated

from crawlbeat.entrypoints.cli import use_cases
from crawlbeat.entrypoints.cli.app import group
from crawlbeat.entrypoints.cli.database import Database, database
from crawlbeat.entrypoints.cli.options import Limit, Schedule, Seller, argument, text_option
from crawlbeat.entrypoints.cli.output import File, Format, Output

if TYPE_CHECKING:
    from crawlbeat.application.runs.views import RunView

app = group(
    """List, cancel and retry runs.

    \b
    Examples:
      crawlbeat runs list --status failed
      crawlbeat runs retry ID
    """
)

RUN_TABLE = ("id", "status", "seller", "scheduled_for", "duration_ms", "error", "workflow")

Ref = Annotated[str, argument("ID", "As `runs list` shows it.")]
RunStatus = Annotated[
    str | None, text_option("STATUS", "Such as running, completed, partial or failed.", "--status")
]


@app.command("list")
def list_(
    schedule: Schedule = None,
    workflow: Annotated[str | None, text_option("NAME", "Only this workflow's.")] = None,
    seller: Seller = None,
    status: RunStatus = None,
    limit: Limit = None,
    format: Format = None,
    output: File = None,
) -> None:
    """List runs, newest first."""
    out = Output(format, output)
    with database() as db:
        found = db.listed(use_cases.runs.list_runs, schedule, workflow, seller, status)
        out.rows(out.newest(found, limit), RUN_TABLE, "No runs.")


@app.command()
def show(run: Ref, format: Format = None, output: File = None) -> None:
    """Show a run, its steps, its failed tasks by reason, and its unread product pages."""
    out = Output(format, output)
    with database() as db:
        print_run(db, db.read(use_cases.runs.read_run, run), out)


@app.command()
def cancel(run: Ref, format: Format = None, output: File = None) -> None:
    """Stop a run."""
    out = Output(format, output)
    with database() as db:
        out.done("Cancelled.", db.write(use_cases.runs.cancel_run, run))


@app.command()
def retry(run: Ref, format: Format = None, output: File = None) -> None:
    """Repeat only what failed or was cancelled."""
    out = Output(format, output)
    with database() as db:
        out.done("The run is under way again.", db.write(use_cases.runs.retry_run, run))
        db.warn_if_no_server()


@app.command()
def accept(run: Ref, format: Format = None, output: File = None) -> None:
    """Believe a suspect crawl, in which most products vanished or changed tenfold."""
    out = Output(format, output)
    with database() as db:
        out.done(
            "Accepted; the catalogue will follow it.", db.write(use_cases.runs.accept_run, run)
        )
        db.warn_if_no_server()


def print_run(db: Database, run: RunView, out: Output) -> None:
    from crawlbeat.application.catalogue.coverage import run_coverage

    failures = db.read(use_cases.runs.run_failures, run["id"])
    pages = db.read(run_coverage, run["id"])
    unread, markets = pages["unread_pages"], pages["other_markets"]
    out.record(
        {**run, "other_markets": markets, "failures": failures, "unread": unread},
        steps=(run["steps"], ("name", "kind", "status", "finished_at", "error")),
        failures=(failures, ("count", "step", "error_class", "error", "example_url")),
        unread=(unread, ("url", "reason")),
    )
