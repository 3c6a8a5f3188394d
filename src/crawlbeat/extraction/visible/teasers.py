"""The parts of a page that are about other products."""

import re
from functools import lru_cache

from selectolax.lexbor import LexborNode

from crawlbeat.domain.common.url_keys import same_site
from crawlbeat.domain.common.urls import host_of
from crawlbeat.extraction.reading.subject import Subject
from crawlbeat.extraction.visible.elements import following, hints, preceding, short_text

_ABOUT_OTHERS = re.compile(
    r" (?:related|recommend\w*|similar|sims|up ?sells?|cross ?sells?|accessor\w+|recently|also|"
    r"suggest\w+|sponsored|ads?|advert\w*|carousel|bought together|mini ?cart|cart drawer|"
    r"(?:header|shopping) (?:cart|basket)|site header|navbar|breadcrumbs?|announcement|newsletter|"
    r"cookies?|modal|popover|reviews) "
)
_PICTURE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|pdf)\b", re.I)
_CARD_CLASS = re.compile(r" (?:item|card|tile|teaser|thumb\w*) |^ product $")
_TITLE_CLASS = re.compile(r" (?:product|item|field) (?:title|name) ")
_PANEL_CLASS = re.compile(r" (?:tab (?:pane|panel|content)|accordion) ")
_QUANTITY_FIELD = "input[name=qty],input[name=quantity]"
BUTTON_CLASS = re.compile(r" (?:btn|button|cart|basket|buy) ")


class Teasers:
    def __init__(self, subject: Subject, heading: LexborNode) -> None:
        self._subject = subject
        self._cards: dict[int, bool] = {}
        self._ancestors: set[int] = set()
        node: LexborNode | None = heading
        while node is not None:
            self._ancestors.add(node.mem_id)
            node = node.parent

    def contain(self, element: LexborNode) -> bool:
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
            if not BUTTON_CLASS.search(hints(element)):
                return self._leads_away(element)
            # "Buy" may link to the shop's own cart. A link to another site is an advertisement.
            document = self._subject.document
            target = document.absolute(element.attrs.sget("href"))
            return target is not None and not same_site(host_of(target), host_of(document.url))
        if _PANEL_CLASS.search(hints(element)):
            return False  # tabs are built alike too, and link a brand or a category
        if element.css_first("h2,h3,h4,h5") and _has_twin(element, "button,input[type=submit]"):
            return True
        links = element.css("a[href]")
        if len(links) > 12:
            return False  # a whole column of the page
        links = [link for link in links if self._leads_away(link)]
        pictured = {link.attrs.sget("href") for link in links if link.css_first("img")}
        named = [link for link in links if len(short_text(link)) > 2]
        titled = {
            href
            for link in named
            if (href := link.attrs.sget("href")) in pictured or _is_title(link)
        }
        if len(titled) > 1 and len(element.css(_QUANTITY_FIELD)) == 1:
            return False  # the order form of a pack, with teasers of its parts
        if titled:
            return True
        if (
            named
            and (_CARD_CLASS.search(hints(element)) or _is_a_row(element, named[0]))
            and short_text(element).startswith(short_text(named[0]))
        ):
            return True
        return bool(pictured or named) and (
            element.tag in ("li", "article") or _has_twin(element, "a[href]")
        )

    def _leads_away(self, link: LexborNode) -> bool:
        href = link.attrs.sget("href")
        if href.startswith(("#", "?")) or _PICTURE.search(href):
            return False
        return self._subject.is_here(href) is False


@lru_cache(maxsize=4096)
def is_about_others(words: str) -> bool:
    return bool(_ABOUT_OTHERS.search(words))


def _is_title(link: LexborNode) -> bool:
    parent = link.parent
    in_heading = parent is not None and parent.tag in ("h2", "h3", "h4", "h5")
    return in_heading or link.css_first("h2,h3,h4,h5") is not None


def _is_a_row(element: LexborNode, link: LexborNode) -> bool:
    """Whether it is a listing's entry without a picture, given that it starts with the link."""
    if element.tag == "tr":
        return element.css_first("button,input[type=submit],input[type=image]") is not None
    return any(_TITLE_CLASS.search(hints(node)) for node in (link, link.parent) if node)


def _has_twin(element: LexborNode, part: str) -> bool:
    """Whether it and a neighbour are built alike and hold such a part, as a grid's cards do."""
    if not element.css_first(part):
        return False
    shape = _shape(element)
    for neighbours in (following(element), preceding(element)):
        other = next((node for node in neighbours if node.is_element_node), None)
        if other is not None and _shape(other) == shape and other.css_first(part):
            return True
    return False


def _shape(element: LexborNode) -> list[tuple[str | None, str | None, list[str]]]:
    parts = [element, *(child for child in element.iter() if child.is_element_node)]
    return [
        (part.tag, part.id and "id", part.attrs.sget("class").split()[:1]) for part in parts[:3]
    ]
