"""OpenGraph's product tags."""

from decimal import Decimal

from crawlbeat.extraction.document import HtmlDocument
from crawlbeat.extraction.reading.stock import availability
from crawlbeat.extraction.reading.values import gtin, identifier, markup_text
from crawlbeat.extraction.structured.offers import Fields, stated_currency, stated_price


def opengraph_tags(document: HtmlDocument) -> dict[str, str]:
    """The first value of each tag, without the prefixes that shops mix up."""
    tags: dict[str, str] = {}
    for meta in document.tree.tags("meta"):
        attributes = meta.attributes
        name = (attributes.get("property") or attributes.get("name") or "").lower()
        if name.startswith(("og:", "product:")) and (content := attributes.get("content")):
            tags.setdefault(name.removeprefix("og:").removeprefix("product:"), content)
    return tags


def opengraph_fields(tags: dict[str, str]) -> Fields:
    if not tags:
        return {}
    currency = stated_currency(tags.get("price:currency") or tags.get("sale_price:currency"))
    price, currency = stated_price(tags.get("price:amount") or tags.get("price"), currency)
    former = tags.get("original_price:amount") or tags.get("price:standard_amount")
    former = stated_price(former, currency)[0]
    sale = stated_price(tags.get("sale_price:amount"), currency)[0]
    if sale and (not price or Decimal(sale) < Decimal(price)):
        price, former = sale, former or price
    fields = {
        "sku": identifier(
            tags.get("retailer_item_id") or tags.get("sku") or tags.get("retailer_part_no")
        ),
        "name": markup_text(tags.get("title")),
        "price": price,
        "list_price": former,
        "currency": currency,
        "availability": availability(tags.get("availability")),
        "brand": markup_text(tags.get("brand")),
        "gtin": gtin(tags.get("gtin") or tags.get("ean") or tags.get("upc") or tags.get("isbn")),
        "image": markup_text(tags.get("image")),
    }
    return {name: value for name, value in fields.items() if value}
