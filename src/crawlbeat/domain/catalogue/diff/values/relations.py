"""How a shop's prices in one source, currency or tax basis relate to those in another."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from crawlbeat.domain.catalogue.money.tax import TAX_RATIOS

Pair = tuple[Decimal, Decimal]  # one item's price in the old way, and in the new

ONE = Decimal(1)
_MOST_RATIOS = 4
_HIGHEST_TAX = Decimal("1.28")
# Between two crawls, a smaller ratio is more likely a shop-wide price rise than a tax.
_TAX_RATIOS = tuple(ratio for ratio in TAX_RATIOS if ratio >= Decimal("1.05"))
_SLACK = Decimal("0.001")


@dataclass(frozen=True, slots=True)
class Relation:
    """The ratios between old and new prices, commonest first. Each tax rate gives one."""

    ratios: tuple[Decimal, ...]
    example: Pair  # a pair with the commonest ratio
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
    if share <= 0.5:
        return None
    return Relation(tuple(ratios), max(p for p in pairs if _fits(*p, ratios[0])), share)


def is_tax(old: Decimal, new: Decimal) -> bool:
    """Whether one price is the other with a usual rate of tax."""
    net, gross = sorted((old, new))
    return bool(net) and any(_fits(net, gross, ratio, slack=0) for ratio in _TAX_RATIOS)


def is_another_unit(old: Decimal, new: Decimal) -> bool:
    return new >= old * 10 or old >= new * 10


def scaled(price: Decimal, ratio: Decimal, like: Decimal) -> Decimal:
    """Multiplies a price by the ratio, and rounds it to as many decimals as `like` has."""
    return price if ratio == ONE else round(price * ratio, max(-int(like.as_tuple().exponent), 0))


def _commonest(pairs: Sequence[Pair]) -> Decimal:
    if sum(old == new for old, new in pairs) * 2 >= len(pairs):
        return ONE
    rounded = [f"{new / old:.2e}" for old, new in pairs]
    best = Counter(rounded).most_common(1)[0][0]
    # The dearest item shows the ratio with the least rounding.
    old, new = max(pair for pair, key in zip(pairs, rounded, strict=True) if key == best)
    return new / old


def _fits(old: Decimal, new: Decimal, ratio: Decimal, slack: Decimal | int = _SLACK) -> bool:
    if ratio == ONE:
        return old == new
    rounding = (_unit(new) + _unit(old) * ratio) / 2
    return abs(new - old * ratio) <= rounding + new * slack


def _unit(price: Decimal) -> Decimal:
    """Large whole amounts have no minor unit."""
    return ONE if price >= 100 and price.as_tuple().exponent == 0 else Decimal("0.01")


def _is_other_tax_rate(ratio: Decimal, first: Decimal) -> bool:
    is_reduced = 1 / _HIGHEST_TAX <= ratio <= _HIGHEST_TAX and (ratio > ONE) == (first > ONE)
    return first != ONE and (ratio == ONE or is_reduced)
