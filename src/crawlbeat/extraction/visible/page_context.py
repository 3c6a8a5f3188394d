"""The text and controls that a visitor sees, line by line, from the page's heading outwards."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from crawlbeat.domain.catalogue.money.prices import MAX_PRICE_TEXT, PRICE_WORDS, amounts, tidy
from crawlbeat.extraction.reading.subject import Subject
from crawlbeat.extraction.visible.elements import (
    INLINE_TAGS,
    UNSEEN_TAGS,
    Budget,
    following,
    hints,
    is_cents,
    is_hidden,
    preceding,
    short_text,
    strikes,
)
from crawlbeat.extraction.visible.teasers import BUTTON_CLASS, Teasers, is_about_others

_SKIPPED_TAGS = UNSEEN_TAGS | {"nav", "footer", "select", "dialog", "head"}
_OTHERS_FOLLOW = re.compile(
    r"related|similar|recommend|(?:may|might) (?:also )?like|also (?:bought|viewed|like)|"
    r"recently viewed|bought together|goes well|best ?sellers|ähnliche|kauften auch|similaires|"
    r"aimerez|relacionados|correlati|похожие|추천|관련|おすすめ|関連",
    re.I,
)
_PRICE_WORD = re.compile(PRICE_WORDS, re.I)
_FILTER_HINT = re.compile(
    r"(?<! backdrop)(?<! no) (?:filters?|facets?|faceted|layered|refine(?:ments?)?|narrow by|"
    r"price slider) (?!none )"
)
_BOUND = r"(?:min|max|from|to|gte?|lte?|range|filter)"
_PRICE_FIELD = re.compile(rf"price[\W_]?{_BOUND}(?![a-z])|(?<![a-z]){_BOUND}[\W_]?price", re.I)
_BY_PRICE = re.compile(
    rf"[?&;](?:price=|{_PRICE_FIELD.pattern}|\w{{0,20}}(?:sort|order)\w{{0,9}}=[\w.-]{{0,20}}price)",
    re.I,
)
_SORT_NAME = re.compile(r"sort|order", re.I)
_DIRECTION = re.compile(
    r"sort|low.{1,12}high|high.{1,12}low|[ad]e?scending|steigend|croissant", re.I
)
_MAX_OPTIONS = 20


class TextStyle(NamedTuple):
    """The classes and styling of the elements that enclose a piece of text."""

    element: LexborNode
    hints: tuple[str, ...] = ()  # of the nearest few, innermost first
    struck: bool = False
    in_filter: bool = False

    def hinted(self, pattern: re.Pattern[str], levels: int = 3) -> bool:
        return any(pattern.search(words) for words in self.hints[:levels])


@dataclass(slots=True)
class Line:
    dom_distance: int  # how many levels above the heading the line and the heading meet
    follows: bool  # comes after the heading
    text: str = ""
    styles: list[tuple[int, TextStyle]] = field(default_factory=list)  # by where each piece starts

    def style_at(self, offset: int) -> TextStyle:
        return next(style for start, style in reversed(self.styles) if start <= offset)

    def add(self, text: str, style: TextStyle) -> None:
        before = self.text
        if len(before) > MAX_PRICE_TEXT:
            return
        if before[-1:].isdigit() and text[0].isdigit():
            cents = is_cents(style.element, before)
            self.text += ("," if "." in before[-5:] else ".") if cents else " | "
        elif before and not (
            (before[-1].isdigit() and text[0] in ".,")
            or (before[-1] in ".," and before[-2:-1].isdigit() and text[0].isdigit())
        ):
            self.text += " "
        self.styles.append((len(self.text), style))
        self.text += text


class PageContext:
    """The lines and controls that may be about the page's product, nearest first.

    Menus, filters, hidden parts and whatever is about other products are left out.
    """

    def __init__(self, subject: Subject, heading: LexborNode) -> None:
        self.lines: list[Line] = []
        self.controls: list[tuple[int, LexborNode]] = []  # buttons, each with its DOM distance
        self.choices: set[int] = set()  # the DOM distances that have selects or radios
        self.listing_distance: int | None = None  # of the nearest control that arranges by price
        self._subject = subject
        self._budget = Budget(60_000)
        self.in_card = Teasers(subject, heading).contain
        self._ancestors = {heading.mem_id}
        self._read([heading], 0, True, heading)
        inner, dom_distance = heading, 1
        while inner.tag != "body" and (outer := inner.parent) is not None:
            self._ancestors.add(outer.mem_id)
            known = len(self.lines)
            self._read(list(following(inner)), dom_distance, True, outer)
            self._read(list(preceding(inner))[::-1], dom_distance, False, outer)
            inner, dom_distance = outer, dom_distance + (len(self.lines) > known)

    def _read(
        self, nodes: list[LexborNode], dom_distance: int, follows: bool, parent: LexborNode
    ) -> None:
        line = Line(dom_distance, follows)
        pending: list[tuple[LexborNode | None, TextStyle]] = self._inside(
            nodes, TextStyle(parent), follows
        )
        while pending and self._budget.spend():
            node, style = pending.pop()
            if node is not None and node.is_text_node:
                text = tidy((node.text_content or "")[:5000])[: MAX_PRICE_TEXT + 1]
                if text and not style.in_filter:
                    line.add(text, style)
                elif text and self.listing_distance is None and is_about_prices(text):
                    self.listing_distance = dom_distance
                continue
            if line.text and (node is None or node.tag not in INLINE_TAGS):
                self.lines.append(line)
                line = Line(dom_distance, follows)
            if node is None or not node.is_element_node:
                continue
            tag = node.tag
            if tag == "select" or (tag == "input" and node.attrs.sget("type") == "radio"):
                self.choices.add(dom_distance)
            if tag in _SKIPPED_TAGS and tag != "select":
                continue
            words = hints(node)
            if dom_distance and (is_hidden(node) or is_about_others(words)):
                continue
            if dom_distance and tag in ("a", "input", "select") and arranges_by_price(node, words):
                self.listing_distance = self.listing_distance or dom_distance
                continue
            if tag == "select":
                continue
            if tag in ("button", "input") or (tag == "a" and BUTTON_CLASS.search(words)):
                self.controls.append((dom_distance, node))
            elif tag == "a" and dom_distance and self._plainly_leads_away(node):
                continue  # menus and teasers, which are most of a page
            if tag not in INLINE_TAGS:
                pending.append((None, style))  # ends the line
            struck = style.struck or strikes(node, words)
            in_filter = style.in_filter or (dom_distance > 0 and is_filter(words))
            style = TextStyle(node, (words, *style.hints[:3]), struck, in_filter)
            pending += self._inside(list(node.iter(include_text=True)), style, True)
        if line.text:
            self.lines.append(line)

    def _inside(
        self, nodes: list[LexborNode], style: TextStyle, cut: bool
    ) -> list[tuple[LexborNode | None, TextStyle]]:
        """The nodes in popping order, without those under a heading like "You may also like"."""
        kept: list[tuple[LexborNode | None, TextStyle]] = []
        for node in nodes:
            is_heading = node.tag in ("h2", "h3", "h4") and node.mem_id not in self._ancestors
            if cut and is_heading and _OTHERS_FOLLOW.search(short_text(node)):
                break
            kept.append((node, style))
        return kept[::-1]

    def _plainly_leads_away(self, link: LexborNode) -> bool:
        href = link.attrs.sget("href")
        last = href.partition("#")[0].partition("?")[0].rstrip("/").rpartition("/")[2]
        return "/" in href and last not in self._subject.document.url


@lru_cache(maxsize=4096)
def is_filter(words: str) -> bool:
    return bool(_FILTER_HINT.search(words))


def is_about_prices(text: str) -> bool:
    return bool(_PRICE_WORD.search(text)) or any(amount.sign for amount in amounts(text))


def arranges_by_price(control: LexborNode, words: str) -> bool:
    """Whether a link, a field or a select narrows or sorts a list by price."""
    get = control.attrs.sget
    if control.tag == "a":
        href = get("href")[:500]
        return "rice" in href and bool(_BY_PRICE.search(href))
    if control.tag == "input":
        return get("type") != "hidden" and bool(_PRICE_FIELD.search(get("name")[:100]))
    is_named = bool(_SORT_NAME.search(get("name")[:100] + words))
    texts = (short_text(option)[:100] for option in control.css("option")[:_MAX_OPTIONS])
    return any(_PRICE_WORD.search(text) and (is_named or _DIRECTION.search(text)) for text in texts)
