"""Joins what several sources say of one product. The earlier source wins, field by field."""

from decimal import Decimal

from crawlbeat.domain.crawling.pages import Product
from crawlbeat.extraction.structured.offers import Fields

_SHARED_BY_VARIANTS = ("name", "currency", "brand", "image")


def merged(products: list[Product], variants: list[Fields], source: str) -> list[Product]:
    if not products:
        return [Product(dict(fields), dict.fromkeys(fields, source)) for fields in variants]
    if len(products) == 1 and len(variants) == 1:
        fill(products[0], variants[0], source)
    elif len(products) == 1 and variants and products[0].fields.keys().isdisjoint(("price", "sku")):
        parent, products = products[0], merged([], variants, source)
        for product in products:
            for name in parent.fields.keys() & _SHARED_BY_VARIANTS:
                fill(product, {name: parent.fields[name]}, parent.sources[name])
    elif variants:
        # One variant's price or stock says nothing of another's.
        known: dict[tuple[str, str], Fields] = {
            (key, fields[key]): fields
            for fields in variants
            for key in ("sku", "variant")
            if key in fields
        }
        shared = {
            name: value
            for name in _SHARED_BY_VARIANTS
            if (value := variants[0].get(name)) and all(one.get(name) == value for one in variants)
        }
        for product in products:
            key = "sku" if "sku" in product.fields else "variant"
            fill(product, known.get((key, product.fields.get(key, "")), shared), source)
    return products


def fill(product: Product, fields: Fields, source: str) -> None:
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
