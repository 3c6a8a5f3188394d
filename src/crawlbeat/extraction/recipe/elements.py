"""What an element gives a selector, which depends on what the value is for."""

from typing import Literal

from selectolax.lexbor import LexborNode

from crawlbeat.domain.workflows.recipe import Selector
from crawlbeat.extraction.visible.elements import short_text

# "url" and "image" want an address and "link" prefers one. For a "flag", being there is enough.
Role = Literal["text", "price", "url", "image", "link", "flag"]

_ADDRESSES = {"url": ("a[href], link[href]", "href"), "image": ("img[src]", "src")}


def element_value(node: LexborNode, selector: Selector, role: Role) -> str | None:
    if attr := selector.attr:
        is_flag = role == "flag" and attr in node.attrs
        return node.attrs.get(attr) or (attr if is_flag else None)
    if role in _ADDRESSES:
        css, attr = _ADDRESSES[role]
        if attr not in node.attrs and (inner := node.css_first(css)):
            node = inner
        return node.attrs.get(attr)
    if role == "link" and (href := node.attrs.get("href")):
        return href
    if selector.regex:  # all of the text, since what it looks for may lie deep in a script
        return " ".join(node.text(separator=" ").split())
    return node.tag if role == "flag" else short_text(node, price=role == "price")
