"""One item's values, from all the pages that showed it in a crawl."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from crawlbeat.domain.catalogue.diff.identity.evidence import BULK, LISTED
from crawlbeat.domain.catalogue.diff.identity.grouping import Group
from crawlbeat.domain.catalogue.diff.snapshot import Round, Sighting
from crawlbeat.domain.catalogue.item import (
    CROSS_CHECKED_FIELDS,
    LISTING,
    PRICE_FIELDS,
    Evidence,
    Item,
)
from crawlbeat.domain.crawling.pages import Product


@dataclass(slots=True)
class Reading:
    fields: dict[str, str]
    sources: dict[str, str]
    evidence: Evidence
    recipe: int
    amounts: list[str] = field(default_factory=list)


def stored_reading(item: Item) -> Reading:
    return Reading(item.fields, item.sources, item.evidence, item.source_request.recipe)


def values_by_source(reading: Reading, name: str) -> dict[str, str]:
    """What each source said of a field."""
    said = {s: values[name] for s, values in reading.evidence.witnesses.items() if name in values}
    if name in reading.fields:
        said[reading.sources.get(name, "")] = reading.fields[name]
    return said


def ranked(group: Group, currency: str) -> list[Sighting]:
    """Sorts sightings best first, whatever order they came in.

    A confirming fetch replaces the first.
    """
    if len(group.sightings) == 1:
        return group.sightings
    usual = group.known.page if group.known else None
    again = {each.page for each in group.sightings if each.round == Round.CONFIRM}
    return sorted(
        (s for s in group.sightings if s.round == Round.CONFIRM or s.page not in again),
        key=lambda s: (
            s.identity.seen_in != BULK,
            s.identity.seen_in == LISTED,
            s.currency not in ("", currency),
            not s.identity.price,
            s.round == Round.RECHECK,
            s.page != usual,
            s.identity.address != s.identity.declared,
            len(s.identity.address),
            s.page,
            s.digest,
        ),
    )


def merged(products: Sequence[Product], recipe: int, reader: int, language: str | None) -> Reading:
    """The best product's fields, and the others' where it has none."""
    reading = Reading({}, {}, Evidence(reader, language), recipe)
    fields, witnesses = reading.fields, reading.evidence.witnesses
    for product in products:
        prefix = LISTING if product.listed else ""
        has_price = "price" in fields
        if not has_price and "price" in product.fields:
            reading.evidence.tax, reading.amounts = product.tax, product.amounts
        # A price, its list price and its currency only make sense together.
        is_alike = product.fields.get("price") in (None, fields.get("price"))
        for name, value in product.fields.items():
            source = prefix + product.sources.get(name, "page")
            if name not in fields and (name not in PRICE_FIELDS or is_alike or not has_price):
                fields[name], reading.sources[name] = value, source
            elif name in CROSS_CHECKED_FIELDS and source != reading.sources.get(name):
                witnesses.setdefault(source, {}).setdefault(name, value)
        for source, values in product.witnesses.items():
            for name, value in values.items():
                if prefix + source != reading.sources.get(name):
                    witnesses.setdefault(prefix + source, {}).setdefault(name, value)
    return reading
