"""The usual rates of VAT and GST."""

from decimal import Decimal

# Standard and reduced rates, in per cent.
_PER_CENT = (*range(3, 26), 27, 2.1, 2.5, 2.6, 5.5, 7.5, 7.7, 8.1, 9.5, 13.5, 25.5)
TAX_RATIOS = tuple(1 + Decimal(str(rate)) / 100 for rate in _PER_CENT)


def adds_tax(net: Decimal, gross: Decimal) -> bool:
    """Whether a usual rate turns one amount into the other, allowing for the rounding of both."""
    slack = Decimal("0.012") if gross % 1 or net % 1 or gross < 200 else Decimal(1)
    return gross > net and any(abs(net * ratio - gross) <= slack for ratio in TAX_RATIOS)
