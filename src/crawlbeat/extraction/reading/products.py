"""A page's products: from JSON-LD, microdata and OpenGraph, then from whatever else it holds."""

from decimal import Decimal

from crawlbeat.domain.crawling.pages import Product
from crawlbeat.domain.urls import absolute
from crawlbeat.extraction.document import Document, is_site_root
from crawlbeat.extraction.reading.merging import merged
from crawlbeat.extraction.reading.subject import Subject
from crawlbeat.extraction.reading.unmarked import completed, shows_stock
from crawlbeat.extraction.reading.values import clean_text
from crawlbeat.extraction.reading.variants import distinct_variants
from crawlbeat.extraction.structured.graph import Graph
from crawlbeat.extraction.structured.json_ld import json_ld_blocks
from crawlbeat.extraction.structured.microdata import microdata_items
from crawlbeat.extraction.structured.offers import Fields
from crawlbeat.extraction.structured.opengraph import opengraph_fields
from crawlbeat.extraction.structured.schema import (
    Described,
    described_products,
    is_listing_page,
)

_CORE = frozenset({"sku", "name", "price", "currency", "availability"})


def read_products(document: Document) -> list[Product]:
    """The page's own product, one item a variant; or, if it has none, the products it lists."""
    subject = Subject(document)
    graphs = _graphs(document)
    markup = [described_products(graph) for graph in graphs]
    products = _marked_up(markup, subject)
    if products and not all(map(_is_complete, products)):
        products = completed(products, subject)
    elif (
        not products and not any(map(is_listing_page, graphs)) and (found := completed([], subject))
    ):
        products = merged(found, [opengraph_fields(subject.tags)], "opengraph")
    if products:
        return [_finished(product, document, document.canonical_url) for product in products]
    if subject.claims_product or subject.is_missing:
        return []  # what it lists are recommendations
    return next((found for described in markup if (found := _listed(described, subject))), [])


def _graphs(document: Document) -> list[Graph]:
    json_ld, microdata = Graph("json-ld"), Graph("microdata")
    json_ld.add_json(json_ld_blocks(document))
    microdata.roots = microdata_items(document)
    return [graph for graph in (json_ld, microdata) if graph.roots]


def _marked_up(markup: list[list[Described]], subject: Subject) -> list[Product]:
    products: list[Product] = []
    for described in markup:
        own = subject.own(described)
        if own and (products or not _describes_a_category(own, subject)):
            offers = [variant for product in own for variant in product.variants]
            products = merged(products, distinct_variants(offers), own[0].source)
    tagged = opengraph_fields(subject.tags)
    if products or ("price" in tagged and not is_site_root(subject.document.url)):
        products = merged(products, [tagged], "opengraph")
    return products


def _is_complete(product: Product) -> bool:
    return product.fields.keys() >= _CORE and product.sources["price"] != "opengraph"


def _describes_a_category(own: list[Described], subject: Subject) -> bool:
    """Shops mark categories and themselves up as a product, to get stars in search results.

    Such a product has no code, at most a price range, and no way to order it.
    """
    is_vague = all(
        fields.keys().isdisjoint(("sku", "code", "gtin", "variant"))
        and (product.is_summary or fields.keys().isdisjoint(("price", "availability")))
        for product in own
        for fields in product.variants
    )
    return (
        is_vague
        and not subject.claims_product
        and (is_site_root(subject.document.url) or not shows_stock(subject))
    )


def _listed(described: list[Described], subject: Subject) -> list[Product]:
    document = subject.document
    entries: dict[str | None, list[Fields]] = {}
    for entry in described:
        link = entry.common.get("url")
        home = absolute(link, document.base_url) if link and not subject.is_here(link) else None
        for fields in entry.variants:
            if "price" not in fields:
                continue
            if home is None and "sku" not in fields:  # only its name tells it from the others
                if entry.is_summary or "name" not in fields:
                    continue
                fields["variant"] = " / ".join(
                    filter(None, (fields["name"], fields.get("variant")))
                )
            entries.setdefault(home, []).append(fields)
    products = []
    for home, offers in entries.items():
        for product in merged([], distinct_variants(offers), described[0].source):
            product.listed, product.home_url = True, home
            products.append(_finished(product, document, home or document.canonical_url))
    return products


def _finished(product: Product, document: Document, url: str) -> Product:
    fields, sources = product.fields, product.sources
    code = fields.pop("code", None)
    if code and not product.listed and fields.keys().isdisjoint(("sku", "variant")):
        fields["sku"], sources["sku"] = code, sources["code"]
    if "sku" in fields:
        fields.pop("variant", None)
    if "list_price" in fields and (
        "price" not in fields or Decimal(fields["list_price"]) <= Decimal(fields["price"])
    ):
        del fields["list_price"]
    if "image" in fields:
        fields["image"] = absolute(fields["image"], document.base_url) or ""
    product.fields = {name: text for name, value in fields.items() if (text := clean_text(value))}
    product.fields["url"] = url
    sources.setdefault("url", next(iter(sources.values()), "text"))
    product.sources = {name: sources[name] for name in product.fields}
    return product
