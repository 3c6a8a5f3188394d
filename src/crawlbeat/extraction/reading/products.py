"""A page's products: from JSON-LD, microdata and OpenGraph, then from whatever else it holds."""

from crawlbeat.domain.catalogue.money.prices import is_list_price
from crawlbeat.domain.common.urls import absolute
from crawlbeat.domain.crawling.pages import Product
from crawlbeat.extraction.document import HtmlDocument, is_site_root
from crawlbeat.extraction.platforms import woocommerce_page
from crawlbeat.extraction.reading.identity import group, identified
from crawlbeat.extraction.reading.merge import distinct_variants, merged
from crawlbeat.extraction.reading.subject import Subject, is_side_page, with_template_filled
from crawlbeat.extraction.reading.unmarked import completed, shows_a_listing, shows_stock
from crawlbeat.extraction.reading.values import clean_text
from crawlbeat.extraction.reading.verification import verify
from crawlbeat.extraction.structured.offers import Fields
from crawlbeat.extraction.structured.opengraph import opengraph_fields
from crawlbeat.extraction.structured.schema import (
    MarkedUpProduct,
    described_products,
    is_listing_page,
    markup_graphs,
)
from crawlbeat.extraction.visible.product import ShownProduct

_CORE = frozenset({"sku", "name", "price", "currency", "availability"})


def read_products(document: HtmlDocument) -> list[Product]:
    """The page's own product, one item a variant; or, if it has none, the products it lists."""
    subject = with_template_filled(Subject(document))
    document = subject.document
    if is_side_page(subject) or woocommerce_page.is_grouped(document):
        return []
    graphs = markup_graphs(document)
    markup = [described_products(graph) for graph in graphs]
    if products := _own(markup, subject, is_listing=any(map(is_listing_page, graphs))):
        return products
    if subject.claims_product or subject.is_missing:
        return []  # what it lists are recommendations
    return next((found for described in markup if (found := _listed(described, subject))), [])


def _own(markup: list[list[MarkedUpProduct]], subject: Subject, is_listing: bool) -> list[Product]:
    products = _marked_up(markup, subject)
    if is_listing and not products:
        return []
    currency = products[0].fields.get("currency") if products else None
    shown = ShownProduct(subject, subject.heading, currency) if subject.heading else None
    if not products:
        if not (found := completed([], subject, shown)):
            return []
        products = merged(found, [opengraph_fields(subject.tags)], "opengraph")
    elif not all(map(_is_complete, products)):
        products = completed(products, subject, shown)
    if shown:
        verify(products, shown)
    for product in products:
        product.fields.pop("url", None)  # the page's URL is more reliable than the markup's
        _adopt_code(product)
    document = subject.document
    return [
        _finished(product, document, product.fields.get("url", document.canonical_url))
        for product in identified(products, subject, shown)
    ]


def _marked_up(markup: list[list[MarkedUpProduct]], subject: Subject) -> list[Product]:
    products: list[Product] = []
    for described in markup:
        own = subject.own(described)
        if own and (
            products or not (_describes_a_category(own, subject) or _is_an_entry(own, subject))
        ):
            offers = [variant for product in own for variant in product.variants]
            products = merged(products, distinct_variants(offers), own[0].source)
    tagged = opengraph_fields(subject.tags)
    if products or ("price" in tagged and not is_site_root(subject.document.url)):
        products = merged(products, [tagged], "opengraph")
    return products


def _is_complete(product: Product) -> bool:
    return product.fields.keys() >= _CORE and product.sources["price"] != "opengraph"


def _describes_a_category(own: list[MarkedUpProduct], subject: Subject) -> bool:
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


def _is_an_entry(own: list[MarkedUpProduct], subject: Subject) -> bool:
    """A category may be named like the only product in it."""
    is_elsewhere = all(subject.is_here(one.common.get("url")) is False for one in own)
    return is_elsewhere and shows_a_listing(subject)


def _listed(described: list[MarkedUpProduct], subject: Subject) -> list[Product]:
    document = subject.document
    entries: dict[tuple[str | None, str | None], list[Fields]] = {}
    for entry in described:
        link = entry.common.get("url")
        home = document.absolute(link) if link and not subject.is_here(link) else None
        for fields in entry.variants:
            if "price" not in fields:
                continue
            if home is None and "sku" not in fields:  # only its name tells it from the others
                if entry.is_summary or "name" not in fields:
                    continue
                fields["variant"] = " / ".join(
                    filter(None, (fields["name"], fields.get("variant")))
                )
            # Without pages of their own, products that share a SKU differ only in name.
            entries.setdefault((home, None if home else entry.common.get("name")), []).append(
                fields
            )
    products = []
    for (home, _), offers in entries.items():
        found = merged([], distinct_variants(offers), described[0].source)
        if home:
            group(found, None, home)
        for product in found:
            product.listed, product.home_url = True, home
            products.append(_finished(product, document, home or document.canonical_url))
    return products


def _adopt_code(product: Product) -> None:
    fields = product.fields
    if "code" in fields and fields.keys().isdisjoint(("sku", "variant")):
        fields["sku"], product.sources["sku"] = fields["code"], product.sources["code"]


def _finished(product: Product, document: HtmlDocument, url: str) -> Product:
    fields, sources = product.fields, product.sources
    fields.pop("code", None)
    bulk = fields.pop("bulk_price", None)
    if bulk and bulk != fields.get("price") and bulk not in product.amounts:
        product.amounts.append(bulk)
    if not is_list_price(fields.get("list_price"), fields.get("price")):
        fields.pop("list_price", None)
    if "image" in fields:
        fields["image"] = absolute(fields["image"], document.base_url) or ""
    product.fields = {name: text for name, value in fields.items() if (text := clean_text(value))}
    product.fields["url"] = url
    sources.setdefault("url", next(iter(sources.values()), "text"))
    product.sources = {name: sources[name] for name in product.fields}
    return product
