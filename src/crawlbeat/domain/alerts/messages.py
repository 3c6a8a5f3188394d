"""Alert messages. Any number of changes becomes one message, in constant memory."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from crawlbeat.domain.catalogue.item import Availability, ChangeView
from crawlbeat.domain.common.text import counted


@dataclass(slots=True)
class Message:
    id: str  # the same on every attempt, so that a receiver can drop duplicates
    title: str
    body: str  # plain text
    event: str  # a webhook's `type`
    data: dict[str, Any]  # the same facts for machines; only webhooks carry them


MOST_LINES = 20
MOST_IN_DATA = 100

# The biggest news first: each topic's heading, and how one and several of it are counted.
_TOPICS = {
    "drop": ("Price drops", "price drop", "price drops"),
    "restock": ("Back in stock", "back in stock", "back in stock"),
    "rise": ("Price rises", "price rise", "price rises"),
    "availability": ("Stock changes", "stock change", "stock changes"),
    "new": ("New", "new item", "new items"),
    "removed": ("Removed", "removed item", "removed items"),
    "updated": ("Other changes", "other change", "other changes"),
}
_RANKS = {topic: rank for rank, topic in enumerate(_TOPICS)}


@dataclass(slots=True)
class News:
    biggest: list[ChangeView]
    topics: Counter[str]
    kinds: Counter[str]
    sellers: set[str]

    def title(self) -> str:
        sellers = self.sellers
        who = brief(min(sellers)) if len(sellers) == 1 else counted(len(sellers), "seller")
        counts = (
            f"{count:,} {words[1] if count == 1 else words[2]}"
            for topic, words in _TOPICS.items()
            if (count := self.topics[topic])
        )
        return f"{who}: {', '.join(counts)}"

    def body(self) -> str:
        lines, heading = [], None
        for change in self.biggest[:MOST_LINES]:
            if heading != (heading := _TOPICS[_topic(change)][0]):
                lines += ["", heading]
            seller = f" ({brief(change['seller'])})" if len(self.sellers) > 1 else ""
            name = brief(change["name"] or change["sku"] or "An item")
            lines += [f"• {name}{seller}{_what_happened(change)}", f"  {change['url']}"]
        if (rest := self.topics.total() - MOST_LINES) > 0:
            lines += ["", f"… and {rest:,} more"]
        return "\n".join(lines[1:])

    def data(self) -> dict[str, Any]:
        return {"total": self.kinds.total(), "counts": dict(self.kinds), "changes": self.biggest}


def news_of(changes: Iterable[ChangeView]) -> News | None:
    news = News([], Counter(), Counter(), set())

    def tallied() -> Iterator[ChangeView]:
        for change in changes:
            news.topics[_topic(change)] += 1
            news.kinds[change["kind"]] += 1
            news.sellers.add(change["seller"])
            yield change

    news.biggest = heapq.nsmallest(
        MOST_IN_DATA, tallied(), key=lambda c: (_RANKS[_topic(c)], -abs(c["percent"] or 0))
    )
    return news if news.biggest else None


def brief(text: str, longest: int = 100) -> str:
    """Shortens text to one line, so that crawled text cannot pose as a line of the message."""
    line = " ".join(text.split())
    return line if len(line) <= longest else line[: longest - 1] + "…"


def _topic(change: ChangeView) -> str:
    if change["kind"] == "price":
        return "drop" if float(change["new"] or 0) < float(change["old"] or 0) else "rise"
    if change["kind"] == "availability" and change["new"] == Availability.IN_STOCK:
        return "restock"
    return change["kind"]


def _what_happened(change: ChangeView) -> str:
    old, new = brief(change["old"] or ""), brief(change["new"] or "")
    currency = f" {change['currency']}" if change["currency"] else ""
    match change["kind"]:
        case "price":
            percent = f" ({round(change['percent'], 1):+g}%)" if change["percent"] else ""
            return f": {old} → {new}{currency}{percent}"
        case "availability":
            return f": {old} → {new}".replace("_", " ")
        case "new":
            return f": {new}{currency}" if new else ""
        case "removed":
            return f": was {old}{currency}" if old else ""
    return f": {change['field']} {old} → {new}"
