"""What the readers of Shopify's and WooCommerce's product JSON share."""

import hashlib
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from crawlbeat.domain.crawling.pages import Follow, Listing, PageReading, PageRequest, Product

Json = dict[str, Any]


class WrongForm(Exception):
    """The answer is not the JSON that the platform gives."""


def records(value: object, *required: str) -> list[Json]:
    if isinstance(value, list) and all(
        isinstance(each, dict) and all(key in each for key in required) for each in value
    ):
        return value
    raise WrongForm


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


def product(source: str, fields: Mapping[str, str | None]) -> Product:
    found = {name: value for name, value in fields.items() if value}
    if "price" not in found or Decimal(found.get("list_price", 0)) <= Decimal(found["price"]):
        found.pop("list_price", None)
    return Product(found, dict.fromkeys(found, source))


def listed(item: Product, home_url: str, home_page: str) -> Product:
    item.listed, item.home_url, item.home_page = True, home_url, home_page
    return item


def page_number(request: PageRequest) -> int:
    return int(request.carry.get("page", 1))


def list_page(request: PageRequest, entries: list[Json]) -> PageReading:
    """Only an empty page is the end, or a repeated one: a short page may have hidden products."""
    ids = str([entry["id"] for entry in entries])
    digest = hashlib.blake2b(ids.encode(), digest_size=8).hexdigest()
    if not entries:  # no blank page: what comes to stand on it is new
        return PageReading(listing=Listing(request.url, []))
    if digest == request.carry.get("after"):
        return PageReading()
    number = page_number(request) + 1
    url = f"{request.url.removesuffix(f'&page={number - 1}')}&page={number}"
    carry = {"page": number, "after": digest}
    return PageReading(follow=[Follow(request.page, [url], deeper=False, carry=carry)])


def stock(available: object) -> str | None:
    if not isinstance(available, bool):
        return None
    return "in_stock" if available else "out_of_stock"
