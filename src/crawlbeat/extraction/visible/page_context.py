"""The text that a visitor sees, line by line, from the page's heading outwards."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from crawlbeat.domain.prices import MAX_PRICE_TEXT, tidy
from crawlbeat.domain.urls import absolute, host_of, same_site
from crawlbeat.extraction.reading.subject import Subject
from crawlbeat.extraction.visible.elements import (
    INLINE_TAGS,
    UNSEEN_TAGS,
    Budget,
    hints,
    is_cents,
    short_text,
    strikes,
)

_SKIPPED_TAGS = UNSEEN_TAGS | {"nav", "footer", "select", "dialog", "head"}
_ABOUT_OTHERS = re.compile(
    r" (?:related|recommend\w*|similar|sims|up ?sells?|cross ?sells?|accessor\w+|recently|also|"
    r"suggest\w+|sponsored|ads?|advert\w*|carousel|bought together|mini ?cart|cart drawer|"
    r"(?:header|shopping) (?:cart|basket)|site header|navbar|breadcrumbs?|announcement|newsletter|"
    r"cookies?|modal|popover|reviews) "
)
_OTHERS_FOLLOW = re.compile(
    r"related|similar|recommend|(?:may|might) (?:also )?like|also (?:bought|viewed|like)|"
    r"recently viewed|bought together|goes well|best ?sellers|ähnliche|kauften auch|similaires|"
    r"aimerez|relacionados|correlati|похожие|추천|관련|おすすめ|関連",
    re.I,
)
_HIDDEN_STYLE = re.compile(r"display: ?none|visibility: ?hidden")
_HIDDEN_CLASSES = frozenset({"hidden", "hide", "d-none", "is-hidden"})
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|inline|grid)")
_PICTURE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|pdf)\b", re.I)
_CARD_CLASS = re.compile(r" (?:item|card|tile|teaser|thumb\w*) |^ product $")
_BUTTON_CLASS = re.compile(r" (?:btn|button|cart|basket|buy) ")


class Look(NamedTuple):
    """What the elements round a piece of text say about it."""

    element: LexborNode
    hints: tuple[str, ...] = ()  # of the nearest few, innermost first
    struck: bool = False

    def hinted(self, pattern: re.Pattern[str], levels: int = 3) -> bool:
        return any(pattern.search(words) for words in self.hints[:levels])


@dataclass(slots=True)
class Line:
    ring: int  # how many levels above the heading the line and the heading meet
    follows: bool  # comes after the heading
    text: str = ""
    looks: list[tuple[int, Look]] = field(default_factory=list)  # by where each piece starts

    def look_at(self, offset: int) -> Look:
        return next(look for start, look in reversed(self.looks) if start <= offset)

    def add(self, text: str, look: Look) -> None:
        before = self.text
        if len(before) > MAX_PRICE_TEXT:
            return
        if before[-1:].isdigit() and text[0].isdigit():
            cents = is_cents(look.element, before)
            self.text += ("," if "." in before[-5:] else ".") if cents else " | "
        elif before and not (
            (before[-1].isdigit() and text[0] in ".,")
            or (before[-1] in ".," and before[-2:-1].isdigit() and text[0].isdigit())
        ):
            self.text += " "
        self.looks.append((len(self.text), look))
        self.text += text


class Surroundings:
    """The lines and controls that may be about the page's product, nearest first.

    Menus, hidden parts and whatever is about other products are left out.
    """

    def __init__(self, subject: Subject, heading: LexborNode) -> None:
        self.lines: list[Line] = []
        self.controls: list[tuple[int, LexborNode]] = []  # buttons, each with its ring
        self._subject = subject
        self._budget = Budget(60_000)
        self._cards: dict[int, bool] = {}
        self._ancestors = {heading.mem_id}
        self._read([heading], 0, True, heading)
        inner, ring = heading, 1
        while inner.tag != "body" and (outer := inner.parent) is not None:
            self._ancestors.add(outer.mem_id)
            known = len(self.lines)
            self._read(list(_following(inner)), ring, True, outer)
            self._read(list(_preceding(inner))[::-1], ring, False, outer)
            inner, ring = outer, ring + (len(self.lines) > known)

    def _read(self, nodes: list[LexborNode], ring: int, follows: bool, parent: LexborNode) -> None:
        line = Line(ring, follows)
        pending: list[tuple[LexborNode | None, Look]] = self._inside(nodes, Look(parent), follows)
        while pending and self._budget.spend():
            node, look = pending.pop()
            if node is not None and node.is_text_node:
                if text := tidy((node.text_content or "")[:5000]):
                    line.add(text[: MAX_PRICE_TEXT + 1], look)
                continue
            if line.text and (node is None or node.tag not in INLINE_TAGS):
                self.lines.append(line)
                line = Line(ring, follows)
            if node is None or not node.is_element_node or (tag := node.tag) in _SKIPPED_TAGS:
                continue
            words = hints(node)
            if ring and (_is_hidden(node) or _is_about_others(words)):
                continue
            if tag in ("button", "input") or (tag == "a" and _BUTTON_CLASS.search(words)):
                self.controls.append((ring, node))
            elif tag == "a" and ring and self._plainly_leads_away(node):
                continue  # menus and teasers, which are most of a page
            if tag not in INLINE_TAGS:
                pending.append((None, look))  # ends the line
            look = Look(node, (words, *look.hints[:3]), look.struck or strikes(node, words))
            pending += self._inside(list(node.iter(include_text=True)), look, True)
        if line.text:
            self.lines.append(line)

    def _inside(
        self, nodes: list[LexborNode], look: Look, cut: bool
    ) -> list[tuple[LexborNode | None, Look]]:
        """The nodes in popping order, without those under a heading like "You may also like"."""
        kept: list[tuple[LexborNode | None, Look]] = []
        for node in nodes:
            is_heading = node.tag in ("h2", "h3", "h4") and node.mem_id not in self._ancestors
            if cut and is_heading and _OTHERS_FOLLOW.search(short_text(node)):
                break
            kept.append((node, look))
        return kept[::-1]

    def in_card(self, element: LexborNode) -> bool:
        """Whether the element is part of a teaser that leads to another page."""
        node: LexborNode | None = element
        for _ in range(8):
            if node is None or node.mem_id in self._ancestors:
                break
            if node.mem_id not in self._cards:
                self._cards[node.mem_id] = self._is_card(node)
            if self._cards[node.mem_id]:
                return True
            node = node.parent
        return False

    def _is_card(self, element: LexborNode) -> bool:
        if element.tag == "a":
            if not _BUTTON_CLASS.search(hints(element)):
                return self._leads_away(element)
            # "Buy" may link to the shop's own cart. A link to another site is an advertisement.
            document = self._subject.document
            target = absolute(element.attrs.sget("href"), document.base_url)
            return target is not None and not same_site(host_of(target), host_of(document.url))
        if element.css_first("h2,h3,h4,h5") and _has_twin(element, "button,input[type=submit]"):
            return True
        links = element.css("a[href]")
        if len(links) > 12:
            return False  # a whole column of the page
        links = [link for link in links if self._leads_away(link)]
        pictured = {link.attrs.sget("href") for link in links if link.css_first("img")}
        named = [link for link in links if len(short_text(link)) > 2]
        if any(link.attrs.sget("href") in pictured or _is_title(link) for link in named):
            return True
        if (
            named
            and _CARD_CLASS.search(hints(element))
            and short_text(element).startswith(short_text(named[0]))
        ):
            return True
        return bool(pictured or named) and (
            element.tag in ("li", "article") or _has_twin(element, "a[href]")
        )

    def _plainly_leads_away(self, link: LexborNode) -> bool:
        href = link.attrs.sget("href")
        last = href.partition("#")[0].partition("?")[0].rstrip("/").rpartition("/")[2]
        return "/" in href and last not in self._subject.document.url

    def _leads_away(self, link: LexborNode) -> bool:
        href = link.attrs.sget("href")
        if href.startswith(("#", "?")) or _PICTURE.search(href):
            return False
        return self._subject.is_here(href) is False


def _following(node: LexborNode) -> Iterator[LexborNode]:
    while (sibling := node.next) is not None:
        yield (node := sibling)


def _preceding(node: LexborNode) -> Iterator[LexborNode]:
    while (sibling := node.prev) is not None:
        yield (node := sibling)


@lru_cache(maxsize=4096)
def _is_about_others(words: str) -> bool:
    return bool(_ABOUT_OTHERS.search(words))


def _is_hidden(element: LexborNode) -> bool:
    attributes = element.attributes
    classes = attributes.get("class") or ""
    return (
        "hidden" in attributes
        or bool(_HIDDEN_STYLE.search(attributes.get("style") or ""))
        or not (_HIDDEN_CLASSES.isdisjoint(classes.split()) or _SHOWN_WHEN_WIDE.search(classes))
    )


def _is_title(link: LexborNode) -> bool:
    parent = link.parent
    in_heading = parent is not None and parent.tag in ("h2", "h3", "h4", "h5")
    return in_heading or link.css_first("h2,h3,h4,h5") is not None


def _has_twin(element: LexborNode, part: str) -> bool:
    """Whether it and a neighbour are built alike and hold such a part, as a grid's cards do."""
    if not element.css_first(part):
        return False
    shape = _shape(element)
    for neighbours in (_following(element), _preceding(element)):
        other = next((node for node in neighbours if node.is_element_node), None)
        if other is not None and _shape(other) == shape and other.css_first(part):
            return True
    return False


def _shape(element: LexborNode) -> list[tuple[str | None, str | None, list[str]]]:
    parts = [element, *(child for child in element.iter() if child.is_element_node)]
    return [
        (part.tag, part.id and "id", part.attrs.sget("class").split()[:1]) for part in parts[:3]
    ]
