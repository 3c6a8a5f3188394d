"""The baseline that a crawl leaves for the next."""

from collections.abc import Iterable
from functools import cached_property
from itertools import islice

from crawlbeat.domain.catalogue.baseline import Baseline, Place
from crawlbeat.domain.catalogue.diff.new_items.new_pages import Novelty
from crawlbeat.domain.catalogue.diff.new_items.page_history import UNSEEN, Places
from crawlbeat.domain.catalogue.diff.snapshot import CrawlFacts, CrawlSnapshot
from crawlbeat.domain.common.ids import key_of
from crawlbeat.domain.common.url_keys import address_of
from crawlbeat.domain.common.urls import parameters_of, without_parameters
from crawlbeat.domain.crawling.visit import READER_VERSION, Outcome

# Places that a crawl did not come by are kept, up to this many or twice as many as it did.
KEPT_PLACES = 5000
# A listing that repeats entries is known in full once a reading adds no more than this share.
_SETTLED = 0.02
_MOST_PARAMETERS = 4


class BaselineRecorder:
    def __init__(
        self, snapshot: CrawlSnapshot, places: Places, novelty: Novelty, facts: CrawlFacts
    ) -> None:
        self._snapshot, self._places, self._earlier = snapshot, places, places.earlier
        self._novelty, self._facts = novelty, facts

    def next_baseline(self) -> Baseline:
        snapshot = self._snapshot
        unsettled = self._unsettled_listings()
        seams = self._new_seams(unsettled)
        places: dict[int, Place] = {}
        for key, page in snapshot.pages.items():
            if page.landing.is_product:
                continue
            old, is_new = self._earlier.get(key, UNSEEN), self._novelty.turned_up_new(key)
            if self._places.is_read_in_full(key) and page.landing.listing not in unsettled:
                places[key] = Place(self._facts.began, is_new, seam=seams.get(key))
            elif key not in self._places.own_pages:
                is_empty = page.outcome != Outcome.READ or page.is_blank
                has_answered = page.outcome not in (Outcome.FAILED, Outcome.DISALLOWED)
                is_dead = page.outcome == Outcome.GONE or (is_empty and key in self._next_pages)
                dead = old.dead + 1 if is_dead and has_answered else old.dead
                is_shuffled = page.landing.listing in unsettled
                places[key] = Place(old.read_at, is_new, dead, is_shuffled, old.seam)
        for page in snapshot.pages.values():
            for key in page.links:
                if (
                    key not in snapshot.pages
                    and key not in places
                    and key not in self._places.own_pages
                ):
                    old = self._earlier.get(key, UNSEEN)
                    places[key] = old._replace(is_new=self._novelty.turned_up_new(key))
        for page in snapshot.pages.values():
            if "?" in page.url and (place := places.get(page.key)) and not place.read_at:
                # Next time its link may carry another token, which is then known to be idle.
                for key in _without_each_parameter(page.url):
                    if key not in snapshot.pages and not self._earlier.get(key, UNSEEN).read_at:
                        places.setdefault(key, self._earlier.get(key, place))
        others = (each for each in self._earlier.items() if each[0] not in snapshot.pages)
        for key, place in islice(others, max(KEPT_PLACES, 2 * len(places))):
            places.setdefault(key, place)
        return Baseline(READER_VERSION, self._facts.discovery, snapshot.language, places)

    @cached_property
    def _next_pages(self) -> set[int]:
        return {key for each in self._snapshot.listings.values() for key in each.next_pages}

    def _unsettled_listings(self) -> set[str | None]:
        """Those that repeat entries, and may still hide some that no reading has shown."""
        found: set[str | None] = set()
        shown = [
            each.page
            for group in self._novelty.strangers
            for each in group.sightings
            if not each.home
        ]
        for name, listing in self._snapshot.listings.items():
            if not listing.is_shuffled() or any(
                key in self._places.read_before for key in listing.pages
            ):
                continue
            links = {key for page in listing.pages for key in self._snapshot.pages[page].links}
            added = len(links & self._novelty.strangers_pages) + sum(
                page in listing.pages for page in shown
            )
            size = sum(map(len, listing.pages.values()))
            was_read = any(self._earlier.get(key, UNSEEN).is_shuffled for key in listing.pages)
            if not was_read or added > _SETTLED * size:
                found.add(name)
        return found

    def _new_seams(self, unsettled: set[str | None]) -> dict[int, int]:
        """A listing that shifts between two fetches drops an entry without a trace."""
        seams = {}
        for name, listing in self._snapshot.listings.items():
            is_first_reading = not any(key in self._earlier for key in listing.pages)
            if is_first_reading and listing.total is None and name not in unsettled:
                for key, entries in list(listing.originals.items())[:-1]:
                    seams[key] = entries[-1]
        return seams


def _without_each_parameter(url: str) -> Iterable[int]:
    address = address_of(url)
    names = list(parameters_of(address))[:_MOST_PARAMETERS]
    return (key_of(without_parameters(address, frozenset([name]))) for name in names)
