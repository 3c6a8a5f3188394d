"""What WooCommerce puts in a product's page: its post id, and the variations of its order form."""

import re
from typing import Any
from urllib.parse import urlencode

from selectolax.lexbor import LexborNode

from crawlbeat.domain.catalogue.item import Availability
from crawlbeat.domain.execution.failures import TaskFailure
from crawlbeat.extraction.document import HtmlDocument, parse_json
from crawlbeat.extraction.reading.merge import MAX_VARIANTS
from crawlbeat.extraction.reading.stock import availability
from crawlbeat.extraction.reading.values import identifier, markup_text
from crawlbeat.extraction.structured.offers import Fields, stated_price
from crawlbeat.extraction.visible.elements import Budget

ID_SPACE = "woocommerce"

_POST_ID = re.compile(r"(?<!\S)postid-([0-9]{1,20})(?!\S)")


def product_id(document: HtmlDocument) -> str | None:
    body = document.tree.body
    classes = body.attrs.sget("class") if body else ""
    post = _POST_ID.search(classes)
    return post[1] if post and "single-product" in classes.split() else None


def is_grouped(document: HtmlDocument) -> bool:
    """Whether the page only bundles products that have pages of their own."""
    post_id = product_id(document)
    return bool(post_id and document.tree.css_first(f"#product-{post_id}.product-type-grouped"))


def variations(document: HtmlDocument, parent_id: str) -> list[Fields]:
    """The variations, with the prices that the page shows.

    WooCommerce embeds none if there are over 30.
    """
    if "data-product_variations" not in document.text:
        return []
    form = document.tree.css_first(f'[data-product_variations][data-product_id="{parent_id}"]')
    try:
        entries = parse_json(form.attrs.sget("data-product_variations")) if form else None
    except TaskFailure:
        return []
    if form is None or type(entries) is not list:
        return []
    Budget(MAX_VARIANTS).require(len(entries))
    labels = _option_labels(form)
    return [
        _variation(entry, labels, document.canonical_url)
        for entry in entries
        if type(entry) is dict
        and identifier(entry.get("variation_id"))
        and entry.get("variation_is_visible") is not False
    ]


def _option_labels(form: LexborNode) -> dict[tuple[str, str], str | None]:
    return {
        (select.attrs.sget("name"), option.attrs.sget("value")): markup_text(
            option.text(deep=False)
        )
        for select in form.css('select[name^="attribute_"]')[:20]
        for option in select.css("option")
    }


def _variation(
    entry: dict[str, Any], labels: dict[tuple[str, str], str | None], permalink: str
) -> Fields:
    attributes, image = entry.get("attributes"), entry.get("image")
    # An empty value stands for any of the options.
    pairs = attributes.items() if type(attributes) is dict else ()
    chosen = [(name, value) for name, value in pairs if value and type(value) is str][:20]
    query = urlencode(chosen, errors="replace")
    number = identifier(entry["variation_id"])
    is_backorder = "available-on-backorder" in str(entry.get("availability_html"))
    fields = {
        "variant": number,
        "shop_id": f"{ID_SPACE}:{number}",
        "traits": ", ".join((labels.get(pair) or pair[1])[:100] for pair in chosen),
        "sku": identifier(entry.get("sku")),
        "price": stated_price(entry.get("display_price"), None)[0],
        "list_price": stated_price(entry.get("display_regular_price"), None)[0],
        "availability": Availability.PREORDER
        if is_backorder
        else availability(entry.get("is_in_stock")),
        "url": query and f"{permalink}{'&' if '?' in permalink else '?'}{query}",
        "image": markup_text(image.get("url")) if type(image) is dict else None,
    }
    return {name: value for name, value in fields.items() if value}
