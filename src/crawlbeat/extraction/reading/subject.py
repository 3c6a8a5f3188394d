"""What a page is about, and which of the products that it describes is its own."""

import re
from functools import cached_property
from urllib.parse import parse_qsl

from selectolax.lexbor import LexborNode

from crawlbeat.domain.common.url_keys import caseless_address
from crawlbeat.extraction.document import HtmlDocument, is_site_root
from crawlbeat.extraction.reading.block_detection import says_not_found
from crawlbeat.extraction.reading.values import markup_text
from crawlbeat.extraction.structured.opengraph import opengraph_tags
from crawlbeat.extraction.structured.schema import MarkedUpProduct
from crawlbeat.extraction.visible.elements import Budget, short_text

_WORD = re.compile(r"\w+")
_TITLE_BREAK = re.compile(r" [|–—·»:-]+ |\|")
_NAMED_AS_TITLE = ",".join(
    f"[{attribute}*={name} i]"
    for attribute in ("class", "id")
    for name in (
        "product-name",
        "product_name",
        "productname",
        "product-title",
        "product_title",
        "producttitle",
    )
)
_SCRIPT_TEMPLATES = 'script[type="text/x-template"]'
_TOPIC = re.compile(
    r"(?:(?:products?|customer|write|add|all)[_/-]?(?:a[_-])?)?"
    r"(?:reviews?(?:[_.](?:info|write|list))?|questions|ask[_-]?(?:a[_-])?question|"
    r"(?:tell|e?mail|send)[_-]?(?:to[_-])?(?:a[_-]?)?friend|bewertungen|avis|opiniones|recensioni|"
    r"opinie|otzyvy)(?:\.(?:php|html?|aspx))?"
)
_STEP = re.compile(r"\d*|add|new|write|create|list|view|send|product|id|category|page")
_ROUTE_PARAMETERS = frozenset({"main_page", "route", "controller", "page", "dispatch"})
_TITLE = re.compile(
    r"(?:(?:product |customer )?reviews(?::| for | of )|write (?:a|your) review\b|"
    r"ask a question\b|(?:tell|email) a friend\b|bewertungen (?:für|zu) |avis sur )",
    re.I,
)


def words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.lower()))


def likeness(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / len(one | other) if one and other else 0.0


class Subject:
    """What a page says it is about, in its address, title and heading."""

    def __init__(self, document: HtmlDocument) -> None:
        self.document = document
        self.tags = opengraph_tags(document)
        self._searches = Budget(20)  # nested products would each search the same elements

    @property
    def claims_product(self) -> bool:
        kind = self.tags.get("type", "").lower()
        return kind.endswith(("product", "product.item")) and not is_site_root(self.document.url)

    @cached_property
    def titles(self) -> list[str]:
        title = self.document.tree.css_first("title")
        found = (markup_text(self.tags.get("title")), title and short_text(title))
        return [text for text in found if text]

    @cached_property
    def _title_words(self) -> list[frozenset[str]]:
        """The words of each title and of each part of it, since one part is usually the shop's
        name.
        """
        return [
            words(part) for title in self.titles for part in (title, *_TITLE_BREAK.split(title)[:5])
        ]

    @cached_property
    def heading(self) -> LexborNode | None:
        """The element that names the page: its h1, or a lesser one that repeats its title."""
        tree = self.document.tree
        firsts = [node for node in tree.tags("h1")[:20] if short_text(node) and not _is_logo(node)]
        best = max(firsts, key=self._title_likeness, default=None)
        if best is not None and self._title_likeness(best) >= 0.3:
            return best
        others = tree.css(f"h2,h3,[itemprop=name],{_NAMED_AS_TITLE}")[:200]
        other = max(
            (node for node in others if not _is_logo(node)), key=self._title_likeness, default=None
        )
        return other if other is not None and self._title_likeness(other) >= 0.6 else best

    @cached_property
    def name(self) -> str:
        return short_text(self.heading) if self.heading else ""

    @cached_property
    def is_missing(self) -> bool:
        """Whether it is a not-found page, whatever its status."""
        heading = self.document.tree.css_first("h1")
        return any(map(says_not_found, (*self.titles, short_text(heading) if heading else "")))

    @cached_property
    def _names(self) -> list[frozenset[str]]:
        return [words(self.name), *self._title_words]

    def _title_likeness(self, element: LexborNode) -> float:
        its = words(short_text(element))
        return max((likeness(its, title) for title in self._title_words), default=0.0)

    def resemblance(self, name: str) -> float:
        its = words(name)
        return max(likeness(its, other) for other in self._names)

    @cached_property
    def _addresses(self) -> set[str]:
        return {caseless_address(self.document.url), caseless_address(self.document.canonical_url)}

    def is_here(self, link: str | None) -> bool | None:
        """Whether a link leads to this page or one of its variants. None without a link."""
        if link == self.document.url:
            return True
        url = self.document.absolute(link) if link else None
        if url is None:
            return None
        address = caseless_address(url)
        return address in self._addresses or address.partition("?")[0] in self._addresses

    def own(self, products: list[MarkedUpProduct]) -> list[MarkedUpProduct]:
        """The descriptions of the page's own product, whatever their order among the others."""
        free = [product for product in products if not product.in_list]
        if not free:
            return []
        if len(free) == 1 and free[0].element is None:
            return free if self._is_about(free[0]) else []
        families = {product.family for product in free}
        if len(families) == 1 and None not in families:
            return free
        scores = [self._score(product, alone=len(free) == 1) for product in free]
        top = max(scores, default=0)
        if top < 0.5:
            return []
        best = [product for product, score in zip(free, scores, strict=True) if score == top]
        names = {product.common.get("name") for product in best}
        if len(names) > 1 and top < 2:
            return []  # a category that is named like several of its products
        families = {product.family for product in best} - {None}
        return [
            product
            for product, score in zip(free, scores, strict=True)
            if score == top
            or product.family in families
            or (score >= 2 and top >= 2)
            or (
                product.common.get("name") in names
                and self.is_here(product.common.get("url")) is not False
            )
        ]

    def _is_about(self, only: MarkedUpProduct) -> bool:
        name = only.common.get("name", "")
        if self.is_here(only.common.get("url")) is False:
            return self.resemblance(name) >= 0.5 or (self.claims_product and not self.name)
        if name and any(name in title for title in self.titles):
            return True
        return not self.is_missing or self.resemblance(name) >= 0.5

    def _score(self, product: MarkedUpProduct, alone: bool) -> float:
        """2 or more if it has the page's address or holds its heading; else up to 1 by name."""
        link = product.common.get("url")
        here = None if not link or link.startswith("#") else self.is_here(link)
        resemblance = self.resemblance(product.common.get("name", ""))
        if product.element is not None and product.element.mem_id in self._heading_ancestors:
            return 3 + resemblance
        if here or (product.is_main and here is None):
            return 2 + resemblance
        if (alone or resemblance > 0.6) and self._links_its_page(product):
            return 0.0
        if here is False:
            return resemblance - 0.25 if resemblance == 1 else 0.0
        if alone and not self.is_missing and product.element and not product.element.css_first("a"):
            return 1.0  # a teaser would link to its product
        if alone:
            return (
                1.0 if resemblance >= 0.2 or "name" not in product.common or not self.name else 0.0
            )
        return resemblance if resemblance > 0.6 else 0.0

    def _links_its_page(self, product: MarkedUpProduct) -> bool:
        """Whether its name is a link to another page, as in a teaser."""
        if product.element is None or not self._searches.spend():
            return False
        return any(
            short_text(link) == product.common.get("name")
            and self.is_here(link.attrs.sget("href")) is False
            for link in product.element.css("a[href]")[:10]
        )

    @cached_property
    def _heading_ancestors(self) -> set[int]:
        found = set()
        node = self.heading
        while node is not None:
            found.add(node.mem_id)
            node = node.parent
        return found


def _is_logo(heading: LexborNode) -> bool:
    link = heading.css_first("a[href]") if heading.tag == "h1" else None
    names = heading.attrs.sget("class") + heading.attrs.sget("id")
    return "logo" in names.lower() or (link is not None and link.attrs.sget("href") == "/")


def with_template_filled(subject: Subject) -> Subject:
    """Uses a script template as the body, if only that template names the product."""
    document = subject.document
    if not subject.claims_product or not document.tree.head:
        return subject
    if subject.heading is not None and subject.heading.tag == "h1":
        return subject
    texts = (script.text() for script in document.tree.css(_SCRIPT_TEMPLATES))
    if (body := next((text for text in texts if "<h1" in text), None)) is None:
        return subject
    markup = "".join(
        script.html or "" for script in document.tree.css('body script[type*="ld+json"]')
    )
    html = f"<html>{document.tree.head.html}<body>{body}{markup}"
    filled = Subject(HtmlDocument(document.url, html, document.encoding))
    return filled if filled.name in subject.titles else subject


def is_side_page(subject: Subject) -> bool:
    """Whether the page only repeats a product's name and price, as a review or mail form does."""
    path, _, query = subject.document.url.lower().partition("?")
    routes = [value for name, value in parse_qsl(query) if name in _ROUTE_PARAMETERS]
    segments = path.split("/")[3:]
    while segments and _STEP.fullmatch(segments[-1]):
        segments.pop()
    for topic in (*routes, *segments[-1:]):
        if _TOPIC.fullmatch(topic):
            # Unless that is the product's name.
            return words(topic.replace("-", " ")) != words(subject.name)
    # A book may have such a title too, but its page claims to be a product's.
    return not subject.claims_product and any(map(_TITLE.match, subject.titles))
