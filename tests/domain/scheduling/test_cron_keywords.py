from datetime import UTC
from zoneinfo import ZoneInfo

import pytest

from crawlbeat.domain.common.errors import Invalid
from crawlbeat.domain.scheduling.cron.keywords import cron_from_keywords


@pytest.mark.parametrize(
    ("keywords", "expression"),
    [
        ({"hour": 9, "day_of_week": "mon-fri"}, "0 9 * * 1,2,3,4,5"),
        ({"day_of_week": 0}, "0 0 * * 1"),
        ({"day_of_week": "*/2"}, "0 0 * * 0,1,3,5"),
        ({"day_of_week": "Sat-Sun"}, "0 0 * * 0,6"),
        ({"month": "jun"}, "0 0 1 6 *"),
        ({"month": 6, "minute": "*/5", "hour": None}, "*/5 * * 6 *"),
        ({"second": 0}, "* * * * *"),
        ({"day": "15, last"}, "0 0 15,L * *"),
        ({"day": 13, "day_of_week": "fri"}, "0 0 13 * +5"),
        ({"day": "2nd fri,last sun"}, "0 0 * * 5#2,0L"),
        ({"day": "2nd fri,last sun", "day_of_week": "mon-fri"}, "0 0 * * 5#2"),
        ({"day": "*/10,1st mon"}, "0 0 1-31/10 * 1#1"),
    ],
)
def test_keywords_keep_their_meaning(keywords, expression):
    assert cron_from_keywords({**keywords, "timezone": "UTC"}) == (expression, "UTC")


def test_a_zone_may_be_an_object():
    assert cron_from_keywords({"hour": 9, "timezone": ZoneInfo("Asia/Seoul")})[1] == "Asia/Seoul"
    assert cron_from_keywords({"hour": 9, "timezone": UTC})[1] == "UTC"


@pytest.mark.parametrize(
    ("keywords", "field"),
    [
        ({"hour": 9, "timezone": None}, "timezone"),
        ({"second": 30}, "second"),
        ({"year": 2030}, "year"),
        ({"week": "*/2"}, "week"),
        ({"hours": 9}, "hours"),
        ({"hour": 24}, "hour"),
        ({"hour": [9, 17]}, "hour"),
        ({"day_of_week": 7}, "day_of_week"),
        ({"day_of_week": "sun-mon"}, "day_of_week"),
        ({"day_of_week": "mon-fri/2"}, "day_of_week"),
        ({"day": "1st mon", "day_of_week": "tue"}, "day"),
        ({"day": "1st all"}, "day"),
        ({"day": "1st monl"}, "day"),
        ({"day": "15,1st mon", "day_of_week": "mon"}, "day"),
        ({}, "cron_expression"),
    ],
)
def test_what_cannot_be_expressed_is_refused_by_name(keywords, field):
    with pytest.raises(Invalid) as refused:
        cron_from_keywords({"timezone": "UTC", **keywords})
    assert refused.value.field == field
