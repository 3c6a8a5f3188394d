"""The language and currency that a crawl keeps to, and which addresses lie outside them."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

from crawlbeat.domain.common.urls import origin_of, path_of
from crawlbeat.extraction.discovery import locales
from crawlbeat.extraction.discovery.links import PageLink, describe

MAX_MARKETS = 300
_LONGEST_KIND = 64


@dataclass(frozen=True)
class Market:
    language: str = ""
    prefix: str = ""  # of its paths, such as "/de"
    pinned: tuple[str, ...] = ()  # "name=value" parameters that every request must carry
    usual: tuple[str, ...] = ()  # those that the shop puts on its own links
    others: tuple[str, ...] = ()  # the prefixes of other markets

    @staticmethod
    @lru_cache(maxsize=256)
    def parse(text: str) -> Market:
        """Parses what `str` wrote. Empty text gives a market that excludes nothing."""
        words = text.split()

        def marked(mark: str) -> tuple[str, ...]:
            return tuple(word[1:] for word in words if word[0] == mark)

        others = tuple("".join(marked("!")).replace(",", " ").split())
        return Market("".join(marked("~")), "".join(marked("@")), marked("+"), marked("?"), others)

    def __str__(self) -> str:
        words = [f"+{pair}" for pair in self.pinned] + [f"?{pair}" for pair in self.usual]
        words += [f"@{self.prefix}", f"~{self.language}", f"!{','.join(self.others)}"]
        return " ".join(word for word in words if len(word) > 1)

    def kind(self, name: str) -> str:
        """Appends this market to a page kind, cut at a word to fit the length limit."""
        text = f"{name}:{self._detail}" if self._detail else name
        if len(text) <= _LONGEST_KIND:
            return text
        return text[: max(len(name), *(text.rfind(mark, 0, _LONGEST_KIND + 1) for mark in " ,"))]

    @cached_property
    def _detail(self) -> str:
        return str(self)

    @property
    def has_siblings(self) -> bool:
        return bool(self.prefix or self.others)

    def holds(self, url: str) -> bool:
        """Whether the address is under this market's own prefix."""
        return bool(self.prefix) and _is_under(path_of(url), self.prefix)

    def foreign_prefix(self, link: PageLink) -> str:
        """The prefix that puts a link in another market, or ""."""
        if not self.has_siblings:
            return ""
        path = path_of(link.url)
        if self.prefix and _is_under(path, self.prefix):
            return ""
        if other := next((other for other in self.others if _is_under(path, other)), ""):
            return other
        if self.prefix:
            if link.prefix and _is_under(self.prefix, link.prefix):  # /ch/fr beside /ch/de
                second = locales.prefix_of(path[len(link.prefix) :])
                return second and link.prefix + second
            return link.prefix  # the categories of this market lie under its own prefix
        is_other = locales.code_of(link.prefix) != self.language
        return link.prefix if is_other and locales.is_unmistakable(link.prefix) else ""

    def adopt(self, link: PageLink) -> PageLink:
        """Gives a link this market's parameters, so that a switcher leads to no new page."""
        if not link.market_pairs and not self.pinned:
            return link
        return _adopted(link, self.pinned, self.usual)


@lru_cache(maxsize=2048)
def _adopted(link: PageLink, pinned: tuple[str, ...], usual: tuple[str, ...]) -> PageLink:
    keys = {pair.partition("=")[0] for pair in link.market_pairs}
    wanted = [*pinned, *(pair for pair in usual if pair.partition("=")[0] in keys)]
    if set(wanted) == set(link.market_pairs):
        return link
    path, _, query = link.as_linked.partition("?")
    unwanted = {"", *link.market_pairs}
    pairs = [pair for pair in query.split("&") if pair not in unwanted] + wanted
    return describe(f"{path}?{'&'.join(pairs)}" if pairs else path)


def marker(prefix: str, url: str) -> dict[str, str]:
    """The entry of `PageReading.other_markets` for the prefix of that URL."""
    label = "-".join(prefix.split("/")[1:]).removeprefix("index.php-")
    return {label: f"{origin_of(url)}{path_of(url)[: len(prefix)]}/"}


def _is_under(path: str, prefix: str) -> bool:
    return f"{path[: len(prefix) + 1].lower()}/".startswith(f"{prefix}/")
