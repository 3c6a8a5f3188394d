import random
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from crawlbeat.domain.common.time import iso
from crawlbeat.entrypoints.dashboard.chart import chart_of

START = datetime(2030, 1, 1, tzinfo=UTC)


def point(day, price, availability="in_stock", removed=False):
    at = iso(START + timedelta(day))
    return {"at": at, "price": price, "availability": availability, "removed": removed}


def test_prices_are_steps_that_break_while_the_product_is_gone():
    points = [point(0, "20"), point(2, "10", "out_of_stock"), point(5, "10", removed=True)]
    chart = chart_of([*points, point(8, "20")], START + timedelta(10), UTC)
    assert [label for _, label in chart.prices] == ["5", "10", "15", "20", "25"]
    assert chart.line == "M0.0 25.0V25.0H20.0V75.0H50.0M80.0 25.0V25.0H100.0"
    assert [stretch[:3] for stretch in chart.band] == [
        (0, 20, "in_stock"),
        (20, 30, "out_of_stock"),
        (50, 30, "removed"),
        (80, 20, "in_stock"),
    ]


def test_a_period_starts_with_the_price_that_held_then():
    points, now = [point(0, "99"), point(1, "20"), point(9, "10")], START + timedelta(10)
    chart = chart_of(points, now, ZoneInfo("Asia/Seoul"), now - timedelta(2))
    assert (chart.lowest, chart.highest) == ("10", "20")
    assert (31.25, "10 Jan") in chart.times  # midnight in Seoul


@pytest.mark.parametrize("seed", range(50))
def test_any_history_stays_inside_the_picture(seed):
    dice = random.Random(seed)
    scale, length = 10 ** dice.randint(-3, 12), 10 ** dice.uniform(-6, 4)
    days = sorted(dice.uniform(0, length) for _ in range(dice.randint(0, 6)))
    points = [point(day, dice.choice([None, "0", f"{dice.random() * scale:.4f}"])) for day in days]
    chart = chart_of(points, START + timedelta(length), ZoneInfo("America/New_York"))
    assert all(0 <= dot.x <= 100 and 0 <= dot.y <= 100 for dot in chart.dots)
    assert sum(stretch.width for stretch in chart.band) == pytest.approx(100 if points else 0)
    assert len(chart.times) <= 8 and len(chart.prices) <= 7
