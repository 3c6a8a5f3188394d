"""Applies a recipe's field rules to an entry, and normalises the values for storing."""

import re
from collections.abc import Collection, Mapping
from decimal import Decimal
from typing import Any

from crawlbeat.domain.catalogue.money.currencies import currency_code
from crawlbeat.domain.common.text import UNSTORABLE
from crawlbeat.domain.execution.failures import TaskFailure
from crawlbeat.domain.workflows.recipe import Field
from crawlbeat.domain.workflows.templates import as_text, names_in, parts_of, render, render_json
from crawlbeat.extraction.reading import (
    availability,
    clean_text,
    display_price,
    machine_price,
)
from crawlbeat.extraction.recipe.selection import ParsedPage, Role

MAX_VALUE_LENGTH = 10_000

_PRICES = ("price", "list_price")
_ADDRESSES = ("url", "image")
_DECIMAL = re.compile(r"-?\d+(\.\d+)?", re.ASCII)


def is_displayed(rule: Field) -> bool:
    """Whether the rule reads text meant for people, where 1.299 may be over a thousand."""
    return bool(rule.css) and not (rule.attr or rule.json)


class FieldReader:
    """Reads one set of field rules from the entries of one page."""

    def __init__(self, rules: Mapping[str, Field], source: ParsedPage, values: Mapping[str, Any]):
        self._rules = rules
        self._source = source
        self._values = values
        self._roles = {name: _role(name, rule) for name, rule in rules.items()}
        self._of_page: dict[str, Any] = {}

    def read(self, entry: Any) -> tuple[dict[str, Any], set[str]]:
        """The entry's values, and which of them the page itself gave."""
        fields, seen = {}, set()
        for name, rule in self._rules.items():
            value = self._find(name, rule, entry)
            if value is not None and rule.selects and rule.from_ != "url":
                seen.add(name)
            if value is not None and rule.map:
                value = rule.map.get(" ".join(as_text(value).split()), value)
            if rule.value is not None and (value is not None or not _finds(rule)):
                value = self._fill(name, rule.value, value)
            if value is None:
                value = rule.default
            if isinstance(value, str):
                value = " ".join(UNSTORABLE.sub("", value[:MAX_VALUE_LENGTH]).split())
            if value is not None and name in _ADDRESSES:
                value = self._source.absolute(as_text(value))
            if value is not None:
                fields[name] = value
        return fields, seen

    def _find(self, name: str, rule: Field, entry: Any) -> Any:
        if not _finds(rule):
            return None
        if rule.from_ == "item":
            return self._source.first(rule, entry, self._roles[name])
        if name not in self._of_page:
            scope = self._source.url if rule.from_ == "url" else self._source.root
            self._of_page[name] = self._source.first(rule, scope, self._roles[name])
        return self._of_page[name]

    def _fill(self, name: str, template: str, found: Any) -> Any:
        values = {**self._values, "value": found}
        try:
            if name in _ADDRESSES:
                return render(template, values, "url")
            return render_json(template, values)
        except TaskFailure:  # the linking page lacked this value, so the field is unread
            return None


def stored_fields(
    values: Mapping[str, Any], rules: Mapping[str, Field], displayed_carry: Collection[str]
) -> dict[str, str]:
    """Normalises prices to decimals, and stock and currency to codes.

    Invalid values are dropped.
    """
    fields: dict[str, str | None] = {}
    if "currency" in values:
        fields["currency"] = currency_code(as_text(values["currency"]))
    for name, value in values.items():
        if name in _PRICES:
            fields[name], currency = _price(
                value, rules[name], fields.get("currency"), displayed_carry
            )
            if name == "price" and fields[name] and not fields.get("currency"):
                fields["currency"] = currency
        elif name == "availability":
            fields[name] = availability(value)
        elif name in _ADDRESSES:
            fields[name] = value
        elif name != "currency":
            fields[name] = clean_text(value)
    return {name: value for name, value in fields.items() if value}


def _price(
    value: Any, rule: Field, currency: str | None, displayed_carry: Collection[str]
) -> tuple[str | None, str | None]:
    carried = (name[1] for name in names_in(rule.value) if name[0] == "carry")
    displayed = is_displayed(rule) or any(name in displayed_carry for name in carried)
    if isinstance(value, str) and (displayed or not _DECIMAL.fullmatch(value)):
        price, currency = display_price(value, currency)
    else:
        price = machine_price(value, currency)
    if price and rule.divide:
        price = machine_price(f"{Decimal(price) / rule.divide:f}")
    return price if price and Decimal(price) else None, currency


def _finds(rule: Field) -> bool:
    return rule.selects or rule.from_ == "url"


def _role(name: str, rule: Field) -> Role:
    if rule.value is not None and ("value",) not in parts_of(rule.value) and not rule.regex:
        return "flag"
    if name in _ADDRESSES:
        return "link" if rule.value else "url" if name == "url" else "image"
    return "price" if name == "price" else "text"
