"""Gathers the evidence about each item that a crawl did not see, and lists pages to recheck."""

from functools import cached_property

from crawlbeat.domain.catalogue.diff.absence.rules import Absence, AbsenceEvidence, classify_absence
from crawlbeat.domain.catalogue.diff.identity.evidence import (
    BULK,
    LISTED,
    PAGE,
    Identity,
    ItemSummary,
)
from crawlbeat.domain.catalogue.diff.reconciliation import Reconciliation
from crawlbeat.domain.catalogue.diff.snapshot import Round
from crawlbeat.domain.common.url_keys import address_of
from crawlbeat.domain.common.urls import without_parameters
from crawlbeat.domain.crawling.visit import Outcome


class MissingItems:
    def __init__(self, reconciliation: Reconciliation) -> None:
        self._reconciliation, self._snapshot, self._metadata = (
            reconciliation,
            reconciliation.snapshot,
            reconciliation.metadata,
        )

    def to_recheck(self) -> list[ItemSummary]:
        """The items whose own pages the crawl did not reach, one item for each page."""
        if self._snapshot.is_locked_out and not self._reconciliation.groups:
            return []
        items = [
            group.known
            for group in self._reconciliation.groups
            if group.known and self._reconciliation.lacks_its_page(group)
        ]
        items += [item for item in self._reconciliation.unseen if item not in self._decided]
        wanted = (item for item in items if item.page and item.page not in self._snapshot.pages)
        return list({item.page: item for item in wanted}.values())

    @cached_property
    def verdicts(self) -> dict[ItemSummary, Absence]:
        metadata, verdicts = self._metadata, dict(self._decided)
        for item in self._reconciliation.unseen:
            if item not in verdicts:
                verdict = classify_absence(
                    item, self._evidence(item), metadata.run_id, metadata.now
                )
                is_accepted = metadata.is_accepted and verdict is Absence.MISSED
                verdicts[item] = Absence.REMOVED if is_accepted else verdict
        self._supersede_misreadings(verdicts)
        return verdicts

    @cached_property
    def _decided(self) -> dict[ItemSummary, Absence]:
        """Verdicts on the unseen items that need no recheck."""
        verdicts = dict(self._reconciliation.regrouping.verdicts)
        for item in self._reconciliation.unseen if self._reconciliation.groups else ():
            identity, page = item.identity, self._reconciliation.page_of(item)
            # An item with a SKU may stand for all markets, so its removal must be reported.
            is_open = identity.sku and (page is None or page.outcome != Outcome.READ)
            if not is_open and self._reconciliation.market.is_elsewhere(
                identity.address, item.page
            ):
                verdicts[item] = Absence.SUPERSEDED
        return verdicts

    @cached_property
    def _linked_addresses(self) -> set[str]:
        """The addresses of linked pages that gave no item, without irrelevant parameters."""
        pages = self._snapshot.pages.values() if self._reconciliation.irrelevant_parameters else ()
        empty = (page for page in pages if page.round == Round.LINKED and not page.shows_items)
        return {
            without_parameters(address_of(page.url), self._reconciliation.irrelevant_parameters)
            for page in empty
        }

    @cached_property
    def _seen_at(self) -> set[tuple[str, str, str]]:
        """The addresses seen, each with how it was read."""
        return {_how_read(sighting.identity) for sighting in self._snapshot.sightings}

    @cached_property
    def _addresses_with_variants(self) -> set[str]:
        """The addresses whose pages show a choice of known variants."""
        seen = (group.identity for group in self._reconciliation.groups if group.is_live)
        return {each.address for each in seen if each.variant and not each.is_preselected}

    @cached_property
    def _full_listings(self) -> set[str]:
        """The listings that were read in full and in a stable order, so no entry was missed."""
        return {
            name
            for name, listing in self._snapshot.listings.items()
            if self._reconciliation.history.is_whole(listing)
            and not listing.is_shuffled()
            and (listing.originals or listing.total is not None)
        }

    def _evidence(self, item: ItemSummary) -> AbsenceEvidence:
        identity, snapshot = item.identity, self._snapshot
        is_full = item.listing in self._full_listings
        was_asked = item.listing in snapshot.listings
        if not identity.has_page:
            is_clean = not (snapshot.failures or self._metadata.is_cut_short)
            return AbsenceEvidence(
                None, is_full, was_asked and not is_full, is_clean and not was_asked
            )
        shows_others = _how_read(identity) in self._seen_at
        if identity.seen_in == BULK:
            shows_others &= is_full or (item.listing is None and not snapshot.failures)
        elif identity.seen_in == LISTED:
            shows_others &= is_full
        shows_siblings = (
            bool(identity.variant) and identity.address in self._addresses_with_variants
        )
        is_feed_in_doubt = identity.seen_in == BULK and was_asked and not is_full
        shows_others |= shows_siblings and not (item.is_sold_out or is_feed_in_doubt)
        has_left = is_full and not snapshot.is_bulk_overruled and identity.seen_in == BULK
        may_be_listed = (
            was_asked and not is_full
        ) or self._reconciliation.history.may_hide_a_product
        may_be_listed |= identity.address in self._linked_addresses
        return AbsenceEvidence(
            self._reconciliation.page_of(item),
            shows_others,
            may_be_listed,
            has_left_its_feed=has_left,
            shows_siblings=shows_siblings,
        )

    def _supersede_misreadings(self, verdicts: dict[ItemSummary, Absence]) -> None:
        """Supersedes an older reader's mistakes: review forms read as products, and duplicates."""
        reader = self._snapshot.reader
        older = [item for item in verdicts if item.identity.reader < reader]
        if not older:
            return
        live = {g.identity.name: g.identity for g in self._reconciliation.groups if g.identity.name}
        leaving: set[tuple[str, ...]] = set()
        for item in sorted(older, key=lambda each: len(each.identity.address)):
            identity, page = item.identity, self._reconciliation.page_of(item)
            if verdicts[item] in (Absence.REMOVED, Absence.MISSED):
                key = (identity.name or identity.address, identity.sku, identity.variant)
                if (*key, identity.price) in leaving:
                    verdicts[item] = Absence.SUPERSEDED
                leaving.add((*key, identity.price))
            elif page and page.outcome == Outcome.READ and not page.reason:
                twin = live.get(identity.name)
                is_copy = twin is not None and not identity.has_other_sku(twin)
                is_no_product = page.round == Round.LINKED and page.has_content
                if is_copy or (is_no_product and identity.seen_in == PAGE and not page.is_product):
                    verdicts[item] = Absence.SUPERSEDED


def _how_read(identity: Identity) -> tuple[str, str, str]:
    return identity.address, identity.seen_in, identity.source if identity.seen_in == PAGE else ""
