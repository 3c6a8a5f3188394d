"""Pairs a crawl's sightings with the stored items, and lists what is left on each side.

It works on summaries, so it loads no item's values.
"""

from collections.abc import Sequence
from functools import cached_property

from crawlbeat.domain.catalogue.baseline import Baseline
from crawlbeat.domain.catalogue.diff.identity.evidence import BULK, LISTED, PAGE, ItemSummary
from crawlbeat.domain.catalogue.diff.identity.grouping import Group, group_sightings
from crawlbeat.domain.catalogue.diff.identity.markets import MarketFilter
from crawlbeat.domain.catalogue.diff.identity.matching import match_items
from crawlbeat.domain.catalogue.diff.identity.parameters import drop_irrelevant_parameters
from crawlbeat.domain.catalogue.diff.identity.regrouping import regroup
from crawlbeat.domain.catalogue.diff.new_items.baseline_recorder import BaselineRecorder
from crawlbeat.domain.catalogue.diff.new_items.new_pages import NewPages
from crawlbeat.domain.catalogue.diff.new_items.page_history import PageHistory
from crawlbeat.domain.catalogue.diff.snapshot import (
    CrawlMetadata,
    CrawlSnapshot,
    PageSummary,
    Round,
)
from crawlbeat.domain.common.url_keys import address_of
from crawlbeat.domain.common.urls import without_parameters
from crawlbeat.domain.crawling.visit import Outcome


class Reconciliation:
    def __init__(
        self,
        snapshot: CrawlSnapshot,
        known: Sequence[ItemSummary],
        baseline: Baseline | None,
        metadata: CrawlMetadata,
    ) -> None:
        self.snapshot, self.known, self.metadata = snapshot, known, metadata
        self.market = MarketFilter(snapshot, metadata.is_automatic)
        sightings = [
            each
            for each in snapshot.sightings
            if not self.market.is_elsewhere(each.identity.address, each.page)
            and not (snapshot.is_bulk_overruled and each.identity.seen_in == BULK)
        ]
        self.irrelevant_parameters = irrelevant = drop_irrelevant_parameters(
            [s.identity for s in sightings], [i.identity for i in known]
        )
        redirects = {
            without_parameters(address_of(page.url), irrelevant): (
                without_parameters(address_of(page.target.url), irrelevant)
            )
            for page in snapshot.pages.values()
            if page.target
        }
        for item in known if self.market.others else ():
            # An older reader kept one item for all markets, so its name may be in any language.
            is_older = item.identity.reader < snapshot.reader and item.identity.sku
            if is_older and self.market.is_elsewhere(item.identity.address, item.page):
                item.identity.name = ""
        groups = group_sightings(sightings, redirects)
        unseen = match_items(groups, known, redirects, self._has_left_its_page)
        unseen += self._only_listed_and_dead(groups)
        self.regrouping = regroup(
            groups, unseen, redirects, self._has_left_its_page, metadata.recipe, metadata.run_id
        )
        ignored = self.regrouping.ignored
        self.groups = [
            g for g in groups if g not in ignored and not self._is_only_a_redirect_target(g)
        ]
        self.unseen = [item for item in unseen if item not in self.regrouping.inherited]
        self.unmatched = [group for group in self.groups if group.known is None]
        self.history = PageHistory(baseline, snapshot, known, metadata)
        self.new_pages = NewPages(snapshot, self.history, self.unmatched)

    def next_baseline(self) -> Baseline:
        recorder = BaselineRecorder(self.snapshot, self.history, self.new_pages, self.metadata)
        return recorder.next_baseline()

    def page_of(self, item: ItemSummary) -> PageSummary | None:
        return self.snapshot.pages.get(item.page or 0)

    def lacks_its_page(self, group: Group) -> bool:
        """Whether only listings showed an item that is normally read from its own page.

        Listings word things differently, so the item keeps its values.
        """
        item = group.known
        if item is None or item.is_removed or item.identity.seen_in != PAGE:
            return False
        if item.recipe != self.metadata.recipe:  # this recipe has chosen to read the listing
            return False
        return all(each.identity.seen_in == LISTED for each in group.sightings)

    def _has_left_its_page(self, item: ItemSummary) -> bool:
        if item.page is None or self.market.is_elsewhere(item.identity.address, item.page):
            return True
        page = self.page_of(item)
        if page is None or page.outcome in (Outcome.FAILED, Outcome.DISALLOWED):
            return False
        return page.is_gone_or_moved or page.round != Round.LINKED

    def _only_listed_and_dead(self, groups: list[Group]) -> list[ItemSummary]:
        """Removes the groups that a listing still shows although their page is gone.

        Returns their items.
        """
        dead = {
            group: group.known
            for group in groups
            if group.known
            and group.known.identity.seen_in == PAGE
            and group.identity.seen_in == LISTED
            and (page := self.page_of(group.known))
            and page.is_gone_or_moved
        }
        if dead:
            groups[:] = [group for group in groups if group not in dead]
        return [item for item in dead.values() if not item.is_removed]

    @cached_property
    def _redirect_targets(self) -> set[int]:
        """The pages that the crawl reached only because a known item's page leads there."""
        pages = self.snapshot.pages.values()
        own = {item.page for item in self.known}
        asked = [page for page in pages if page.target and page.key in own]
        found = {p.landing.key for p in asked if p.is_start or p.round != Round.LINKED}
        led_to = (page for page in pages if page.round == Round.LINKED and not page.is_start)
        return found - {page.landing.key for page in led_to} if found else found

    def _is_only_a_redirect_target(self, group: Group) -> bool:
        """Whether only a known item's redirect led to it. If so, it is not catalogued."""
        return not group.is_live and all(
            each.page in self._redirect_targets for each in group.sightings
        )
