"""What a page's buttons and notices say about buying its product."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from crawlbeat.domain.catalogue.item import Availability
from crawlbeat.extraction.reading.stock import offers_to_notify, stock_phrase
from crawlbeat.extraction.visible.elements import hints, short_text
from crawlbeat.extraction.visible.page_context import PageContext

_BUY = re.compile(
    r"add(?: \w+)? to (?:\w+ )?(?:cart|basket|bag|trolley)|^buy(?: it)?(?: now)?$|^order now|"
    r"^to (?:cart|basket)$|"
    r"^pre-?order(?: now)?$|in (?:den )?(?:warenkorb|einkaufswagen)|^(?:jetzt )?kaufen|au panier|"
    r"^acheter|a(?:l| la) (?:carrito|carro|cesta)|^comprar|al carrello|^acquista|ao carrinho|"
    r"in (?:de )?winkel|i (?:varukorg|kundvagn|kurv|handlekurv)|^k[öøj]+p$|do koszyka|do košíku|"
    r"v košarico|u košaricu|[iî]n co[sș]|kosárba|ostoskoriin|sepete ekle|в корзину|^купит[ьи]|"
    r"в кошик|στο καλάθι|vào giỏ|장바구니 ?담기|구매하기|바로 ?구매|カートに(?:入れる|追加)|"
    r"加入购物车|加入購物車|立即购买"
)
_BUY_HINT = re.compile(r" (?:add ?to ?(?:cart|basket|bag)|button cart|product form submit) ")
_STOCK_HINT = re.compile(r"^(?!.* badge ).*(?:stock|availab|inventory)")
_ALERT_HINT = re.compile(r"^(?!.* badge ).* (?:alert|notice|error|danger|delivery information) ")
_OF_THIS_PRODUCT = re.compile(
    r"\W*(?:sorry\W+)?(?:this (?:product|item|article)|diese[rs] (?:artikel|produkt)|"
    r"ce produit|cet article|este (?:produc?to|artículo)|questo (?:prodotto|articolo)|"
    r"dit (?:product|artikel))\b"
)
_STOCK_LABEL = re.compile(
    r"(?:availability|stock|status|verfügbarkeit|disponibilit[éà]|наличие) ?:"
)
# Said of a size, a delivery option or a branch, not of the product.
_OF_SOMETHING_ELSE = re.compile(
    r"pick.?up|collect|deliver|(?<!ready for )shipping|stores?\b|colou?rs?\b|sizes?\b|"
    r"image|financ|notify|"
    r"available (?:in|at|on(?! back-? ?order)|with)\b|e-?mail|\bwhen\b|\bif\b|\?"
)
_MAX_TRIES = 30
_NEAR = 3  # as a DOM distance


class BuyButton(NamedTuple):
    dom_distance: int
    label: str
    enabled: bool


class Notice(NamedTuple):
    state: Availability
    marked: bool  # a class or a label calls it the stock


def is_buy_button(control: LexborNode) -> bool:
    return bool(_BUY.search(_label(control)) or _BUY_HINT.search(hints(control)))


def buy_buttons(context: PageContext) -> list[BuyButton]:
    """The buttons that order the page's own product, nearest first."""
    found = [
        (dom_distance, control)
        for dom_distance, control in context.controls
        if control.attrs.sget("type") != "hidden" and is_buy_button(control)
    ]
    return [
        BuyButton(dom_distance, _label(control), is_enabled(control))
        for dom_distance, control in found[:_MAX_TRIES]
        if not context.in_card(control)
    ]


def stock_notice(context: PageContext, reach: int, buttons: list[BuyButton]) -> Notice | None:
    """The state that the nearest notices agree on, within a DOM distance of `reach`."""
    marked: list[tuple[int, Availability]] = []
    plain: list[tuple[int, Availability]] = []
    tries = 0
    for line in context.lines:
        if line.dom_distance > reach or tries > _MAX_TRIES:
            break
        text = line.text.lower()[:120].partition(". ")[0]
        style = line.styles[-1][1]
        is_marked = style.hinted(_STOCK_HINT) or bool(_STOCK_LABEL.match(text))
        is_told = style.hinted(_ALERT_HINT, 2) or bool(_OF_THIS_PRODUCT.match(text))
        if not line.dom_distance or not (is_marked or is_told or len(text) <= 40):
            continue
        if not _OF_SOMETHING_ELSE.search(text) and (state := stock_phrase(text)):
            tries += 1
            # Pages keep hidden messages for their scripts, so the order button must agree.
            is_marked |= is_told and (
                state == Availability.PREORDER if buttons else state == Availability.OUT_OF_STOCK
            )
            if not context.in_card(style.element):
                (marked if is_marked else plain).append((line.dom_distance, state))
    notices = marked or plain
    if not (notices or buttons) and _only_notifies(context):
        return Notice(Availability.OUT_OF_STOCK, True)
    states = {state for dom_distance, state in notices if dom_distance == notices[0][0]}
    if not marked and buttons and buttons[0].enabled:
        # Themes keep a "Sold out" badge in every page and let a style sheet show it.
        states.discard(Availability.OUT_OF_STOCK)
    return Notice(states.pop(), bool(marked)) if len(states) == 1 else None


def _only_notifies(context: PageContext) -> bool:
    """Whether "Notify me" is the nearest thing to press, with no size to choose first."""
    near = [
        control for dom_distance, control in context.controls[:_MAX_TRIES] if dom_distance < _NEAR
    ]
    return (
        all(dom_distance >= _NEAR for dom_distance in context.choices)
        and not any(control.attrs.sget("type") == "number" for control in near)
        and any(offers_to_notify(_label(one)) and not context.in_card(one) for one in near)
    )


def button_state(buttons: list[BuyButton]) -> Availability | None:
    """A disabled button says nothing by itself: it may only be waiting for a choice of size."""
    if not buttons:
        return None
    return stock_phrase(buttons[0].label) or (Availability.IN_STOCK if buttons[0].enabled else None)


def certain_state(
    context: PageContext, notice: Notice | None, buttons: list[BuyButton]
) -> Availability | None:
    """The state only if the notice and the buttons agree, so that a hidden badge cannot decide."""
    if notice is None:
        return None
    if any(one.enabled and stock_phrase(one.label) != Availability.OUT_OF_STOCK for one in buttons):
        if notice == (Availability.PREORDER, True):
            return Availability.PREORDER
        return (
            Availability.IN_STOCK
            if notice == (Availability.IN_STOCK, True)
            and button_state(buttons) == Availability.IN_STOCK
            else None
        )
    if notice.state != Availability.OUT_OF_STOCK:
        return None
    says_so = any(
        dom_distance <= _NEAR
        and not is_enabled(control)
        and stock_phrase(_label(control)) == Availability.OUT_OF_STOCK
        and not context.in_card(control)
        for dom_distance, control in context.controls[:_MAX_TRIES]
    )
    may_await_a_choice = bool(buttons) and any(
        dom_distance <= buttons[0].dom_distance for dom_distance in context.choices
    )
    return (
        Availability.OUT_OF_STOCK if says_so or (notice.marked and not may_await_a_choice) else None
    )


def _label(control: LexborNode) -> str:
    attributes = control.attrs
    text = attributes.sget("value") if control.tag == "input" else short_text(control)
    return (text or attributes.sget("aria-label") or attributes.sget("alt"))[:80].lower()


def is_enabled(control: LexborNode) -> bool:
    attributes = control.attrs
    return not (
        "disabled" in attributes
        or attributes.sget("aria-disabled") == "true"
        or "disabled" in attributes.sget("class").split()
    )
