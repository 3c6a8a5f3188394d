from functools import partial

import pytest

from crawlbeat.application.engine.scheduler import fire_due
from crawlbeat.application.runs import runs, tasks
from crawlbeat.application.schedules import schedule_control as control
from crawlbeat.application.schedules import schedules
from crawlbeat.domain.common.errors import Conflict, Invalid, NotFound

HOURLY = {"workflow_id": "call", "name": "hourly", "interval_hours": 1}


def history(do):
    return [(run["status"], run["covers"]) for run in do(runs.list_runs)["items"]][::-1]


def test_only_a_new_timing_moves_the_pending_firing(do, clock):
    view = do(schedules.create_schedule, HOURLY)
    clock.advance(minutes=20)
    same = do(schedules.update_schedule, "hourly", HOURLY | {"max_instances": 2})
    assert same["next_run_at"] == view["next_run_at"] == "2030-01-07T13:00:00Z"
    edited = do(schedules.update_schedule, "hourly", {"interval_hours": 2})
    assert (edited["next_run_at"], edited["max_instances"]) == ("2030-01-07T14:20:00Z", 2)


@pytest.mark.parametrize(
    "act",
    [
        (control.pause_schedule,),
        (control.delete_schedule,),
        (schedules.update_schedule, {"cron_expression": "@daily"}),
    ],
)
def test_overdue_times_are_accounted_for(do, store, clock, act):
    do(schedules.create_schedule, HOURLY)
    clock.advance(hours=3)
    do(act[0], "hourly", *act[1:])
    store.write(fire_due, clock.now, 10, [])
    assert history(do) == [("skipped", 3)]


def test_a_pause_holds_through_edits_and_resume_counts_from_now(do, clock):
    do(schedules.create_schedule, HOURLY)
    assert do(control.pause_schedule, "hourly") == do(control.pause_schedule, "hourly")
    assert do(schedules.update_schedule, "hourly", {"interval_hours": 2})["state"] == "paused"
    with pytest.raises(Conflict) as refusal:
        do(control.trigger_schedule, "hourly")
    assert refusal.value.code == "SCHEDULER_NOT_ACTIVE"
    clock.advance(hours=5)
    assert do(control.resume_schedule, "hourly")["next_run_at"] == "2030-01-07T18:00:00Z"
    assert history(do) == []


def test_more_instances_start_waiting_runs_and_deleting_cancels_the_rest(do):
    do(schedules.create_schedule, HOURLY)
    do(control.backfill_schedule, "hourly", "2030-01-01T00:00", "2030-01-01T02:00")
    view = do(schedules.update_schedule, "hourly", {"max_instances": 2})
    assert (view["running_count"], view["waiting_count"]) == (2, 1)
    do(control.delete_schedule, "hourly")
    assert history(do) == [("running", 1), ("running", 1), ("cancelled", 1)]
    with pytest.raises(NotFound):
        do(schedules.read_schedule, view["id"])


def test_bulk_is_all_or_nothing(do):
    with pytest.raises(Invalid) as refusal:
        do(schedules.create_schedules, [HOURLY, HOURLY | {"timezone": "Mars"}])
    assert refusal.value.field == "[1].timezone"
    assert do(schedules.list_schedules)["items"] == []


def test_the_limit_on_schedules_counts_live_ones(do, monkeypatch):
    monkeypatch.setattr(schedules, "MAX_SCHEDULES", 3)
    made = do(schedules.create_schedules, [HOURLY] * 3)
    do(control.delete_schedule, made[0]["id"])
    do(schedules.create_schedule, HOURLY)
    with pytest.raises(Conflict, match="at most 3"):
        do(schedules.create_schedule, HOURLY)


@pytest.mark.parametrize(
    "listing",
    [
        runs.list_runs,
        tasks.list_tasks,
        partial(runs.list_runs, status="running"),
        partial(tasks.list_tasks, status="WAITING"),
    ],
)
@pytest.mark.parametrize("filters", [{}, {"schedule": "hourly"}])
def test_pages_hold_each_row_once_newest_first(do, listing, filters):
    do(schedules.create_schedule, HOURLY | {"max_instances": 9})
    made = do(control.backfill_schedule, "hourly", "2030-01-01T00:00", "2030-01-01T06:00")
    seen, cursor = [], None
    for _ in range(3):
        page = do(listing, **filters, limit=3, cursor=cursor)
        seen += [each.get("run_id", each["id"]) for each in page["items"]]
        cursor = page["next_cursor"]
    assert (seen, cursor) == ([run["id"] for run in made][::-1], None)
    with pytest.raises(Invalid, match="cursor"):
        do(listing, **filters, cursor="nonsense")
