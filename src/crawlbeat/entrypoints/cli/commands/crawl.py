"""The `crawl` command, which works on one run in this process until it ends."""

import gc
import threading
from shlex import quote
from typing import TYPE_CHECKING, Annotated

import typer

from crawlbeat.domain.common.errors import Invalid, NotFound
from crawlbeat.entrypoints.cli.commands.catalogue import print_items
from crawlbeat.entrypoints.cli.database import Database, database
from crawlbeat.entrypoints.cli.options import ShopUrl, WorkflowFile, workflow_or_name
from crawlbeat.entrypoints.cli.output import File, Format, Output
from crawlbeat.entrypoints.cli.terminal import progress, say

if TYPE_CHECKING:
    from crawlbeat.application.unit_of_work import Transaction
    from crawlbeat.domain.accounts.users import User
    from crawlbeat.domain.execution.run import Run

_POLL_SECONDS, _LAST_POLL_SECONDS = 0.2, 0.015
_MAX_UNREAD = 3


def crawl(
    url: ShopUrl,
    workflow: WorkflowFile = None,
    rate: Annotated[
        float | None, typer.Option(metavar="N", help="Requests a second; 0 lifts the limit.")
    ] = None,
    concurrency: Annotated[
        int | None, typer.Option(min=1, max=1000, metavar="N", help="Requests at once.")
    ] = None,
    max_pages: Annotated[
        int | None, typer.Option(min=1, max=10**8, metavar="N", help="Stop after N pages.")
    ] = None,
    format: Format = None,
    output: File = None,
) -> None:
    """Crawl a shop now, wait, and print its items.

    The same URL again is the same seller, and an interrupted crawl goes on where it stopped.

    \b
    Examples:
      crawlbeat crawl https://shop.example
      crawlbeat crawl https://shop.example --workflow recipe.yaml -o items.xlsx
    """
    from crawlbeat.application.catalogue.ports import ItemFilter
    from crawlbeat.application.crawling.foreground import begin_crawl
    from crawlbeat.application.crawling.hosts import FASTEST_RATE, SLOWEST_RATE
    from crawlbeat.domain.accounts.scope import OwnerScope
    from crawlbeat.domain.catalogue.seller import checked_seller
    from crawlbeat.domain.execution.run import ENDED_WELL, RunOptions

    url, out, recipe = checked_seller(url).url, Output(format, output), workflow_or_name(workflow)
    if rate and not SLOWEST_RATE <= rate <= FASTEST_RATE:
        raise Invalid(f"give 0 for no limit, or {SLOWEST_RATE} to {FASTEST_RATE:,}", field="--rate")
    limits = RunOptions(rate=rate, connections=concurrency, max_pages=max_pages)
    with database() as db:
        run, is_resumed = db.write(
            lambda tx, admin: begin_crawl(tx, admin, url, db.workflow_id(tx, recipe), limits)
        )
        if is_resumed:
            say(f"Going on with the interrupted crawl, after {run.total('done'):,} tasks.")
        run = work_on(db, run, "the same command goes on from here")
        try:
            # After a failure the stored items are from an earlier crawl, so do not print them.
            if any(state.crawl and state.status in ENDED_WELL for state in run.steps.values()):
                print_items(db, ItemFilter(OwnerScope(run.user_id), seller_id=run.seller_id), out)
        finally:
            report_coverage(run)
            report_ending(run)


def work_on(db: Database, run: Run, how_to_go_on: str) -> Run:
    """Works on this run's tasks only, until it ends. Ctrl-C returns them to the queue."""
    from crawlbeat.bootstrap import build_engine
    from crawlbeat.domain.execution.run import OPEN
    from crawlbeat.domain.execution.task import HOST_LANE
    from crawlbeat.entrypoints.serving import running, stop_on_signals

    engine = build_engine(db.settings, db.store, ["worker"], only_run=run.id)
    gc.freeze()  # the libraries are loaded now, and no collection need go through them
    moved_on = threading.Event()
    # A task that is not a page means that the run is nearly over, so check it at once.
    db.store.listeners.append(lambda lane: None if lane.startswith(HOST_LANE) else moved_on.set())
    with (
        stop_on_signals() as stop,
        running(engine, db.settings.shutdown_seconds),
        progress("Crawling" if run.seller_id else "Running") as report,
    ):
        while run.status in OPEN and not stop.is_asked and engine.is_alive:
            waiting = sum(state.open for state in run.steps.values())
            done, failed = run.total("done"), run.total("failed")
            remark = f"{done + failed:,} of {done + failed + waiting:,}"
            report(
                done + failed, done + failed + waiting, remark + f", {failed} failed" * bool(failed)
            )
            if moved_on.wait(_POLL_SECONDS if waiting > 1 else _LAST_POLL_SECONDS):
                moved_on.clear()
            run = _as_it_is_now(db, run)
    if run.status in OPEN:
        say(f"Interrupted. Nothing is lost: {how_to_go_on}.")
        raise typer.Exit(1)
    if db.read(_alerts_wait):
        say("Alerts are waiting, and only a server sends them. Start one: crawlbeat serve")
    return run


def report_coverage(run: Run) -> None:
    from crawlbeat.application.catalogue.coverage import of_steps

    for pages in of_steps(run.steps.values()):
        if pages.found:
            counts = f"{pages.found:,} found, {pages.read:,} read, {pages.unread:,} unread"
            say(f"Product pages: {counts}.")
        for page in pages.unread_pages[:_MAX_UNREAD]:
            say(f"  {page.url}: {page.reason}")
        if pages.unread > _MAX_UNREAD and run.seller:
            say(f"For the others: crawlbeat sellers unread {quote(run.seller.name)}")
        if pages.other_markets:
            say(f"Other languages and currencies, not crawled: {', '.join(pages.other_markets)}.")


def report_ending(run: Run) -> None:
    """Exits with 1 unless the run was completed."""
    from crawlbeat.domain.common.text import counted

    if run.status != "completed":
        say(f"The run {'was' if run.status != 'failed' else 'has'} {run.status}: {run.error}")
        say(f"For more: crawlbeat runs show {run.uuid}")
        raise typer.Exit(1)
    found = [counted(run.total(f"{noun}s"), noun) for noun in ("page", "item", "change")]
    summary = f": {', '.join(found)}" if run.total("pages") else ""
    say(f"Completed in {(run.duration_ms or 0) / 1000:.1f} s{summary}.")


def _alerts_wait(tx: Transaction, admin: User) -> bool:
    from crawlbeat.application.alerts.channels import list_deliveries
    from crawlbeat.application.health import missing_roles

    newest = list_deliveries(tx, admin, limit=1)["items"]
    return any(each["status"] == "waiting" for each in newest) and "worker" in missing_roles(tx)


def _as_it_is_now(db: Database, run: Run) -> Run:
    from crawlbeat.domain.common.errors import Unavailable

    try:
        found = db.store.read(lambda tx: tx.run_queries.find([run.id]))
    except Unavailable:  # the worker logs the outage and waits for it to end
        return run
    if not found:
        raise NotFound("the run was deleted")
    return found[0]
