"""WooCommerce's public Store API: 100 products a request, with prices in minor units.

A variable product is listed with only the ids of its variations, which are then asked for by the
hundred. A variation that has no SKU reports its parent's.
"""

import re

from crawlbeat.domain.catalogue.item import Availability
from crawlbeat.domain.common.urls import absolute, origin_of
from crawlbeat.domain.crawling.pages import Follow, Listing, PageReading, PageRequest, Product
from crawlbeat.extraction.discovery.kinds import Kind
from crawlbeat.extraction.discovery.links import on_site
from crawlbeat.extraction.document import HtmlDocument
from crawlbeat.extraction.platforms import bulk
from crawlbeat.extraction.platforms.bulk import Json
from crawlbeat.extraction.reading.values import clean_text, identifier, markup_text

_PAGE_SIZE = 100
_ROUTE = "wc/store/v1/products"

_SIGNS = re.compile(
    r"""/plugins/woocommerce/|content=["']WooCommerce|woocommerce[-_](no-js|params|page)"""
    r"""|class=["'][^"'<>]{0,500}\bwoocommerce\b"""
)
_SHOP_PAGE = "body.woocommerce-shop"
_ONE_FOLDER = re.compile(r"[^/?]+/")
_API_ROOT = re.compile(r"(index\.php/?)?(wp-json/|\?rest_route=/)$")


def offered(document: HtmlDocument, url: str, whole_site: bool) -> Follow | None:
    """The shop's JSON, if the page is the front of a WooCommerce shop."""
    if not _SIGNS.search(document.text):
        return None
    origin = origin_of(url)
    link = document.tree.css_first('link[rel="https://api.w.org/"][href]')
    api = on_site(absolute(link.attrs.get("href") or "", url), origin) if link else None
    api = api if api and _API_ROOT.search(api) else f"{origin}/wp-json/"
    below_front = f"{url.rstrip('/')}/".removeprefix(_API_ROOT.sub("", api))
    # A marketplace's /store/VENDOR/ may carry the shop page's class too.
    is_shop_page = _ONE_FOLDER.fullmatch(below_front) and document.tree.css_first(_SHOP_PAGE)
    if below_front and not (whole_site or is_shop_page):
        return None
    # In order of id, a product that is added in mid-crawl shifts no other to a page already read.
    first = _query(api + _ROUTE, f"per_page={_PAGE_SIZE}&orderby=id&order=asc&page=1")
    return Follow(Kind.WOO, [first], deeper=False)


def read_list(request: PageRequest, data: object) -> PageReading:
    entries = bulk.records(data, "id", "prices")
    reading = bulk.list_page(request, entries, _PAGE_SIZE)
    assert reading.listing
    parent_skus = []
    for entry in entries:
        if _is_sold_itself(entry):
            reading.products.append(_item(entry))
        else:
            reading.mentions += filter(None, [absolute(str(entry.get("permalink")))])
        variations = bulk.records(entry.get("variations") or [], "id")
        parent_skus += [(str(each["id"]), entry.get("sku")) for each in variations]
    for start in range(0, len(parent_skus), _PAGE_SIZE):
        wanted = dict(parent_skus[start : start + _PAGE_SIZE])
        query = f"per_page={_PAGE_SIZE}&type=variation&include={','.join(wanted)}"
        if url := absolute(_query(_products_url(request), query)):
            meta = {"parent_skus": wanted, "listing": reading.listing.name}
            reading.follow.append(Follow(Kind.WOO_VARIATIONS, [url], deeper=False, meta=meta))
    return reading


def read_variations(request: PageRequest, data: object) -> PageReading:
    wanted = dict(request.meta["parent_skus"])
    entries = {str(entry["id"]): entry for entry in bulk.records(data, "id", "prices")}
    found = [_item(entries[id_], wanted.pop(id_)) for id_ in list(wanted) if id_ in entries]
    return PageReading(found, one_by_one(request, wanted), _part_of_the_list(request))


def one_by_one(request: PageRequest, parent_skus: dict[str, str | None]) -> list[Follow]:
    """Older shops cannot list variations, and others leave out those that are sold out."""
    listing = request.meta.get("listing")
    return [
        Follow(
            Kind.WOO_PRODUCT,
            [_record_url(request, number)],
            deeper=False,
            meta={"parent_sku": sku, "listing": listing},
        )
        for number, sku in parent_skus.items()
    ]


def read_product(request: PageRequest, data: object) -> PageReading:
    (entry,) = bulk.records([data], "id", "prices")
    if not _is_sold_itself(entry) or str(entry.get("slug")).endswith("__trashed"):
        return PageReading()
    item = _item(entry, request.meta.get("parent_sku"))
    return PageReading([item], listing=_part_of_the_list(request))


def _part_of_the_list(request: PageRequest) -> Listing:
    return Listing(request.meta.get("listing") or request.url, [])


def _is_sold_itself(entry: Json) -> bool:
    return entry.get("type") not in ("variable", "grouped") and not entry.get("variations")


def _item(entry: Json, parent_sku: object = None) -> Product:
    (prices,) = bulk.records([entry["prices"]])
    decimals = prices.get("currency_minor_unit", 2)
    if not isinstance(decimals, int) or not 0 <= decimals <= 18:
        raise bulk.UnexpectedJson
    names = (markup_text(entry.get("name")), markup_text(entry.get("variation")))
    is_variation = entry.get("type") == "variation" or entry.get("parent")
    stock = (
        Availability.PREORDER
        if entry.get("is_on_backorder")
        else bulk.stock(entry.get("is_in_stock"))
    )
    fields = {
        "sku": identifier(entry.get("sku")),
        "variant": clean_text(entry["id"]) if is_variation else None,
        "group": f"woocommerce:{clean_text(entry['parent'])}" if entry.get("parent") else None,
        "group_sku": identifier(parent_sku),
        "name": " - ".join(filter(None, names)),
        "price": bulk.amount(prices.get("price"), decimals),
        "list_price": bulk.amount(prices.get("regular_price"), decimals),
        "currency": markup_text(prices.get("currency_code")),
        "availability": stock,
        "url": absolute(str(entry.get("permalink"))),
        "brand": markup_text(bulk.first(entry.get("brands"), "name")),
        "image": absolute(str(bulk.first(entry.get("images"), "src"))),
    }
    return bulk.product("woocommerce", entry["id"], fields)


def _products_url(request: PageRequest) -> str:
    return request.url.rpartition(_ROUTE)[0] + _ROUTE


def _record_url(request: PageRequest, number: str) -> str:
    if not (number.isascii() and number.isdecimal()):
        raise bulk.UnexpectedJson
    return f"{_products_url(request)}/{number}"


def _query(url: str, query: str) -> str:
    return f"{url}{'&' if '?' in url else '?'}{query}"
