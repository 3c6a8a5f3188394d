"""The baseline that a crawl leaves for the next."""

from collections.abc import Iterable
from functools import cached_property
from itertools import islice

from crawlbeat.domain.catalogue.baseline import Baseline, BaselinePage
from crawlbeat.domain.catalogue.diff.new_items.new_pages import NewPages
from crawlbeat.domain.catalogue.diff.new_items.page_history import UNSEEN, PageHistory
from crawlbeat.domain.catalogue.diff.snapshot import CrawlMetadata, CrawlSnapshot
from crawlbeat.domain.common.ids import key_of
from crawlbeat.domain.common.url_keys import address_of
from crawlbeat.domain.common.urls import parameters_of, without_parameters
from crawlbeat.domain.crawling.visit import READER_VERSION, Outcome

# Pages that a crawl did not reach are kept: this many, or twice as many as it recorded.
KEPT_PAGES = 5000
# A listing that repeats entries is known in full once a reading adds no more than this share.
_SETTLED = 0.02
_MOST_PARAMETERS = 4


class BaselineRecorder:
    def __init__(
        self,
        snapshot: CrawlSnapshot,
        history: PageHistory,
        new_pages: NewPages,
        metadata: CrawlMetadata,
    ) -> None:
        self._snapshot, self._history, self._earlier = snapshot, history, history.earlier
        self._new_pages, self._metadata = new_pages, metadata

    def next_baseline(self) -> Baseline:
        snapshot = self._snapshot
        unsettled = self._unsettled_listings()
        page_breaks = self._new_page_breaks(unsettled)
        recorded: dict[int, BaselinePage] = {}
        for key, page in snapshot.pages.items():
            if page.landing.is_product:
                continue
            old, is_new = self._earlier.get(key, UNSEEN), self._new_pages.turned_up_new(key)
            if self._history.is_read_in_full(key) and page.landing.listing not in unsettled:
                recorded[key] = BaselinePage(
                    self._metadata.began, is_new, last_entry=page_breaks.get(key)
                )
            elif key not in self._history.own_pages:
                is_empty = page.outcome != Outcome.READ or page.is_blank
                has_answered = page.outcome not in (Outcome.FAILED, Outcome.DISALLOWED)
                is_dead = page.outcome == Outcome.GONE or (is_empty and key in self._next_pages)
                times_dead = old.times_dead + 1 if is_dead and has_answered else old.times_dead
                is_shuffled = page.landing.listing in unsettled
                recorded[key] = BaselinePage(
                    old.read_at, is_new, times_dead, is_shuffled, old.last_entry
                )
        for page in snapshot.pages.values():
            for key in page.links:
                if (
                    key not in snapshot.pages
                    and key not in recorded
                    and key not in self._history.own_pages
                ):
                    old = self._earlier.get(key, UNSEEN)
                    recorded[key] = old._replace(is_new=self._new_pages.turned_up_new(key))
        for page in snapshot.pages.values():
            if "?" in page.url and (before := recorded.get(page.key)) and not before.read_at:
                # Its link may carry another token next time, so record it without each parameter
                # too.
                for key in _without_each_parameter(page.url):
                    if key not in snapshot.pages and not self._earlier.get(key, UNSEEN).read_at:
                        recorded.setdefault(key, self._earlier.get(key, before))
        others = (each for each in self._earlier.items() if each[0] not in snapshot.pages)
        for key, before in islice(others, max(KEPT_PAGES, 2 * len(recorded))):
            recorded.setdefault(key, before)
        return Baseline(READER_VERSION, self._metadata.discovery, snapshot.language, recorded)

    @cached_property
    def _next_pages(self) -> set[int]:
        return {key for each in self._snapshot.listings.values() for key in each.next_pages}

    def _unsettled_listings(self) -> set[str | None]:
        """The shuffled listings that may still hide entries which no crawl has seen."""
        found: set[str | None] = set()
        shown = [
            each.page
            for group in self._new_pages.unmatched
            for each in group.sightings
            if not each.own_page
        ]
        for name, listing in self._snapshot.listings.items():
            if not listing.is_shuffled() or any(
                key in self._history.read_before for key in listing.pages
            ):
                continue
            links = {key for page in listing.pages for key in self._snapshot.pages[page].links}
            added = len(links & self._new_pages.unmatched_pages) + sum(
                page in listing.pages for page in shown
            )
            size = sum(map(len, listing.pages.values()))
            was_read = any(self._earlier.get(key, UNSEEN).is_shuffled for key in listing.pages)
            if not was_read or added > _SETTLED * size:
                found.add(name)
        return found

    def _new_page_breaks(self, unsettled: set[str | None]) -> dict[int, int]:
        """Each page's last entry, for listings read for the first time.

        A listing that shifts between two fetches silently drops the entry after it.
        """
        page_breaks = {}
        for name, listing in self._snapshot.listings.items():
            is_first_reading = not any(key in self._earlier for key in listing.pages)
            # One that settles while it is still shuffled may have skipped the same entry twice.
            is_first_reading |= listing.is_shuffled() and not any(
                key in self._history.read_before for key in listing.pages
            )
            if is_first_reading and listing.total is None and name not in unsettled:
                for key, entries in list(listing.originals.items())[:-1]:
                    page_breaks[key] = entries[-1]
        return page_breaks


def _without_each_parameter(url: str) -> Iterable[int]:
    address = address_of(url)
    names = list(parameters_of(address))[:_MOST_PARAMETERS]
    return (key_of(without_parameters(address, frozenset([name]))) for name in names)
