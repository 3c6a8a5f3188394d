"""Pairs the leftover items and groups of a product whose variants or source have changed.

Without this, a product that gains variants would be reported as removed and as new.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from crawlbeat.domain.catalogue.diff.absence.rules import Absence
from crawlbeat.domain.catalogue.diff.identity.evidence import BULK, PAGE, Identity, ItemSummary
from crawlbeat.domain.catalogue.diff.identity.grouping import Group


@dataclass(slots=True)
class Regrouping:
    verdicts: dict[ItemSummary, Absence] = field(default_factory=dict)
    # Items whose history a group takes over.
    inherited: set[ItemSummary] = field(default_factory=set)
    ignored: set[Group] = field(default_factory=set)


def regroup(
    groups: Sequence[Group],
    unseen: Sequence[ItemSummary],
    redirects: Mapping[str, str],
    has_left_its_page: Callable[[ItemSummary], bool],
    recipe: int,
    run_id: int,
) -> Regrouping:
    result = Regrouping(ignored=_look_alikes(groups))
    if not unseen and all(group.is_live for group in groups):
        return result
    groups = [group for group in groups if group not in result.ignored]
    groups_at: defaultdict[str, list[Group]] = defaultdict(list)
    for group in groups:
        for address in group.addresses() if group.identity.has_page else ():
            groups_at[address].append(group)
    live = _live_sightings(groups_at) if unseen else {}
    # A product can get a new address in the same crawl in which it gains or hides its variants.
    new_addresses = {
        _family(shown[0].identity): address
        for address, shown in (groups_at.items() if unseen else ())
        if not any(group.known for group in shown)
    }
    unseen_at: defaultdict[str, list[ItemSummary]] = defaultdict(list)
    for item in unseen:
        address = item.identity.address
        here = address if address in groups_at else redirects.get(address, "")
        if any(map(item.identity.has_no_other_code, live.get(_slot(here, item.identity), ()))):
            result.verdicts[item] = Absence.SUPERSEDED
        elif address in groups_at:
            unseen_at[address].append(item)
            continue
        name, is_variant = _family(item.identity)
        moved_to = new_addresses.get((name, not is_variant)) if name else None
        if moved_to and item not in result.verdicts and has_left_its_page(item):
            unseen_at[moved_to].append(item)
    for address, shown in groups_at.items():
        if len(shown) > 1 or address in unseen_at:
            _PageRegrouper(result, shown, unseen_at.get(address, []), recipe, run_id).regroup()
    return result


def _family(identity: Identity) -> tuple[str, bool]:
    """The product's name, after which its variants are named, and whether this is one of them."""
    is_variant = bool(identity.variant)
    return identity.name.rpartition(" - ")[0] if is_variant else identity.name, is_variant


def _look_alikes(groups: Sequence[Group]) -> set[Group]:
    """Finds variants that only duplicate a sibling's name, code, price and stock.

    Shops link a few variants directly, such as the colours on a card.
    """
    chosen = [group for group in groups if group.identity.is_preselected and group.identity.group]
    chosen.sort(key=lambda group: not group.is_live)
    first: dict[tuple[object, ...], Group] = {}
    found = set()
    for group in chosen:
        each = group.identity
        shown = (each.group, each.name, each.sku, each.price, group.sightings[0].is_sold_out)
        if first.setdefault(shown, group) is not group and not group.is_live:
            found.add(group)
    return found


def _live_sightings(groups_at: Mapping[str, list[Group]]) -> dict[tuple[str, ...], list[Identity]]:
    found = defaultdict(list)
    for address, groups in groups_at.items():
        for sighting in (each for group in groups if group.is_live for each in group.sightings):
            found[_slot(address, sighting.identity)].append(sighting.identity)
    return found


def _slot(address: str, identity: Identity) -> tuple[str, ...]:
    """A key that duplicates share."""
    return address, identity.name or identity.sku, identity.variant


@dataclass
class _PageRegrouper:
    """Pairs the groups at one address with the live items there that no group matched."""

    result: Regrouping
    groups: list[Group]
    unseen: list[ItemSummary]
    recipe: int
    run_id: int

    def regroup(self) -> None:
        self._prefer_bulk()
        kept = [group for group in self.groups if group.is_live]
        added = [group for group in self.groups if not group.is_live]
        before = self.unseen + [group.known for group in kept if group.known]
        if not (added and before):
            return
        is_reread = not any(
            item.recipe == self.recipe and item.identity.is_read_like(added[0].identity)
            for item in before
        )
        # A source that has shown this product before would have shown these variants too.
        first = added[0].identity
        is_familiar = any(
            first.source in item.former_sources and item.identity.reader == first.reader
            for item in before
        )
        # An older reader that found several variants in this source would have found these too.
        is_familiar |= len(kept) > 1 and all(
            (item.recipe, item.identity.source) == (self.recipe, first.source) for item in before
        )
        for group in added:
            group.is_variant_of_known = len(kept) > 1
            group.is_quiet |= is_reread and not is_familiar
        if len(self.unseen) == 1 and added[0].identity.is_other_choice(self.unseen[0].identity):
            added[0].is_quiet = True
            self.result.verdicts[self.unseen[0]] = Absence.SUPERSEDED
            return
        if kept or self._are_other_products(added):
            # The variants replace their parent item, or an older reader's version of them.
            for item in self.unseen if is_reread and added[0].identity.variant else ():
                if not item.identity.variant and not item.identity.sku:
                    self.result.verdicts[item] = Absence.SUPERSEDED
            return
        was_whole = len(self.unseen) == 1 and not self.unseen[0].identity.variant
        is_whole = len(added) == 1 and not added[0].identity.variant
        if was_whole:
            self._transfer_history(self.unseen, added)
        elif is_whole and not added[0].identity.price:
            is_sold_out = added[0].sightings[0].is_sold_out
            self._wait(added, Absence.SOLD_OUT if is_sold_out else Absence.UNREAD)
        elif not self._has_waited() and added[0].identity.seen_in != BULK:
            self._wait(added, Absence.WAITING)
        elif is_whole and not is_reread:
            self._transfer_history(self.unseen, added, keeps_others=True)
        else:
            for group in added:
                group.is_quiet = True
            self.result.verdicts |= dict.fromkeys(self.unseen, Absence.SUPERSEDED)

    def _prefer_bulk(self) -> None:
        """A page that was asked for beside the bulk JSON adds no items of its own."""
        seen_in = {group: {s.identity.seen_in for s in group.sightings} for group in self.groups}
        if any(BULK in each for each in seen_in.values()):
            extra = {g for g, each in seen_in.items() if each == {PAGE} and not g.is_live}
            self.result.ignored |= extra
            self.groups = [group for group in self.groups if group not in extra]

    def _are_other_products(self, added: list[Group]) -> bool:
        """Whether their codes show that these have taken the place of the old ones."""
        old, new = self.unseen[0].identity, added[0].identity
        is_whole = len(self.unseen) == 1 and not old.variant
        if is_whole != (len(added) == 1 and not new.variant):
            return False
        return old.is_read_like(new) and not old.has_no_other_code(new)

    def _has_waited(self) -> bool:
        return all(item.waiting_run_id not in (None, self.run_id) for item in self.unseen)

    def _wait(self, added: list[Group], verdict: Absence) -> None:
        self.result.ignored.update(added)
        self.result.verdicts |= dict.fromkeys(self.unseen, verdict)

    def _transfer_history(
        self, items: list[ItemSummary], added: list[Group], keeps_others: bool = False
    ) -> None:
        """Moves a product's history to one of its variants, or a variant's to the product."""
        pairs = [(item, group) for item in items for group in added if group.known is None]
        if len(pairs) < len(items) * len(added) and not keeps_others:
            # These groups already have items with their own histories.
            self.result.verdicts |= dict.fromkeys(items, Absence.SUPERSEDED)
        elif pairs:
            item, group = min(pairs, key=lambda pair: _distance(pair[0].identity, pair[1].identity))
            group.known = item
            self.result.inherited.add(item)


def _distance(old: Identity, new: Identity) -> tuple[bool, bool, Decimal]:
    """Prefers the same code, then the same price, then the cheapest, which pages show first."""
    prices = [Decimal(each.price or "Infinity") for each in (old, new)]
    return old.sku != new.sku, prices[0] != prices[1], sum(prices, Decimal(0))
