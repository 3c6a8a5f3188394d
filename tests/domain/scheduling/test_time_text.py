import random
from datetime import UTC, datetime, timedelta

import pytest

from crawlbeat.domain.common.errors import Invalid
from crawlbeat.domain.common.time import describe_duration, iso, parse_duration, parse_moment
from crawlbeat.domain.scheduling.zones import zone, zone_names

NOW = datetime(2027, 1, 10, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("6h", "6 hours"),
        ("90s", "1 minute 30 seconds"),
        ("1h30m", "1 hour 30 minutes"),
        (" 1.5H ", "1 hour 30 minutes"),
        ("2 days", "2 days"),
        ("1w", "7 days"),
        ("1 day, 2 hours and 10 secs", "1 day 2 hours 10 seconds"),
        ("1.25s", "1.25 seconds"),
    ],
)
def test_durations(text, words):
    assert describe_duration(parse_duration(text)) == words
    assert parse_duration(words) == parse_duration(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("6", "needs a unit: 6s, 6m, 6h or 6d"),
        ("1h30", "not a duration"),
        ("-1h", "not a duration"),
        ("1,5h", "not a duration"),
        ("", "not a duration"),
        ("1 month", "'month' is not one of the units"),
        ("0s", "between 1 second and 100 years"),
        ("9" * 50 + "w", "between 1 second and 100 years"),
        ("1s" * 5000, "at most 100 characters"),
    ],
)
def test_bad_durations(text, cause):
    with pytest.raises(Invalid, match=f"timeout: .*{cause}"):
        parse_duration(text, "timeout")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2027-01-05", "2027-01-05T05:00:00Z"),
        ("20270105", "2027-01-05T05:00:00Z"),
        ("2027-07-05 09:00:01.5", "2027-07-05T13:00:01.500000Z"),
        ("2027-01-05t09:00z", "2027-01-05T09:00:00Z"),
        ("2027-01-05T09:00+09:00", "2027-01-05T00:00:00Z"),
        ("2027-03-14T02:30:20", "2027-03-14T07:00:00Z"),
        ("2027-11-07T01:30", "2027-11-07T05:30:00Z"),
        ("1.5h", "2027-01-09T22:30:00Z"),
        ("2 days ago", "2027-01-08T00:00:00Z"),
    ],
)
def test_moments(text, expected):
    assert iso(parse_moment(text, NOW, "America/New_York")) == expected


@pytest.mark.parametrize(
    "text", ["01/02/2027", "2027-02-30", "soon", "", "7", "0001-01-01", "9999-12-31T23:59-12:00"]
)
def test_bad_moments(text):
    with pytest.raises(Invalid) as refused:
        parse_moment(text, NOW, "Asia/Seoul", "after")
    assert refused.value.field == "after"


def test_any_text_is_refused_or_works():
    rng = random.Random(1)
    pieces = [*"0159.,-+:TZhmsdw  ", "2027-01-01", "9999", " and ", "ago", "٣", "\0", "\ud800"]
    accepted = 0
    for _ in range(20_000):
        try:
            moment = parse_moment("".join(rng.choices(pieces, k=rng.randint(1, 6))), NOW)
        except Invalid:
            continue
        accepted += 1
        assert moment.utcoffset() == timedelta(0)
    assert accepted > 200


def test_every_zone_loads_whatever_its_case():
    assert len(zone_names()) > 500
    assert all(zone(name.lower()).key == name for name in zone_names())


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("Asia/Seol", "did you mean Asia/Seoul"),
        ("new york", "did you mean America/New_York"),
        ("KST", "did you mean Asia/Seoul"),
        ("GMT+9", "use an IANA name"),
        ("../zones", "use an IANA name"),
        ("", "use an IANA name"),
    ],
)
def test_unknown_zones(name, advice):
    with pytest.raises(Invalid, match=f"timezone: .*{advice}"):
        zone(name)
