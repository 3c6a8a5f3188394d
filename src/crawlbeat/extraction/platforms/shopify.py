"""Shopify's public product JSON: 250 products a request, with all their variants.

`/products.json` gives prices as decimals. `/products/HANDLE.js` gives them in hundredths, whatever
the currency, and is the only form of one product that has its stock. Neither names the currency,
so it is read from the shop's page and travels in the page kind.
"""

import re
from collections import Counter
from decimal import Decimal
from urllib.parse import quote

from crawlbeat.domain.crawling.pages import Follow, PageReading, PageRequest, Product
from crawlbeat.domain.urls import absolute
from crawlbeat.extraction.discovery.kinds import Kind
from crawlbeat.extraction.discovery.links import is_home, origin_of
from crawlbeat.extraction.document import Document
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


def offered(document: Document, url: str, whole_site: bool) -> Follow | None:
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
    reading = bulk.list_page(request, entries)
    for entry in entries:
        url = f"{shop}/products/{quote(str(entry['handle']), safe='')}"
        reading.products += [
            bulk.listed(item, f"{url}.js", f"{Kind.SHOPIFY_PRODUCT}:{currency}")
            for item in _variants(entry, url, currency)
        ]
    if reading.follow and bulk.page_number(request) == _LAST_PAGE:
        reading.follow, reading.cut_short = [], "Shopify lists only its first 25,000 products"
    return reading


def read_product(request: PageRequest, data: object) -> PageReading:
    (entry,) = bulk.records([data], "variants")
    for variant in bulk.records(entry["variants"], "id"):
        for key in ("price", "compare_at_price"):
            variant[key] = bulk.amount(variant.get(key), 2)
    url = request.url.removesuffix(".js")
    return PageReading(_variants(entry, url, request.page.partition(":")[2]))


def _variants(entry: Json, url: str, currency: str) -> list[Product]:
    variants = bulk.records(entry["variants"], "id")
    skus = [identifier(variant.get("sku")) for variant in variants]
    uses = Counter(skus)
    title = clean_text(entry.get("title"))
    cover = bulk.first(entry.get("images"), "src") or entry.get("featured_image")
    items = []
    for variant, sku in zip(variants, skus, strict=True):
        sku = sku if uses[sku] == 1 else None  # one that variants share would merge them
        option = clean_text(variant.get("title"))
        option = None if option == "Default Title" else option
        image = bulk.first(variant.get("featured_image"), "src") or cover
        fields = {
            "sku": sku,
            "variant": None if sku else str(variant["id"]),
            "name": " - ".join(filter(None, (title, option))),
            "price": _price(variant.get("price")),
            "list_price": _price(variant.get("compare_at_price")),
            "currency": currency,
            "availability": bulk.stock(variant.get("available")),
            "url": absolute(f"{url}?variant={variant['id']}") if option else url,
            "brand": clean_text(entry.get("vendor")),
            "image": absolute(image, url) if isinstance(image, str) else None,
        }
        items.append(bulk.product("shopify", fields))
    return items


def _price(value: object) -> str | None:
    """With at least two decimals, so that both forms of a product spell it alike."""
    price = machine_price(value)
    return f"{Decimal(price) + Decimal('0.00'):f}" if price else None
