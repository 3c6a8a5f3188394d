"""The `demo` command, which watches a sample shop from a temporary home."""

import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import UTC, datetime
from ipaddress import ip_network
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from crawlbeat.domain.common.errors import Invalid, Unavailable
from crawlbeat.entrypoints import serving
from crawlbeat.entrypoints.cli.commands.catalogue import CHANGE_TABLE
from crawlbeat.entrypoints.cli.database import Database, database
from crawlbeat.entrypoints.cli.output import File, Format, Output
from crawlbeat.entrypoints.cli.terminal import say

if TYPE_CHECKING:
    from crawlbeat.demo import SampleShop
    from crawlbeat.domain.execution.run import Run

_NAME = "Fernway Outfitters"


def demo(
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="The dashboard's; 0 is any free one.")
    ] = 0,
    once: Annotated[
        bool, typer.Option("--once", help="Crawl twice, print the changes and exit.")
    ] = False,
    format: Format = None,
    output: File = None,
) -> None:
    """Serve a sample shop whose prices move, watch it, and print the changes as they come.

    It ignores your settings and data, and leaves nothing behind.

    \b
    Examples:
      crawlbeat demo
      crawlbeat demo --once
    """
    from crawlbeat.application.accounts import tokens
    from crawlbeat.application.catalogue import imports
    from crawlbeat.demo import SampleShop
    from crawlbeat.domain.scheduling.spec import typed_timing
    from crawlbeat.settings import Settings

    out = Output(format, output)
    if not once and (output or out.format in ("csv", "xlsx")):
        raise Invalid("a file needs an end; add --once")
    with ExitStack() as stack:
        stop = stack.enter_context(serving.stop_on_signals())
        listener = None if once else stack.enter_context(serving.listen(serving.DEFAULT_HOST, port))
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="crawlbeat-demo-")))
        # Unlike the constructor, this does not read the environment.
        settings = Settings.model_construct(
            home=home, allow_networks=[ip_network("127.0.0.1")], host_rate=50
        )
        db = stack.enter_context(database(settings))
        shop = stack.enter_context(SampleShop())
        failures: list[BaseException] = []

        def narrate() -> None:
            try:
                timing = typed_timing("2s" if once else "5s")
                db.write(imports.watch, shop.url, timing, name=_NAME, host_rate=0, at_once=True)
                for changes in _rounds(db, shop, stop):
                    _print(changes, out)
                    if once:
                        break
            except BaseException as error:
                failures.append(error)
            stop.is_asked = True

        narrator = threading.Thread(target=narrate, daemon=True)

        def begin() -> None:
            say(f"Watching {_NAME}, a sample shop at {shop.url}")
            if listener:
                token = db.write(tokens.create_link, db.signer())
                link = serving.sign_in_link(serving.address_of(listener), token)
                say(f"Open the dashboard with this link, and stop with Ctrl-C:\n{link}\n")
            narrator.start()

        roles = ("scheduler", "worker") if once else serving.ROLES
        serving.serve(settings, db.store, roles, listener, stop, begin)
        narrator.join()
        if failures:
            raise failures[0]


def _rounds(db: Database, shop: SampleShop, stop: serving.Stop) -> Iterator[list[Any]]:
    """Changes the shop after each crawl, and yields the changes that the next crawl finds."""
    from crawlbeat.application.catalogue.queries import list_changes

    if not (first := _crawl_after(db, datetime.fromtimestamp(0, UTC), stop)):
        return
    say(f"The first crawl found {first.total('items')} items. Now the shop changes.")
    cursor = None
    while True:
        shop.advance()
        if not _crawl_after(db, datetime.now(UTC), stop):
            return
        page = db.read(list_changes, 1000, cursor)
        cursor = page["resume_cursor"]
        yield page["items"]


def _crawl_after(db: Database, moment: datetime, stop: serving.Stop) -> Run | None:
    from crawlbeat.domain.accounts.scope import ALL_OWNERS

    while not stop.is_asked:
        for run in db.store.read(lambda tx: tx.run_queries.newest(ALL_OWNERS, 5)):
            if run.started_at and run.started_at > moment and run.finished_at:
                if run.status == "failed":
                    raise Unavailable(f"the sample shop's crawl failed: {run.error}")
                if run.status == "completed":
                    return run
        time.sleep(0.05)
    return None


def _print(changes: list[Any], out: Output) -> None:
    from crawlbeat.application.catalogue.exports import CHANGE_COLUMNS

    if out.format == "table":
        say("")
    out.rows(changes, CHANGE_TABLE, "No changes.", lambda: CHANGE_COLUMNS)
