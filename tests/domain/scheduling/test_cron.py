import json
import random
from datetime import UTC, datetime
from pathlib import Path

import pytest

from crawlbeat.domain.common.errors import Invalid
from crawlbeat.domain.common.time import iso
from crawlbeat.domain.scheduling.triggers import CronTrigger, checked_cron

CASES = json.loads((Path(__file__).parents[2] / "cases" / "cron.json").read_text())
NOW = datetime(2027, 1, 1, tzinfo=UTC)


def named(case):
    return case["name"]


@pytest.mark.parametrize("case", [case for case in CASES if "next" in case], ids=named)
def test_firings(case):
    after = moment = datetime.fromisoformat(case["after"])
    trigger = checked_cron(case["cron"], case["timezone"], after)
    for count, expected in enumerate(case["next"], 1):
        moment = trigger.next_after(moment)
        assert iso(moment) == expected
        assert trigger.latest_until(moment) == moment
        assert trigger.count_between(after, moment) == count


@pytest.mark.parametrize("case", [case for case in CASES if "error" in case], ids=named)
def test_refusals(case):
    with pytest.raises(Invalid, match=case["error"]) as refused:
        checked_cron(case["cron"], case["timezone"], NOW)
    assert refused.value.field == ("timezone" if "zone" in case["error"] else "cron_expression")


@pytest.mark.parametrize(
    ("expression", "fix"),
    [
        ("0 22-2 * * *", "write 22-23,0-2"),
        ("*/90 * * * *", "use an interval"),
        ("*/0 * * * *", "step must be 1 to 60"),
        ("0 0 9 * * *", "leave out seconds"),
        ("0 0 15W * *", "'15w' is not a valid day of month"),
        ("٣ * * * *", "not a valid minute"),
        ("1," * 100 + "1 * * * *", "longer than 200"),
        ("* 2 * 3 0#2", "clocks in America/New_York skip that time"),
    ],
)
def test_a_refusal_names_the_fix(expression, fix):
    with pytest.raises(Invalid, match=fix):
        checked_cron(expression, "America/New_York", NOW)


def test_a_plus_asks_for_both_day_fields():
    assert iso(CronTrigger("0 0 13 * +fri", "UTC").next_after(NOW)) == "2027-08-13T00:00:00Z"


def test_the_rarest_date_is_found_across_2100():
    trigger = CronTrigger("0 0 29 2 +sun", "UTC")
    first, second = datetime(2088, 2, 29, tzinfo=UTC), datetime(2128, 2, 29, tzinfo=UTC)
    assert trigger.next_after(first) == second
    assert trigger.latest_until(second.replace(day=28)) == first


def test_a_ten_year_outage_is_counted():
    trigger, later = CronTrigger("* * * * *", "Europe/Berlin"), NOW.replace(year=2037)
    assert trigger.count_between(NOW, later) == (later - NOW).days * 1440
    assert trigger.count_between(later, NOW) == 0


@pytest.mark.parametrize("timezone", ["Pacific/Kiritimati", "Etc/GMT+12"])
def test_nothing_fires_past_the_ends_of_the_calendar(timezone):
    trigger = CronTrigger("* * * * *", timezone)
    assert trigger.next_after(datetime.max.replace(tzinfo=UTC)) is None
    assert trigger.latest_until(datetime.min.replace(tzinfo=UTC)) is None


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("0 9 * * Mon-Friday", "At 09:00, Monday through Friday"),
        ("@hourly", "Every hour"),
        ("0 */6 * * *", "Every 6 hours"),
        ("*/45 * * * *", "At 0 and 45 minutes past the hour"),
        ("0 0 13 * fri", "At 00:00, on day 13 of the month, or on Friday"),
        ("0 0 13 * +fri", "At 00:00, on day 13 of the month, only on Friday"),
        ("0 0 13 * +1-5", "At 00:00, on day 13 of the month, only on Monday through Friday"),
        ("0 0 */20 * mon", "At 00:00, on day 1 and 21 of the month, only on Monday"),
        ("0 0 1 * 5L", "At 00:00, on day 1 of the month, or on the last Friday of the month"),
        ("0,30 9,17 * * *", "At 09:00, 09:30, 17:00 and 17:30"),
        ("*/5 */12 * * *", "Every 5 minutes, from 00:00 to 00:59 and from 12:00 to 12:59"),
        ("0 0 1-31 * mon", "At 00:00"),
        ("0 0 1 * 0-7", "At 00:00"),
        ("0 9 * * friL", "At 09:00, on the last Friday of the month"),
    ],
)
def test_descriptions(expression, words):
    assert CronTrigger(expression, "UTC").describe() == words


def test_any_text_is_refused_or_works():
    rng = random.Random(1)
    atoms = [*"**0123457", "12", "31", "59", "L", "LW", "sun", "fri", "feb", "?"]
    marks = [*",,--//#L+ @_.", "", "²", "٣", "\0", "İ", "\ud800"]
    accepted = 0
    for _ in range(4000):
        fields = ["*"] * 5
        for index in rng.sample(range(5), rng.randint(1, 3)):
            pieces = [rng.choice(marks if n % 2 else atoms) for n in range(rng.randint(1, 5))]
            fields[index] = "".join(pieces)
        try:
            trigger = checked_cron(" ".join(fields), "Europe/Berlin", NOW)
        except Invalid as error:
            assert error.field == "cron_expression"
            continue
        accepted += 1
        assert trigger.next_after(NOW) > NOW
        assert trigger.describe().startswith(("At ", "Every ", "Minutes "))
    assert accepted > 200
