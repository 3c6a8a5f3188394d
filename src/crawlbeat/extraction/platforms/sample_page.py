"""Checks a shop's bulk JSON against one of its pages, since the page is the truth."""

from decimal import Decimal

from crawlbeat.domain.catalogue.money.tax import adds_tax
from crawlbeat.domain.common.urls import origin_of
from crawlbeat.domain.crawling.pages import Follow, PageReading, PageRequest, Product
from crawlbeat.extraction.discovery.kinds import Kind
from crawlbeat.extraction.discovery.links import on_site
from crawlbeat.extraction.document import HtmlDocument
from crawlbeat.extraction.reading import read_products


def sample_of(request: PageRequest, products: list[Product]) -> list[Follow]:
    """For the JSON's first page: the page of a product without variants."""
    for product in products:
        url = on_site(product.own_url or None, origin_of(request.url))
        if url and "price" in product.fields and "variant" not in product.fields:
            meta = {"price": product.fields["price"], "pages": request.meta["instead"]}
            return [Follow(Kind.SAMPLE, [url], deeper=False, meta=meta, is_lookup=True)]
    return []


def read_sample(request: PageRequest, document: HtmlDocument) -> PageReading:
    """If the JSON is on another tax basis than the page shows, the shop is read by its pages."""
    shown = [each.witnesses.get("text", {}).get("price") for each in read_products(document)]
    in_json = Decimal(request.meta["price"])
    if len(shown) == 1 and shown[0] and adds_tax(*sorted((Decimal(shown[0]), in_json))):
        kind, url = request.meta["pages"]
        pages = Follow(kind, [url], deeper=False, is_lookup=True)
        return PageReading(follow=[pages], overrules_bulk=True)
    return PageReading()
