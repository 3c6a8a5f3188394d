"""What markup leaves unsaid, read from the page's embedded state and its visible text."""

from decimal import Decimal

from crawlbeat.domain.crawling.pages import Product
from crawlbeat.extraction.document import is_site_root
from crawlbeat.extraction.reading.merging import fill, merged
from crawlbeat.extraction.reading.subject import Subject
from crawlbeat.extraction.reading.variants import distinct_variants
from crawlbeat.extraction.structured.state import state_variants
from crawlbeat.extraction.visible.product import ShownProduct


def completed(products: list[Product], subject: Subject) -> list[Product]:
    """The page's products with their gaps filled. Given none, those that the page proves."""
    if not products and (is_site_root(subject.document.url) or subject.is_missing):
        return []
    known = products[0].fields if products else {}
    shown = None
    if subject.heading is not None and len(products) <= 1:
        shown = ShownProduct(subject, subject.heading, known.get("currency"))
    # OpenGraph is for previews, and platforms fill it with the price before tax or discount.
    is_preview = "price" in known and products[0].sources["price"] == "opengraph"
    if is_preview and shown and shown.overrules(known["price"]):
        for name in ("price", "currency"):
            known[name], products[0].sources[name] = shown.pricing.get(name, ""), "text"
    price = known.get("price") or (shown.pricing.get("price") if shown else None)
    variants = distinct_variants(state_variants(subject, price))
    prices = {Decimal(fields["price"]) for fields in variants if "price" in fields}
    if not (products or prices or (shown and _proves_product(shown, subject, bool(variants)))):
        return []
    if price and len(variants) == 1 and Decimal(price) not in prices:
        variants[0].pop("price", None)  # before tax or a discount; the visitor sees another
    if shown and len(variants) <= 1 and "sku" not in known and shown.sku:
        products = merged(products, [{"sku": shown.sku}], "text")
    products = merged(products, variants, "state") or [Product({})]
    if shown and len(products) == 1:
        _fill_from_text(products[0], shown, subject.name)
    elif shown:
        merged(products, [shown.pricing], "text")
    return products


def shows_stock(subject: Subject) -> bool:
    """Whether an order button or a stock notice stands by the page's heading."""
    return bool(subject.heading and ShownProduct(subject, subject.heading, None).availability)


def _proves_product(shown: ShownProduct, subject: Subject, is_in_state: bool) -> bool:
    if is_in_state and shown.availability:
        return True
    return shown.is_for_sale or (subject.claims_product and bool(shown.pricing))


def _fill_from_text(product: Product, shown: ShownProduct, name: str) -> None:
    known = product.fields
    fields = {"name": name}
    if "price" not in known or "currency" not in known:
        fields |= shown.pricing
    if "availability" not in known and (state := shown.availability):
        fields["availability"] = state
    if "sku" not in known and "code" not in known and shown.addressed_id:
        fields["sku"] = shown.addressed_id
    fill(product, fields, "text")
