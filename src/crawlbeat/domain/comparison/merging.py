"""An item's fields from the pages that showed it, and the changes between old and new."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from crawlbeat.domain.catalogue import Change, Item, Outcome, Visit, page_key
from crawlbeat.domain.comparison.matching import Match
from crawlbeat.domain.comparison.survey import Sighting, Survey
from crawlbeat.domain.crawling.pages import PageRequest, Product

LISTING = "listing:"  # prefixes the source of a field that was read from a listing
PRICES = ("price", "list_price")
# These shift with a shop's caches and links, and tell nothing about the product.
UNREPORTED = {"sku", "url", "image", "variant"}
PERISHABLE = {*PRICES, "availability"}


def ranked(match: Match) -> list[Sighting]:
    """Best first, whatever order the pages came in: bulk JSON, its usual page, other pages."""
    home = match.known.home_key if match.known else None
    return sorted(
        match.sightings,
        key=lambda s: (not s.is_bulk, s.listed, s.page_key != home, s.page_key, s.digest),
    )


def lacks_its_page(match: Match, survey: Survey) -> bool:
    """Seen elsewhere while its own page was unreadable: what that page said must stand."""
    known = match.known
    if known is None or known.listed or known.is_removed or known.home_key is None:
        return False
    page = survey.pages.get(known.home_key)
    if match.is_bulk or page is None or page.outcome in (Outcome.GONE, Outcome.MOVED):
        return False
    return all(sighting.page_key != known.home_key for sighting in match.sightings)


def merge(item: Item, products: list[Product], *, keep_own_fields: bool) -> None:
    """Lay the products over the item, the best on top. An unread field keeps its last value."""
    own = {name for name, source in item.sources.items() if not source.startswith(LISTING)}
    for product in reversed(products):
        for name, value in product.fields.items():
            if not (keep_own_fields and name in own):
                item.fields[name] = value
                source = product.sources.get(name, "page")
                item.sources[name] = LISTING + source if product.listed else source


def true_changes(
    item: Item, fields: dict[str, str], sources: dict[str, str], products: list[Product]
) -> list[Change]:
    """Since the item's former fields and sources, without what was only read another way."""
    quiet = _retold(item, fields, sources, products)
    quiet |= _distrust_new_sources(item, fields, {n: sources[n] for n in sources.keys() - quiet})
    return [c for c in changes_between(fields, item) if (c.field or c.kind) not in quiet]


def _distrust_new_sources(item: Item, fields: dict[str, str], sources: dict[str, str]) -> set[str]:
    """Given the item's former fields and sources: which values differ and were read another way.

    When a shop's markup or bulk JSON drops out, what is read instead may differ in spelling or
    meaning. Such a price or stock state is held back until the same source gives it again.
    """
    doubted = {
        name
        for name, source in sources.items()
        if item.fields[name] != fields[name]
        and item.sources[name].removeprefix(LISTING) != source.removeprefix(LISTING)
    }
    for name in doubted & {*PERISHABLE, "currency"}:
        item.fields[name], item.digest = fields[name], 0
    return doubted


def _retold(
    item: Item, fields: dict[str, str], sources: dict[str, str], products: list[Product]
) -> set[str]:
    """Which values only passed between a listing and the item's own page, which word them apart.

    A price or stock state is among them only while the listing still shows the former one.
    """
    return {
        name
        for name, source in sources.items()
        if source.startswith(LISTING) != item.sources[name].startswith(LISTING)
        and (
            name not in PERISHABLE
            or any(each.listed and each.fields.get(name) == fields[name] for each in products)
        )
    }


def end_sale(item: Item, products: list[Product]) -> None:
    """A page stops giving the list price when a sale ends, which is no failure to read it."""
    fields = item.fields
    is_old = fields.keys() >= {*PRICES} and all("list_price" not in p.fields for p in products)
    if is_old and Decimal(fields["list_price"]) <= Decimal(fields["price"]):
        del fields["list_price"], item.sources["list_price"]


def settle_home(
    item: Item, product: Product, request: PageRequest, visit: Visit, recipe: int
) -> None:
    """Remember where to look for the item when a later crawl does not come across it."""
    home: dict[str, Any]
    item.listed = product.listed
    if not product.listed:
        # With the carry that it was last read with, what a listing handed down stays as it is.
        home = {"url": visit.url or request.url, "page": request.page, "carry": request.carry}
        home |= {"method": request.method, "body": request.body}
    elif product.home_url:
        home = {"url": product.home_url, "page": product.home_page or ""}
    else:
        item.home = {"listing": visit.listing and visit.listing.name, "recipe": recipe}
        item.home_key = None
        return
    item.home = home | {"recipe": recipe} | ({"is_bulk": True} if product.is_bulk else {})
    item.home_key = page_key(home["url"], home.get("method", "GET"), home.get("body"))


def changes_between(old: dict[str, str], item: Item) -> Iterator[Change]:
    """A field that is read for the first time has not changed."""
    new = item.fields
    same_currency = old.get("currency", new.get("currency")) == new.get("currency")
    for name, before in old.items():
        after = new[name]
        if name in UNREPORTED or before == after:
            continue
        if name in PRICES and (not same_currency or Decimal(before) == Decimal(after)):
            continue
        if name in ("price", "availability"):
            yield Change(item, name, before, after)
        else:
            yield Change(item, "updated", before, after, name)
