"""Finds the item that each group of sightings shows, also after its address or code changed."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from crawlbeat.domain.catalogue.diff.identity.evidence import Identity, ItemSummary, are_alike
from crawlbeat.domain.catalogue.diff.identity.grouping import Group


@dataclass(frozen=True, slots=True)
class _Rule:
    """An item and a group match if they alone share a key.

    `key` takes an identity and an address.
    """

    key: Callable[[Identity, str], Hashable]
    test: Callable[[Identity, Identity], bool] = lambda item, seen: True
    # Weak evidence must be unique in the whole crawl and catalogue, not only among the unmatched.
    is_weak: bool = False
    follows_redirects: bool = True
    needs_old_page_gone: bool = False


def _no_other_id(item: Identity, seen: Identity) -> bool:
    return not item.has_other_id(seen)


def _is_same_product(item: Identity, seen: Identity) -> bool:
    """An address can pass to another product, which then has another name and another code."""
    is_like = are_alike(item.name, seen.name)
    return not (item.variant or seen.variant) and (is_like or item.has_no_other_code(seen))


def _is_reworded(item: Identity, seen: Identity) -> bool:
    is_bare = not (item.variant or seen.variant)
    return is_bare and item.has_no_other_code(seen) and are_alike(item.name, seen.name)


def _is_same_code(item: Identity, seen: Identity) -> bool:
    return _no_other_id(item, seen) and (are_alike(item.name, seen.name) or not item.has_page)


_STRONG = (
    _Rule(lambda i, at: (at, i.shop_id, i.variant, i.sku, i.name)),
    _Rule(lambda i, at: i.shop_id and (i.shop_id, at)),
    _Rule(lambda i, at: i.shop_id and i.name and (i.shop_id, i.name)),
    _Rule(lambda i, at: i.shop_id and i.sku and (i.shop_id, i.sku)),
    _Rule(lambda i, at: i.name and (at, i.variant, i.sku, i.name)),
    _Rule(lambda i, at: i.name and (at, i.variant, i.name), is_weak=True),
    _Rule(lambda i, at: i.sku and (at, i.sku, i.name), is_weak=True),
    _Rule(lambda i, at: i.sku and (i.sku, i.name, i.variant), _no_other_id, is_weak=True),
    _Rule(lambda i, at: i.variant and (at, i.variant), is_weak=True, follows_redirects=False),
    _Rule(lambda i, at: i.sku and (at, i.sku), is_weak=True),
    _Rule(lambda i, at: i.name and (at, i.name), is_weak=True),
    _Rule(lambda i, at: i.shop_id, is_weak=True),
)
_WEAK = (
    _Rule(lambda i, at: i.gtin and (i.gtin, i.name), _no_other_id, is_weak=True),
    _Rule(lambda i, at: i.has_page and at, _is_same_product, is_weak=True, follows_redirects=False),
    _Rule(lambda i, at: i.has_page and at, _is_reworded, is_weak=True),
    _Rule(lambda i, at: i.sku, _is_same_code, is_weak=True, needs_old_page_gone=True),
    _Rule(lambda i, at: i.gtin, _is_reworded, is_weak=True, needs_old_page_gone=True),
    _Rule(
        lambda i, at: i.name and (i.name, i.variant),
        Identity.has_no_other_code,
        is_weak=True,
        needs_old_page_gone=True,
    ),
)


def match_items(
    groups: Sequence[Group],
    known: Sequence[ItemSummary],
    redirects: Mapping[str, str],
    has_left_its_page: Callable[[ItemSummary], bool],
) -> list[ItemSummary]:
    """Sets each group's item. Returns the live items that no group shows."""
    live = [item for item in known if not item.is_removed]
    unseen = _Matcher(groups, live, redirects, has_left_its_page).apply(_STRONG + _WEAK)
    unmatched = [group for group in groups if group.known is None]
    former = [item for item in known if item.is_removed]
    _Matcher(unmatched, former, redirects, has_left_its_page).apply(_STRONG + _WEAK[:2])
    return unseen


@dataclass
class _Matcher:
    groups: Sequence[Group]
    items: Sequence[ItemSummary]
    redirects: Mapping[str, str]
    has_left_its_page: Callable[[ItemSummary], bool]

    def apply(self, rules: Iterable[_Rule]) -> list[ItemSummary]:
        groups, items = list(self.groups), dict.fromkeys(self.items)
        for rule in rules:
            if not (groups and items):
                break
            group_at = self._groups_by_key(rule, self.groups if rule.is_weak else groups)
            items_at = self._items_by_key(rule, self.items if rule.is_weak else items, group_at)
            for key, candidates in items_at.items():
                found = group_at[key]
                if found is None or found[0].known or (rule.is_weak and len(candidates) > 1):
                    continue
                group, seen = found
                # Among duplicate items, keep the one at the product's declared address.
                item = min(candidates, key=lambda each: each.identity.address != seen.declared)
                if (
                    item in items
                    and rule.test(item.identity, seen)
                    and not seen.is_other_choice(item.identity)
                    and (not rule.needs_old_page_gone or self.has_left_its_page(item))
                ):
                    group.known = item
                    del items[item]
            groups = [group for group in groups if group.known is None]
        return list(items)

    def _groups_by_key(
        self, rule: _Rule, groups: Iterable[Group]
    ) -> dict[Hashable, tuple[Group, Identity] | None]:
        """None for a key that several groups have."""
        found: dict[Hashable, tuple[Group, Identity] | None] = {}
        for group in groups:
            for sighting in group.sightings:
                seen = sighting.identity
                for address in {seen.address, seen.declared if group.is_canonical else ""}:
                    if address and (key := rule.key(seen, address)):
                        earlier = found.setdefault(key, (group, seen))
                        if earlier and earlier[0] is not group:
                            found[key] = None
        return found

    def _items_by_key(
        self, rule: _Rule, items: Iterable[ItemSummary], wanted: Mapping[Hashable, object]
    ) -> dict[Hashable, list[ItemSummary]]:
        found: defaultdict[Hashable, list[ItemSummary]] = defaultdict(list)
        for item in items:
            identity = item.identity
            keys = {rule.key(identity, identity.address)}
            if identity.name and identity.declared != identity.address and not rule.is_weak:
                keys.add(rule.key(identity, identity.declared))
            if rule.follows_redirects and identity.address in self.redirects:
                keys.add(rule.key(identity, self.redirects[identity.address]))
            for key in keys:
                if key in wanted:
                    found[key].append(item)
        return found
