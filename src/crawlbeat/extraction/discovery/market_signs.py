"""Finds a page's market, and the shop's others, from its URL, hreflang links and switchers."""

import re
from collections import Counter
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from crawlbeat.domain.common.url_keys import address_of, canonical
from crawlbeat.domain.common.urls import origin_of, path_of, without_parameters
from crawlbeat.extraction.discovery import locales, traps
from crawlbeat.extraction.discovery.entries import PRICE, Anchor, upwards
from crawlbeat.extraction.discovery.links import PageLink, Resolver, describe, on_site
from crawlbeat.extraction.discovery.market import MAX_MARKETS, Market, marker
from crawlbeat.extraction.document import HtmlDocument

_MOST_CHOOSER_LINKS = 3  # not counting links to markets and legal pages

_TAG = re.compile(r"[a-z]{2,3}(-[a-z0-9]{2,8}){0,2}|x-default")
_SWITCHER = re.compile(r"(?<![a-z])(lang(uage)?s?|locales?|currenc|countr|flags?\b)|switcher", re.I)
_PLAIN_PAIR = re.compile(r"[\w-]{1,20}=[\w-]{1,20}", re.A)
_PLAIN_FOLDER = re.compile(r"(/[\w-]{1,20})/?", re.A)
_SMALL_PRINT = re.compile(
    r"about|contact|kontakt|imprint|impressum|legal|privacy|datenschutz|terms|agb|cookie|career"
    r"|jobs|blog|news|press|help|faq",
    re.I,
)


class Alternate(NamedTuple):
    tag: str
    link: PageLink


class MarketSigns:
    def __init__(self, document: HtmlDocument, here: PageLink) -> None:
        self._document = document
        self._here = here

    @cached_property
    def alternates(self) -> list[Alternate]:
        """This page in each of the shop's markets on this site."""
        head, origin, found = self._document.tree.head, origin_of(self._here.url), []
        for node in islice(head.css("link[hreflang][href]") if head else (), MAX_MARKETS):
            tag = _tag(node)
            url = on_site(self._document.absolute(node.attrs.sget("href")), origin)
            if url and _TAG.fullmatch(tag):
                found.append(Alternate(tag, describe(url)))
        return found

    def foreign_to(self, market: Market) -> dict[str, str]:
        """The label and marker of the page's market, if that is not the crawl's."""
        here, language = self._here, self._language
        if prefix := market.foreign_prefix(here):
            return marker(prefix, here.url)
        if not market.language or market.holds(here.url):
            return {}
        if language == market.language and not here.prefix:
            return {}
        if locales.differ(language, market.language):
            if here.prefix and locales.agrees(locales.code_of(here.prefix), language):
                return marker(here.prefix, here.url)
            # Without a prefix or an alternate, assume one market whose templates disagree.
            if market.prefix or self.twin_in(market):
                return {language: ""}
        elif here.prefix and self.twin_in(market):
            if self._own_tags and market.language not in self._own_tags:
                return marker(here.prefix, here.url)
        elif language != market.language and language.endswith(f"-{here.prefix[1:]}"):
            return marker(here.prefix, here.url)  # /ch/ in de-ch, beside de
        return {}

    def twin_in(self, market: Market) -> PageLink | None:
        """The page's own alternate in that market."""
        twins = [
            (tag != market.language, link)
            for tag, link in self.alternates
            if tag != "x-default"
            and not locales.differ(tag, market.language)
            and not market.foreign_prefix(link)
            and not self._is_here(link)
        ]
        return min(twins)[1] if twins else None

    def switches(self, market: Market, resolver: Resolver) -> set[str]:
        """The URLs of this page in other markets that have no recognisable prefix."""
        here, found = self._here.url, set()
        if market.holds(here):
            origin = origin_of(here)
            found.add(origin + here[len(origin) + len(market.prefix) :])
        if market.language and "hreflang" in self._document.text:
            for node in islice(self._document.tree.css("a[hreflang]"), MAX_MARKETS):
                if locales.differ(_tag(node), market.language) and (
                    link := resolver.link(node.attrs.get("href"))
                ):
                    found.add(link.url)
        return found

    def market(self, anchors: list[Anchor], is_home_page: bool) -> Market:
        """The market of the page where a crawl starts."""
        here, language = self._here, self._language
        signed = self._signed_prefixes(anchors, is_home_page)
        links = list({link.url: link for _, link in anchors}.values())
        onward = [
            link
            for link in links
            if not (link.is_home or self._is_market_home(link, signed) or self._is_switch_of(link))
        ]
        prefix = self._own_prefix(onward, signed)
        if prefix and not here.prefix and not locales.agrees(locales.code_of(prefix), language):
            language = ""  # the front page's template says nothing about the shop behind it
        pinned = tuple(filter(_PLAIN_PAIR.fullmatch, here.market_pairs))[:3]
        market = Market(language, prefix, pinned, () if pinned else _usual_pairs(onward, language))
        others = [
            other
            for other in signed
            if not f"{path_of(here.url).lower()}/".startswith(f"{other}/")
            and not f"{prefix}/".startswith(f"{other}/")
            # /en/ beside an English root may be where that root's own pages are.
            and (prefix or self._own_tags or locales.code_of(other) != language)
            and not (prefix and locales.prefix_of(other))
        ]
        # Prefixes like /en-gb are recognised anyway, so put them last, where the limit may cut
        # them.
        others.sort(key=lambda other: (locales.is_unmistakable(other), other))
        return replace(market, others=tuple(others))

    def choice(self, anchors: list[Anchor]) -> PageLink | None:
        """The link to follow, if this home page does nothing but offer several markets."""
        if self._here.prefix or self._here.market_pairs or self._own_tags:
            return None
        signed = self._signed_prefixes(anchors, is_home_page=True)
        links = [link for _, link in [*anchors, *self.alternates]]
        offered = [link for link in links if self._is_market_home(link, signed)]
        if len({_label(link) for link in offered if link.is_home}) < 2:
            offered = [link for link in offered if not link.is_home]
        rest = {link.url for link in links if not link.is_home} - {link.url for link in offered}
        rest = {url for url in rest if not _SMALL_PRINT.search(url, url.index("/", 8))}
        language = self._language
        tags = {link.url: tag for tag, link in self.alternates if tag != "x-default"}
        # If another URL serves this page's language, this page is only a chooser.
        defers = len(tags) > 1 and not all(locales.differ(tag, language) for tag in tags.values())
        body = self._document.tree.body
        if (
            len(rest) > (_MOST_CHOOSER_LINKS if defers else 0)
            or any(map(traps.names_product, rest))
            or (rest and body and PRICE.search(body.text(separator=" ")))
        ):
            return None
        default = {link.url for tag, link in self.alternates if tag == "x-default"}

        def rank(link: PageLink) -> tuple[bool, bool, bool]:
            code = tags.get(link.url) or _label(link)
            return link.url not in default, code != language, not locales.agrees(code, language)

        return min(offered, key=rank, default=None)

    def market_at(self, choice: PageLink, anchors: list[Anchor]) -> Market:
        """The chosen market, as far as the chooser page reveals it."""
        prefix = "" if choice.is_home else _home_folder(choice)
        others = tuple(self._signed_prefixes(anchors, is_home_page=True) - {prefix})
        return Market(prefix=prefix, pinned=choice.market_pairs, others=others)

    def others(self, anchors: list[Anchor], market: Market) -> dict[str, str]:
        """The labels and markers of the other markets that the page offers."""
        found: dict[str, str] = {}
        # A switcher offers the current market too, and that one's pages may name it.
        own = {*market.pinned, *market.usual, *describe(self._document.canonical_url).market_pairs}
        own.update(
            pair
            for tag, link in self.alternates
            if tag == market.language
            for pair in link.market_pairs
        )
        if not market.pinned:
            own.update(
                pair
                for _, link in anchors
                if link.market_pairs and not link.is_home and not self._is_switch_of(link)
                for pair in link.market_pairs
            )
        for _, link in [*anchors, *self.alternates]:
            if prefix := market.foreign_prefix(link):
                found |= marker(prefix, link.url)
            for pair in filter(_PLAIN_PAIR.fullmatch, set(link.market_pairs) - own):
                key, _, value = pair.partition("=")
                if locales.CURRENCY_KEY.fullmatch(key):
                    found[value.upper() if value.isalpha() else pair] = pair
                elif locales.LANGUAGE_KEY.fullmatch(key) and not locales.agrees(
                    value, market.language
                ):
                    found[pair if value.isdecimal() else value.lower()] = pair
        for tag, link in self.alternates:
            is_marked = link.market_pairs or market.foreign_prefix(link)
            if not is_marked and tag != "x-default" and locales.differ(tag, market.language):
                found.setdefault(tag, "")
        return dict(sorted(found.items())[:MAX_MARKETS])

    @cached_property
    def _language(self) -> str:
        return self._document.language or min(self._own_tags, default="")

    @cached_property
    def _own_tags(self) -> set[str]:
        return {tag for tag, link in self.alternates if self._is_here(link)} - {"x-default"}

    def _is_here(self, link: PageLink) -> bool:
        return address_of(link.url) == address_of(self._here.url)

    def _is_switch_of(self, link: PageLink) -> bool:
        """Whether the link is this page but for its language or currency."""
        keys = {pair.partition("=")[0] for pair in (*link.market_pairs, *self._here.market_pairs)}
        return canonical(without_parameters(link.url, keys)) == canonical(
            without_parameters(self._here.url, keys)
        )

    def _is_market_home(self, link: PageLink, signed: set[str]) -> bool:
        if link.is_home:
            return bool(_language_of(link))
        return _home_folder(link) in signed

    def _signed_prefixes(self, anchors: list[Anchor], is_home_page: bool) -> set[str]:
        """The prefixes that the page itself shows to be markets."""
        signed = set()
        for _, link in self.alternates:
            path = path_of(link.url)
            folder = _PLAIN_FOLDER.fullmatch(path) if is_home_page and "?" not in link.url else None
            named = folder[1].lower() if folder else ""
            signed.add(locales.home_prefix(path) or link.prefix or named)
        rows: dict[int, set[str]] = {}
        for node, link in anchors:
            path = path_of(link.url)
            home = locales.home_prefix(path)
            is_twin = link.prefix and path[len(link.prefix) :] == path_of(self._here.url)
            if (prefix := home or (link.prefix if is_twin else "")) and len(signed) < MAX_MARKETS:
                if locales.is_unmistakable(prefix) or _is_switch(node, prefix):
                    signed.add(prefix)
                elif node.text(strip=True).lower() != locales.code_of(prefix):
                    continue
                row = next((up for up in upwards(node.parent, 2) if up.tag != "li"), None)
                if row is not None:
                    rows.setdefault(row.mem_id, set()).add(prefix)
        for prefixes in rows.values():  # "IT" is a market where it stands beside "DE" and "FR"
            if len(prefixes & signed) > 1:
                signed |= prefixes
        return signed - {""}

    def _own_prefix(self, onward: list[PageLink], signed: set[str]) -> str:
        here, language = self._here, self._language
        counts = Counter(link.prefix for link in onward)
        prefix = here.prefix or next((p for p, n in counts.items() if 2 * n > len(onward)), "")
        if not prefix:
            return ""
        path = f"{path_of(here.url).lower()}/"
        longer = [each for each in signed if path.startswith(f"{each}/")]
        if longer:
            return max(longer, key=len)
        code = locales.code_of(prefix)
        if prefix in signed or locales.is_unmistakable(prefix) or locales.agrees(code, language):
            return prefix if here.prefix or not self._own_tags else ""
        is_enclosed = 2 * counts[prefix] > len(onward) and locales.names_market(code, prefix)
        return prefix if is_enclosed and (here.prefix or not counts[""]) else ""


def _usual_pairs(onward: list[PageLink], language: str) -> tuple[str, ...]:
    """The language parameters that most links carry, or that name the page's own language."""
    counts = Counter(pair for link in onward for pair in link.market_pairs)
    usual: dict[str, str] = {}
    for pair, count in counts.most_common(MAX_MARKETS):
        key, _, value = pair.partition("=")
        is_own = 2 * count > len(onward) or (count > 1 and value.lower() == language)
        if is_own and _PLAIN_PAIR.fullmatch(pair):
            usual.setdefault(key, pair)
    return tuple(sorted(usual.values()))[:3]


def _is_switch(node: LexborNode, prefix: str) -> bool:
    image = node.css_first("img[alt]")
    labels = [node.text(), node.attrs.get("title"), image and image.attrs.get("alt")]
    return (
        "hreflang" in node.attrs
        or any(locales.names_market(label, prefix) for label in labels if label)
        or any(
            _SWITCHER.search(f"{each.attrs.get('class') or ''} {each.id or ''}", 0, 300)
            for each in upwards(node, 4)
        )
    )


def _tag(node: LexborNode) -> str:
    return node.attrs.sget("hreflang").strip().lower().replace("_", "-")


def _home_folder(link: PageLink) -> str:
    path = path_of(link.url)
    return locales.home_prefix(path) or path.rstrip("/").lower()


def _language_of(link: PageLink) -> str:
    pairs = (pair.lower().partition("=") for pair in link.market_pairs)
    return next((value for key, _, value in pairs if locales.LANGUAGE_KEY.fullmatch(key)), "")


def _label(link: PageLink) -> str:
    return _language_of(link) or locales.code_of(_home_folder(link))
