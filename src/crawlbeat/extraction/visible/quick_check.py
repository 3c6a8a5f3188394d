"""A quick check of the text after the heading, which spares most pages the full reading."""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from crawlbeat.domain.catalogue.item import Availability
from crawlbeat.domain.catalogue.money.prices import amounts, tidy
from crawlbeat.extraction.reading.stock import offers_to_notify, stock_phrase
from crawlbeat.extraction.visible.elements import UNSEEN_TAGS, hints, is_hidden, short_text, strikes
from crawlbeat.extraction.visible.stock import is_buy_button, is_enabled
from crawlbeat.extraction.visible.tax import tax_label

_MAX_NODES = 300
_MAX_LABEL = 120  # longer texts are prose
_SKIPPED_TAGS = UNSEEN_TAGS | {"select", "nav", "aside", "footer"}


class QuickCheck(NamedTuple):
    agrees: bool
    tax: str | None = None


def quick_check(
    heading: LexborNode, price: str, currency: str | None, stock: str | None
) -> QuickCheck:
    """Agrees if this is the only price before the order button, and no text denies the stock."""
    texts: list[str] = []
    has_button = False
    for node in _shown_after(heading):
        if node.is_text_node:
            text = (node.text_content or "").strip()
            if 0 < len(text) <= _MAX_LABEL:
                texts.append(text)
        elif node.tag in ("button", "input") and is_buy_button(node):
            if (stock == Availability.OUT_OF_STOCK) == is_enabled(node):
                return QuickCheck(False)
            texts.append(short_text(node)[:_MAX_LABEL])
            has_button = True
            break
    text = tidy(" ".join(texts))
    shown = {amount.read(currency) for amount in amounts(text) if amount.sign}
    agrees = (
        bool(shown)
        and all(
            value and (Decimal(value), its) == (Decimal(price), currency) for value, its in shown
        )
        and stock_phrase(text.lower()) in (None, stock or Availability.IN_STOCK)
        and (has_button or stock == Availability.OUT_OF_STOCK or not offers_to_notify(text.lower()))
    )
    return QuickCheck(agrees, tax_label(text) if agrees else None)


def _shown_after(heading: LexborNode) -> Iterator[LexborNode]:
    """The nodes that follow it in the page's main part, without hidden and struck-through ones."""
    node, enters = heading, False
    for _ in range(_MAX_NODES):
        following = (node.first_child if enters else None) or node.next
        if following is None:
            if (parent := node.parent) is None or parent.tag in ("main", "body"):
                return
            node, enters = parent, False
            continue
        node = following
        enters = (
            node.is_element_node
            and node.tag not in _SKIPPED_TAGS
            and not (is_hidden(node) or strikes(node, hints(node)))
        )
        if enters or node.is_text_node:
            yield node
