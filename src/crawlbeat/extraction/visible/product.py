"""A product as a visitor reads it off the page."""

import re
from decimal import Decimal
from functools import cached_property

from selectolax.lexbor import LexborNode

from crawlbeat.domain.catalogue.item import Availability
from crawlbeat.domain.catalogue.money.currencies import SHARED_SIGNS, local_currency
from crawlbeat.domain.common.urls import host_of
from crawlbeat.extraction.reading.subject import Subject
from crawlbeat.extraction.structured.offers import Fields
from crawlbeat.extraction.visible.elements import hints
from crawlbeat.extraction.visible.order_form import order_form
from crawlbeat.extraction.visible.page_context import PageContext
from crawlbeat.extraction.visible.price import (
    ShownPrice,
    all_amounts,
    former_price,
    present_prices,
    price_to_pay,
    shown_prices,
)
from crawlbeat.extraction.visible.sku import addressed_id, shown_details, shown_sku
from crawlbeat.extraction.visible.stock import (
    BuyButton,
    Notice,
    button_state,
    buy_buttons,
    certain_state,
    stock_notice,
)
from crawlbeat.extraction.visible.tax import GROSS, NET, tax_label

_SHOP_CURRENCY = re.compile(
    r"""urrency(?:_?[cC]ode)?["']?\s?[:=]\s?(?:\{"active":)?["']([A-Z]{3})["']"""
)
_PRODUCT_BOX = re.compile(r"^ product (?:(?:main|info|details?|title|name|summary|page) )?$")
_FROM = re.compile(r"\b(?:from|starting|as low as|ab|à partir|desde|vanaf|od|от)\b", re.I)
_NEAR = 2  # as a DOM distance
_MAX_BUTTONS = 6


class ShownProduct:
    """Each field is looked for only when it is asked for."""

    def __init__(self, subject: Subject, heading: LexborNode, currency: str | None) -> None:
        self._subject = subject
        self.heading = heading
        self._currency = currency

    @cached_property
    def _context(self) -> PageContext:
        return PageContext(self._subject, self.heading)

    @property
    def is_read(self) -> bool:
        """Whether the costly part of the reading is already done."""
        return "_context" in vars(self)

    @cached_property
    def details(self) -> Fields:
        return shown_details(self._context)

    @cached_property
    def sku(self) -> str | None:
        return shown_sku(self._context, self._subject.document.canonical_url)

    @cached_property
    def addressed_id(self) -> str | None:
        return addressed_id(self._subject.document, self._context)

    @cached_property
    def _buttons(self) -> list[BuyButton]:
        return buy_buttons(self._context)

    @property
    def has_order_button(self) -> bool:
        return 0 < len(self._buttons) <= _MAX_BUTTONS

    @property
    def _reach(self) -> int:
        """Far from both the heading and the order button, an amount is about something else."""
        return max(self._buttons[0].dom_distance + 1 if self._buttons else _NEAR + 1, _NEAR)

    @cached_property
    def _prices(self) -> list[ShownPrice]:
        prices = shown_prices(self._context, self._currency)
        return [price for price in prices if price.line.dom_distance <= self._reach]

    @cached_property
    def _present(self) -> list[ShownPrice]:
        return present_prices(self._prices, self._currency)

    @cached_property
    def _paid(self) -> ShownPrice | None:
        return price_to_pay(self._prices, self._currency)

    @cached_property
    def _notice(self) -> Notice | None:
        distances = [button.dom_distance for button in self._buttons[:1]]
        distances += [self._paid.line.dom_distance] if self._paid else []
        return stock_notice(self._context, max(distances, default=_NEAR) + 1, self._buttons)

    @property
    def availability(self) -> Availability | None:
        return self._notice.state if self._notice else button_state(self._buttons)

    @cached_property
    def certain_availability(self) -> Availability | None:
        return certain_state(self._context, self._notice, self._buttons)

    @cached_property
    def pricing(self) -> Fields:
        if self._paid is None:
            return {}
        expected = self._currency or self._local_currency(self._paid.amount.sign or "")
        price, currency = self._paid.amount.read(expected)
        former = former_price(self._prices, self._paid, expected)
        fields = {
            "price": price,
            "currency": currency,
            "list_price": former.amount.read(expected)[0] if former else None,
        }
        return {name: value for name, value in fields.items() if value}

    @cached_property
    def tax(self) -> str | None:
        """The tax basis, from the price's label, a net price beside it or a note under it."""
        if (paid := self._paid) is None:
            return None
        value = paid.value(self._currency)
        others = [(one.tax, one.value(self._currency)) for one in self._prices if not one.former]
        if (GROSS, value) in others:
            return GROSS
        if paid.tax is None and any(tax == NET and its <= value for tax, its in others):
            return GROSS
        lines = self._context.lines
        position = next(position for position, line in enumerate(lines) if line is paid.line)
        notes = (line.text for line in lines[position : position + 4] if len(line.text) < 80)
        return paid.tax or next(filter(None, map(tax_label, notes)), None)

    @cached_property
    def amounts(self) -> list[str]:
        """Every sum of money by the heading; first those that could pass for the price."""
        found = [price.amount for price in self._prices]
        found += [one for one, in_card in all_amounts(self._context, self._reach) if not in_card]
        currency = self._currency or self.pricing.get("currency")
        texts = filter(None, (amount.read(currency)[0] for amount in found))
        return [text for value, text in {Decimal(one): one for one in texts}.items() if value]

    def mentions(self, price: Decimal) -> bool:
        return price in map(Decimal, self.amounts)

    def offers_at(self, price: Decimal) -> bool:
        """Whether this too is shown as a price to pay."""
        return not self.was(price) and any(
            one.value(self._currency) == price for one in self._present
        )

    def is_for_bulk(self, price: Decimal) -> bool:
        """Whether this is shown as the price for a larger order."""
        return any(one.quantity and one.value(self._currency) == price for one in self._prices)

    def was(self, price: Decimal) -> bool:
        """Whether this is shown as the former price, close to the present one."""
        return Decimal(self.pricing.get("list_price", 0)) == price

    @property
    def is_foreign(self) -> bool:
        """Whether the price has a shared sign, such as "$", that the markup's currency lacks."""
        sign = (self._paid and self._paid.amount.sign) or ""
        if not self._currency or sign.lower().rstrip(".") not in SHARED_SIGNS:
            return False
        return local_currency(sign, {self._currency}, "") is None

    @property
    def is_marked(self) -> bool:
        """Whether a class or a label calls the price a price."""
        return bool(self._paid and self._paid.marked)

    @property
    def is_current(self) -> bool:
        """Whether a class or a label calls the price the one to pay."""
        return bool(self._paid and self._paid.current)

    @property
    def is_clear(self) -> bool:
        """Whether the price stands close to the heading and has no rival."""
        paid = self._paid
        if paid is None or not paid.amount.sign or paid.line.dom_distance > _NEAR:
            return False
        rivals = {one.value(self._currency) for one in self._present}
        rivals.discard(Decimal(self.pricing.get("list_price", 0)))
        return len(rivals) == 1 and not _FROM.search(paid.line.text)

    @property
    def is_listing(self) -> bool:
        """Whether a control to sort or filter by price is as near as its price or order button."""
        dom_distance = self._context.listing_distance
        if dom_distance is None:
            return False
        own = [button.dom_distance for button in self._buttons[:1]]
        own += [self._paid.line.dom_distance] if self._paid else []
        return dom_distance <= max(own, default=dom_distance)

    @property
    def lists_others(self) -> bool:
        """Whether teasers with prices stand where the page's own price would."""
        if len(self._buttons) > _MAX_BUTTONS or self.is_listing:
            return True
        return any(in_card for _, in_card in all_amounts(self._context, _NEAR + 1))

    @property
    def is_for_sale(self) -> bool:
        """Whether the page alone, without markup, proves that it sells one product."""
        if len(self._buttons) > _MAX_BUTTONS:
            return False  # a listing whose entries have no links
        priced = self._paid is not None and self._paid.marked
        if (self._paid and self._buttons) or (priced and self._notice):
            return True
        if self.is_clear and self.availability == Availability.OUT_OF_STOCK:
            return True  # the notice stands in for the order button
        if (
            self.availability == Availability.OUT_OF_STOCK
            and self._in_product_box
            and not self.lists_others
        ):
            return True  # many shops take the price off what is sold out
        if self._paid and priced and self._paid.line.dom_distance <= 1 and self._in_product_box:
            return True
        if (form := order_form(self._subject)) and form.holds_heading:
            return True
        if priced or self._buttons or self._notice:
            has_details = bool(self.details) and bool(self._buttons or self._notice)
            return bool(self.sku or self.addressed_id) or has_details
        return self.sku is not None and self.sku == self.addressed_id

    @property
    def _in_product_box(self) -> bool:
        return any(
            _PRODUCT_BOX.search(hints(node)) for node in (self.heading, self.heading.parent) if node
        )

    def _local_currency(self, sign: str) -> str | None:
        """What "$" or "kr" means here, by the shop's scripts or else by its domain."""
        document = self._subject.document
        stated = set(_SHOP_CURRENCY.findall(document.text))
        return local_currency(sign, stated, host_of(document.url).rpartition(".")[2])
