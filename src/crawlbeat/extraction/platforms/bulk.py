"""What the readers of Shopify's and WooCommerce's product JSON share."""

import hashlib
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from crawlbeat.domain.catalogue.item import Availability
from crawlbeat.domain.catalogue.money.prices import is_list_price
from crawlbeat.domain.crawling.pages import Follow, Listing, PageReading, PageRequest, Product
from crawlbeat.extraction.reading.values import clean_text

Json = dict[str, Any]


class UnexpectedJson(Exception):
    """The answer is not the JSON that the platform gives."""


def records(value: object, *required: str) -> list[Json]:
    if isinstance(value, list) and all(
        isinstance(each, dict) and all(key in each for key in required) for each in value
    ):
        return value
    raise UnexpectedJson


def first(value: object, key: str) -> object:
    """`key` of an object, or of the first in a list of them."""
    if isinstance(value, list) and value:
        value = value[0]
    return value.get(key) if isinstance(value, dict) else None


def amount(value: object, decimals: int) -> str | None:
    """A price that is given in minor units."""
    text = str(value)
    if not (text.isascii() and text.isdecimal() and len(text) < 20):
        return None
    return f"{Decimal(text).scaleb(-decimals):f}"


def product(source: str, shop_id: object, fields: Mapping[str, str | None]) -> Product:
    found = {name: value for name, value in fields.items() if value}
    if "price" in found and not Decimal(found["price"]):
        del found["price"]  # platforms price unsellable products at zero
    if not is_list_price(found.get("list_price"), found.get("price")):
        found.pop("list_price", None)
    sources = dict.fromkeys(found, source)
    return Product(found, sources, listed=True, shop_id=f"{source}:{clean_text(shop_id)}")


def page_number(request: PageRequest) -> int:
    return int(request.meta.get("page", 1))


def list_page(request: PageRequest, entries: list[Json], size: int) -> PageReading:
    """Follows the next page until one is empty or repeats.

    A short page may just hide some products.
    """
    ids = [str(entry["id"]) for entry in entries]
    digest = hashlib.blake2b(str(ids).encode(), digest_size=8).hexdigest()
    number = page_number(request)
    name = request.url.removesuffix(f"&page={number}")
    is_copy = digest == request.meta.get("after")
    reading = PageReading(listing=Listing(name, ids, None, len(ids) < size, is_copy))
    if entries and not is_copy:
        meta = {"page": number + 1, "after": digest}
        url = f"{name}&page={number + 1}"
        reading.follow.append(Follow(request.page, [url], deeper=False, meta=meta))
    return reading


def stock(available: object) -> Availability | None:
    if not isinstance(available, bool):
        return None
    return Availability.IN_STOCK if available else Availability.OUT_OF_STOCK
