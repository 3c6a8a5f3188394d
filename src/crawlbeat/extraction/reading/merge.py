"""Merges what several offers and sources say into one product for each variant."""

from collections import Counter, defaultdict
from decimal import Decimal

from crawlbeat.domain.catalogue.item import CROSS_CHECKED_FIELDS, PRICE_FIELDS, Availability
from crawlbeat.domain.crawling.pages import Product
from crawlbeat.extraction.structured.offers import Fields

MAX_VARIANTS = 5000  # that a platform embeds in one page

_STOCK_ORDER: dict[str | None, int] = {
    Availability.IN_STOCK: 0,
    Availability.PREORDER: 1,
    None: 2,
    Availability.OUT_OF_STOCK: 3,
}
SHARED_BY_VARIANTS = ("name", "currency", "brand", "image")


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
    others_fields: Fields = {}
    for offer in reversed(others):
        others_fields |= {name: value for name, value in offer.items() if name not in PRICE_FIELDS}
    bulk = [one["bulk_price"] for one in offers if "bulk_price" in one]
    return others_fields | best | ({"bulk_price": min(bulk, key=Decimal)} if bulk else {})


def merged(products: list[Product], variants: list[Fields], source: str) -> list[Product]:
    """Adds a source's values to the products. The earlier source wins, field by field."""
    if not products:
        products = [Product(dict(fields), dict.fromkeys(fields, source)) for fields in variants]
        for product in products:
            record_source(product, product.fields, source)
        return products
    if len(products) == 1 and len(variants) == 1:
        fill(products[0], variants[0], source)
    elif len(products) == 1 and variants and products[0].fields.keys().isdisjoint(("price", "sku")):
        parent, products = products[0], merged([], variants, source)
        for product in products:
            for name in parent.fields.keys() & SHARED_BY_VARIANTS:
                fill(product, {name: parent.fields[name]}, parent.sources[name])
    elif variants:
        # One variant's price or stock says nothing of another's.
        uses = Counter(fields.get("sku") for fields in variants)
        own_uses = Counter(product.fields.get("sku") for product in products)
        known: dict[tuple[str, str], Fields] = {
            (key, fields[key]): fields
            for fields in variants
            for key in ("sku", "variant")
            if key in fields and (key == "variant" or uses[fields[key]] == 1)
        }
        shared = {
            name: value
            for name in SHARED_BY_VARIANTS
            if (value := variants[0].get(name)) and all(one.get(name) == value for one in variants)
        }
        for product in products:
            sku, label = product.fields.get("sku", ""), product.fields.get("variant", "")
            same = known.get(("sku", sku)) if own_uses[sku] == 1 else None
            fill(product, same or known.get(("variant", label), shared), source)
    return products


def fill(product: Product, fields: Fields, source: str) -> None:
    record_source(product, fields, source)
    known = product.fields
    skipped: tuple[str, ...] = ()
    if "currency" in known and fields.get("currency", known["currency"]) != known["currency"]:
        skipped = ("price", "list_price")  # amounts in another currency
    elif (
        "price" in known
        and "price" in fields
        and Decimal(known["price"]) != Decimal(fields["price"])
    ):
        skipped = ("list_price",)
    for name, value in fields.items():
        if name not in known and name not in skipped:
            known[name] = value
            product.sources[name] = source


def record_source(product: Product, fields: Fields, source: str) -> None:
    """Records what a source says, whether or not it is believed."""
    if said := {name: fields[name] for name in CROSS_CHECKED_FIELDS if name in fields}:
        product.witnesses[source] = said | product.witnesses.get(source, {})


def overrule(product: Product, fields: Fields, source: str) -> None:
    record_source(product, fields, source)
    if "price" in fields:
        product.fields.pop("list_price", None)  # it came from the same wrong source as the price
    for name, value in fields.items():
        if product.fields.get(name) != value:
            product.fields[name], product.sources[name] = value, source
