"""Joins what several sources say of one product. The earlier source wins, field by field."""

from collections import Counter
from decimal import Decimal

from crawlbeat.domain.catalogue.item import CROSS_CHECKED_FIELDS
from crawlbeat.domain.crawling.pages import Product
from crawlbeat.extraction.structured.offers import Fields

SHARED_BY_VARIANTS = ("name", "currency", "brand", "image")


def merged(products: list[Product], variants: list[Fields], source: str) -> list[Product]:
    if not products:
        products = [Product(dict(fields), dict.fromkeys(fields, source)) for fields in variants]
        for product in products:
            witness(product, product.fields, source)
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
    witness(product, fields, source)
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


def witness(product: Product, fields: Fields, source: str) -> None:
    """Records what a source says, whether or not it is believed."""
    if said := {name: fields[name] for name in CROSS_CHECKED_FIELDS if name in fields}:
        product.witnesses[source] = said | product.witnesses.get(source, {})


def overrule(product: Product, fields: Fields, source: str) -> None:
    witness(product, fields, source)
    if "price" in fields:
        product.fields.pop("list_price", None)  # it has the same fault as the price
    for name, value in fields.items():
        if product.fields.get(name) != value:
            product.fields[name], product.sources[name] = value, source
