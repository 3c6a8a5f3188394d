"""What is too surprising to report after one fetch, and what is too surprising to report at all."""

from collections.abc import Sequence
from decimal import Decimal

from crawlbeat.domain.catalogue.diff.values.relations import Pair, is_another_unit
from crawlbeat.domain.catalogue.diff.values.verdicts import FEW

SUSPECT_FROM_PRODUCTS = 10


def is_large_move(old: Decimal, new: Decimal) -> bool:
    return abs(new - old) * 2 > old


def is_most_of_the_shop(count: int, compared: int) -> bool:
    return count >= FEW and count * 2 > compared


def have_changed_unit(moves: Sequence[Pair], compared: int) -> bool:
    """No shop sells most of its goods at ten times the price. It is showing cents as euros."""
    count = sum(is_another_unit(old, new) for old, new in moves)
    return count >= 2 and count * 2 > compared


def has_lost_too_much(lost: int, live: int, is_healthy: bool) -> bool:
    """Counted in products, so that one with many variants weighs no more than any other."""
    return lost * 2 > live and (live >= SUSPECT_FROM_PRODUCTS or not is_healthy)
