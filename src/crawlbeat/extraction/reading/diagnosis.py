"""Explains why a page gave no item, in words for the user."""

import re

from crawlbeat.domain.common.web import WebResponse
from crawlbeat.domain.crawling.pages import PageReading
from crawlbeat.extraction.document import HtmlDocument, is_site_root, parse_html
from crawlbeat.extraction.platforms import woocommerce_page
from crawlbeat.extraction.reading.block_detection import needs_browser, says_not_found
from crawlbeat.extraction.reading.subject import Subject, is_side_page
from crawlbeat.extraction.structured.json_ld import json_ld_scripts, read_block
from crawlbeat.extraction.structured.schema import (
    described_products,
    is_listing_page,
    markup_graphs,
)
from crawlbeat.extraction.visible.elements import short_text
from crawlbeat.extraction.visible.order_form import order_form
from crawlbeat.extraction.visible.product import ShownProduct

_PRODUCT_TYPE = re.compile(r"""@type["']?\s{0,9}:\s{0,9}["']Product(?:Group)?["']""")
_SHELL = "scripts fill the page, so it needs a browser"
_NOT_READ = "it is no longer linked, and the recipe does not say how to read its page"


def why_unread(document: HtmlDocument) -> str | None:
    """For a page without an item of its own: the reason, if it looks like one product's page."""
    subject = Subject(document)
    return None if _other_kind(subject) else _fault(subject, _shown(subject))


def why_nothing(document: HtmlDocument) -> str:
    """For any page without items: what it is instead, or what it lacks."""
    subject = Subject(document)
    if needs_browser(document) and not subject.is_missing:
        return _SHELL
    shown = _shown(subject)
    if reason := _other_kind(subject) or _fault(subject, shown):
        return reason
    if shown is None:
        return "it has no product markup and no heading that names a product"
    if shown.lists_others:
        return "it is a category or another listing; a crawl reads the products that it links"
    if shown.pricing:
        return "it shows a price, but no order button, stock or product code by its heading"
    return "it has no product markup and no price by its heading, so it may not be a shop's page"


def _shown(subject: Subject) -> ShownProduct | None:
    return ShownProduct(subject, subject.heading, None) if subject.heading else None


def _other_kind(subject: Subject) -> str | None:
    if subject.is_missing:
        return "it is a not-found page"
    if is_side_page(subject):
        return "it holds reviews of a product or a form about one, and is not the product's page"
    if woocommerce_page.is_grouped(subject.document):
        return "it only groups products that have pages of their own"
    return None


def _fault(subject: Subject, shown: ShownProduct | None) -> str | None:
    document = subject.document
    if is_site_root(document.url) or not (sign := _sign_of_a_product(subject, shown)):
        return None
    if needs_browser(document):
        return _SHELL
    if shown is None:
        return f"{sign}, but no heading names the product"
    if shown.is_listing or (shown.lists_others and not shown.availability):
        return None  # themes put a product's tags on categories too
    return f"{sign}, but no {'offer' if shown.pricing else 'price'} could be read by its heading"


def _sign_of_a_product(subject: Subject, shown: ShownProduct | None) -> str | None:
    document = subject.document
    graphs = markup_graphs(document)
    if any(map(is_listing_page, graphs)):
        return None
    if any(_PRODUCT_TYPE.search(t) and read_block(t) is None for t in json_ld_scripts(document)):
        return "it has broken product markup"
    if subject.claims_product or woocommerce_page.product_id(document):
        return "it calls itself a product's page"
    for graph in graphs:
        free = [product for product in described_products(graph) if not product.in_list]
        if (
            len(free) == 1
            and subject.is_here(free[0].common.get("url")) is not False
            and any(fields.keys() & {"sku", "gtin"} for fields in free[0].variants)
        ):
            return "it has product markup"
    if shown and shown.has_order_button and order_form(subject):
        return "it has an order form"
    return None


def read_probe(response: WebResponse) -> PageReading:
    """Checks only that a page still exists.

    A reading without `unread_reason` means that it is gone.
    """
    if response.redirected:
        return PageReading()
    document = parse_html(response.body, response.content_type, response.url)
    notices = map(short_text, document.tree.css("h1 + p")[:1])
    is_missing = Subject(document).is_missing or any(map(says_not_found, notices))
    return PageReading(unread_reason=None if is_missing else _NOT_READ)
