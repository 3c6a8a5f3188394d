from datetime import UTC, datetime, timedelta

from crawlbeat.domain.scheduling.triggers import DateTrigger, IntervalTrigger

START = datetime(2027, 1, 1, 9, tzinfo=UTC)
HOUR, TICK = timedelta(hours=1), timedelta(microseconds=1)


def test_an_interval_starts_at_its_anchor_and_never_drifts():
    trigger = IntervalTrigger(HOUR, START)
    assert trigger.next_after(START - 100 * HOUR) == START
    assert trigger.latest_until(START - TICK) is None
    assert trigger.next_after(START) == START + HOUR
    assert trigger.latest_until(START + HOUR) == START + HOUR
    assert trigger.next_after(START + 100_000.7 * HOUR) == START + 100_001 * HOUR
    assert trigger.count_between(START - 5 * HOUR, START + 2 * HOUR) == 3
    assert trigger.count_between(START, START + 2 * HOUR - TICK) == 1
    assert trigger.count_between(START + 2 * HOUR, START) == 0
    assert trigger.next_after(datetime.max.replace(tzinfo=UTC)) is None


def test_a_date_fires_once():
    trigger = DateTrigger(START)
    assert (trigger.next_after(START - TICK), trigger.next_after(START)) == (START, None)
    assert (trigger.latest_until(START - TICK), trigger.latest_until(START)) == (None, START)
    assert trigger.count_between(START - TICK, START) == 1
    assert trigger.count_between(START, START + HOUR) == 0


def test_descriptions():
    assert IntervalTrigger(HOUR, START).describe() == "Every hour"
    assert IntervalTrigger(1.5 * HOUR, START).describe() == "Every 1 hour 30 minutes"
    assert DateTrigger(START).describe() == "Once, at 2027-01-01 09:00 UTC"
