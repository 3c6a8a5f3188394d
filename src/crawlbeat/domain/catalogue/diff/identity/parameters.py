"""Finds the query parameters that a shop varies without showing anything else."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from crawlbeat.domain.catalogue.diff.identity.evidence import PAGE, Identity
from crawlbeat.domain.common.urls import parameters_of, without_parameters

_MOST_TRIED = 16  # each costs a pass over the crawl
# The share of addresses at which the price may have moved between two fetches.
_NOISE = 0.1


def drop_irrelevant_parameters(
    seen: Sequence[Identity], known: Sequence[Identity]
) -> frozenset[str]:
    """Removes such parameters from every address, in place, and returns their names.

    Examples are a per-visit token and the category that a link came from.
    """
    everything = [*seen, *known]
    if not any("?" in each.address for each in everything):
        return frozenset()
    irrelevant: frozenset[str] = frozenset()
    own = [each for each in seen if each.seen_in == PAGE]
    for names in _varying(everything):
        if not names <= irrelevant and not _tell_apart(own, irrelevant | names):
            irrelevant |= names
    for each in everything if irrelevant else ():
        each.address = without_parameters(each.address, irrelevant)
        each.declared = without_parameters(each.declared, irrelevant)
    return irrelevant


def _varying(identities: Sequence[Identity]) -> list[frozenset[str]]:
    """The sets of parameters in which the addresses of one path and name differ."""
    first: dict[tuple[str, str, str], Identity] = {}
    counts: Counter[frozenset[str]] = Counter()
    for each in identities:
        if not (each.has_page and (each.name or each.sku)):
            continue
        key = (each.address.partition("?")[0], each.name or each.sku, each.variant)
        other = first.setdefault(key, each)
        if other.address != each.address and each.has_no_other_code(other):
            pairs = parameters_of(each.address).items() ^ parameters_of(other.address).items()
            counts[frozenset(name for name, _ in pairs)] += 1
    return sorted((names for names, _ in counts.most_common(_MOST_TRIED)), key=len)


def _tell_apart(own: Sequence[Identity], names: frozenset[str]) -> bool:
    """Whether pages that differ only in these parameters show different things."""
    pages: defaultdict[str, defaultdict[str, list[Identity]]]
    pages = defaultdict(lambda: defaultdict(list))
    for each in own:
        pages[without_parameters(each.address, names)][each.address].append(each)
    shared = [list(group.values()) for group in pages.values() if len(group) > 1]
    repriced = 0
    for group in shared:
        if len({frozenset((i.name, i.sku, i.shop_id) for i in page) for page in group}) > 1:
            return True
        repriced += len({frozenset(i.price for i in page) for page in group}) > 1
    return repriced > _NOISE * len(shared)
