"""The shop's own id of the page's product, as its order form gives it."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from crawlbeat.extraction.reading.subject import Subject
from crawlbeat.extraction.visible.elements import hints, upwards
from crawlbeat.extraction.visible.teasers import Teasers, is_about_others

_MAX_FIELDS = 60
_MAX_DEPTH = 30
_PRODUCT_FIELD = re.compile(r"products?[_-]?id|id[_-]?product", re.I)
_NESTED_FIELD = re.compile(r"\w{1,30}\[\w{1,64}\]\[(product_id)\]")
# These name a product only in a form that orders.
_VAGUE_FIELD = re.compile(r"product|s?add|pid|item_?id|variant_?id|(lineItems)\[\w+\]\[id\]", re.I)
_VALUE = re.compile(r"(?!0+$)(?=\D*\d)[\w.-]{1,64}", re.A)
_ORDERS = re.compile(
    r"cart|basket|\bbag\b|add.?(?:product|article)|line-item|warenkorb|panier|\bbuy", re.I
)
_ID_IN_QUERY = re.compile(rf"[?&]({_PRODUCT_FIELD.pattern})=(\d{{1,20}})(?:&|$)", re.I)
_ID_IN_PATH = re.compile(r"/(?:cart|basket|bag)/add/(\d{1,20})/?(?:\?|$)")
_ID_ATTRIBUTES = ("data-productid", "data-product-id")


class OrderForm(NamedTuple):
    shop_id: str
    holds_heading: bool = False


def order_form(subject: Subject) -> OrderForm | None:
    """The id nearest to the heading, ignoring teasers. None if two are equally near."""
    heading = subject.heading
    if heading is None:
        return None
    ancestors = list(islice(upwards(heading), _MAX_DEPTH))
    levels = {node.mem_id: level for level, node in enumerate(ancestors)}
    teasers = Teasers(subject, heading)
    found: dict[int, set[OrderForm]] = {}
    for element, shop_id in islice(_stated_ids(subject), _MAX_FIELDS):
        for node in islice(upwards(element), _MAX_DEPTH):
            if (level := levels.get(node.mem_id)) is not None:
                if (node.tag != "body" or level == 1) and not teasers.contain(element):
                    found.setdefault(level, set()).add(OrderForm(shop_id, node is element))
                break
            if node.tag in ("nav", "footer") or is_about_others(hints(node)):
                break
    if found:
        nearest = found[min(found)]
        return max(nearest) if len({form.shop_id for form in nearest}) == 1 else None
    for node in ancestors:
        for name in _ID_ATTRIBUTES:
            if _VALUE.fullmatch(value := node.attrs.sget(name)):
                return OrderForm(f"{name}:{value}")
    return None


def _stated_ids(subject: Subject) -> Iterator[tuple[LexborNode, str]]:
    tree = subject.document.tree
    for form in tree.tags("form")[:200]:
        action = _action(form)
        if in_path := _ID_IN_PATH.search(action):
            yield form, f"cart:{in_path[1]}"
        elif (in_query := _ID_IN_QUERY.search(action)) and _ORDERS.search(action):
            yield form, f"{in_query[1]}:{in_query[2]}"
    vague = 0
    for field in tree.tags("input")[:2000]:
        name, value = field.attrs.sget("name"), field.attrs.sget("value")
        if field.attrs.sget("type").lower() != "hidden" or not _VALUE.fullmatch(value):
            continue
        if nested := _NESTED_FIELD.fullmatch(name):
            yield field, f"{nested[1]}:{value}"
        elif _PRODUCT_FIELD.fullmatch(name):
            yield field, f"{name}:{value}"
        elif (match := _VAGUE_FIELD.fullmatch(name)) and (vague := vague + 1) <= _MAX_FIELDS:
            owner = next(
                (node for node in islice(upwards(field), _MAX_DEPTH) if node.tag == "form"), None
            )
            if owner and _orders(owner) and not _is_a_default(name, owner):
                yield field, f"{match[1] or name}:{value}"


def _orders(form: LexborNode) -> bool:
    return bool(_ORDERS.search(_action(form) + hints(form)))


def _action(form: LexborNode) -> str:
    """Without the host, which may well have "cart" in its name."""
    action = form.attrs.sget("action")[:2000]
    return "/" + "".join(action.split("/", 3)[3:]) if "//" in action[:8] else action


def _is_a_default(name: str, form: LexborNode) -> bool:
    """Whether the field names only the preselected variant, which changes with the stock."""
    return "variant" in name.lower() and form.css_first("select,input[type=radio]") is not None
