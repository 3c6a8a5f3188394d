"""The price that a page shows beside its heading."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from crawlbeat.domain.prices import FORMER, Amount, amounts
from crawlbeat.extraction.visible.page_context import Line, Look, Surroundings

_MAX_CANDIDATES = 60
_SENTENCE = 4  # words beside an amount that make it part of a sentence

_DIGIT = re.compile(r"\d")
_WORDS = re.compile(r"[^\W\d]{2,}")
_ENDS_IN_A_WORD = re.compile(r"[^\W\d]{4}\W*$")
_PRICE_WORDS = (
    "price|preis|prix|precio|prezzo|preço|preco|prijs|pris|cena|pret|fiyat|цена|ціна|"
    "가격|판매가|価格|价格"
)
_PRICE_HINT = re.compile(rf"{_PRICE_WORDS}|pricing| amount | money ")
_PRICE_LABEL = re.compile(rf"(?:{_PRICE_WORDS}|now|sale|only|^from|^ab)\W*$", re.I)
_CURRENT_HINT = re.compile(
    r" (?:sales?|special|final|now|current|new|deal|our|actual|discounted)(?:price)? | pricenew "
)
_CURRENT_LABEL = re.compile(r"\b(?:now|(?:sale|special|our|deal|your)(?: price)?|jetzt)\W*$", re.I)
_ASIDE_HINT = re.compile(
    r" (?:shipping|delivery|sav(?:e|ings?)|instal+ments?|financ\w+|monthly|klarna|afterpay|affirm|"
    r"unit price|price per|per unit|ppu|base price|excluding tax|ex vat|subtotal|points|coupon|"
    r"warranty|tier|filter|facet|swatch|price tax(?! weee)) "
)
_BANNER_HINT = re.compile("promo|banner")
_ASIDE_LABEL = re.compile(
    r"\b(?:save|savings?|shipping|delivery|postage|ex tax|excl\w*|subtotal|versand\w*|livraison|"
    r"économi\w+|sparen|(?:ex|without|ohne|zzgl|hors|sin|sem|senza|bez|brez|без)\.? "
    r"(?:vat|mwst|tva|taxes?|iva|btw|dph|ddv|pdv|ндс))\b[^\d|]{0,12}$"
    r"|\d\)? (?:\w+ )?(?:from|von|ab|desde|à partir de) $",  # other sellers' or options' prices
    re.I,
)


class ShownPrice(NamedTuple):
    amount: Amount
    line: Line
    look: Look
    former: bool
    marked: bool  # a class or a label calls it a price
    current: bool  # and says that it is the one to pay

    def value(self, currency: str | None) -> Decimal:
        return Decimal(self.amount.read(currency)[0] or 0)


def shown_prices(around: Surroundings, currency: str | None) -> list[ShownPrice]:
    """The amounts that may be the product's present or former price, nearest first."""
    found = []
    for tried, price in enumerate(_candidates(around.lines)):
        if tried == _MAX_CANDIDATES:
            break
        if price.value(currency) and not around.in_card(price.look.element):
            found.append(price)
    return found


def price_to_pay(prices: list[ShownPrice], currency: str | None) -> ShownPrice | None:
    """The nearest price, unless others beside it have as good a claim."""
    present = [price for price in prices if not price.former]
    marked_lines = [price.line for price in prices if price.marked]
    if marked_lines:  # a page that marks its prices does not leave the main one bare
        present = [
            one for one in present if one.marked or any(one.line is line for line in marked_lines)
        ]
    if not present:
        return None
    nearest = present[0].line
    if any(price.former and price.line.ring < nearest.ring - 1 for price in prices):
        return None  # the price beside the former one is unreadable, and this is another's
    rivals = [
        one
        for one in present
        if (one.line.ring, one.line.follows) == (nearest.ring, nearest.follows)
    ]
    first = rivals[0]
    second = next((one for one in rivals if one.value(currency) != first.value(currency)), None)
    if second is None:
        return first
    if _are_a_pair(first, second):
        if first.current != second.current:
            return first if first.current else second
        between = first.line.text[first.amount.end : second.amount.start].strip()
        return first if first.line is second.line and between in ("-", "–", "~", "to") else None
    alike = {one.value(currency) for one in rivals if one.look.hints[:2] == first.look.hints[:2]}
    return first if first.marked and len(alike) == 1 else None


def former_price(prices: list[ShownPrice], paid: ShownPrice) -> ShownPrice | None:
    return next((one for one in prices if one.former and one.line.ring == paid.line.ring), None)


def _are_a_pair(one: ShownPrice, other: ShownPrice) -> bool:
    if one.line is other.line:
        return True
    return not _wrappers(one).isdisjoint(_wrappers(other)) and one.current != other.current


def _wrappers(price: ShownPrice) -> set[int]:
    found, node = set(), price.look.element.parent
    for _ in range(4):
        if node is not None:
            found.add(node.mem_id)
            node = node.parent
    return found


def _candidates(lines: list[Line]) -> Iterator[ShownPrice]:
    for above, line in zip([None, *lines], lines, strict=False):
        text = line.text
        if not _DIGIT.search(text):
            continue
        for amount in amounts(text):
            look = line.look_at(text.index(amount.number, amount.start))
            hinted = look.hinted(_PRICE_HINT)
            alone = amount.number == text and look.hinted(_PRICE_HINT, 1) and len(text) > 2
            if not (amount.sign or alone) or amount.is_aside(text) or look.hinted(_ASIDE_HINT):
                continue
            label = text[max(0, amount.start - 40) : amount.start]
            # In a table or a definition list, the label is a line of its own.
            if not label and above and len(above.text) < 30 and not _DIGIT.search(above.text):
                label = above.text if _is_label(above) else ""
            marked = hinted or bool(_PRICE_LABEL.search(label))
            former = look.struck or bool(FORMER.search(label))
            # An amount that nothing calls a price must stand by itself.
            is_bare = (
                line.ring > 0
                and len(_WORDS.findall(text)) <= _SENTENCE
                and not _ENDS_IN_A_WORD.search(label)
                and not look.hinted(_BANNER_HINT)
            )
            if _ASIDE_LABEL.search(label) or not (marked or former or is_bare):
                continue
            current = look.hinted(_CURRENT_HINT) or bool(_CURRENT_LABEL.search(label))
            yield ShownPrice(amount, line, look, former, marked, current)


def _is_label(line: Line) -> bool:
    in_cell = line.looks[0][1].element.tag in ("th", "td", "dt")
    return in_cell or line.text.endswith(":") or bool(FORMER.match(line.text))
