"""Tells the entries of a listing from the menus, advertisements and suggestions round them."""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawlbeat.domain.common.urls import path_of
from crawlbeat.extraction.discovery import traps
from crawlbeat.extraction.discovery.links import PageLink

_CARD_HEIGHT = 4  # how many elements above its link an entry's card may begin
_MAX_SUGGESTION_BLOCKS = 30  # each costs a pass over the elements round it

_FRAME_ROLES = {"navigation", "banner", "contentinfo", "complementary", "menu", "menubar"}
_FRAME_NAME = re.compile(
    r"(?<!\S)((site|page|main|global|top|mega)[-_]?)?"
    r"(header|footer|nav|navbar|navigation|sidebar|breadcrumbs?|topbar|gnb)(?!\S)"
    r"|(?<!\S)(main|top|mega)[-_]?menu(?!\S)",
    re.I,
)
_SUGGESTION_NAME = re.compile(
    r"(?<![a-z])(related|recommend|sponsor|similar|suggest|up-?sell|cross-?sell|trending|advert"
    r"|recently[-_]?viewed|also[-_]?(bought|viewed|like)|other[-_]?(seller|shop|store)|ads?\b)",
    re.I,
)
_SUGGESTION_HEADING = re.compile(
    r"\W*(related|recommend|sponsored|similar|suggested|trending|recently viewed|advertisement"
    r"|you (may|might)|(customers|people|shoppers|others) (also|who)"
    r"|(\w+ ){0,3}(other|similar) (sellers|shops|stores|vendors))",
    re.I,
)
_HEADINGS = ("h1", "h2", "h3", "h4")
_CARD_NAME = re.compile(r"product|(?<![a-z])(item|goods|offer|listing)(?![a-z])", re.I)
PRICE = re.compile(r"[$€£¥₩₹]\s?\d|\d\s?([$€£원円₽]|zł|kr|[A-Z]{3}\b)|\d[.,]\d\d\b")
_OTHER_LISTING = re.compile(
    r"/(sellers?|vendors?|merchants?|shops?|stores?|usr|users?|brands?|categor(y|ies)|collections?"
    r"|c|tags?)(/[^/]+)?/?$",
    re.I,
)

_BOX_NAME = re.compile(
    r"featured[-_]?(products|items|box)|whats[-_]?new|best[-_]?sellers|random|side[-_]?(box|bar)"
    r"|(left|right)[-_]?box|col(umn)?[-_]?(left|right)|(left|right)[-_]?col",
    re.I,
)

Anchor = tuple[LexborNode, PageLink]


class Layout:
    """Knows which parts of a page are its own content."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        title = tree.css_first("h1")
        # An ancestor of the page's title is never a sidebar, whatever its class says.
        self._title_ancestors = {node.mem_id for node in upwards(title)}
        self._aside = {node.mem_id: True for node in _under_suggestion_headings(tree)}

    def is_content(self, anchor: LexborNode) -> bool:
        return not _is_within(anchor, self._aside, self._sets_aside)

    def _sets_aside(self, node: LexborNode) -> bool:
        if node.tag in ("header", "footer"):  # a card may have a header of its own
            above = list(upwards(node.parent, _CARD_HEIGHT))
            return not any(each.tag in ("article", "li") or _is_card(each) for each in above)
        if node.tag == "main" or node.mem_id in self._title_ancestors:
            return False
        names = f"{node.attrs.get('class') or ''} {node.id or ''}"
        return bool(
            node.tag in ("nav", "aside")
            or node.attrs.get("role") in _FRAME_ROLES
            or _FRAME_NAME.search(names)
            or _SUGGESTION_NAME.search(f"{names} {node.attrs.get('aria-label') or ''}")
        )


def product_links(content: list[Anchor], here: PageLink) -> list[str]:
    """The links that lead to a listing's products. If none clearly does, returns all that might."""
    links = [(node, link) for node, link in content if not traps.encloses(link.series, here.series)]
    cards = _cards(links)
    sure = {
        url
        for url, parts in cards.items()
        if traps.names_product(url) or any(map(_is_priced, parts))
    }
    possible = [
        (node, link)
        for node, link in links
        if link.url in sure or not _OTHER_LISTING.search(path_of(link.url))
    ]
    sure.update(url for url in {link.url for _, link in possible} if any(map(_is_card, cards[url])))
    # A sold-out entry often shows no price, but it stands in the same grid as the rest.
    tag_paths = {_tag_path(node) for node, link in possible if link.url in sure}
    return list(
        dict.fromkeys(
            link.url
            for node, link in possible
            if not sure or link.url in sure or _tag_path(node) in tag_paths
        )
    )


def grid_links(
    content: list[Anchor], here: PageLink, landmarks: list[LexborNode | None]
) -> list[str]:
    """The cards of a listing's own grid, in page order. `landmarks` are its title and its pager.

    It is stricter than `product_links`, because a link repeated on every page would look like a
    reshuffle.
    """
    boxed = {node.mem_id: False for landmark in landmarks for node in upwards(landmark)}
    content = [anchor for anchor in content if not _is_within(anchor[0], boxed, _is_box)]
    urls = set(product_links(content, here))
    urls = set(filter(traps.names_product, urls)) or urls
    tag_paths: dict[tuple[str | None, ...], dict[str, None]] = {}
    for node, link in content:
        if link.url in urls:
            tag_paths.setdefault(_tag_path(node), {})[link.url] = None
    return list(max(tag_paths.values(), key=len, default=()))


def _is_box(node: LexborNode) -> bool:
    names = f"{node.attrs.get('class') or ''} {node.id or ''}"
    return _BOX_NAME.search(names, 0, 500) is not None


def _is_within(
    anchor: LexborNode, judged: dict[int, bool], test: Callable[[LexborNode], bool]
) -> bool:
    """Whether it or an element round it passes the test. Each element is judged once."""
    unjudged, within = [], False
    for node in upwards(anchor):
        if node.mem_id in judged:
            within = judged[node.mem_id]
            break
        unjudged.append(node)
    for node in reversed(unjudged):
        within = judged[node.mem_id] = within or test(node)
    return within


def _cards(links: list[Anchor]) -> dict[str, list[LexborNode]]:
    """For each URL, the ancestors of its links that contain no link to another URL."""
    parts: dict[int, tuple[LexborNode, str | None]] = {}
    for anchor, link in links:
        for node in upwards(anchor, _CARD_HEIGHT):
            _, url = parts.get(node.mem_id, (node, link.url))
            parts[node.mem_id] = (node, url if url == link.url else None)
    cards: dict[str, list[LexborNode]] = {link.url: [] for _, link in links}
    for node, url in parts.values():
        if url:
            cards[url].append(node)
    return cards


def _tag_path(anchor: LexborNode) -> tuple[str | None, ...]:
    return tuple(node.tag for node in upwards(anchor, 2 * _CARD_HEIGHT))


def _is_card(node: LexborNode) -> bool:
    return _CARD_NAME.search(node.attrs.sget("class"), 0, 500) is not None


def _is_priced(node: LexborNode) -> bool:
    return PRICE.search(node.text(separator=" ")) is not None


def upwards(node: LexborNode | None, most: int = 10_000) -> Iterator[LexborNode]:
    """The element and those round it, up to but without the body."""
    while most and node is not None and node.tag not in ("body", "html"):
        yield node
        node, most = node.parent, most - 1


def _under_suggestion_headings(tree: LexborHTMLParser) -> Iterator[LexborNode]:
    """What follows a heading such as "You may also like", up to the next heading of its rank."""
    seen = set()
    headings = filter(_introduces_suggestions, tree.css("h2, h3, h4"))
    for heading in islice(headings, _MAX_SUGGESTION_BLOCKS):
        start, text = heading, heading.text(strip=True)
        for wrapper in upwards(heading.parent, 2):  # a title bar, perhaps with "See all"
            if len(wrapper.text(strip=True)) <= len(text) + 12 and not wrapper.css_first("img"):
                start = wrapper
        ends = _HEADINGS[: _HEADINGS.index(heading.tag or "") + 1]
        node = start.next
        while node is not None and node.tag not in ends and node.mem_id not in seen:
            if node.is_element_node:
                if node.css_first("h1") is not None:
                    break
                seen.add(node.mem_id)
                yield node
            node = node.next


def _introduces_suggestions(heading: LexborNode) -> bool:
    """Ignores an entry's own heading: a product may be called "Recommended Daily Vitamins"."""
    return (
        _SUGGESTION_HEADING.match(heading.text(separator=" ", strip=True)) is not None
        and heading.css_first("a") is None
        and not any(node.tag in ("a", "li") for node in upwards(heading, _CARD_HEIGHT))
    )
