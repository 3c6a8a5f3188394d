"""Microdata as the nested objects that JSON-LD would give."""

from typing import Any

from selectolax.lexbor import LexborNode

from crawlbeat.extraction.document import HtmlDocument
from crawlbeat.extraction.structured.graph import DisplayText, Node
from crawlbeat.extraction.visible.elements import Budget, is_struck, short_text

_VALUE_ATTRIBUTES = {"link": "href", "img": "src", "data": "value", "input": "value"}
_LINKS = frozenset({"url", "image", "availability"})
_PRICES = frozenset({"price", "lowprice", "highprice"})
_UNUSED = frozenset({"description", "reviewbody", "articlebody", "text"})


def microdata_items(document: HtmlDocument) -> list[Node]:
    """The top-level items, with property names in lower case."""
    scopes = document.tree.css("[itemscope],[itemtype]")
    if not any(_sells(scope.attrs.sget("itemtype").lower()) for scope in scopes):
        return []
    items = {scope.mem_id: _item(scope) for scope in scopes}
    targets: dict[str, LexborNode] = {}
    if any("itemref" in scope.attrs for scope in scopes):
        targets = {node.id or "": node for node in reversed(document.tree.css("[id]"))}
    # itemref lets many items share one large element, so the work is capped.
    budget = Budget(500_000)
    owned: set[int] = set()
    for scope in scopes:
        item = items[scope.mem_id]
        references = scope.attrs.sget("itemref").split()
        pending = [targets[name] for name in references if name in targets] + [*scope.iter()][::-1]
        seen = {scope.mem_id}
        while pending:
            budget.require()
            element = pending.pop()
            if element.mem_id in seen or not element.is_element_node:
                continue
            seen.add(element.mem_id)
            if references:  # a shared element is read anew for each item
                budget.require(sum(len(value or "") for value in element.attributes.values()) // 20)
            nested = items.get(element.mem_id)
            for name in element.attrs.sget("itemprop").lower().split()[:5]:
                if nested is not None:
                    budget.require(1000 if references and element.mem_id in owned else 1)
                    owned.add(element.mem_id)
                    item.setdefault(name, []).append(nested)
                elif name in _PRICES and is_struck(element):
                    item.setdefault("listprice", []).append(_value(element, name))
                elif name not in _UNUSED:
                    budget.require(10)
                    item.setdefault(name, []).append(_value(element, name))
            if nested is None:
                pending += [*element.iter()][::-1]
            elif "itemprop" not in element.attrs and nested["@type"].endswith("Offer"):
                owned.add(element.mem_id)  # an offer inside a product is meant as its offer
                item.setdefault("offers", []).append(nested)
    return [item for key, item in items.items() if key not in owned]


def _sells(itemtype: str) -> bool:
    return "product" in itemtype or "offer" in itemtype


def _item(scope: LexborNode) -> Node:
    return {"@type": scope.attrs.sget("itemtype").strip(), "@element": scope}


def _value(element: LexborNode, name: str) -> Any:
    attributes = element.attributes
    if content := attributes.get("content"):
        return content
    if name in _LINKS and (link := attributes.get("href")):
        return link
    if attribute := _VALUE_ATTRIBUTES.get(element.tag or ""):
        return attributes.get(attribute)
    return DisplayText(short_text(element, price=name in _PRICES))
