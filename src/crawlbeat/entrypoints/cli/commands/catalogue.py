"""The `items` and `changes` commands."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from crawlbeat.domain.catalogue.item import Availability
from crawlbeat.entrypoints.cli.database import Database, database
from crawlbeat.entrypoints.cli.options import Kinds, Search, Seller, text_option
from crawlbeat.entrypoints.cli.output import File, Format, Output

if TYPE_CHECKING:
    from crawlbeat.application.catalogue.ports import ItemFilter

ITEM_TABLE = ("sku", "name", "price", "currency", "availability", "url")
CHANGE_TABLE = ("kind", "name", "old", "new", "percent", "at", "seller", "sku", "field")

Since = Annotated[
    str | None, text_option("TIME", "How long ago, such as 6h, or a date or time in UTC.")
]


def items(
    seller: Seller = None,
    since: Since = None,
    search: Search = None,
    availability: Annotated[
        Availability | None,
        typer.Option(help="Only items in this state."),
    ] = None,
    removed: Annotated[bool, typer.Option("--removed", help="The removed items instead.")] = False,
    format: Format = None,
    output: File = None,
) -> None:
    """Print the catalogue. With --since, only the items that appeared or changed since then.

    \b
    Examples:
      crawlbeat items --seller shop.example
      crawlbeat items --availability out_of_stock -o sold-out.xlsx
    """
    from crawlbeat.application.catalogue.queries import item_filter

    out, moment = Output(format, output), _moment(since)
    with database() as db:
        wanted = db.read(item_filter, seller, moment, search, availability, removed)
        print_items(db, wanted, out)


def changes(
    seller: Seller = None,
    since: Since = None,
    kind: Kinds = None,
    run: Annotated[str | None, text_option("ID", "Only what this run found.")] = None,
    format: Format = None,
    output: File = None,
) -> None:
    """Print the changes, oldest first.

    \b
    Examples:
      crawlbeat changes --since 1d
      crawlbeat changes --seller shop.example --kind price -o prices.csv
    """
    from crawlbeat.application.catalogue.exports import CHANGE_COLUMNS, change_rows
    from crawlbeat.application.catalogue.queries import change_filter

    out, moment = Output(format, output), _moment(since)
    with database() as db:
        rows = change_rows(db.store, db.read(change_filter, seller, moment, kind or (), run))
        out.rows(rows, CHANGE_TABLE, "No changes.", lambda: CHANGE_COLUMNS)


def print_items(db: Database, wanted: ItemFilter, out: Output) -> None:
    from crawlbeat.application.catalogue.exports import item_columns, item_rows

    columns = ITEM_TABLE if wanted.seller_id else (*ITEM_TABLE[:-1], "seller", "url")
    rows = item_rows(db.store, wanted)
    out.rows(rows, columns, "No items.", lambda: item_columns(db.store, wanted))


def _moment(since: str | None) -> datetime | None:
    from crawlbeat.domain.common.time import parse_moment

    return None if since is None else parse_moment(since, datetime.now(UTC))
