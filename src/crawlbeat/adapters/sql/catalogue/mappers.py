from dataclasses import fields, replace
from typing import Any

import orjson

from crawlbeat.adapters.sql.catalogue import tables
from crawlbeat.adapters.sql.core.mappers import columns_of, row_of
from crawlbeat.adapters.sql.core.session import Row
from crawlbeat.domain.catalogue.baseline import Baseline, BaselinePage
from crawlbeat.domain.catalogue.coverage import Coverage
from crawlbeat.domain.catalogue.item import Catalogue, Evidence, Item, SourceRequest
from crawlbeat.domain.common.codec import Stored, Unreadable, decode, encode
from crawlbeat.domain.crawling.pages import PageReading
from crawlbeat.domain.crawling.visit import CachedPage

CATALOGUE_COLUMNS = columns_of(Catalogue, tables.catalogues, baseline="places")
_CATALOGUE_STATE = [each.name for each in fields(Catalogue) if each.name != "baseline"]

ITEM_FIELD_COLUMNS = ("sku", "name", "price", "currency", "availability", "url")
_ITEM_STATE = [
    each.name for each in fields(Item) if each.name not in ("fields", "source_request", "id")
]
ITEM_COLUMNS = [
    *columns_of(Item, tables.items, fields="extra", source_request="home"),
    *tables.items.c[ITEM_FIELD_COLUMNS],
]


def catalogue_from(row: Row) -> Catalogue:
    found = Catalogue(*row)
    found.baseline = row.places and _baseline_from(row.places)
    found.coverage = row.coverage and decode(Coverage, row.coverage)
    return found


def catalogue_row(saved: Catalogue) -> dict[str, Any]:
    row = row_of(saved, _CATALOGUE_STATE)
    return row | {
        "places": saved.baseline and _stored_baseline(saved.baseline),
        "coverage": saved.coverage and encode(saved.coverage),
    }


def item_from(row: Row) -> Item:
    split = len(row) - len(ITEM_FIELD_COLUMNS)
    item = Item(*row[:split])
    read = zip(ITEM_FIELD_COLUMNS, row[split:], strict=True)
    item.fields = {name: value for name, value in read if value is not None} | item.fields
    item.source_request = decode(SourceRequest, row.home or {})
    item.evidence = decode(Evidence, row.evidence or {})
    return item


def item_row(item: Item) -> dict[str, Any]:
    extra = dict(item.fields)
    row = row_of(item, _ITEM_STATE) | {name: extra.pop(name, None) for name in ITEM_FIELD_COLUMNS}
    return row | {
        "extra": extra,
        "home": encode(item.source_request),
        "evidence": encode(item.evidence),
    }


def cached_page_from(row: Row) -> CachedPage | None:
    """None if it cannot be read, so that the page is fetched again."""
    page = CachedPage(*row)
    try:
        page.reading = decode(PageReading, orjson.loads(row.reading))
    except Unreadable, orjson.JSONDecodeError:
        return None
    return page


def _stored_baseline(baseline: Baseline) -> Stored:
    """Each page is a row of values, since there may be a hundred thousand."""
    return encode(baseline) | {"places": [(key, *each) for key, each in baseline.places.items()]}


def _baseline_from(stored: Stored) -> Baseline:
    places = {
        row[0]: BaselinePage(*row[1 : len(BaselinePage._fields) + 1])
        for row in stored.get("places", ())
    }
    return replace(decode(Baseline, stored | {"places": {}}), places=places)
