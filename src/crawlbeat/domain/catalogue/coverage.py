"""How many of a shop's product pages a crawl could read."""

from dataclasses import dataclass, field, replace

MAX_LISTED = 1000


@dataclass(frozen=True, slots=True)
class UnreadPage:
    url: str
    reason: str


@dataclass(slots=True)
class Coverage:
    read: int = 0
    unread: int = 0
    unread_pages: list[UnreadPage] = field(default_factory=list)  # the first of them
    other_markets: list[str] = field(default_factory=list)  # seen, and not crawled

    @property
    def found(self) -> int:
        return self.read + self.unread

    def first(self, count: int) -> Coverage:
        return replace(self, unread_pages=self.unread_pages[:count])
