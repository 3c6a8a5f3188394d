"""Says which pages and listings were read in full, by this crawl and by earlier ones."""

from collections.abc import Sequence
from functools import cached_property

from crawlbeat.domain.catalogue.baseline import Baseline, BaselinePage
from crawlbeat.domain.catalogue.diff.identity.evidence import PAGE, ItemSummary
from crawlbeat.domain.catalogue.diff.listings import ListingTally
from crawlbeat.domain.catalogue.diff.snapshot import CrawlMetadata, CrawlSnapshot, Round
from crawlbeat.domain.crawling.visit import Outcome

UNSEEN = BaselinePage()


class PageHistory:
    def __init__(
        self,
        baseline: Baseline | None,
        snapshot: CrawlSnapshot,
        known: Sequence[ItemSummary],
        metadata: CrawlMetadata,
    ) -> None:
        self._snapshot, self._known, self._metadata = snapshot, known, metadata
        self.baseline = baseline if baseline and self._still_holds(baseline, known) else None
        self.earlier = self.baseline.places if self.baseline else {}

    @cached_property
    def item_pages(self) -> set[int | None]:
        return {item.page for item in self._known}

    @cached_property
    def own_pages(self) -> set[int]:
        """The pages from which known items were read."""
        own = (item for item in self._known if item.identity.seen_in == PAGE)
        return {item.page for item in own if item.page is not None}

    def is_read_in_full(self, key: int) -> bool:
        page = self._snapshot.pages.get(key)
        if page is None or page.landing.outcome != Outcome.READ or not page.has_content:
            return False
        if page.target and (page.outcome != Outcome.MOVED or page.target.is_start):
            return False  # the redirect hid this address's own content
        if page.round != Round.LINKED and not page.links and not page.listing:
            return False  # the links of a recheck are not looked at
        listing = page.landing.listing
        if listing:
            return listing in self._whole_listings
        return not (page.landing.reason or page.landing.is_cut_short)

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
            return self.earlier.get(key, UNSEEN).times_dead > 0

        return listing.is_whole(was_read)

    @cached_property
    def read_before(self) -> dict[int, float]:
        """When each page of this crawl was last read in full. A listing's pages count as one."""
        pages = self._snapshot.pages
        if self.baseline and self.baseline.is_summary:
            return {key: 0.0 for key, page in pages.items() if not page.is_product}
        times: dict[int, float] = {}
        for key, page in pages.items():
            if read_at := self.earlier.get(key, UNSEEN).read_at:
                times[page.landing.key] = read_at
        for listing in self._snapshot.listings.values():
            earlier = [self.earlier[key] for key in listing.pages if key in self.earlier]
            # A page that is still marked as shuffled had gone when its listing was read in full.
            has_gap = any(
                not (each.read_at or each.is_new or each.times_dead or each.is_shuffled)
                for each in earlier
            )
            known = [times.pop(key) for key in listing.pages if key in times]
            if known and not has_gap:
                times |= dict.fromkeys(listing.pages, max(known))
        return times

    @cached_property
    def has_skipped_a_page(self) -> bool:
        """Whether a page that the last crawl read could not be read this time."""
        times = [before.read_at for before in self.earlier.values() if before.read_at]
        latest = max(times, default=0.0)
        return any(
            before.read_at == latest and not self.is_read_in_full(key)
            for key, before in self.earlier.items()
        )

    @cached_property
    def may_hide_a_product(self) -> bool:
        """Whether a listing was read with gaps, or a new or formerly readable page went unread."""
        if any(listing.is_shuffled() for listing in self._snapshot.listings.values()):
            return True
        for key, page in self._snapshot.pages.items():
            if page.round != Round.LINKED or key in self.item_pages or page.landing.shows_items:
                continue
            if page.target and not self.earlier.get(key, UNSEEN).read_at:
                continue  # its target is judged for itself
            before = self.earlier.get(key)
            if (before is None or before.is_new or before.read_at) and not self.is_read_in_full(
                key
            ):
                return True
        return False

    @cached_property
    def _whole_listings(self) -> set[str]:
        return {name for name, each in self._snapshot.listings.items() if self.is_whole(each)}

    def _still_holds(self, baseline: Baseline, known: Sequence[ItemSummary]) -> bool:
        """Whether the baseline still applies. Another recipe or language finds other links."""
        before, now = baseline.language, self._snapshot.language
        if before and now and before[:2] != now[:2]:
            return False
        if baseline.recipe is None:
            return any(item.recipe == self._metadata.recipe for item in known)
        return baseline.recipe == self._metadata.discovery
