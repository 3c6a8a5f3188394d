"""One item for each variant, from offers that may repeat or overlap."""

from collections import defaultdict
from decimal import Decimal

from crawlbeat.domain.catalogue.item import PRICE_FIELDS, Availability
from crawlbeat.extraction.structured.offers import Fields

MAX_VARIANTS = 5000  # that a platform embeds in one page

_STOCK_ORDER: dict[str | None, int] = {
    Availability.IN_STOCK: 0,
    Availability.PREORDER: 1,
    None: 2,
    Availability.OUT_OF_STOCK: 3,
}


def distinct_variants(offers: list[Fields]) -> list[Fields]:
    """Offers with one identity become one item; the result ignores the order of their prices."""
    if len(offers) <= 1:
        return offers
    labels: defaultdict[str, set[str]] = defaultdict(set)
    for offer in offers:
        if "sku" in offer and "variant" in offer:
            labels[offer["sku"]].add(offer["variant"])
    skus = {label: sku for sku, its in labels.items() if len(its) == 1 for label in its}
    groups: defaultdict[tuple[str, str], list[Fields]] = defaultdict(list)
    for offer in offers:
        label = offer.get("variant", "")
        sku = offer.get("sku") or skus.get(label)
        # A SKU that several variants share identifies none of them.
        is_key = len(labels.get(sku or "", ())) <= 1
        groups[("sku", sku) if sku and is_key else ("variant", label)].append(offer)
    nameless = groups.pop(("variant", ""), []) if len(groups) > 1 else []
    if len(groups) == 1:  # a second description of the same thing, as review widgets add
        next(iter(groups.values())).extend(nameless)
    variants = [_best(group) for group in groups.values()]
    # The parent of several variants has no offer of its own and is not one of them.
    offered = [one for one in variants if one.keys() & {"price", "availability", "variant"}]
    return offered or variants


def _best(offers: list[Fields]) -> Fields:
    """The cheapest single unit that can be bought, in the currency that the page gives first."""
    currency = next((offer["currency"] for offer in offers if "currency" in offer), None)
    best, *others = sorted(
        offers,
        key=lambda offer: (
            "price" not in offer,
            offer.get("currency") != currency,
            "bulk_price" in offer,
            _STOCK_ORDER[offer.get("availability")],
            Decimal(offer.get("price", 0)),
            -len(offer),
            sorted(offer.items()),
        ),
    )
    merged: Fields = {}
    for offer in reversed(others):
        merged |= {name: value for name, value in offer.items() if name not in PRICE_FIELDS}
    bulk = [one["bulk_price"] for one in offers if "bulk_price" in one]
    return merged | best | ({"bulk_price": min(bulk, key=Decimal)} if bulk else {})
