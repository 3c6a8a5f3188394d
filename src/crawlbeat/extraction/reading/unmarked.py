"""Fills in what the markup lacks, from the page's embedded JSON and its visible text."""

from decimal import Decimal

from crawlbeat.domain.catalogue.item import Availability
from crawlbeat.domain.crawling.pages import Product
from crawlbeat.extraction.document import is_site_root
from crawlbeat.extraction.platforms import woocommerce_page
from crawlbeat.extraction.reading.merge import distinct_variants, fill, merged, record_source
from crawlbeat.extraction.reading.subject import Subject
from crawlbeat.extraction.structured.state import state_variants
from crawlbeat.extraction.visible.product import ShownProduct


def completed(
    products: list[Product], subject: Subject, shown: ShownProduct | None
) -> list[Product]:
    """The page's products with their gaps filled. Given none, those that the page proves."""
    if not products and (is_site_root(subject.document.url) or subject.is_missing):
        return []
    if (
        not (products or woocommerce_page.product_id(subject.document))
        and shown
        and shown.is_listing
    ):
        return []
    known = products[0].fields if products else {}
    shown = shown if len(products) <= 1 else None
    price = known.get("price") or (shown.pricing.get("price") if shown else None)
    variants = distinct_variants(state_variants(subject, price))
    prices = {Decimal(fields["price"]) for fields in variants if "price" in fields}
    if not (products or prices or (shown and _proves_product(shown, subject, bool(variants)))):
        return []
    stated = dict(variants[0]) if len(variants) == 1 else {}
    if price and stated and Decimal(price) not in prices:
        variants[0].pop("price", None)  # before tax or a discount; the visitor sees another
    if shown and len(variants) <= 1 and "sku" not in known and shown.sku:
        products = merged(products, [{"sku": shown.sku}], "text")
    products = merged(products, variants, "state") or [Product({})]
    if len(products) == 1:
        record_source(products[0], stated, "state")
    if shown and len(products) == 1:
        _fill_from_text(products[0], shown, subject.name)
    elif shown:
        merged(products, [shown.pricing], "text")
    return products


def shows_stock(subject: Subject) -> bool:
    """Whether an order button or a stock notice stands by the page's heading."""
    shown = ShownProduct(subject, subject.heading, None) if subject.heading else None
    return bool(shown and shown.availability and not shown.is_listing)


def shows_a_listing(subject: Subject) -> bool:
    return bool(subject.heading and ShownProduct(subject, subject.heading, None).is_listing)


def _proves_product(shown: ShownProduct, subject: Subject, is_in_state: bool) -> bool:
    if (is_in_state and shown.availability) or woocommerce_page.product_id(subject.document):
        return True
    if shown.is_for_sale:
        return True
    # Many shops take the price off a product that is sold out.
    return subject.claims_product and bool(
        shown.pricing
        or (shown.availability == Availability.OUT_OF_STOCK and not shown.lists_others)
    )


def _fill_from_text(product: Product, shown: ShownProduct, name: str) -> None:
    known = product.fields
    fields = {"name": name}
    if "price" not in known or "currency" not in known:
        fields |= shown.pricing
    if "availability" not in known and (state := shown.availability):
        fields["availability"] = state
    fields |= {kind: code for kind, code in shown.details.items() if kind != "model"}
    # Products of one family may share a model, so it stands in only where there is nothing else.
    if known.keys().isdisjoint(("sku", "code")) and (
        code := shown.addressed_id or shown.details.get("model")
    ):
        fields["sku"] = code
    fill(product, fields, "text")
