"""How a shop's prices in one source, currency or tax basis relate to those in another."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

Pair = tuple[Decimal, Decimal]  # one item's price in the old way, and in the new

ONE = Decimal(1)
_MOST_RATIOS = 4
_LOWEST_TAX, _HIGHEST_TAX = Decimal("1.045"), Decimal("1.28")
_SLACK = Decimal("0.001")


@dataclass(frozen=True, slots=True)
class Relation:
    """The ratios that explain most pairs, the commonest first. There is one for each tax rate."""

    ratios: tuple[Decimal, ...]
    share: float  # of the pairs that they explain

    def explains(self, old: Decimal, new: Decimal) -> bool:
        return any(_fits(old, new, ratio) for ratio in self.ratios)


def find_relation(pairs: Sequence[Pair], least: int = 2) -> Relation | None:
    """A ratio needs `least` pairs, since any single one may be a real change."""
    ratios: list[Decimal] = []
    left = [pair for pair in pairs if all(pair)]
    total = len(left)
    while left and len(ratios) < _MOST_RATIOS:
        ratio = _commonest(left)
        rest = [pair for pair in left if not _fits(*pair, ratio)]
        if len(left) - len(rest) < (1 if ratio == ONE else least):
            break
        if ratios and not _is_other_tax_rate(ratio, ratios[0]):
            break
        ratios.append(ratio)
        left = rest
    share = 1 - len(left) / total if total else 0.0
    return Relation(tuple(ratios), share) if share > 0.5 else None


def is_tax_like(ratio: Decimal) -> bool:
    return bool(ratio) and _LOWEST_TAX <= max(ratio, 1 / ratio) <= _HIGHEST_TAX


def is_another_unit(old: Decimal, new: Decimal) -> bool:
    return new >= old * 10 or old >= new * 10


def scaled(price: Decimal, ratio: Decimal, like: Decimal) -> Decimal:
    """With the decimals of the price that it is compared with."""
    return price if ratio == ONE else round(price * ratio, max(-int(like.as_tuple().exponent), 0))


def _commonest(pairs: Sequence[Pair]) -> Decimal:
    if sum(old == new for old, new in pairs) * 2 >= len(pairs):
        return ONE
    rounded = [f"{new / old:.2e}" for old, new in pairs]
    best = Counter(rounded).most_common(1)[0][0]
    # The dearest item shows the ratio with the least rounding.
    old, new = max(pair for pair, key in zip(pairs, rounded, strict=True) if key == best)
    return new / old


def _fits(old: Decimal, new: Decimal, ratio: Decimal) -> bool:
    if ratio == ONE:
        return old == new
    rounding = (_unit(new) + _unit(old) * ratio) / 2
    return abs(new - old * ratio) <= rounding + new * _SLACK


def _unit(price: Decimal) -> Decimal:
    """Large whole amounts have no minor unit."""
    return ONE if price >= 100 and price.as_tuple().exponent == 0 else Decimal("0.01")


def _is_other_tax_rate(ratio: Decimal, first: Decimal) -> bool:
    is_reduced = 1 / _HIGHEST_TAX <= ratio <= _HIGHEST_TAX and (ratio > ONE) == (first > ONE)
    return is_tax_like(first) and (ratio == ONE or is_reduced)
