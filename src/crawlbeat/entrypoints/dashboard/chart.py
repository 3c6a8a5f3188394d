"""Computes a product's chart: price as steps, and stock as a band. Coordinates are percentages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from itertools import groupby
from typing import NamedTuple

from crawlbeat.application.catalogue.views import HistoryPoint
from crawlbeat.domain.common.time import iso

_MAX_DOTS = 120
_SHORTEST = timedelta(minutes=1)
_MAX_TICKS = 7
# Seconds between the marks of the time axis.
_TIME_STEPS = (
    *(10, 30, 60, 120, 300, 900, 1800, 3600, 3 * 3600, 6 * 3600, 12 * 3600),
    *(days * 86_400 for days in (1, 2, 7, 14, 30, 61, 91, 182, 365, 3650)),
)


class Dot(NamedTuple):
    x: float
    y: float
    point: HistoryPoint


class Stretch(NamedTuple):
    x: float
    width: float
    stock: str  # an availability, "removed" or "unknown"
    since: str


@dataclass
class Chart:
    line: str  # SVG paths
    area: str
    dots: list[Dot]
    band: list[Stretch]
    prices: list[tuple[float, str]]  # the axis
    times: list[tuple[float, str]]
    lowest: str | None
    highest: str | None


def chart_of(
    points: Sequence[HistoryPoint], now: datetime, zone: tzinfo, since: datetime | None = None
) -> Chart:
    """Each point holds until the next, and the last until now."""
    timed = [(datetime.fromisoformat(point["at"]), point) for point in points]
    if since and (earlier := [point for at, point in timed if at <= since]):
        timed = [(since, {**earlier[-1], "at": iso(since)}), *timed[len(earlier) :]]
    start = timed[0][0] if timed else now
    latest = timed[-1][0] if timed else now
    # Extend the axis so that a very recent change is still visible.
    end = max(now, start + _SHORTEST, latest + (latest - start) / 100)

    def x(at: datetime) -> float:
        return round((at - start) / (end - start) * 100, 3)

    edges = [x(at) for at, _ in timed] + [100.0]
    spans = [(edges[n], edges[n + 1], point) for n, (_, point) in enumerate(timed)]
    prices = [Decimal(price) for _, point in timed if (price := _price(point))]
    marks = _price_marks(min(prices), max(prices)) if prices else []

    def y(price: Decimal) -> float:
        return round(float((marks[-1] - price) / (marks[-1] - marks[0])) * 100, 2)

    line, area, dots = "", "", []
    # The line breaks where the product had no price or was gone.
    for is_priced, group in groupby(spans, lambda span: bool(_price(span[2]))):
        if not is_priced:
            continue
        steps = ""
        for height, level in groupby(group, lambda span: y(Decimal(span[2]["price"] or 0))):
            same = list(level)
            left, right = same[0][0], same[-1][1]
            if not steps:
                steps, first = f"M{left} {height}", left
            steps += f"V{height}H{right}"
            dots.append(Dot(left, height, same[0][2]))
        line, area = line + steps, f"{area}{steps}V100H{first}Z"
    band = []
    for stock, group in groupby(spans, lambda span: _stock(span[2])):
        same = list(group)
        band.append(
            Stretch(same[0][0], round(same[-1][1] - same[0][0], 3), stock, same[0][2]["at"])
        )
    return Chart(
        line,
        area,
        dots if len(dots) <= _MAX_DOTS else [],
        band,
        [(y(mark), f"{mark:f}") for mark in marks],
        [(x(at), label) for at, label in _time_marks(start, end, zone)],
        f"{min(prices):f}" if prices else None,
        f"{max(prices):f}" if prices else None,
    )


def _price(point: HistoryPoint) -> str | None:
    return None if point["removed"] else point["price"]


def _stock(point: HistoryPoint) -> str:
    return "removed" if point["removed"] else point["availability"] or "unknown"


def _price_marks(lowest: Decimal, highest: Decimal) -> list[Decimal]:
    """Returns round prices for the axis, with some room above and below the line."""
    room = (highest - lowest) / 10 or highest / 10 or Decimal(1)
    low, high = max(lowest - room, min(lowest, Decimal(0))), highest + room
    rough = (high - low) / 5
    power = Decimal(1).scaleb(rough.adjusted())
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough).normalize()
    first = int((low / step).to_integral_value(ROUND_FLOOR))
    last = int((high / step).to_integral_value(ROUND_CEILING))
    return [step * n for n in range(first, last + 1)]


def _time_marks(start: datetime, end: datetime, zone: tzinfo) -> Iterator[tuple[datetime, str]]:
    length = end - start
    seconds = next(
        (each for each in _TIME_STEPS if length.total_seconds() / each <= _MAX_TICKS),
        _TIME_STEPS[-1],
    )
    step = timedelta(seconds=seconds)
    midnight = start.astimezone(zone).replace(hour=0, minute=0, second=0, microsecond=0)
    at = midnight + step * ((start.astimezone(zone) - midnight) // step)
    while at <= end - length / 25:  # keep labels away from both ends
        if at >= start + length / 50:
            if seconds >= 61 * 86_400:
                yield at, f"{at:%b %Y}"
            elif (at.hour, at.minute, at.second) == (0, 0, 0):
                yield at, f"{at.day} {at:%b}"
            else:
                yield at, f"{at:%H:%M:%S}" if seconds < 60 else f"{at:%H:%M}"
        at += step
