"""Checks the markup and scripts against the visible page. The page wins if it is unambiguous."""

from decimal import Decimal

from crawlbeat.domain.catalogue.item import Availability
from crawlbeat.domain.catalogue.money.tax import adds_tax
from crawlbeat.domain.crawling.pages import Product
from crawlbeat.extraction.reading.merge import overrule, record_source
from crawlbeat.extraction.structured.offers import Fields
from crawlbeat.extraction.visible.product import ShownProduct
from crawlbeat.extraction.visible.quick_check import quick_check
from crawlbeat.extraction.visible.tax import GROSS, NET

_MAX_AMOUNTS = 12
# Markup that counts cents, and markup that keeps the dot between thousands.
_SCALES = (Decimal(100), Decimal("0.001"))
_ROUNDING = Decimal("0.005")


def verify(products: list[Product], shown: ShownProduct) -> None:
    """Corrects the products, and records the page's evidence on them."""
    priced = [product for product in products if "price" in product.fields]
    if not shown.is_read and _passes_quick_check(priced or products, shown):
        return
    if len(products) == 1:
        _verify_stock(products[0], shown)
    if shown.pricing and priced:
        _verify_prices(priced, shown)
    if len(products) == 1:
        product = products[0]
        record_source(product, shown.pricing, "text")
        known = (product.fields.get("price"), product.fields.get("list_price"))
        # Leave out the former price, or a real reduction would later look like a misreading.
        taken = {Decimal(one) for one in (*known, shown.pricing.get("list_price")) if one}
        product.amounts = [one for one in shown.amounts if Decimal(one) not in taken][:_MAX_AMOUNTS]


def _passes_quick_check(products: list[Product], shown: ShownProduct) -> bool:
    first = products[0].fields
    if "price" not in first:
        return False
    seen = quick_check(
        shown.heading, first["price"], first.get("currency"), first.get("availability")
    )
    if seen.agrees:
        for product in products:
            product.tax = seen.tax
            if product.fields["price"] == first["price"]:
                fields: Fields = {
                    name: first[name] for name in ("price", "currency") if name in first
                }
                record_source(product, fields, "text")
    return seen.agrees


def _verify_stock(product: Product, shown: ShownProduct) -> None:
    stated = product.fields.get("availability")
    if shown.availability:
        record_source(product, {"availability": shown.availability}, "text")
    certain = shown.certain_availability
    # Themes say "In stock" of whatever can be ordered, so that does not deny a back order.
    if stated and certain and (stated, certain) != (Availability.PREORDER, Availability.IN_STOCK):
        overrule(product, {"availability": certain}, "text")


def _verify_prices(products: list[Product], shown: ShownProduct) -> None:
    paid = Decimal(shown.pricing["price"])
    stated = {Decimal(product.fields["price"]) for product in products}
    if paid in stated:
        for product in products:
            product.tax = shown.tax
            if Decimal(product.fields["price"]) == paid:
                record_source(product, shown.pricing, "text")
                if "currency" in shown.pricing and shown.is_clear:
                    overrule(product, {"currency": shown.pricing["currency"]}, "text")
    elif shown.is_foreign:
        return
    elif len(stated) == 1:
        if _is_contradicted(products[0], shown, is_alone=len(products) == 1):
            for product in products:
                overrule(product, shown.pricing, "text")
                product.tax = shown.tax or (GROSS if adds_tax(min(stated), paid) else None)
    elif paid * 100 in stated:
        for product in products:
            cents = {name: product.fields.get(name) for name in ("price", "list_price")}
            units = {name: f"{Decimal(one).scaleb(-2):f}" for name, one in cents.items() if one}
            overrule(product, units, "text")
    elif shown.tax == GROSS and adds_tax(min(stated), paid):
        for product in products:  # only one variant's price is shown, so mark them all as net
            product.tax = NET


def _is_contradicted(product: Product, shown: ShownProduct, is_alone: bool) -> bool:
    """Whether the page is clear enough, given how well the difference can be explained."""
    stated, paid = Decimal(product.fields["price"]), Decimal(shown.pricing["price"])
    if shown.offers_at(stated):
        return False
    if product.fields.get("currency") not in (None, shown.pricing.get("currency")):
        return shown.is_clear
    if any(paid * scale == stated for scale in _SCALES):
        return True
    if paid < 1000 <= stated and 0 < abs(stated / 1000 - paid) <= _ROUNDING:
        return True  # a third decimal, in text that was taken to be written for people
    if paid > stated and shown.is_for_bulk(stated):
        return True
    if shown.tax == GROSS and paid > stated and shown.mentions(stated):
        return True
    if adds_tax(stated, paid):
        return shown.is_marked or shown.is_clear
    if not is_alone:
        return False  # a sale may be for the chosen variant only
    if paid < stated and shown.was(stated):
        return True
    # OpenGraph is for previews, and platforms fill it with the price before tax or discount.
    if product.sources["price"] == "opengraph" and shown.is_current:
        return True
    is_plausible = stated / 2 <= paid <= stated * 2
    return is_plausible and shown.is_marked and shown.is_clear and not shown.mentions(stated)
