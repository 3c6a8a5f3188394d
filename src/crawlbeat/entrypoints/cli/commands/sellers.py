"""The `sellers` commands."""

from typing import TYPE_CHECKING, Annotated

import typer

from crawlbeat.domain.common.errors import Invalid
from crawlbeat.domain.common.text import counted
from crawlbeat.entrypoints.cli import use_cases
from crawlbeat.entrypoints.cli.app import group
from crawlbeat.entrypoints.cli.database import database
from crawlbeat.entrypoints.cli.options import (
    Cron,
    Every,
    Search,
    ShopUrl,
    Timezone,
    Variables,
    WorkflowFile,
    argument,
    checked_timing,
    read_file,
    text_option,
    variables_of,
    workflow_or_name,
)
from crawlbeat.entrypoints.cli.output import File, Format, Output
from crawlbeat.entrypoints.cli.terminal import progress, say, warn

if TYPE_CHECKING:
    from crawlbeat.application.catalogue.views import Imported, SellerView
    from crawlbeat.application.unit_of_work import Transaction
    from crawlbeat.domain.accounts.users import User

app = group(
    """Add, import, list and change sellers.

    \b
    Examples:
      crawlbeat sellers add https://shop.example --name Fernway --var code=00731
      crawlbeat sellers import sellers.xlsx --every 6h
      crawlbeat sellers list
    """
)

Ref = Annotated[str, argument("SELLER", "Its name, URL or id.")]
Name = Annotated[str | None, text_option("TEXT", "What to call it.")]


@app.command()
def add(
    url: ShopUrl,
    name: Name = None,
    var: Variables = None,
    format: Format = None,
    output: File = None,
) -> None:
    """Add a seller, without a schedule."""
    from crawlbeat.domain.catalogue.seller import checked_seller

    new, out = checked_seller(url, name, variables_of(var)), Output(format, output)
    with database() as db:
        out.done(
            f"Added {new.name}.", db.write(use_cases.sellers.create_seller, url, name, new.vars)
        )


@app.command("import")
def import_(
    file: Annotated[
        str, argument("FILE", "CSV, TSV, XLSX or a list of URLs; - is standard input.")
    ],
    every: Every = None,
    cron: Cron = None,
    timezone: Timezone = None,
    workflow: WorkflowFile = None,
    encoding: Annotated[
        str | None, text_option("NAME", "If the file is not UTF-8 or UTF-16, such as cp949.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would happen, and store nothing.")
    ] = False,
    format: Format = None,
    output: File = None,
) -> None:
    """Add or update sellers from a file, and schedule them.

    The columns are url and, if you like, name. Any others become the seller's variables. Nothing is
    stored while a row is wrong, and importing twice adds nothing.

    \b
    Examples:
      crawlbeat sellers import sellers.csv --every 6h --dry-run
      crawlbeat sellers import sellers.xlsx --cron "0 3 * * *" --workflow marketplace-api
    """
    from crawlbeat.adapters.files.sellers.reader import read_sellers
    from crawlbeat.adapters.files.sellers.rows import MAX_FILE_BYTES

    out, recipe = Output(format, output), workflow_or_name(workflow)
    is_scheduled = any(each is not None for each in (every, cron, timezone, workflow))
    timing = checked_timing(every, cron, timezone) if is_scheduled else None
    try:
        listed = read_sellers(read_file(file, MAX_FILE_BYTES), file, encoding)
    except Invalid as error:
        error.field = file if error.field == "file" else error.field
        raise
    with database() as db:
        functions = () if recipe is None or isinstance(recipe, str) else db.functions()
        with progress(f"Importing {counted(len(listed), 'seller')}"):
            report = use_cases.imports.import_sellers(
                db.store,
                db.admin,
                listed,
                timing,
                recipe,
                dry_run,
                host_rate=db.settings.host_rate,
                known_functions=functions,
            )
        out.done(_summary(report, is_scheduled), report)
        warn(report["warnings"])
        if timing and not dry_run:
            db.warn_if_no_server()


@app.command("list")
def list_(search: Search = None, format: Format = None, output: File = None) -> None:
    """List the sellers, and how each is doing."""
    out = Output(format, output)
    columns = ("name", "state", "item_count", "last_crawl_at", "next_crawl_at", "status", "url")
    with database() as db:
        empty = "No sellers. Add one: crawlbeat watch URL --every 6h"
        out.rows(db.listed(use_cases.sellers.list_sellers, search), columns, empty)


@app.command()
def unread(seller: Ref, format: Format = None, output: File = None) -> None:
    """List the product pages from which its last crawl read no product, or no price."""
    from crawlbeat.application.catalogue.coverage import seller_coverage

    out = Output(format, output)
    with database() as db:
        pages = db.read(seller_coverage, seller)
    out.rows(pages["unread_pages"], ("url", "reason"), "No product page went unread.")
    if more := pages["unread"] - len(pages["unread_pages"]):
        say(f"And {more:,} more, which are not kept.")


@app.command()
def show(seller: Ref, format: Format = None, output: File = None) -> None:
    """Show one seller."""
    out = Output(format, output)
    with database() as db:
        out.record(db.read(use_cases.sellers.read_seller, seller))


@app.command()
def edit(
    seller: Ref,
    name: Name = None,
    url: Annotated[str | None, text_option("URL", "Its new address.", "--url")] = None,
    var: Variables = None,
    unset: Annotated[
        list[str] | None, text_option("NAME", "Drop a variable. May be repeated.")
    ] = None,
    format: Format = None,
    output: File = None,
) -> None:
    """Change a seller's name, URL or variables."""
    out, added = Output(format, output), variables_of(var)

    def change(tx: Transaction, admin: User) -> SellerView:
        before = use_cases.sellers.read_seller(tx, admin, seller)["vars"]
        kept = {key: value for key, value in before.items() if key not in (unset or ())}
        return use_cases.sellers.update_seller(tx, admin, seller, url, name, kept | added)

    with database() as db:
        changed = db.write(change)
    out.done(f"Saved {changed['name']}.", changed)


@app.command()
def delete(
    seller: Ref,
    purge: Annotated[
        bool, typer.Option("--purge", help="Also delete its items and their history, for good.")
    ] = False,
) -> None:
    """Delete a seller and its schedules."""
    with database() as db, progress("Deleting"):
        use_cases.sellers.delete_seller(db.store, db.admin, seller, purge)
    say("Deleted.")


def _summary(report: Imported, is_scheduled: bool) -> str:
    words = "Sellers: {created:,} new, {updated:,} updated, {unchanged:,} unchanged."
    if is_scheduled:
        words += " Schedules: {schedules_created:,} new, {schedules_updated:,} updated."
    return ("A dry run; nothing was stored. " if report["dry_run"] else "") + words.format(**report)
