"""Whether an item that a catalogue lacks is new in the shop, or was only never found.

It is new if a place that was read in full before now has it, and no earlier crawl saw it anywhere.
A page that is new in this sense passes that on to what it links, as a new category does.
"""

from collections import deque
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import islice

from crawlbeat.domain.catalogue.baseline import Baseline, Place
from crawlbeat.domain.catalogue.diff.facts import CrawlFacts
from crawlbeat.domain.catalogue.diff.grouping import Group
from crawlbeat.domain.catalogue.diff.identity import PAGE, ItemSummary
from crawlbeat.domain.catalogue.diff.listings import ListingTally
from crawlbeat.domain.catalogue.diff.snapshot import CrawlSnapshot, PageSummary, Round, Sighting
from crawlbeat.domain.crawling.addresses import address_of, parameters_of, without_parameters
from crawlbeat.domain.crawling.visit import READER_VERSION, Outcome
from crawlbeat.domain.keys import key_of

# Places that a crawl did not come by are kept, up to this many or twice as many as it did.
KEPT_PLACES = 5000
# A listing that repeats entries is known in full once a reading adds no more than this share.
_SETTLED = 0.02
_MOST_PARAMETERS = 4
_UNSEEN = Place()


class Novelty:
    def __init__(
        self,
        baseline: Baseline | None,
        snapshot: CrawlSnapshot,
        known: Sequence[ItemSummary],
        strangers: Collection[Group],
        facts: CrawlFacts,
    ) -> None:
        """`strangers` are the groups that no item stands for."""
        self._snapshot, self._facts = snapshot, facts
        self.baseline = baseline if baseline and self._still_holds(baseline, known) else None
        self._places = self.baseline.places if self.baseline else {}
        self._known, self._strangers = known, strangers

    def is_new(self, group: Group) -> bool:
        if not self.baseline or self.was_seen(group):
            return False
        return any(
            self._is_new_page(each.page) or each.page in self._own_pages
            if each.identity.witness == PAGE
            else self._is_new_entry(each)
            for each in group.sightings
        )

    def was_seen(self, group: Group) -> bool:
        """Whether an earlier crawl came across its page, and could not read it."""
        homes = {each.home for each in group.sightings}
        homes |= {key_of(s.identity.address) for s in group.sightings if s.identity.has_page}
        homes |= {source for home in homes for source in self._redirected_from.get(home or 0, ())}
        places = (self._places[home] for home in homes - self._item_pages if home in self._places)
        return any(not place.is_new and place.dead < 2 for place in places)

    def was_missed_as_new(self, group: Group, first_seen_at: float) -> bool:
        """Whether a place has it whose last reading, before it was first seen, did not."""
        keys = {key for each in group.sightings for key in (each.page, each.home)}
        return any(
            read_at < first_seen_at
            for key in keys
            for read_at in self._earlier_readings.get(key or 0, ())
        )

    @cached_property
    def has_skipped_a_place(self) -> bool:
        """Whether a place that the last crawl read could not be read this time."""
        times = [place.read_at for place in self._places.values() if place.read_at]
        latest = max(times, default=0.0)
        return any(
            place.read_at == latest and not self._is_read_in_full(key)
            for key, place in self._places.items()
        )

    @cached_property
    def may_hide_a_product(self) -> bool:
        """Whether a listing was read with gaps, or a page not at all that is new or once was."""
        if any(listing.is_shuffled() for listing in self._snapshot.listings.values()):
            return True
        for key, page in self._snapshot.pages.items():
            if page.round != Round.LINKED or key in self._item_pages or page.landing.shows_items:
                continue
            if page.target and not self._places.get(key, _UNSEEN).read_at:
                continue  # its target is judged for itself
            place = self._places.get(key)
            if (place is None or place.is_new or place.read_at) and not self._is_read_in_full(key):
                return True
        return False

    def is_whole(self, listing: ListingTally) -> bool:
        """Whether none of its pages was lost. A link past its end may well be dead."""

        def was_read(key: int) -> bool:
            page = self._snapshot.pages.get(key)
            if page is None or page.outcome in (Outcome.FAILED, Outcome.DISALLOWED):
                return False
            if page.target:  # a shop that is in trouble redirects to pages that it has already
                is_own = page.outcome == Outcome.MOVED or page.target.round != Round.LINKED
                if is_own and page.target.key in listing.pages:
                    return True
            elif page.has_content:
                return True
            if listing.has_ended:
                return True
            return self._places.get(key, _UNSEEN).dead > 0

        return listing.is_whole(was_read)

    def next_baseline(self, began: float) -> Baseline:
        snapshot = self._snapshot
        unsettled = self._unsettled_listings()
        seams = self._new_seams(unsettled)
        places: dict[int, Place] = {}
        for key, page in snapshot.pages.items():
            if page.landing.is_product:
                continue
            old, is_new = self._places.get(key, _UNSEEN), self._turned_up_new(key)
            if self._is_read_in_full(key) and page.landing.listing not in unsettled:
                places[key] = Place(began, is_new, seam=seams.get(key))
            elif key not in self._own_pages:
                is_empty = page.outcome != Outcome.READ or page.is_blank
                has_answered = page.outcome not in (Outcome.FAILED, Outcome.DISALLOWED)
                is_dead = page.outcome == Outcome.GONE or (is_empty and key in self._next_pages)
                dead = old.dead + 1 if is_dead and has_answered else old.dead
                is_shuffled = page.landing.listing in unsettled
                places[key] = Place(old.read_at, is_new, dead, is_shuffled, old.seam)
        for page in snapshot.pages.values():
            for key in page.links:
                if key not in snapshot.pages and key not in places and key not in self._own_pages:
                    old = self._places.get(key, _UNSEEN)
                    places[key] = old._replace(is_new=self._turned_up_new(key))
        for page in snapshot.pages.values():
            if "?" in page.url and (place := places.get(page.key)) and not place.read_at:
                # Next time its link may carry another token, which is then known to be idle.
                for key in _without_each_parameter(page.url):
                    if key not in snapshot.pages and not self._places.get(key, _UNSEEN).read_at:
                        places.setdefault(key, self._places.get(key, place))
        others = (each for each in self._places.items() if each[0] not in snapshot.pages)
        for key, place in islice(others, max(KEPT_PLACES, 2 * len(places))):
            places.setdefault(key, place)
        return Baseline(READER_VERSION, self._facts.discovery, snapshot.language, places)

    def _still_holds(self, baseline: Baseline, known: Sequence[ItemSummary]) -> bool:
        """Another recipe, or another language, has other links."""
        before, now = baseline.language, self._snapshot.language
        if before and now and before[:2] != now[:2]:
            return False
        if baseline.recipe is None:
            return any(item.recipe == self._facts.recipe for item in known)
        return baseline.recipe == self._facts.discovery

    @cached_property
    def _item_pages(self) -> set[int | None]:
        return {item.page for item in self._known}

    @cached_property
    def _own_pages(self) -> set[int]:
        """The pages from which known items were read."""
        own = (item for item in self._known if item.identity.witness == PAGE)
        return {item.page for item in own if item.page is not None}

    @cached_property
    def _redirected_from(self) -> dict[int, list[int]]:
        sources: dict[int, list[int]] = {}
        for page in self._snapshot.pages.values():
            if page.target:
                sources.setdefault(page.target.key, []).append(page.key)
        return sources

    @cached_property
    def _next_pages(self) -> set[int]:
        return {key for each in self._snapshot.listings.values() for key in each.next_pages}

    @cached_property
    def _whole_listings(self) -> set[str]:
        return {name for name, each in self._snapshot.listings.items() if self.is_whole(each)}

    def _is_read_in_full(self, key: int) -> bool:
        page = self._snapshot.pages.get(key)
        if page is None or page.landing.outcome != Outcome.READ or not page.has_content:
            return False
        if page.target and (page.outcome != Outcome.MOVED or page.target.is_start):
            return False  # what stands at this address was not shown
        if page.round != Round.LINKED and not page.links and not page.listing:
            return False  # the links of a recheck are not looked at
        listing = page.landing.listing
        if listing:
            return listing in self._whole_listings
        return not (page.landing.reason or page.landing.is_cut_short)

    @cached_property
    def _read_before(self) -> dict[int, float]:
        """When each place of this crawl was last read in full. A listing's pages count as one."""
        pages = self._snapshot.pages
        if self.baseline and self.baseline.is_summary:
            return {key: 0.0 for key, page in pages.items() if not page.is_product}
        times: dict[int, float] = {}
        for key, page in pages.items():
            if read_at := self._places.get(key, _UNSEEN).read_at:
                times[page.landing.key] = read_at
        for listing in self._snapshot.listings.values():
            places = [self._places[key] for key in listing.pages if key in self._places]
            has_gap = any(not (each.read_at or each.is_new or each.dead) for each in places)
            known = [times.pop(key) for key in listing.pages if key in times]
            if known and not has_gap:
                times |= dict.fromkeys(listing.pages, max(known))
        return times

    @cached_property
    def _earlier_readings(self) -> dict[int, list[float]]:
        """For each page: when the places that are it or link it were last read in full."""
        found: dict[int, list[float]] = {}
        for key, read_at in self._read_before.items():
            page = self._snapshot.pages[key]
            for each in () if page.is_product else (key, *page.links):
                found.setdefault(each, []).append(read_at)
        return found

    def _turned_up_new(self, key: int) -> bool:
        place = self._places.get(key)
        return key in self._new_pages if place is None else place.is_new

    def _is_new_page(self, key: int) -> bool:
        """For a product's page. One that was dead twice was really not there."""
        return self._turned_up_new(key) or self._places.get(key, _UNSEEN).dead >= 2

    def _is_new_entry(self, sighting: Sighting) -> bool:
        if sighting.home in self._at_seams:
            return False
        return sighting.page in self._read_before or self._passes_on(sighting.page)

    def _passes_on(self, key: int) -> bool:
        """What a dead or unread page hid is not new, unless the page itself is."""
        place = self._places.get(key)
        return key in self._new_pages if place is None else place.is_new and not place.read_at

    @cached_property
    def _new_pages(self) -> set[int]:
        """The pages that no earlier crawl saw, and that a place which was read in full leads to."""
        pages, found = self._snapshot.pages, set[int]()
        listed = {key for page in pages.values() if not page.is_product for key in page.links}
        awaited = (key for key in pages if key in self._places and self._passes_on(key))
        sources = {*self._read_before, *awaited, *(self._own_pages & pages.keys())}
        waiting = deque(pages[key].landing for key in sources)
        waiting += (_alias(page) for page in map(pages.__getitem__, sources) if self._leads(page))
        while waiting:
            page = waiting.popleft()
            for key in page.links:
                is_unseen = key not in self._places and key not in self._own_pages
                # Recommendations rotate, so a product's page counts only where no listing does.
                if not is_unseen or key in found or (page.is_product and key in listed):
                    continue
                if key not in self._at_seams:
                    found.add(key)
                    if linked := pages.get(key):
                        waiting.append(_alias(linked) if linked.target else linked)
        return found

    def _leads(self, page: PageSummary) -> bool:
        """Whether it is an awaited link that redirects, so that its target is as new as it is."""
        return page.target is not None and page.key in self._places and self._passes_on(page.key)

    @cached_property
    def _at_seams(self) -> set[int]:
        """The pages of the entries that stand where a listing's only reading turned a page."""
        found: set[int] = set()
        for listing in self._snapshot.listings.values():
            seams = {self._places[key].seam for key in listing.pages if key in self._places}
            if seams - {None}:
                entries = [entry for each in listing.originals.values() for entry in each]
                found.update(self._after_seams(entries, seams))
        return found

    def _after_seams(self, entries: list[int], seams: set[int | None]) -> Iterable[int]:
        is_open = False
        for entry in entries:
            if is_open and entry in self._strangers_pages:
                yield entry
            else:
                is_open = entry in seams

    @cached_property
    def _strangers_pages(self) -> set[int | None]:
        return {each.home for group in self._strangers for each in group.sightings}

    def _unsettled_listings(self) -> set[str | None]:
        """Those that repeat entries, and may still hide some that no reading has shown."""
        found: set[str | None] = set()
        shown = [
            each.page for group in self._strangers for each in group.sightings if not each.home
        ]
        for name, listing in self._snapshot.listings.items():
            if not listing.is_shuffled() or any(key in self._read_before for key in listing.pages):
                continue
            links = {key for page in listing.pages for key in self._snapshot.pages[page].links}
            added = len(links & self._strangers_pages) + sum(
                page in listing.pages for page in shown
            )
            size = sum(map(len, listing.pages.values()))
            was_read = any(self._places.get(key, _UNSEEN).is_shuffled for key in listing.pages)
            if not was_read or added > _SETTLED * size:
                found.add(name)
        return found

    def _new_seams(self, unsettled: set[str | None]) -> dict[int, int]:
        """A listing that shifts between two fetches drops an entry without a trace."""
        seams = {}
        for name, listing in self._snapshot.listings.items():
            is_first_reading = not any(key in self._places for key in listing.pages)
            if is_first_reading and listing.total is None and name not in unsettled:
                for key, entries in list(listing.originals.items())[:-1]:
                    seams[key] = entries[-1]
        return seams


def _without_each_parameter(url: str) -> Iterable[int]:
    address = address_of(url)
    names = list(parameters_of(address))[:_MOST_PARAMETERS]
    return (key_of(without_parameters(address, frozenset([name]))) for name in names)


def _alias(page: PageSummary) -> PageSummary:
    """A redirect as a page whose one link is its target."""
    links = (page.landing.key,)
    return PageSummary(page.key, page.url, page.task_id, page.outcome, page.round, links=links)
