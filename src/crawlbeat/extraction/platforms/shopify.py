"""Shopify's public product JSON: 250 products a request, with all their variants.

It does not name the currency, so that is read from the shop's page and travels in the page kind.
"""

import re
from decimal import Decimal
from urllib.parse import quote

from crawlbeat.domain.common.urls import absolute, origin_of
from crawlbeat.domain.crawling.pages import Follow, PageReading, PageRequest, Product
from crawlbeat.extraction.discovery.kinds import Kind
from crawlbeat.extraction.discovery.links import is_home
from crawlbeat.extraction.document import HtmlDocument
from crawlbeat.extraction.platforms import bulk
from crawlbeat.extraction.platforms.bulk import Json
from crawlbeat.extraction.reading import clean_text, machine_price
from crawlbeat.extraction.reading.values import identifier

_PAGE_SIZE = 250
_LAST_PAGE = 100  # Shopify serves no list past its 25,000th entry

_SIGNS = re.compile(r"cdn\.shopify\.com|/cdn/shop/|Shopify\.(shop|theme)\b|\.myshopify\.com")
_CURRENCY = re.compile(
    r"""Shopify\.currency\s*=\s*\{[^{}]{0,80}?active["']?\s*:\s*["']([A-Z]{3})["']"""
)
_COLLECTION = re.compile(r"/collections/(?!vendors|types)[^/?]+$")
_LISTING = re.compile(r"(/[a-z]{2}(-[a-zA-Z]{2})?)?(/collections/(?!vendors|types)[^/?]+)?/?")


def offered(document: HtmlDocument, url: str, whole_site: bool) -> Follow | None:
    """The JSON of the shop, market or collection that the page shows, if it is Shopify's."""
    if not _SIGNS.search(document.text):
        return None
    if _LISTING.fullmatch(url, len(origin_of(url))) and not (whole_site and "/collections/" in url):
        base = url.rstrip("/")
    elif whole_site or is_home(url):
        base = origin_of(url)
    else:
        return None
    currency = _CURRENCY.search(document.text)
    kind = f"{Kind.SHOPIFY}:{currency[1] if currency else ''}"
    return Follow(kind, [f"{base}/products.json?limit={_PAGE_SIZE}&page=1"], deeper=False)


def read_list(request: PageRequest, data: object) -> PageReading:
    entries = bulk.records(bulk.first(data, "products"), "id", "handle", "variants")
    currency = request.page.partition(":")[2]
    shop = _COLLECTION.sub("", request.url.rpartition("/products.json")[0])
    reading = bulk.list_page(request, entries, _PAGE_SIZE)
    for entry in entries:
        url = f"{shop}/products/{quote(str(entry['handle']), safe='')}"
        reading.products += _variants(entry, url, currency)
    if reading.follow and bulk.page_number(request) == _LAST_PAGE:
        reading.follow, reading.cut_short = [], "Shopify lists only its first 25,000 products"
    return reading


def _variants(entry: Json, url: str, currency: str) -> list[Product]:
    variants = bulk.records(entry["variants"], "id")
    title = clean_text(entry.get("title"))
    cover = bulk.first(entry.get("images"), "src")
    items = []
    for variant in variants:
        option = clean_text(variant.get("title"))
        option = None if option == "Default Title" else option
        image = bulk.first(variant.get("featured_image"), "src") or cover
        fields = {
            "sku": identifier(variant.get("sku")),
            "variant": clean_text(variant["id"]) if option else None,
            "group": f"shopify:{clean_text(entry['id'])}" if option else None,
            "name": " - ".join(filter(None, (title, option))),
            "price": _price(variant.get("price")),
            "list_price": _price(variant.get("compare_at_price")),
            "currency": currency,
            "availability": bulk.stock(variant.get("available")),
            "url": absolute(f"{url}?variant={variant['id']}") if option else url,
            "brand": clean_text(entry.get("vendor")),
            "image": absolute(image, url) if isinstance(image, str) else None,
        }
        items.append(bulk.product("shopify", variant["id"], fields))
    return items


def _price(value: object) -> str | None:
    price = machine_price(value)
    return f"{Decimal(price) + Decimal('0.00'):f}" if price else None
