"""Which items a crawl saw, which it did not, and what that means. It needs no item's values."""

from collections.abc import Sequence
from functools import cached_property

from crawlbeat.domain.catalogue.baseline import Baseline
from crawlbeat.domain.catalogue.diff.absence import Absence, Witnessed, judge_absence
from crawlbeat.domain.catalogue.diff.facts import CrawlFacts
from crawlbeat.domain.catalogue.diff.grouping import Group, group_sightings
from crawlbeat.domain.catalogue.diff.identity import BULK, LISTED, PAGE, Identity, ItemSummary
from crawlbeat.domain.catalogue.diff.markets import Market
from crawlbeat.domain.catalogue.diff.matching import match_items
from crawlbeat.domain.catalogue.diff.novelty import Novelty
from crawlbeat.domain.catalogue.diff.parameters import drop_idle_parameters
from crawlbeat.domain.catalogue.diff.regrouping import regroup
from crawlbeat.domain.catalogue.diff.snapshot import CrawlSnapshot, PageSummary, Round
from crawlbeat.domain.crawling.addresses import address_of, without_parameters
from crawlbeat.domain.crawling.visit import Outcome


class Census:
    def __init__(
        self,
        snapshot: CrawlSnapshot,
        known: Sequence[ItemSummary],
        baseline: Baseline | None,
        facts: CrawlFacts,
    ) -> None:
        self.snapshot, self.known, self.facts = snapshot, known, facts
        self.market = Market(snapshot, facts.is_automatic)
        sightings = [
            each
            for each in snapshot.sightings
            if not self.market.is_elsewhere(each.identity.address, each.page)
            and not (snapshot.is_bulk_overruled and each.identity.witness == BULK)
        ]
        self._idle = idle = drop_idle_parameters(
            [s.identity for s in sightings], [i.identity for i in known]
        )
        redirects = {
            without_parameters(address_of(page.url), idle): (
                without_parameters(address_of(page.target.url), idle)
            )
            for page in snapshot.pages.values()
            if page.target
        }
        for item in known if self.market.others else ():
            # An older reader kept one item for all markets, under any one of its names.
            is_older = item.identity.reader < snapshot.reader and item.identity.sku
            if is_older and self.market.is_elsewhere(item.identity.address, item.page):
                item.identity.name = ""
        groups = group_sightings(sightings, redirects)
        unseen = match_items(groups, known, redirects, self._has_left_its_page)
        unseen += self._only_listed_and_dead(groups)
        self.regrouping = regroup(
            groups, unseen, redirects, self._has_left_its_page, facts.recipe, facts.run_id
        )
        ignored = self.regrouping.ignored
        self.groups = [g for g in groups if g not in ignored and not self._is_a_bystander(g)]
        self.unseen = [item for item in unseen if item not in self.regrouping.inherited]
        self.strangers = [group for group in self.groups if group.known is None]
        self.novelty = Novelty(baseline, snapshot, known, self.strangers, facts)

    def page_of(self, item: ItemSummary) -> PageSummary | None:
        return self.snapshot.pages.get(item.page or 0)

    def lacks_its_page(self, group: Group) -> bool:
        """Only listings showed it. They word things otherwise, so what its page said stands."""
        item = group.known
        if item is None or item.is_removed or item.identity.witness != PAGE:
            return False
        if item.recipe != self.facts.recipe:  # this recipe has chosen to read the listing
            return False
        return all(each.identity.witness == LISTED for each in group.sightings)

    def to_recheck(self) -> list[ItemSummary]:
        """The items whose own pages the crawl did not come by, one for each page."""
        if self.snapshot.is_shut_out and not self.groups:
            return []
        items = [group.known for group in self.groups if group.known and self.lacks_its_page(group)]
        items += [item for item in self.unseen if item not in self._settled]
        wanted = (item for item in items if item.page and item.page not in self.snapshot.pages)
        return list({item.page: item for item in wanted}.values())

    @cached_property
    def absences(self) -> dict[ItemSummary, Absence]:
        facts, verdicts = self.facts, dict(self._settled)
        for item in self.unseen:
            if item not in verdicts:
                verdict = judge_absence(item, self._witnessed(item), facts.run_id, facts.now)
                is_believed = facts.is_accepted and verdict is Absence.MISSED
                verdicts[item] = Absence.REMOVED if is_believed else verdict
        self._supersede_misreadings(verdicts)
        return verdicts

    @cached_property
    def _settled(self) -> dict[ItemSummary, Absence]:
        """The unseen items that need no further look."""
        verdicts = dict(self.regrouping.verdicts)
        for item in self.unseen if self.groups else ():
            identity, page = item.identity, self.page_of(item)
            # With a SKU it may be the one item for all markets, and its removal is news.
            is_open = identity.sku and (page is None or page.outcome != Outcome.READ)
            if not is_open and self.market.is_elsewhere(identity.address, item.page):
                verdicts[item] = Absence.SUPERSEDED
        return verdicts

    def _has_left_its_page(self, item: ItemSummary) -> bool:
        if item.page is None or self.market.is_elsewhere(item.identity.address, item.page):
            return True
        page = self.page_of(item)
        if page is None or page.outcome in (Outcome.FAILED, Outcome.DISALLOWED):
            return False
        return page.is_vacated or page.round != Round.LINKED

    def _only_listed_and_dead(self, groups: list[Group]) -> list[ItemSummary]:
        """A listing can go on showing a product that nobody can buy. Takes those out."""
        dead = {
            group: group.known
            for group in groups
            if group.known
            and group.known.identity.witness == PAGE
            and group.identity.witness == LISTED
            and (page := self.page_of(group.known))
            and page.is_vacated
        }
        if dead:
            groups[:] = [group for group in groups if group not in dead]
        return [item for item in dead.values() if not item.is_removed]

    @cached_property
    def _diverted(self) -> set[int]:
        """The pages that the crawl reached only because a known item's page leads there."""
        pages = self.snapshot.pages.values()
        own = {item.page for item in self.known}
        asked = [page for page in pages if page.target and page.key in own]
        found = {p.landing.key for p in asked if p.is_start or p.round != Round.LINKED}
        led_to = (page for page in pages if page.round == Round.LINKED and not page.is_start)
        return found - {page.landing.key for page in led_to} if found else found

    def _is_a_bystander(self, group: Group) -> bool:
        """Another product, to which a watched one redirects, is none of the seller's."""
        return not group.is_live and all(each.page in self._diverted for each in group.sightings)

    @cached_property
    def _linked_addresses(self) -> set[str]:
        """Of pages without an item, whose links may differ from last time in an idle parameter."""
        pages = self.snapshot.pages.values() if self._idle else ()
        empty = (page for page in pages if page.round == Round.LINKED and not page.shows_items)
        return {without_parameters(address_of(page.url), self._idle) for page in empty}

    @cached_property
    def _seen_at(self) -> set[tuple[str, str, str]]:
        """Each address with how it was read. Only a page has a choice of sources."""
        return {_how_read(sighting.identity) for sighting in self.snapshot.sightings}

    @cached_property
    def _divided(self) -> set[str]:
        """The addresses whose pages show a choice of known variants."""
        seen = (group.identity for group in self.groups if group.is_live)
        return {each.address for each in seen if each.variant and not each.is_preselected}

    @cached_property
    def _full_listings(self) -> set[str]:
        """Those that would have shown every entry that they have."""
        return {
            name
            for name, listing in self.snapshot.listings.items()
            if self.novelty.is_whole(listing)
            and not listing.is_shuffled()
            and (listing.originals or listing.total is not None)
        }

    def _witnessed(self, item: ItemSummary) -> Witnessed:
        identity, snapshot = item.identity, self.snapshot
        is_full = item.listing in self._full_listings
        was_asked = item.listing in snapshot.listings
        if not identity.has_page:
            is_clean = not (snapshot.failures or self.facts.is_cut_short)
            return Witnessed(None, is_full, was_asked and not is_full, is_clean and not was_asked)
        shows_others = _how_read(identity) in self._seen_at
        if identity.witness == BULK:
            shows_others &= is_full or (item.listing is None and not snapshot.failures)
        elif identity.witness == LISTED:
            shows_others &= is_full
        shows_siblings = bool(identity.variant) and identity.address in self._divided
        is_feed_in_doubt = identity.witness == BULK and was_asked and not is_full
        shows_others |= shows_siblings and not (item.is_sold_out or is_feed_in_doubt)
        has_left = is_full and not snapshot.is_bulk_overruled and identity.witness == BULK
        may_be_listed = (was_asked and not is_full) or self.novelty.may_hide_a_product
        may_be_listed |= identity.address in self._linked_addresses
        return Witnessed(
            self.page_of(item),
            shows_others,
            may_be_listed,
            has_left_its_feed=has_left,
            shows_siblings=shows_siblings,
        )

    def _supersede_misreadings(self, verdicts: dict[ItemSummary, Absence]) -> None:
        """An older reader took review forms for products, and kept a product several times."""
        reader = self.snapshot.reader
        older = [item for item in verdicts if item.identity.reader < reader]
        if not older:
            return
        live = {g.identity.name: g.identity for g in self.groups if g.identity.name}
        leaving: set[tuple[str, ...]] = set()
        for item in sorted(older, key=lambda each: len(each.identity.address)):
            identity, page = item.identity, self.page_of(item)
            if verdicts[item] in (Absence.REMOVED, Absence.MISSED):
                key = (identity.name or identity.address, identity.sku, identity.variant)
                if (*key, identity.price) in leaving:
                    verdicts[item] = Absence.SUPERSEDED
                leaving.add((*key, identity.price))
            elif page and page.outcome == Outcome.READ and not page.reason:
                twin = live.get(identity.name)
                is_copy = twin is not None and not identity.has_other_sku(twin)
                is_no_product = page.round == Round.LINKED and page.has_content
                if is_copy or (is_no_product and identity.witness == PAGE and not page.is_product):
                    verdicts[item] = Absence.SUPERSEDED


def _how_read(identity: Identity) -> tuple[str, str, str]:
    return identity.address, identity.witness, identity.source if identity.witness == PAGE else ""
