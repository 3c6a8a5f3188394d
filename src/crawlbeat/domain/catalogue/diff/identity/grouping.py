"""Joins the sightings that show one product. No single field is trusted to be a key."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass

from crawlbeat.domain.catalogue.diff.identity.evidence import (
    LISTED,
    PAGE,
    Identity,
    ItemSummary,
    are_alike,
)
from crawlbeat.domain.catalogue.diff.snapshot import Round, Sighting


@dataclass(slots=True, eq=False)
class Group:
    """The sightings of one product or variant, and the stored item that they match."""

    sightings: list[Sighting]
    is_canonical: bool = True  # its declared URL is trusted
    known: ItemSummary | None = None
    is_variant_of_known: bool = False  # several of its siblings are items already
    is_quiet: bool = False  # it is a known product read another way, so it is not announced

    @property
    def identity(self) -> Identity:
        return self.sightings[0].identity

    @property
    def is_live(self) -> bool:
        return self.known is not None and not self.known.is_removed

    def addresses(self) -> set[str]:
        found = {each.identity.address for each in self.sightings}
        return found | {self.identity.declared} if self.is_canonical else found


Key = Callable[[Identity], Hashable]
Claim = tuple[Hashable, Hashable]  # what is claimed, such as the SKU, and its value
Test = Callable[[list[Group]], bool]


def group_sightings(sightings: Iterable[Sighting], redirects: Mapping[str, str]) -> list[Group]:
    """Joins sightings by the strongest evidence first. `redirects` maps old addresses to new."""
    groups = [Group([sighting]) for sighting in sightings]
    groups = _join(groups, lambda i: (i.address, i.shop_id, i.variant, i.sku, i.name), _any)
    groups = _join(groups, lambda i: i.shop_id, _agree)
    groups = _join(groups, lambda i: i.shop_id and (i.shop_id, i.name, i.variant), _agree)
    if len({group.identity.address for group in groups}) < len(groups):
        groups = _join(groups, lambda i: (i.address, i.variant), _agree_on_one_page)
        groups = _join(groups, lambda i: i.sku and (i.address, i.sku), _agree_on_one_page)
        groups = _join(groups, lambda i: i.name and (i.address, i.name), _agree)

    def declared(identity: Identity) -> tuple[str, str]:
        if identity.seen_in == PAGE:
            return identity.declared, identity.variant
        return redirects.get(identity.address, identity.address), identity.variant

    groups = _join(groups, declared, _content_agrees)
    groups = _join(groups, lambda i: i.name and (declared(i), i.name), _cost_the_same)
    groups = _join(groups, lambda i: i.sku and (i.sku, i.name, i.variant), _cost_the_same)
    groups = _join(groups, lambda i: i.gtin and (i.gtin, i.name, i.variant), _cost_the_same)
    groups = _join(
        groups, lambda i: i.sku, lambda them: _content_agrees(them) and _cost_the_same(them)
    )
    groups = _join(groups, _slug_and_name, _is_one_page_in_two_folders)
    groups = _without_summaries(groups, redirects)
    for group in groups:
        if len(group.sightings) > 1:
            group.sightings.sort(key=lambda each: each.identity.seen_in == LISTED)
    _distrust_shared_canonicals(groups)
    return groups


def _join(groups: list[Group], key_of: Key, may_join: Test) -> list[Group]:
    """Join all the groups that share a key, or none of them."""
    first: dict[Hashable, Group] = {}
    shared: dict[Hashable, dict[Group, None]] = {}
    for group in groups:
        for sighting in group.sightings:
            key = key_of(sighting.identity)
            if key and (earlier := first.setdefault(key, group)) is not group:
                shared.setdefault(key, {earlier: None})[group] = None
    joined: dict[Group, Group] = {}
    for members in shared.values():
        kept, *others = together = list(dict.fromkeys(_root_of(each, joined) for each in members))
        if others and may_join(together):
            for other in others:
                kept.sightings += other.sightings
                joined[other] = kept
    return [group for group in groups if group not in joined] if joined else groups


def _root_of(group: Group, joined: dict[Group, Group]) -> Group:
    while group in joined:
        group = joined[group]
    return group


def _any(groups: list[Group]) -> bool:
    return True


def _are_unanimous(groups: list[Group], claims: Callable[[Sighting], Iterable[Claim]]) -> bool:
    """Whether no two groups make conflicting claims. Within a group, the first claim counts."""
    answers: dict[Hashable, Hashable] = {}
    for group in groups:
        its: dict[Hashable, Hashable] = {}
        for sighting in group.sightings:
            for question, answer in claims(sighting):
                if answer:
                    its.setdefault(question, answer)
        if any(answers.setdefault(question, its[question]) != its[question] for question in its):
            return False
    return True


def _codes(sighting: Sighting) -> Iterator[Claim]:
    identity, naming_scope = sighting.identity, sighting.naming_scope
    yield ("id", identity.shop_id.partition(":")[0]), identity.shop_id
    yield ("sku", naming_scope), identity.sku
    yield ("variant", naming_scope), identity.variant
    if identity.seen_in == PAGE:  # one page shows each of its variants once
        yield ("position", sighting.task_id), sighting.position + 1


def _agree(groups: list[Group]) -> bool:
    return _are_unanimous(
        groups, lambda s: (*_codes(s), (("name", s.naming_scope), s.identity.name))
    )


def _agree_on_one_page(groups: list[Group]) -> bool:
    """Listings shorten names in different ways, so names must match only if a group has no page."""
    if all(group.identity.has_page for group in groups):
        names = [group.identity.name for group in groups if group.identity.seen_in == LISTED]
        # Rows of a price list may all link to one contact form.
        return _are_unanimous(groups, _codes) and all(are_alike(each, names[0]) for each in names)
    return _agree(groups)


def _cost_the_same(groups: list[Group]) -> bool:
    """Whether weakly linked groups also agree on price and slug.

    A slug is the last part of an address. It counts only if the page's canonical link confirms it.
    """

    def claims(sighting: Sighting) -> Iterator[Claim]:
        if sighting.identity.has_page:
            yield (sighting.naming_scope, sighting.currency), sighting.identity.price
        if sighting.is_own_canonical:
            yield ("slug", sighting.naming_scope), _slug(sighting.identity.address)

    return _agree(groups) and _are_unanimous(groups, claims)


def _slug(address: str) -> str:
    return address.rpartition("/")[2]


def _slug_and_name(identity: Identity) -> Hashable:
    is_wanted = identity.seen_in == PAGE and identity.name and "?" not in identity.address
    return is_wanted and (_slug(identity.address), identity.name, identity.variant)


def _is_one_page_in_two_folders(groups: list[Group]) -> bool:
    """Whether the pages share a picture, or the product moved and only one is still linked."""
    firsts = [group.sightings[0] for group in groups]
    pictures = {each.picture for each in firsts}
    has_moved = sum(each.round == Round.LINKED for each in firsts) == 1
    return len(pictures) == 1 and (has_moved or None not in pictures) and _cost_the_same(groups)


def _content_agrees(groups: list[Group]) -> bool:
    """Whether the content supports a link or a code that joins different addresses."""
    if not _agree(groups):
        return False
    named = [s for group in groups for s in group.sightings[:1] if s.identity.has_page]
    return all(
        are_alike(each.identity.name, named[0].identity.name)
        or _are_translations(each, named[0])
        or _are_parts_of_a_recipe(each, named[0])
        for each in named[1:]
    )


def _are_translations(one: Sighting, other: Sighting) -> bool:
    languages = {one.naming_scope.rpartition(" ")[2], other.naming_scope.rpartition(" ")[2]}
    return len(languages - {""}) == 2


def _are_parts_of_a_recipe(one: Sighting, other: Sighting) -> bool:
    """A recipe may read one item from two kinds of page that word its name differently."""
    kinds = {one.naming_scope.split(" ")[1], other.naming_scope.split(" ")[1]}
    return len(kinds - {""}) == 2 and one.identity.sku == other.identity.sku != ""


def _without_summaries(groups: list[Group], redirects: Mapping[str, str]) -> list[Group]:
    """Drops the listing entries that only summarise a product which was read from its own page."""
    entries = [
        group
        for group in groups
        if group.identity.has_page and all(s.identity.seen_in == LISTED for s in group.sightings)
    ]
    if not entries:
        return groups
    at: defaultdict[str, list[Group]] = defaultdict(list)
    for group in groups:
        own = [s.identity for s in group.sightings if s.identity.seen_in != LISTED]
        for address in {each for i in own for each in (i.address, i.declared)}:
            at[address].append(group)
    dropped = set()
    for entry in entries:
        address = entry.identity.address
        if owners := at.get(address) or at.get(redirects.get(address, "")):
            dropped.add(entry)
            if len(owners) == 1 and address in at and not entry.identity.variant:
                owners[0].sightings += entry.sightings
    return [group for group in groups if group not in dropped]


def _distrust_shared_canonicals(groups: list[Group]) -> None:
    """Ignores a canonical URL that several products declare, since it cannot identify them."""
    claimed_by: dict[str, set[str]] = {}
    for group in groups:
        identity = group.identity
        if identity.declared != identity.address:
            claimed_by.setdefault(identity.declared, set()).add(identity.address)
    if not claimed_by:
        return
    for group in groups:
        for address in {each.identity.address for each in group.sightings} & claimed_by.keys():
            claimed_by[address].add(group.identity.address)
    for group in groups:
        declared = group.identity.declared
        is_there = any(each.identity.address == declared for each in group.sightings)
        group.is_canonical = is_there or len(claimed_by.get(declared, ())) <= 1
