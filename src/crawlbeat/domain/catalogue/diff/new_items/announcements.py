"""Which of a crawl's items are announced as new."""

from functools import cached_property
from urllib.parse import unquote

from crawlbeat.domain.catalogue.diff.identity.evidence import BULK, PAGE, Identity
from crawlbeat.domain.catalogue.diff.identity.grouping import Group
from crawlbeat.domain.catalogue.diff.reconciliation import Reconciliation

# A new reader or new headers may find links that the last crawl missed. If the unmatched products
# exceed both this count and this share of the catalogue, assume so and announce none.
_PLAUSIBLE = (10, 0.5)
_PLAUSIBLE_AFTER_SUMMARY = (2, 0.05)


class NewItems:
    def __init__(self, reconciliation: Reconciliation) -> None:
        self._reconciliation, self._new_pages = reconciliation, reconciliation.new_pages
        baseline = reconciliation.history.baseline
        self._is_reread = bool(baseline and baseline.reader != reconciliation.snapshot.reader)

    def is_new(self, group: Group) -> bool:
        item = group.known
        if item is None:
            return group in self._new_groups
        if item.is_removed:
            return not item.is_superseded  # its removal was reported, so report its return
        return item.may_be_new and self._new_pages.was_missed_as_new(group, item.first_seen_at)

    def may_prove_new(self, group: Group) -> bool:
        """Whether an unannounced group may yet prove new, because a page that could list it was
        unread.
        """
        history = self._reconciliation.history
        if not history.baseline or self._is_reread:
            return False
        if self._is_known_product(group) and not group.is_quiet:
            return False
        return history.has_skipped_a_page and not self._new_pages.was_seen(group)

    @cached_property
    def _new_groups(self) -> set[Group]:
        baseline = self._reconciliation.history.baseline
        if baseline is None:
            return set()
        unmatched = [g for g in self._reconciliation.unmatched if not self._is_known_product(g)]
        found = {group for group in unmatched if self._new_pages.is_new(group)}
        if baseline.is_summary:  # the old reader may have seen their pages, and found no price
            found = {group for group in found if group.identity.price}
        if baseline.reader == 1:  # reader 1 encoded every query as UTF-8, so it missed these
            found = {g for g in found if not self._was_misspelled(g)}
        return found if self._are_plausible(found, baseline.is_summary) else set()

    def _are_plausible(self, found: set[Group], is_summary: bool) -> bool:
        reconciliation = self._reconciliation
        is_edited = all(
            item.recipe != reconciliation.metadata.recipe for item in reconciliation.known
        )
        # Every version reads a feed or a recipe's listing alike.
        found_by_reader = {
            group.identity.address if group.identity.has_page else group
            for group in found
            if is_edited
            or (reconciliation.metadata.is_automatic and group.identity.seen_in != BULK)
        }
        count, share = _PLAUSIBLE_AFTER_SUMMARY if is_summary else _PLAUSIBLE
        is_few = len(found_by_reader) <= max(count, share * len(reconciliation.known))
        return is_few or not (self._is_reread or (is_edited and reconciliation.known))

    def _was_misspelled(self, group: Group) -> bool:
        return "\ufffd" in unquote(group.identity.address.partition("?")[2])

    def _is_known_product(self, group: Group) -> bool:
        """Whether an existing item covered this product until this crawl told the two apart."""
        identity = group.identity
        twins = self._twins.get((identity.sku, identity.name, identity.variant), ())
        if group.is_quiet or any(not identity.has_other_id(twin) for twin in twins):
            return True
        if identity.is_preselected and identity.group in self._groups:
            return True
        baseline = self._reconciliation.history.baseline
        if identity.seen_in == PAGE and baseline and not baseline.is_summary:
            return False  # the baseline says whether its page was seen
        keys = {identity.sku, "" if group.is_variant_of_known else identity.declared}
        return self._is_reread and bool(keys & self._older_keys)

    @cached_property
    def _twins(self) -> dict[tuple[str, str, str], list[Identity]]:
        found: dict[tuple[str, str, str], list[Identity]] = {}
        for item in self._reconciliation.known:
            each = item.identity
            if each.sku and not item.is_removed:
                found.setdefault((each.sku, each.name, each.variant), []).append(each)
        return found

    @cached_property
    def _groups(self) -> set[str]:
        return {item.identity.group for item in self._reconciliation.known} - {""}

    @cached_property
    def _older_keys(self) -> set[str]:
        """Release 0.1.0 made one item of all that shared a SKU or a canonical link."""
        older = (item.identity for item in self._reconciliation.known if item.identity.reader == 1)
        return {each.sku or (each.declared if each.has_page else "") for each in older} - {""}
