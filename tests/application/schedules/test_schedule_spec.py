from datetime import UTC, datetime, timedelta

import pytest

from crawlbeat.domain.common.errors import Invalid
from crawlbeat.domain.scheduling.spec import every, new_schedule, timing_of, typed_timing, with_spec

NOW = datetime(2030, 1, 7, 12, tzinfo=UTC)
HOURLY = {"interval_hours": 1}


@pytest.mark.parametrize(
    ("spec", "field"),
    [
        ({}, "trigger_type"),
        ({"trigger_type": "cron"}, "cron_expression"),
        ({"cron_expression": "0 0 30 2 *"}, "cron_expression"),
        ({"trigger_type": "cron", "cron_expression": "@daily"} | HOURLY, "interval_hours"),
        ({"interval_seconds": 0.5}, "interval_seconds"),
        ({"interval_days": float("nan")}, "interval_days"),
        ({"interval_weeks": 10**400}, "interval_weeks"),
        ({"run_date": "2029-01-01T00:00"}, "run_date"),
        ({"run_date": "9999-12-31T23:59-12:00"}, "run_date"),
        (HOURLY | {"timezone": "Asia/Seol"}, "timezone"),
        (HOURLY | {"end_at": "2030-01-07T12:30"}, "end_at"),
        (HOURLY | {"max_instances": None}, "max_instances"),
        (HOURLY | {"max_runs": True}, "max_runs"),
        (HOURLY | {"name": "a\0b"}, "name"),
        (HOURLY | {"excluded_dates": ["2030-02-30"]}, "excluded_dates"),
        (HOURLY | {"colesce": False}, "colesce"),
    ],
)
def test_a_refusal_names_the_field(spec, field):
    with pytest.raises(Invalid) as refusal:
        new_schedule(spec, NOW)
    assert refusal.value.field == field


@pytest.mark.parametrize(
    ("spec", "first"),
    [
        (HOURLY, "2030-01-07T13:00Z"),
        (HOURLY | {"start_at": "2030-02-01T00:10"}, "2030-02-01T00:10Z"),
        (HOURLY | {"start_at": "2020-02-01T00:10"}, "2030-01-07T12:10Z"),
        ({"run_date": "2030-03-01T09:00", "timezone": "asia/seoul"}, "2030-03-01T00:00Z"),
        ({"cron_expression": "@daily", "excluded_dates": ["2030-01-08"]}, "2030-01-09T00:00Z"),
    ],
)
def test_the_first_firing(spec, first):
    assert new_schedule(spec, NOW).next_run_at == datetime.fromisoformat(first)


def test_the_grace_depends_on_whether_the_workflow_crawls():
    assert new_schedule(HOURLY, NOW).misfire_grace_time == 60
    assert new_schedule(HOURLY, NOW, crawls=True).misfire_grace_time is None
    assert new_schedule(HOURLY | {"misfire_grace_time": None}, NOW).misfire_grace_time is None


def test_the_same_timing_is_no_edit_even_when_it_has_passed():
    once = new_schedule({"run_date": "2030-01-08T00:00"}, NOW)
    assert with_spec(once, {"run_date": "2030-01-08T09:00+09:00"}, NOW + timedelta(9)) == once
    hourly = new_schedule(HOURLY, NOW)
    respelt = with_spec(hourly, {"interval_hours": 0, "interval_minutes": 60}, NOW + timedelta(1))
    assert (timing_of(respelt), respelt.anchor_at) == (timing_of(hourly), hourly.anchor_at)


def test_a_typed_timing_replaces_the_whole_trigger():
    hourly = new_schedule(HOURLY, NOW)
    assert every(with_spec(hourly, typed_timing("90m"), NOW)) == timedelta(minutes=90)
    assert with_spec(hourly, typed_timing(cron="@daily"), NOW).interval is None
