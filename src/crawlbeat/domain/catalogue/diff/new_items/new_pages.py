"""Finds the pages and listing entries that are new in the shop.

A page is new if no earlier crawl saw it, and a page that was read in full before now links it. What
a new page links is new too, such as the products of a new category.
"""

from collections import deque
from collections.abc import Collection, Iterable
from functools import cached_property

from crawlbeat.domain.catalogue.diff.identity.evidence import PAGE
from crawlbeat.domain.catalogue.diff.identity.grouping import Group
from crawlbeat.domain.catalogue.diff.new_items.page_history import UNSEEN, PageHistory
from crawlbeat.domain.catalogue.diff.snapshot import CrawlSnapshot, PageSummary, Sighting
from crawlbeat.domain.common.ids import key_of


class NewPages:
    def __init__(
        self, snapshot: CrawlSnapshot, history: PageHistory, unmatched: Collection[Group]
    ) -> None:
        """`unmatched` holds the groups that match no stored item."""
        self._snapshot, self._history, self._earlier = snapshot, history, history.earlier
        self.unmatched = unmatched

    def is_new(self, group: Group) -> bool:
        if not self._history.baseline or self.was_seen(group):
            return False
        return any(
            self._is_new_page(each.page) or each.page in self._history.own_pages
            if each.identity.seen_in == PAGE
            else self._is_new_entry(each)
            for each in group.sightings
        )

    def was_seen(self, group: Group) -> bool:
        """Whether an earlier crawl came across its page, and could not read it."""
        keys = {each.own_page for each in group.sightings}
        keys |= {key_of(s.identity.address) for s in group.sightings if s.identity.has_page}
        keys |= {source for key in keys for source in self._redirected_from.get(key or 0, ())}
        earlier = (
            self._earlier[key] for key in keys - self._history.item_pages if key in self._earlier
        )
        return any(not before.is_new and before.times_dead < 2 for before in earlier)

    def was_missed_as_new(self, group: Group, first_seen_at: float) -> bool:
        """Whether a page now lists it that did not when last read in full, before it was first
        seen.
        """
        keys = {key for each in group.sightings for key in (each.page, each.own_page)}
        return any(
            read_at < first_seen_at - 0.001  # the stored time is rounded
            for key in keys
            for read_at in self._earlier_readings.get(key or 0, ())
        )

    def turned_up_new(self, key: int) -> bool:
        before = self._earlier.get(key)
        return key in self._found if before is None else before.is_new

    @cached_property
    def unmatched_pages(self) -> set[int | None]:
        return {each.own_page for group in self.unmatched for each in group.sightings}

    @cached_property
    def _redirected_from(self) -> dict[int, list[int]]:
        sources: dict[int, list[int]] = {}
        for page in self._snapshot.pages.values():
            if page.target:
                sources.setdefault(page.target.key, []).append(page.key)
        return sources

    @cached_property
    def _earlier_readings(self) -> dict[int, list[float]]:
        """For each page: when it, and each page that links it, was last read in full."""
        found: dict[int, list[float]] = {}
        for key, read_at in self._history.read_before.items():
            page = self._snapshot.pages[key]
            for each in () if page.is_product else (key, *page.links):
                found.setdefault(each, []).append(read_at)
        return found

    def _is_new_page(self, key: int) -> bool:
        """Whether a product's page is new.

        One that answered 404 twice and is back counts as new.
        """
        return self.turned_up_new(key) or self._earlier.get(key, UNSEEN).times_dead >= 2

    def _is_new_entry(self, sighting: Sighting) -> bool:
        if sighting.own_page in self._at_page_breaks:
            return False
        return sighting.page in self._history.read_before or self._links_are_new(sighting.page)

    def _links_are_new(self, key: int) -> bool:
        """Whether the page is new and was never read.

        An old unread page may have hidden old links.
        """
        before = self._earlier.get(key)
        return key in self._found if before is None else before.is_new and not before.read_at

    @cached_property
    def _found(self) -> set[int]:
        """The pages that no earlier crawl saw, linked from a page that was read in full before."""
        pages, found = self._snapshot.pages, set[int]()
        listed = {key for page in pages.values() if not page.is_product for key in page.links}
        awaited = (key for key in pages if key in self._earlier and self._links_are_new(key))
        sources = {*self._history.read_before, *awaited, *(self._history.own_pages & pages.keys())}
        waiting = deque(pages[key].landing for key in sources)
        waiting += (
            _alias(page) for page in map(pages.__getitem__, sources) if self._redirects_to_new(page)
        )
        while waiting:
            page = waiting.popleft()
            for key in page.links:
                is_unseen = key not in self._earlier and key not in self._history.own_pages
                # Recommendations rotate, so a product's page counts only where no listing does.
                if not is_unseen or key in found or (page.is_product and key in listed):
                    continue
                if key not in self._at_page_breaks:
                    found.add(key)
                    if linked := pages.get(key):
                        waiting.append(_alias(linked) if linked.target else linked)
        return found

    def _redirects_to_new(self, page: PageSummary) -> bool:
        """Whether it is a new, so far unread link that redirects. Its target is then new too."""
        return (
            page.target is not None and page.key in self._earlier and self._links_are_new(page.key)
        )

    @cached_property
    def _at_page_breaks(self) -> set[int]:
        """The entries right after a page break, which a listing's first reading can miss."""
        found: set[int] = set()
        for listing in self._snapshot.listings.values():
            page_breaks = {
                self._earlier[key].last_entry for key in listing.pages if key in self._earlier
            }
            if page_breaks - {None}:
                entries = [entry for each in listing.originals.values() for entry in each]
                # A link with a token changes on every visit, so then use today's page breaks.
                if page_breaks.isdisjoint(entries):
                    page_breaks = {each[-1] for each in listing.originals.values()}
                found.update(self._after_page_breaks(entries, page_breaks))
        return found

    def _after_page_breaks(self, entries: list[int], page_breaks: set[int | None]) -> Iterable[int]:
        is_open = False
        for entry in entries:
            if is_open and entry in self.unmatched_pages:
                yield entry
            else:
                is_open = entry in page_breaks


def _alias(page: PageSummary) -> PageSummary:
    """A redirect as a page whose one link is its target."""
    links = (page.landing.key,)
    return PageSummary(page.key, page.url, page.task_id, page.outcome, page.round, links=links)
