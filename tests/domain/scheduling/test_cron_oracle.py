"""Compares with a cron daemon that wakes every minute and looks at the clock."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from crawlbeat.domain.scheduling.triggers import CronTrigger
from crawlbeat.domain.scheduling.zones import zone

MINUTE, DAY = timedelta(minutes=1), timedelta(days=1)
ZONE_YEARS = [
    ("America/New_York", 2027),
    ("Europe/Dublin", 2027),  # summer time is its standard
    ("Australia/Lord_Howe", 2027),  # moves by half an hour
    ("Antarctica/Troll", 2027),  # by two hours
    ("Pacific/Chatham", 2027),  # at 02:45
    ("America/Santiago", 2027),  # at midnight
    ("America/Havana", 2027),
    ("America/Nuuk", 2027),  # skips the last hour of a day
    ("America/St_Johns", 2006),  # went back from 00:01 to the day before
    ("Pacific/Apia", 2011),  # skipped a whole day
]


def days_of_change(rules, year):
    days = [datetime(year, 1, 1, tzinfo=UTC) + n * DAY for n in range(365)]
    return [
        day
        for day in days
        if day.astimezone(rules).utcoffset() != (day + DAY).astimezone(rules).utcoffset()
    ]


def random_field(rng, lowest, highest, likely):
    """The text of a field and the values it stands for."""
    kind, step = rng.random(), rng.randint(2, 7)
    if kind < 0.3:
        return "*", set(range(lowest, highest + 1))
    if kind < 0.4:
        return f"*/{step}", set(range(lowest, highest + 1, step))
    if kind < 0.5:
        first, last = sorted(rng.choices(range(lowest, highest + 1), k=2))
        return f"{first}-{last}/{step}", set(range(first, last + 1, step))
    values = rng.choices(likely, k=rng.randint(1, 4))
    return ",".join(map(str, values)), set(values)


def daemon(fields, readings):
    (minute, minutes), (hour, hours), (day, days), (weekday, weekdays) = fields

    def due(wall):
        on_day, on_weekday = wall.day in days, wall.isoweekday() % 7 in weekdays
        on_date = on_day and on_weekday if "*" in day + weekday else on_day or on_weekday
        return wall.minute in minutes and wall.hour in hours and on_date

    handled = readings[0][1] - MINUTE
    for moment, wall in readings:
        if "*" in minute + hour:
            fire = due(wall)
        else:
            fire = False
            while handled < wall:
                handled += MINUTE
                fire |= due(handled)
        if fire:
            yield moment


@pytest.mark.parametrize(("timezone", "year"), ZONE_YEARS)
def test_agrees_with_the_daemon_round_clock_changes(timezone, year):
    rng, rules, compared = random.Random(timezone), zone(timezone), 0
    for change in days_of_change(rules, year):
        moments = [change - DAY + n * MINUTE for n in range(4 * 1440)]
        readings = [(at, at.astimezone(rules).replace(tzinfo=None)) for at in moments]
        for _ in range(25):
            fields = [
                random_field(rng, 0, 59, [0, 0, 1, 15, 30, 45, 59]),
                random_field(rng, 0, 23, [0, 1, 2, 3, 22, 23]),
                random_field(rng, 1, 31, [(change + n * DAY).day for n in (-1, 0, 1)]),
                random_field(rng, 0, 6, [0, 1, 5, 6]),
            ]
            trigger = CronTrigger("{} {} {} * {}".format(*(text for text, _ in fields)), timezone)
            firings = list(daemon(fields, readings))
            assert trigger.count_between(moments[0] - MINUTE, moments[-1]) == len(firings), trigger
            for index in rng.sample(range(1, len(firings)), min(len(firings[1:]), 8)):
                earlier, later = firings[index - 1], firings[index]
                between = earlier + (later - earlier) * rng.random()
                for moment in (earlier, between, later - timedelta(microseconds=1)):
                    assert trigger.next_after(moment) == later, (trigger, moment)
                    assert trigger.latest_until(moment) == earlier, (trigger, moment)
                    assert trigger.count_between(firings[0], moment) == index - 1
                compared += 1
    assert compared > 100
