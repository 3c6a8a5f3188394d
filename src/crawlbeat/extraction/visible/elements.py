"""Small questions about elements, each answered in bounded time."""

import re
from collections.abc import Iterator
from functools import lru_cache

from selectolax.lexbor import LexborNode

from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure

UNSEEN_TAGS = frozenset({"script", "style", "noscript", "template", "svg", "iframe", "textarea"})
INLINE_TAGS = frozenset({
    "a", "abbr", "b", "bdi", "big", "code", "data", "del", "em", "font", "i", "ins", "label",
    "mark", "s", "small", "span", "strike", "strong", "sub", "sup", "u",
})  # fmt: skip

_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[^A-Za-z]+")
_STRUCK = re.compile(
    r" (?:strike\w*|struck|crossed|line through|(?:old|was|rrp|msrp|mrp|uvp)(?:price)?|"
    r"listprice|priceold|(?<!product )(?<!with )(?<!has )list price|non discounted|"
    r"compare(?: at)? price|compare at|price compare|"
    r"(?:original|retail|previous|before|market) price|price (?:original|retail|previous|before)) "
)
_HIDDEN_STYLE = re.compile(r"display: ?none|visibility: ?hidden")
_HIDDEN_CLASSES = frozenset({"hidden", "hide", "d-none", "is-hidden", "is--hidden", "unvisible"})
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|inline|grid)")
_WHOLE = re.compile(r"\d(?<![.,]\d\d)\s*$")
_CENTS_HINT = re.compile("cent|decimal|fraction|price")
_CENTS = re.compile(r"\s*\d\d\s*")


class Budget:
    """Caps the steps that one reader takes on a page."""

    def __init__(self, steps: int) -> None:
        self.steps = steps

    def spend(self, steps: int = 1) -> bool:
        self.steps -= steps
        return self.steps > 0

    def require(self, steps: int = 1) -> None:
        """Fails when the budget runs out, since partly read markup would look like removed
        variants.
        """
        if not self.spend(steps):
            raise TaskFailure(ErrorClass.VALIDATION, "the page's product markup is too large")


def hints(element: LexborNode) -> str:
    """The words of the element's class, id and test id, in lower case between spaces."""
    get = element.attributes.get
    names = f"{get('class', '')} {get('id', '')} {get('data-testid', '')} {get('itemprop', '')}"
    return _words(names[:400]) if len(names) > 3 else ""


@lru_cache(maxsize=4096)
def _words(names: str) -> str:
    return f" {_WORD_BREAK.sub(' ', names).lower().strip()} "


@lru_cache(maxsize=4096)
def _names_a_former_price(words: str) -> bool:
    return bool(_STRUCK.search(words))


def strikes(element: LexborNode, words: str) -> bool:
    return (
        element.tag in ("del", "s", "strike")
        or _names_a_former_price(words)
        or "line-through" in element.attrs.sget("style")
    )


def is_struck(element: LexborNode) -> bool:
    """Whether it shows a former price, by its own look or that of what closely wraps it."""
    return any(strikes(node, hints(node)) for node in (element, element.parent) if node)


def is_hidden(element: LexborNode) -> bool:
    attributes = element.attributes
    classes = attributes.get("class") or ""
    return (
        "hidden" in attributes
        or bool(_HIDDEN_STYLE.search(attributes.get("style") or ""))
        or not (_HIDDEN_CLASSES.isdisjoint(classes.split()) or _SHOWN_WHEN_WIDE.search(classes))
    )


def following(node: LexborNode) -> Iterator[LexborNode]:
    while (sibling := node.next) is not None:
        yield (node := sibling)


def preceding(node: LexborNode) -> Iterator[LexborNode]:
    while (sibling := node.prev) is not None:
        yield (node := sibling)


def upwards(element: LexborNode) -> Iterator[LexborNode]:
    node: LexborNode | None = element
    while node is not None and node.is_element_node:
        yield node
        node = node.parent


def is_cents(element: LexborNode, before: str) -> bool:
    """Whether it holds the raised cents of the digits before it, as in 19<sup>99</sup>."""
    only = element.first_child
    if not (only and _CENTS.fullmatch(only.text_content or "") and _WHOLE.search(before[-30:])):
        return False
    words = hints(element)
    return element.tag == "sup" or bool(_CENTS_HINT.search(words) and not strikes(element, words))


def short_text(element: LexborNode, price: bool = False) -> str:
    """The start of the element's text. For a price, without the struck-through parts."""
    parts: list[str] = []
    pending = [element.first_child]
    for _ in range(100):
        if not pending:
            break
        node = pending.pop()
        if node is None:
            continue
        pending.append(node.next)
        if node.is_text_node:
            parts.append((node.text_content or "")[:2000])
        elif node.tag not in UNSEEN_TAGS and node.is_element_node:
            if price and strikes(node, hints(node)):
                continue
            if price and parts and is_cents(node, parts[-1]):
                parts[-1] = parts[-1].rstrip() + ("," if "." in parts[-1][-5:] else ".")
            elif node.tag not in INLINE_TAGS:
                parts.append(" ")
            pending.append(node.first_child)
    return " ".join("".join(parts).split())
