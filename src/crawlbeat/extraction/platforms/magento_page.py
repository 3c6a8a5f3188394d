"""The variants of a configurable product, from the JSON that Magento gives its option widgets.

Magento 2 states each variant's price. Magento 1 and OpenMage state what each option adds.
"""

import re
from decimal import Decimal
from itertools import islice
from typing import Any

from crawlbeat.domain.catalogue.item import Availability
from crawlbeat.extraction.document import JSON_DECODER, HtmlDocument
from crawlbeat.extraction.reading.merge import MAX_VARIANTS
from crawlbeat.extraction.reading.values import identifier, markup_text
from crawlbeat.extraction.structured.offers import Fields, stated_price
from crawlbeat.extraction.visible.elements import Budget

ID_SPACE = "product"  # the order form's field

_MARKS = ("spConfig", "jsonConfig")
_CONFIG = re.compile(r'(?:"(?:spConfig|jsonConfig)"\s{0,9}:|new Product\.Config\()\s{0,99}(?=\{)')
_MAX_CONFIGS = 10

Json = dict[str, Any]


def variants(document: HtmlDocument, parent_id: str, shown_price: str | None) -> list[Fields]:
    config = _config(document, parent_id)
    options: dict[str, list[Json]] = {}
    attributes = _entries(config.get("attributes"))[:20]
    for option in (one for attribute in attributes for one in _entries(attribute.get("options"))):
        for child in _ids(option.get("products")):
            options.setdefault(child, []).append(option)
    index = _object(config.get("index"))
    Budget(MAX_VARIANTS).require(max(len(options), len(index)))
    found = []
    for child, its in options.items():
        if len(its) == len(attributes):
            found.append(
                _variant(config, child, its, shown_price) | {"availability": Availability.IN_STOCK}
            )
    # Sold-out variants are missing from the options' lists, but not from the index.
    by_id = {
        str(one.get("id")): one for each in attributes for one in _entries(each.get("options"))
    }
    for child, chosen in index.items():
        if child not in options and identifier(child):
            its = [by_id.get(str(option), {}) for option in list(_object(chosen).values())[:20]]
            found.append(
                _variant(config, child, its, None) | {"availability": Availability.OUT_OF_STOCK}
            )
    if salable := _object(config.get("salable")):
        lists = (ids for attribute in salable.values() for ids in _object(attribute).values())
        for_sale = {child for ids in lists for child in _ids(ids)}
        for fields in found:
            fields["availability"] = (
                Availability.IN_STOCK
                if fields["variant"] in for_sale
                else Availability.OUT_OF_STOCK
            )
    return found if any("price" in fields for fields in found) else []


def _config(document: HtmlDocument, parent_id: str) -> Json:
    text = document.text
    if any(mark in text for mark in _MARKS):
        for start in islice(_CONFIG.finditer(text), _MAX_CONFIGS):
            try:
                config = _object(JSON_DECODER.raw_decode(text, start.end())[0])
            except ValueError, RecursionError:
                continue
            if identifier(config.get("productId")) == parent_id:
                return config
    return {}


def _variant(config: Json, child: str, options: list[Json], shown_price: str | None) -> Fields:
    prices = _object(_object(config.get("optionPrices")).get(child))
    price, former = (
        stated_price(_object(prices.get(name)).get("amount"), None)[0]
        for name in ("finalPrice", "oldPrice")
    )
    fields = {
        "variant": child,
        "shop_id": f"{ID_SPACE}:{child}",
        "traits": ", ".join(
            label[:100] for one in options if (label := markup_text(one.get("label")))
        ),
        "sku": identifier(_object(config.get("sku")).get(child)),
        "price": _rounded(price) if price else _summed(config, options, shown_price),
        "list_price": former and _rounded(former),
    }
    return {name: value for name, value in fields.items() if value}


def _summed(config: Json, options: list[Json], shown_price: str | None) -> str | None:
    """The base price and the options' surcharges, with the tax that the shown price has."""
    base = stated_price(config.get("basePrice"), None)[0]
    if not base:
        return None
    try:
        total = sum((Decimal(identifier(one.get("price")) or 0) for one in options), Decimal(base))
        total *= Decimal(shown_price or base) / Decimal(base)
        return _rounded(str(total)) if 0 < total < 10**15 else None
    except ArithmeticError:
        return None


def _rounded(price: str) -> str:
    """Rounds to cents as the page does, since amounts with tax have more decimals."""
    return str(Decimal(price).quantize(Decimal("0.01"), "ROUND_HALF_UP"))


def _object(value: object) -> Json:
    return value if type(value) is dict else {}


def _entries(value: object) -> list[Json]:
    entries = value if type(value) is list else _object(value).values()
    return [entry for entry in entries if type(entry) is dict]


def _ids(value: object) -> list[str]:
    return list(filter(None, map(identifier, value))) if type(value) is list else []
