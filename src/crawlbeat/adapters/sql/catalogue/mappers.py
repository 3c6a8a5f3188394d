from dataclasses import fields
from typing import Any

from crawlbeat.adapters.sql.catalogue import tables
from crawlbeat.adapters.sql.codecs import baseline_document, baseline_from
from crawlbeat.adapters.sql.core.mappers import columns_of, names_of, row_of
from crawlbeat.adapters.sql.core.session import Row
from crawlbeat.domain.catalogue.coverage import coverage_from
from crawlbeat.domain.catalogue.item import Catalogue, Evidence, Home, Item
from crawlbeat.domain.common.stored import from_stored

CATALOGUE_COLUMNS = columns_of(Catalogue, tables.catalogues)

ITEM_FIELD_COLUMNS = ("sku", "name", "price", "currency", "availability", "url")
_ITEM_STATE = [field.name for field in fields(Item) if field.name not in ("fields", "id")]
ITEM_COLUMNS = [
    *columns_of(Item, tables.items, fields="extra"),
    *tables.items.c[ITEM_FIELD_COLUMNS],
]


def catalogue_from(row: Row) -> Catalogue:
    found = Catalogue(*row)
    found.places, found.coverage = baseline_from(row.places), coverage_from(row.coverage)
    return found


def catalogue_row(saved: Catalogue) -> dict[str, Any]:
    row = row_of(saved, ["id", *names_of(tables.catalogues)])
    return row | {"places": baseline_document(saved.places)}


def item_from(row: Row) -> Item:
    split = len(row) - len(ITEM_FIELD_COLUMNS)
    item = Item(*row[:split])
    read = zip(ITEM_FIELD_COLUMNS, row[split:], strict=True)
    item.fields = {name: value for name, value in read if value is not None} | item.fields
    item.home = from_stored(Home, row.home or {})
    item.evidence = from_stored(Evidence, row.evidence or {})
    return item


def item_row(item: Item) -> dict[str, Any]:
    extra = dict(item.fields)
    row = row_of(item, _ITEM_STATE) | {name: extra.pop(name, None) for name in ITEM_FIELD_COLUMNS}
    return row | {"extra": extra}
