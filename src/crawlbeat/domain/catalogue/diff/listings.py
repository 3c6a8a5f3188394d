"""Whether a crawl read a listing in full."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from crawlbeat.domain.common.ids import key_of
from crawlbeat.domain.common.url_keys import page_key
from crawlbeat.domain.crawling.pages import Listing


@dataclass(slots=True)
class ListingTally:
    """The pages of one listing, in the order in which the crawl found them."""

    pages: dict[int, list[int]] = field(default_factory=dict)  # the keys of each one's entries
    copies: set[int] = field(default_factory=set)
    next_pages: set[int] = field(default_factory=set)
    total: int | None = None
    has_ended: bool = False
    is_cut_short: bool = False

    def add(self, page: int, listing: Listing, next_pages: list[int]) -> None:
        self.pages[page] = [_key(entry) for entry in listing.entries]
        self.next_pages.update(next_pages)
        self.has_ended |= listing.is_last
        if listing.may_be_copy:
            self.copies.add(page)
        if listing.total is not None:
            self.total = max(listing.total, self.total or 0)

    @property
    def originals(self) -> dict[int, list[int]]:
        """The listing's pages, without empty ones and copies under a second address."""
        first: dict[tuple[int, ...], int] = {}
        for key, entries in self.pages.items():
            if entries and key not in self.copies:
                first.setdefault(tuple(entries), key)
        return {key: self.pages[key] for key in first.values()}

    def is_whole(self, was_read: Callable[[int], bool]) -> bool:
        """Whether none of its pages was lost."""
        if self.total is not None:
            return len({entry for each in self.pages.values() for entry in each}) >= self.total
        has_all = all(page in self.pages or was_read(page) for page in self.next_pages)
        return has_all and not self.is_cut_short

    def is_shuffled(self) -> bool:
        """Whether the order changed between fetches, so that entries may have been missed.

        The sign is an entry on two pages, unless it is pinned.
        """
        pages = self.originals.values()
        if self.total is not None or len(pages) < 2:
            return False
        counts = Counter(entry for entries in pages for entry in set(entries))
        first, *others = pages
        # With only two pages, a pinned entry is one that has the same position on both.
        pinned = {entry for entry, count in counts.items() if count == len(pages)}
        if len(others) == 1:
            second = others[0]
            pairs = [*zip(first, second, strict=False), (first[-1], second[-1])]
            pinned = {one for one, other in pairs if one == other and len(second) > 1}
        return any(count > 1 and entry not in pinned for entry, count in counts.items())


def _key(entry: str) -> int:
    return (
        page_key(entry)
        if entry.startswith(("http://", "https://")) and " " not in entry
        else key_of(entry)
    )
