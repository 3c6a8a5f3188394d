"""The price that a page shows beside its heading."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice, pairwise
from typing import NamedTuple

from crawlbeat.domain.catalogue.money.prices import FORMER, PRICE_WORDS, Amount, amounts
from crawlbeat.domain.catalogue.money.tax import adds_tax
from crawlbeat.extraction.visible.page_context import Line, PageContext, TextStyle
from crawlbeat.extraction.visible.tax import GROSS, NET, tax_of, without_tax_label
from crawlbeat.extraction.visible.tiers import is_an_option, least_quantity

_MAX_CANDIDATES = 60
_SENTENCE = 4  # words beside an amount that make it part of a sentence

_DIGIT = re.compile(r"\d")
_WORDS = re.compile(r"[^\W\d]{2,}")
_ENDS_IN_A_WORD = re.compile(r"[^\W\d]{4}\W*$")
_PRICE_HINT = re.compile(rf"{PRICE_WORDS}|pricing| amount | money ")
_PRICE_LABEL = re.compile(rf"(?:{PRICE_WORDS}|now|sale|only|^from|^ab)\W*$", re.I)
_CURRENT_HINT = re.compile(
    r" (?:sales?|special|final|now|current|new|deal|our|actual|discounted)(?:price)? | pricenew "
)
_CURRENT_LABEL = re.compile(r"\b(?:now|(?:sale|special|our|deal|your)(?: price)?|jetzt)\W*$", re.I)
_ASIDE_HINT = re.compile(
    r" (?:shipping|delivery|sav(?:e|ings?)|instal+ments?|financ\w+|monthly|klarna|afterpay|affirm|"
    r"unit price|price per|per unit|ppu|subtotal|points|coupon|warranty|tier|filter|facet|swatch|"
    r"omnibus|regulation) "
)
# A "base price" is the price by weight in some shops, and the price without options in others.
_BASE_HINT = re.compile(" base price ")
_UNIT = re.compile(r"[/=]|\b(?:per|pro|je|par|kg|ml|l|g)\b", re.I)
# The lowest price of the last 30 days, which the EU requires beside a reduction.
_PRIOR_LOW = re.compile(
    r"^(?=.*\b30\b).*(?:lowest|niedrigst|günstigst|plus bas|più basso|más bajo|mais baixo|laagste|"
    r"najniższ|nejnižší|lägsta|laveste)",
    re.I,
)
_REGULAR_LABEL = re.compile(
    r"(?:(?:regular|normal) price|normalpreis|prix normal|通常価格)\W*$", re.I
)
_BANNER_HINT = re.compile("promo|banner")
_ASIDE_LABEL = re.compile(
    r"\b(?:save|savings?|shipping|delivery|postage|excl\w*|subtotal|versand\w*|livraison|"
    r"économi\w+|sparen)\b[^\d|]{0,12}$"
    r"|\d\)? (?:\w+ )?(?:from|von|ab|desde|à partir de) $",  # other sellers' or options' prices
    re.I,
)


class ShownPrice(NamedTuple):
    amount: Amount
    line: Line
    style: TextStyle
    former: bool
    marked: bool  # a class or a label calls it a price
    current: int  # 2 if a label says that it is the one to pay, 1 if only a class does
    tax: str | None
    quantity: int | None  # from how many units it holds, if it is a tier's

    def value(self, currency: str | None) -> Decimal:
        return Decimal(self.amount.read(currency)[0] or 0)


def shown_prices(context: PageContext, currency: str | None) -> list[ShownPrice]:
    """The amounts that may be the product's present or former price, nearest first."""
    found = []
    for tried, price in enumerate(_candidates(context.lines)):
        if tried == _MAX_CANDIDATES:
            break
        if price.value(currency) and not context.in_card(price.style.element):
            found.append(price)
    for position, (one, after) in enumerate(pairwise(found)):
        if _is_regular_before_sale(one, after, currency):
            found[position] = one._replace(former=True)
        elif _is_same_price_with_tax(after, one, currency):
            found[position + 1] = after._replace(former=False, current=one.current)
    return [
        one._replace(former=True) if _repeats_former_price(one, found, currency) else one
        for one in found
    ]


def _is_regular_before_sale(price: ShownPrice, after: ShownPrice, currency: str | None) -> bool:
    """Whether it is called the regular price, and a lower one follows without any condition."""
    return (
        bool(_REGULAR_LABEL.search(price.line.text, 0, price.amount.start))
        and after.marked
        and not (after.former or after.amount.start or after.quantity)
        and (after.line.dom_distance, after.tax) == (price.line.dom_distance, price.tax)
        and not _WORDS.search(without_tax_label(after.line.text[after.amount.end :]))
        and after.value(currency) < price.value(currency)
    )


def _is_same_price_with_tax(price: ShownPrice, before: ShownPrice, currency: str | None) -> bool:
    """Whether it is the previous price plus tax, in brackets and styled like a list price."""
    return (
        price.former
        and price.tax == GROSS
        and price.line.text[: price.amount.start].rstrip().endswith("(")
        and not (before.former or before.tax == GROSS)
        and adds_tax(before.value(currency), price.value(currency))
    )


def _repeats_former_price(
    price: ShownPrice, prices: list[ShownPrice], currency: str | None
) -> bool:
    """Whether it repeats the struck-through price for screen readers, in whatever language."""
    beside = [one for one in prices if one.line is price.line]
    if price.former or len(beside) < 3:
        return False
    value = price.value(currency)
    return any(one.former and one.value(currency) == value for one in beside) and any(
        not one.former and one.value(currency) < value for one in beside
    )


def present_prices(prices: list[ShownPrice], currency: str | None) -> list[ShownPrice]:
    """Drops former prices, bulk prices, and net prices that are also shown with tax."""
    least = min((one.quantity or 1 for one in prices if not one.former), default=1)
    present = [
        (one, one.value(currency))
        for one in prices
        if not one.former and (one.quantity or 1) == least
    ]

    def has_gross_version(price: ShownPrice, value: Decimal) -> bool:
        for other, its in present:
            if other.tax == NET or other.line.dom_distance > price.line.dom_distance + 1:
                continue
            if (
                price.tax == NET
                and its >= value
                and other.line.dom_distance <= price.line.dom_distance
            ):
                return True
            if (price.tax == NET or (other.tax, price.tax) == (GROSS, None)) and adds_tax(
                value, its
            ):
                return price.tax == NET or other.current >= price.current
        return False

    return [price for price, value in present if not has_gross_version(price, value)]


def price_to_pay(prices: list[ShownPrice], currency: str | None) -> ShownPrice | None:
    """The price nearest to the heading, or None if another beside it is as likely."""
    present = present_prices(prices, currency)
    marked_lines = [price.line for price in prices if price.marked and price.tax != NET]
    if marked_lines:  # a page that marks any price marks the main one too
        present = [
            one
            for one in present
            if one.marked
            or one.tax
            or any(one.line is line for line in marked_lines)
            or any(_is_reduced_from(one, other, currency) for other in prices)
        ]
    if not present:
        return None
    if present[0].tax == NET and any(
        one.tax != NET and adds_tax(present[0].value(currency), one.value(currency))
        for one in prices
    ):
        return None  # the price with tax is there, and only looks like a former one
    nearest = present[0].line
    if any(price.former and price.line.dom_distance < nearest.dom_distance - 1 for price in prices):
        return None  # the price beside the former one is unreadable, and this is another's
    rivals = [
        one
        for one in present
        if (one.line.dom_distance, one.line.follows) == (nearest.dom_distance, nearest.follows)
    ]
    first = rivals[0]
    second = next((one for one in rivals if one.value(currency) != first.value(currency)), None)
    if second is None:
        # A lower struck-through amount after it means that this price has expired too.
        is_over = any(
            one.former
            and one.line is first.line
            and one.amount.start > first.amount.start
            and one.value(currency) < first.value(currency)
            for one in prices
        )
        return None if is_over else first
    others = (one for one in rivals if one.value(currency) != first.value(currency))
    if not is_an_option(first.style.element) and all(is_an_option(o.style.element) for o in others):
        return first
    if _are_a_pair(first, second):
        if bool(first.current) != bool(second.current):
            # A sale on top of a special price comes third.
            box = [one for one in rivals if one is first or _are_a_pair(first, one)]
            return max(box, key=lambda one: one.current)
        between = first.line.text[first.amount.end : second.amount.start].strip()
        return first if first.line is second.line and between in ("-", "–", "~", "to") else None
    alike = {one.value(currency) for one in rivals if one.style.hints[:2] == first.style.hints[:2]}
    return first if first.marked and len(alike) == 1 else None


def _is_reduced_from(price: ShownPrice, other: ShownPrice, currency: str | None) -> bool:
    """Whether it stands alone beside a higher, former price."""
    parent, its_parent = price.style.element.parent, other.style.element.parent
    return (
        other.former
        and price.amount.end - price.amount.start == len(price.line.text)
        and parent is not None
        and its_parent is not None
        and parent.mem_id == its_parent.mem_id
        and price.value(currency) < other.value(currency)
    )


def former_price(
    prices: list[ShownPrice], paid: ShownPrice, currency: str | None
) -> ShownPrice | None:
    """One that is struck through, or else the higher one beside a reduced price."""
    near = [one for one in prices if one.line.dom_distance == paid.line.dom_distance]
    higher = (
        one
        for one in near
        if paid.current
        and not one.current
        and one.marked
        and one.tax in (None, paid.tax)
        and one.value(currency) > paid.value(currency)
        and _are_a_pair(one, paid)
    )
    return next((one for one in near if one.former), None) or next(higher, None)


def _are_a_pair(one: ShownPrice, other: ShownPrice) -> bool:
    if one.line is other.line:
        return True
    return not _wrappers(one).isdisjoint(_wrappers(other)) and (
        bool(one.current) != bool(other.current)
    )


def _wrappers(price: ShownPrice) -> set[int]:
    found, node = set(), price.style.element.parent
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
            style = line.style_at(text.index(amount.number, amount.start))
            hinted = style.hinted(_PRICE_HINT)
            alone = amount.number == text and style.hinted(_PRICE_HINT, 1) and len(text) > 2
            if not (amount.sign or alone) or style.hinted(_ASIDE_HINT):
                continue
            if (style.hinted(_BASE_HINT) and _UNIT.search(text)) or not (
                line.dom_distance or hinted
            ):
                continue  # a price by weight, or an amount in the product's name
            label = text[max(0, amount.start - 40) : amount.start]
            # In a table or a definition list, the label is a line of its own.
            if not label and above and len(above.text) < 30 and not _DIGIT.search(above.text):
                label = above.text if _is_label(above) else ""
            tax = tax_of(label, text[amount.end : amount.end + 60], style.hints)
            bare = without_tax_label(label)
            # "Tax: $7" is not the price, but "incl. tax: $40" is.
            if amount.is_aside(text) if bare == label else amount.is_qualified(text):
                continue
            label = label if bare == label else bare.rstrip("( ")
            quantity = least_quantity(style.element, label)
            marked = hinted or bool(quantity or _PRICE_LABEL.search(label))
            former = style.struck or bool(FORMER.search(label))
            # An amount that nothing calls a price must stand by itself.
            is_bare = (
                line.dom_distance > 0
                and len(_WORDS.findall(text)) <= _SENTENCE
                and not _ENDS_IN_A_WORD.search(label)
                and not style.hinted(_BANNER_HINT)
            )
            if _PRIOR_LOW.match(text, 0, amount.start):
                continue
            if _ASIDE_LABEL.search(label) or not (marked or former or is_bare):
                continue
            current = 2 if _CURRENT_LABEL.search(label) else int(style.hinted(_CURRENT_HINT))
            yield ShownPrice(amount, line, style, former, marked, current, tax, quantity)


def _is_label(line: Line) -> bool:
    in_cell = line.styles[0][1].element.tag in ("th", "td", "dt")
    return in_cell or line.text.endswith(":") or bool(FORMER.match(line.text))


def all_amounts(context: PageContext, reach: int) -> Iterator[tuple[Amount, bool]]:
    """Every sum of money by the heading or below it, and whether it is a teaser's."""
    found = (
        (amount, line)
        for line in context.lines
        if line.dom_distance <= (reach if line.follows else 1) and _DIGIT.search(line.text)
        for amount in amounts(line.text)
        if amount.sign
    )
    for amount, line in islice(found, _MAX_CANDIDATES):
        yield amount, context.in_card(line.style_at(amount.start).element)
