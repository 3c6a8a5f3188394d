"""Whether the shop is healthy enough for a crawl's missing items to count as gone."""

from functools import cached_property

from crawlbeat.domain.catalogue.diff.absence.missing_items import MissingItems
from crawlbeat.domain.catalogue.diff.absence.rules import Absence
from crawlbeat.domain.catalogue.diff.identity.evidence import ItemSummary
from crawlbeat.domain.catalogue.diff.reconciliation import Reconciliation
from crawlbeat.domain.catalogue.diff.snapshot import PageSummary
from crawlbeat.domain.common.url_keys import page_key
from crawlbeat.domain.crawling.visit import Outcome

_GONE = (Absence.REMOVED, Absence.MISSED)
_UNCONFIRMED = (Absence.FADING, Absence.UNREAD)
SUSPECT_FROM_PRODUCTS = 10


class LossCheck:
    def __init__(self, reconciliation: Reconciliation, missing: MissingItems) -> None:
        self._reconciliation, self._snapshot, self._metadata = (
            reconciliation,
            reconciliation.snapshot,
            reconciliation.metadata,
        )
        self._missing = missing

    @cached_property
    def judged(self) -> dict[ItemSummary, Absence]:
        """The verdicts, except for items that another run has seen since."""
        return {
            item: absence
            for item, absence in self._missing.verdicts.items()
            if not self.missed_at(item) < item.seen_at <= self._metadata.now
        }

    def missed_at(self, item: ItemSummary) -> float:
        page = self._reconciliation.page_of(item)
        return (page and page.at) or self._metadata.began

    @cached_property
    def _live(self) -> int:
        """How many products there were, not counting those that earlier crawls already missed."""
        absences = self._missing.verdicts
        return len(
            {
                item.product
                for item in self._reconciliation.known
                if not item.is_removed
                and absences.get(item) is not Absence.SUPERSEDED
                and not self._was_fading(item)
            }
        )

    def _is_gone_or_moved(self, item: ItemSummary) -> bool:
        page = self._reconciliation.page_of(item)
        return page is None or page.is_gone_or_moved

    def _was_fading(self, item: ItemSummary) -> bool:
        page = self._reconciliation.page_of(item)
        is_dead = page is not None and page.is_gone_or_moved
        return item.misses > 0 and item in self._missing.verdicts and not is_dead

    @cached_property
    def _is_healthy(self) -> bool:
        pages = self._snapshot.pages
        starts = list(self._snapshot.start_pages)
        home_pages = [pages.get(page_key(home_page_of(page.url))) for page in starts]
        is_up = any(page.has_content for page in starts) or any(
            home_page and not home_page.is_start and home_page.landing.outcome == Outcome.READ
            for home_page in home_pages
        )
        if not self._reconciliation.groups:
            return is_up and self._live <= 1
        return (
            is_up or sum(group.is_live for group in self._reconciliation.groups) * 2 >= self._live
        )

    def loss(self) -> str | None:
        """Why the crawl is suspect, if it has lost too much."""
        seen = {group.known.product for group in self._reconciliation.groups if group.known}
        absences = self.judged
        lost = {
            item.product
            for item, absence in absences.items()
            if not self._was_fading(item)
            and (absence in _GONE or (absence in _UNCONFIRMED and not item.is_stale))
        } - seen
        is_outage = not self._is_healthy and any(each in _GONE for each in absences.values())
        if not has_lost_too_much(len(lost), self._live, not is_outage):
            return None
        return f"{len(lost)} of {self._live} products vanished or turned unreadable"

    @cached_property
    def absences(self) -> dict[ItemSummary, Absence]:
        """The final verdict on each unseen item. Misses count only while the shop is healthy."""
        if self._metadata.is_accepted:
            return self.judged
        if not self._is_healthy:
            return dict.fromkeys(self.judged, Absence.UNREAD)
        if not self._reconciliation.groups and all(map(_is_home_page, self._snapshot.start_pages)):
            # A notice in place of the whole shop looks like a soft 404 on each of its pages.
            return {
                item: absence
                if absence in _GONE and self._is_gone_or_moved(item)
                else Absence.UNREAD
                for item, absence in self.judged.items()
            }
        return {
            item: Absence.MISSED
            if absence is Absence.REMOVED and self._was_contradicted(item)
            else absence
            for item, absence in self.judged.items()
        }

    def pages_that_lack(self, item: ItemSummary) -> list[PageSummary]:
        if page := self._reconciliation.page_of(item):
            return [page]
        listing = self._snapshot.listings.get(item.listing or "")
        return [self._snapshot.pages[key] for key in listing.pages] if listing else []

    def _was_contradicted(self, item: ItemSummary) -> bool:
        """Whether the confirming fetch had a different outcome from the first."""
        return any(
            page.outcome_again not in (None, page.outcome) for page in self.pages_that_lack(item)
        )


def _is_home_page(page: PageSummary) -> bool:
    return page.key == page_key(home_page_of(page.url))


def home_page_of(url: str) -> str:
    return "/".join(url.split("/", 3)[:3]) + "/"


def has_lost_too_much(lost: int, live: int, is_healthy: bool) -> bool:
    """Counts products, not items, so that one with many variants weighs no more than another."""
    return lost * 2 > live and (live >= SUSPECT_FROM_PRODUCTS or not is_healthy)
