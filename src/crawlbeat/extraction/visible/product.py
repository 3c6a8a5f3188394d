"""A product as a visitor reads it off the page."""

import re
from decimal import Decimal
from functools import cached_property

from selectolax.lexbor import LexborNode

from crawlbeat.domain.currencies import local_currency
from crawlbeat.domain.urls import host_of
from crawlbeat.extraction.reading.subject import Subject
from crawlbeat.extraction.structured.offers import Fields
from crawlbeat.extraction.visible.elements import hints
from crawlbeat.extraction.visible.page_context import Surroundings
from crawlbeat.extraction.visible.price import (
    ShownPrice,
    former_price,
    price_to_pay,
    shown_prices,
)
from crawlbeat.extraction.visible.sku import addressed_id, shown_sku
from crawlbeat.extraction.visible.stock import (
    BuyButton,
    button_state,
    buy_buttons,
    stock_notice,
)

_SHOP_CURRENCY = re.compile(
    r"""urrency(?:_?[cC]ode)?["']?\s?[:=]\s?(?:\{"active":)?["']([A-Z]{3})["']"""
)
_PRODUCT_BOX = re.compile(r"^ product (?:(?:main|info|details?|title|name|summary|page) )?$")
_NEAR = 2  # rings


class ShownProduct:
    """Each field is looked for only when it is asked for."""

    def __init__(self, subject: Subject, heading: LexborNode, currency: str | None) -> None:
        self._subject = subject
        self._around = Surroundings(subject, heading)
        self._currency = currency

    @cached_property
    def sku(self) -> str | None:
        return shown_sku(self._around, self._subject.document.canonical_url)

    @cached_property
    def addressed_id(self) -> str | None:
        return addressed_id(self._subject.document, self._around)

    @cached_property
    def _buttons(self) -> list[BuyButton]:
        return buy_buttons(self._around)

    @cached_property
    def _prices(self) -> list[ShownPrice]:
        prices = shown_prices(self._around, self._currency)
        # Far from both the heading and the order button, an amount is about something else.
        reach = self._buttons[0].ring + 1 if self._buttons else _NEAR + 1
        return [price for price in prices if price.line.ring <= max(reach, _NEAR)]

    @cached_property
    def _paid(self) -> ShownPrice | None:
        return price_to_pay(self._prices, self._currency)

    @cached_property
    def _notice(self) -> str | None:
        rings = [button.ring for button in self._buttons[:1]]
        rings += [self._paid.line.ring] if self._paid else []
        return stock_notice(self._around, max(rings, default=_NEAR) + 1, self._buttons)

    @property
    def availability(self) -> str | None:
        return self._notice or button_state(self._buttons)

    @cached_property
    def pricing(self) -> Fields:
        if self._paid is None:
            return {}
        expected = self._currency or self._local_currency(self._paid.amount.sign or "")
        price, currency = self._paid.amount.read(expected)
        former = former_price(self._prices, self._paid)
        fields = {
            "price": price,
            "currency": currency,
            "list_price": former.amount.read(expected)[0] if former else None,
        }
        return {name: value for name, value in fields.items() if value}

    def overrules(self, price: str) -> bool:
        """Whether the page calls another price the present one, and shows this one as none."""
        values = {one.value(self._currency) for one in self._prices if not one.former}
        return bool(self._paid and self._paid.current) and Decimal(price) not in values

    @property
    def is_for_sale(self) -> bool:
        """Whether the page alone, without markup, proves that it sells one product."""
        if len(self._buttons) > 6:
            return False  # a listing whose entries have no links
        priced = self._paid is not None and self._paid.marked
        if (self._paid and self._buttons) or (priced and self._notice):
            return True
        if self._paid and priced and self._paid.line.ring <= 1 and self._in_product_box:
            return True
        if priced or self._buttons or self._notice:
            return bool(self.sku or self.addressed_id)
        return self.sku is not None and self.sku == self.addressed_id

    @property
    def _in_product_box(self) -> bool:
        heading = self._subject.heading
        return any(
            _PRODUCT_BOX.search(hints(node))
            for node in (heading, heading and heading.parent)
            if node
        )

    def _local_currency(self, sign: str) -> str | None:
        """What "$" or "kr" means here, by the shop's scripts or else by its domain."""
        document = self._subject.document
        stated = set(_SHOP_CURRENCY.findall(document.text))
        return local_currency(sign, stated, host_of(document.url).rpartition(".")[2])
