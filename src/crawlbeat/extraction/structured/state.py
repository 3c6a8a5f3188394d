"""The product in the JSON that a page embeds for its scripts."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from crawlbeat.domain.catalogue.money.currencies import NO_DECIMALS
from crawlbeat.extraction.document import JSON_DECODER, HtmlDocument
from crawlbeat.extraction.reading.stock import availability
from crawlbeat.extraction.reading.subject import Subject
from crawlbeat.extraction.reading.values import gtin, identifier, markup_text
from crawlbeat.extraction.structured.offers import Fields, stated_currency, stated_price
from crawlbeat.extraction.visible.elements import Budget

_ASSIGNED = re.compile(r"""[=(]\s*+(?=\{\s*+"|\[\s*+\{\s*+")|JSON\.parse\((?=")""")
_MAX_FAILURES = 20  # a failed attempt may have read the rest of its script
_OF_OTHERS = re.compile(r"related|recommend|similar|upsell|cross_?sell|recently|cart|basket", re.I)
_OWN_KEYS = frozenset({"product", "productdata", "currentproduct", "productdetails"})
_NAMES = ("name", "title", "productName", "product_name", "displayName")
_SKUS = ("sku", "skucode", "productsku", "articlenumber", "itemnumber", "productcode")
_PRICES = ("saleprice", "finalprice", "currentprice", "sellingprice", "price", "prices", "pricing")
_AMOUNTS = ("sale", "current", "final", "now", *_PRICES[:5], "amount", "value")
_CURRENCIES = ("currency", "currencycode", "pricecurrency")
_STOCK = (
    "availability",
    "instock",
    "isinstock",
    "available",
    "availableforsale",
    "stockstatus",
    "stock",
)

Record = dict[str, Any]


def state_variants(subject: Subject, shown_price: str | None) -> list[Fields]:
    """The variants of the one record that is named like the page."""
    readings = [
        variants
        for record in _named_records(subject)
        if (variants := _variants(record, shown_price))
    ]
    if not readings:
        return []
    fullest = max(readings, key=lambda variants: (len(variants), len(variants[0])))
    for name in ("sku", "price"):
        values = {fields.get(name) for fields in fullest}
        if values != {None} and any(
            name in other[0] and _same(other[0][name]) not in map(_same, values)
            for other in readings[:50]
        ):
            return []  # several records share the name, and any could be the page's
    return fullest


def _same(value: str | None) -> str | None:
    return value.rstrip("0").rstrip(".") if value and "." in value else value


def _embedded_values(document: HtmlDocument) -> Iterator[Any]:
    failures = 0
    for script in document.tree.tags("script"):
        kind = script.attrs.sget("type")
        text = script.text().strip()
        if "ld+json" in kind or not ("rice" in text or "sku" in text):
            continue
        position = 0 if text.startswith(("{", "[")) else _next_value(text, 0)
        while position is not None and failures < _MAX_FAILURES:
            try:
                value, position = JSON_DECODER.raw_decode(text, position)
                yield JSON_DECODER.decode(value) if isinstance(value, str) else value
            except (ValueError, RecursionError) as error:
                failures += 1
                position = max(
                    position + 1, error.pos if isinstance(error, json.JSONDecodeError) else 0
                )
            position = _next_value(text, position)


def _next_value(text: str, start: int) -> int | None:
    assigned = _ASSIGNED.search(text, start)
    return assigned.end() if assigned else None


def _named_records(subject: Subject) -> Iterator[Record]:
    budget = Budget(100_000)
    pending: list[tuple[str, Any]] = [("", value) for value in _embedded_values(subject.document)]
    while pending and budget.spend():
        key, value = pending.pop()
        if type(value) is list:
            pending += [("", entry) for entry in value if type(entry) in (dict, list)]
        elif type(value) is dict:
            name = next((value[field] for field in _NAMES if type(value.get(field)) is str), None)
            # An empty shell has no heading to compare with, and often only the shop's title.
            is_own = key.lower() in _OWN_KEYS and not subject.name
            if name and (is_own or subject.resemblance(name[:300]) >= 0.8):
                record = _plain_keys(value)
                if not record.keys().isdisjoint((*_SKUS, *_PRICES, "variants")):
                    yield record | {"name": name}
                    continue
            pending += [
                (field, entry)
                for field, entry in value.items()
                if type(entry) in (dict, list) and not _OF_OTHERS.search(field)
            ]


def _plain_keys(value: Record) -> Record:
    return {key.lower().replace("_", ""): entry for key, entry in value.items()}


def _first(record: Record, keys: tuple[str, ...]) -> Any:
    return next((record[key] for key in keys if record.get(key) not in (None, "")), None)


def _variants(record: Record, shown_price: str | None) -> list[Fields]:
    members = record.get("variants")
    members = (
        [_plain_keys(one) for one in members if type(one) is dict] if type(members) is list else []
    )
    members = [one for one in members if not one.keys().isdisjoint(_PRICES)]
    currency = stated_currency(_first(record, _CURRENCIES))
    stated = [_amount(one, currency) for one in members or [record]]
    # Shopify's themes, known by the handle, always count in hundredths.
    unit = 100 if "handle" in record and members else _unit(stated, shown_price)
    name = markup_text(record["name"])
    variants = []
    for one, (amount, its_currency, is_whole) in zip(members or [record], stated, strict=True):
        if amount and is_whole:
            amount = format(Decimal(amount).scaleb(-2 if unit == 100 else 0), "f") if unit else None
        fields = {
            "sku": identifier(
                _first(one, _SKUS) or (_first(record, _SKUS) if len(stated) == 1 else None)
            ),
            "name": name,
            "price": amount,
            "currency": its_currency,
            "availability": availability(_first(one, _STOCK)),
            "gtin": gtin(_first(one, ("gtin", "ean", "upc", "barcode"))),
            "brand": markup_text(_first(record, ("brand", "vendor"))),
        }
        if members:
            option = markup_text(_first(one, ("title", "name")))
            fields["variant"] = identifier(one.get("id")) or option
            fields["group_sku"] = identifier(_first(record, _SKUS))
            if name and option and option != "Default Title" and len(members) > 1:
                fields["name"] = option if name in option else f"{name} - {option}"
        variants.append({name: value for name, value in fields.items() if value})
    return variants if any(one.keys() & {"sku", "price"} for one in variants) else []


def _amount(record: Record, currency: str | None) -> tuple[str | None, str | None, bool]:
    """The price, its currency, and whether it is a whole number, which may count cents."""
    currency = stated_currency(_first(record, _CURRENCIES)) or currency
    value = _first(record, _PRICES)
    for _ in range(3):
        if type(value) is dict:
            inner = _plain_keys(value)
            currency = stated_currency(_first(inner, _CURRENCIES)) or currency
            value = _first(inner, _AMOUNTS)
    amount, currency = stated_price(value, currency)
    return amount, currency, type(value) is int or (type(value) is str and value.isdigit())


def _unit(stated: list[tuple[str | None, str | None, bool]], shown_price: str | None) -> int | None:
    """How many of the whole numbers make one of the currency: 1, 100, or None if unknown."""
    amounts = {Decimal(amount) for amount, _, is_whole in stated if amount and is_whole}
    if shown_price:
        return next((unit for unit in (1, 100) if Decimal(shown_price) * unit in amounts), None)
    has_fractions = any(amount and not is_whole for amount, _, is_whole in stated)
    plain = has_fractions or stated[0][1] in NO_DECIMALS or all(amount < 100 for amount in amounts)
    return 1 if plain else None
