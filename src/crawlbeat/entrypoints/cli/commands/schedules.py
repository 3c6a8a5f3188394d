"""The `schedules` and `next` commands."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, Any

import typer

from crawlbeat.domain.common.errors import Invalid
from crawlbeat.domain.common.text import counted
from crawlbeat.entrypoints.cli import use_cases
from crawlbeat.entrypoints.cli.app import group
from crawlbeat.entrypoints.cli.commands.runs import RUN_TABLE, RunStatus
from crawlbeat.entrypoints.cli.database import database
from crawlbeat.entrypoints.cli.options import (
    Limit,
    Search,
    Seller,
    Timezone,
    WorkflowFile,
    argument,
    text_option,
    workflow_or_name,
)
from crawlbeat.entrypoints.cli.output import File, Format, Output
from crawlbeat.entrypoints.cli.schedule_options import spec_of, with_spec_options
from crawlbeat.entrypoints.cli.terminal import say

if TYPE_CHECKING:
    from crawlbeat.application.schedules.views import ScheduleView

app = group(
    """Add, change, pause and trigger schedules.

    \b
    Examples:
      crawlbeat schedules add --seller Fernway --cron "0 9 * * 1-5" --name mornings
      crawlbeat schedules edit mornings --timezone Asia/Seoul --timeout 30m
      crawlbeat schedules history mornings
    """
)

Ref = Annotated[str, argument("SCHEDULE", "Its name or id, or its seller if that has no other.")]


@app.command()
@with_spec_options
def add(
    workflow: WorkflowFile = None,
    format: Format = None,
    output: File = None,
    **options: Any,
) -> None:
    """Add a schedule. Without --workflow it runs the automatic crawl.

    \b
    Examples:
      crawlbeat schedules add --seller Fernway --every 6h --jitter 10m
      crawlbeat schedules add --workflow report.yaml --at 2030-03-01T09:00 --timezone Asia/Seoul
    """
    from crawlbeat.domain.scheduling.spec import new_schedule

    spec = spec_of(**options)
    if "trigger_type" not in spec:
        raise Invalid("say when it fires, with --every, --cron or --at")
    new_schedule({k: v for k, v in spec.items() if k != "seller_id"}, datetime.now(UTC))
    out, recipe = Output(format, output), workflow_or_name(workflow)
    with database() as db:
        added = db.write(
            lambda tx, admin: use_cases.schedules.create_schedule(
                tx, admin, spec | {"workflow_id": db.workflow_id(tx, recipe)}
            )
        )
        out.done(f"Added {_described(added)}", added)
        db.warn_if_no_server()


@app.command()
@with_spec_options
def edit(
    schedule: Ref,
    workflow: WorkflowFile = None,
    format: Format = None,
    output: File = None,
    **options: Any,
) -> None:
    """Change what you name, and nothing else. The word none lifts a limit.

    \b
    Examples:
      crawlbeat schedules edit mornings --every 2h
      crawlbeat schedules edit mornings --max-runs none --exclude 2030-12-25
    """
    spec = spec_of(**options)
    out, recipe = Output(format, output), workflow_or_name(workflow)
    with database() as db:
        schedule = db.read(use_cases.shortcuts.resolve_schedule, schedule)
        edited = db.write(
            lambda tx, admin: use_cases.schedules.update_schedule(
                tx,
                admin,
                schedule,
                spec | ({"workflow_id": db.workflow_id(tx, recipe)} if recipe else {}),
            )
        )
    out.done(f"Saved {_described(edited)}", edited)


@app.command("list")
def list_(
    workflow: Annotated[str | None, text_option("NAME", "Only this workflow's.")] = None,
    seller: Seller = None,
    active: Annotated[
        bool | None, typer.Option("--active/--inactive", help="Only those that will fire, or not.")
    ] = None,
    search: Search = None,
    format: Format = None,
    output: File = None,
) -> None:
    """List the schedules."""
    out = Output(format, output)
    columns = ("name", "state", "trigger_description", "next_run_at", "timezone", "run_count", "id")
    with database() as db:
        found = db.listed(
            use_cases.schedules.list_schedules, workflow, seller, active, search=search
        )
        out.rows(found, columns, "No schedules.")


@app.command()
def show(schedule: Ref, format: Format = None, output: File = None) -> None:
    """Show a schedule, its statistics and its next firings."""
    out = Output(format, output)
    with database() as db:
        schedule = db.read(use_cases.shortcuts.resolve_schedule, schedule)
        firings = db.read(use_cases.schedules.preview_schedule, schedule)["firings"]
        found = db.read(use_cases.schedules.read_schedule, schedule)
        is_busy = db.read(use_cases.tasks.has_unfinished_tasks, schedule)
    record = {**found, "has_unfinished_tasks": is_busy, "firings": firings}
    out.record(record, firings=(firings, ("local",)))


@app.command()
def pause(schedule: Ref, format: Format = None, output: File = None) -> None:
    """Stop a schedule from firing. Runs under way go on."""
    out = Output(format, output)
    with database() as db:
        schedule = db.read(use_cases.shortcuts.resolve_schedule, schedule)
        paused = db.write(use_cases.schedule_control.pause_schedule, schedule)
    out.done(_described(paused), paused)


@app.command()
def resume(schedule: Ref, format: Format = None, output: File = None) -> None:
    """Let a paused schedule fire again, counting from now."""
    out = Output(format, output)
    with database() as db:
        schedule = db.read(use_cases.shortcuts.resolve_schedule, schedule)
        resumed = db.write(use_cases.schedule_control.resume_schedule, schedule)
    out.done(_described(resumed), resumed)


@app.command()
def trigger(schedule: Ref, format: Format = None, output: File = None) -> None:
    """Start a run now."""
    out = Output(format, output)
    with database() as db:
        schedule = db.read(use_cases.shortcuts.resolve_schedule, schedule)
        run = db.write(use_cases.schedule_control.trigger_schedule, schedule)
        out.done(f"Started run {run['id']}.", run)
        db.warn_if_no_server()


@app.command()
def backfill(
    schedule: Ref,
    start: Annotated[str, text_option("TIME", "The range's start, in the schedule's zone.")],
    end: Annotated[str, text_option("TIME", "Its end, which counts too.")],
    format: Format = None,
    output: File = None,
) -> None:
    """Run once for each due time of a past range, one after another.

    \b
    Example:
      crawlbeat schedules backfill mornings --start 2026-03-01 --end 2026-03-08
    """
    out = Output(format, output)
    with database() as db:
        schedule = db.read(use_cases.shortcuts.resolve_schedule, schedule)
        made = db.write(use_cases.schedule_control.backfill_schedule, schedule, start, end)
        say(f"Queued {counted(len(made), 'run')}.")
        out.rows(made, RUN_TABLE, "The range holds no due time.")
        db.warn_if_no_server()


@app.command()
def history(
    schedule: Ref,
    status: RunStatus = None,
    limit: Limit = None,
    format: Format = None,
    output: File = None,
) -> None:
    """List a schedule's runs, newest first."""
    out = Output(format, output)
    columns = ("id", "status", "scheduled_for", "duration_ms", "error", "origin")
    with database() as db:
        schedule = db.read(use_cases.shortcuts.resolve_schedule, schedule)
        found = db.listed(use_cases.runs.list_runs, schedule, status=status)
        out.rows(out.newest(found, limit), columns, "No runs.")


@app.command()
def delete(
    schedule: Ref,
    hard: Annotated[
        bool, typer.Option("--hard", help="Also cancel its runs under way, and leave no row.")
    ] = False,
) -> None:
    """Delete a schedule. The seller and its catalogue stay."""
    with database() as db:
        schedule = db.read(use_cases.shortcuts.resolve_schedule, schedule)
        db.write(use_cases.schedule_control.delete_schedule, schedule, hard)
    say("Deleted.")


def _described(schedule: ScheduleView) -> str:
    from crawlbeat.entrypoints.cli.layout import local_time

    at = schedule["next_run_at"]
    state = f"fires next at {local_time(at)}" if at else f"is {schedule['state']}"
    return f'"{schedule["name"]}". {schedule["trigger_description"]}. It {state}.'


def next_firings(
    expression: Annotated[str, argument("EXPR", "A cron expression, in quotes.")],
    timezone: Timezone = None,
    after: Annotated[
        str | None, text_option("TIME", "Count from this time; in the zone if it has no offset.")
    ] = None,
    count: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="How many.")] = 5,
    format: Format = None,
    output: File = None,
) -> None:
    """Describe a cron expression, and show when it fires next.

    \b
    Examples:
      crawlbeat next "0 9 * * 1-5" --timezone Asia/Seoul
      crawlbeat next "30 2 * * *" --timezone Europe/Berlin --after 2027-03-27 --count 3
    """
    from crawlbeat.application.schedules.views import preview
    from crawlbeat.domain.common.time import parse_moment
    from crawlbeat.domain.scheduling.spec import typed_timing

    out, start = Output(format, output), datetime.now(UTC)
    if after is not None:
        start = parse_moment(after, start, timezone or "UTC", "--after")
    try:
        found = preview(typed_timing(None, expression, timezone), start, count)
    except Invalid as error:
        error.field = None if error.field == "cron_expression" else error.field
        raise
    say(f"{found['description']} ({found['timezone']})")
    rows = [
        {**each, "day": f"{datetime.fromisoformat(each['local']):%A}", "utc": each["at"]}
        if out.format == "table"
        else each
        for each in found["firings"]
    ]
    out.rows(rows, ("day", "local", "utc") if out.format == "table" else ("at", "local"))
