import random
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from crawlbeat.application.engine.heartbeat import Heartbeat
from crawlbeat.application.engine.scheduler import Scheduler, fire_due
from crawlbeat.application.runs import control
from crawlbeat.domain.common.errors import Conflict, Invalid
from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure

MINUTE = timedelta(minutes=1)


@pytest.fixture
def fire(store, clock):
    """One pass of a scheduler that has always been up, or else has just started."""
    always = clock.now

    def fire(was_down=False, limit=100):
        taken = []
        store.write(fire_due, clock.now if was_down else always, limit, taken)
        return taken

    return fire


def history(world):
    return [(run.status, run.covers) for run in world.rows("schedule_history")]


def test_a_firing_stores_run_task_message_and_next_time_together(world, clock, fire):
    world.schedule()
    assert fire() == []
    clock.advance(60)
    fire()
    [schedule], [run] = world.rows("schedules"), world.rows("schedule_history")
    [task], [message] = world.rows("crawl_tasks"), world.rows("crawl_task_outbox")
    assert (schedule.run_count, schedule.last_run_at) == (1, clock.now)
    assert schedule.next_run_at == clock.now + MINUTE
    assert (run.status, run.scheduled_for) == ("running", clock.now)
    assert (task.status, task.request_url, task.run_id) == ("WAITING", "work", run.id)
    assert (message.status, message.crawl_task_id) == ("PENDING", task.id)
    assert message.message_payload["crawl_task_id"] == task.crawl_task_id
    assert fire() == []


def test_racing_schedulers_fire_each_due_time_once(world, clock, fire):
    workflow = world.workflow()
    ids = [world.schedule(workflow) for _ in range(60)]
    clock.advance(60)
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(lambda _: fire(limit=5), range(30)))
    assert sorted(run.schedule_id for run in world.rows("schedule_history")) == ids


@pytest.mark.parametrize(
    ("policy", "expected"),
    [
        ({}, [("missed", 9), ("running", 1)]),
        ({"misfire_grace_time": 10}, [("missed", 10)]),
        ({"misfire_grace_time": None}, [("missed", 9), ("running", 1)]),
        (
            {"coalesce": False, "misfire_grace_time": 160},
            [("missed", 7), ("running", 1), ("pending", 1), ("pending", 1)],
        ),
    ],
)
def test_downtime_is_one_row_and_what_is_in_grace_runs(world, clock, fire, policy, expected):
    world.schedule(**policy)
    clock.advance(minutes=10, seconds=30)
    fire(was_down=True)
    assert history(world) == expected


def test_ten_years_of_downtime_are_one_row_too(world, clock, fire):
    world.schedule()
    clock.advance(days=3650)
    fire(was_down=True)
    assert history(world) == [("missed", 3650 * 1440 - 1), ("running", 1)]


def test_being_busy_drops_no_run(world, clock, fire):
    world.schedule(misfire_grace_time=1, cron_expression="0 * * * *")
    clock.advance(minutes=90)
    fire()
    assert history(world) == [("running", 1)]


def test_heartbeats_tell_busy_from_down(store, clock):
    start = clock.now
    first = Heartbeat(store, "first", ["scheduler"])
    for _ in range(3):
        clock.advance(10)
        first.beat()
    second = Heartbeat(store, "second", ["scheduler"])
    second.beat()
    assert second.watched_since(clock.now) == start
    clock.advance(hours=8)
    assert second.watched_since(clock.now) == clock.now
    second.beat()
    assert second.watched_since(clock.now) == clock.now


@pytest.mark.parametrize(
    ("policy", "expected"),
    [
        ({}, ["running", "skipped", "skipped"]),
        ({"max_instances": 2}, ["running", "running", "skipped"]),
        ({"overlap": "queue"}, ["running", "pending", "skipped"]),
        ({"overlap": "cancel"}, ["cancelled", "cancelled", "running"]),
        ({"max_runs": 2, "max_instances": 9}, ["running", "running"]),
    ],
)
def test_overlaps(world, clock, fire, policy, expected):
    world.schedule(**policy)
    for _ in range(3):
        clock.advance(60)
        fire()
    assert [status for status, _ in history(world)] == expected


def test_an_interval_never_drifts_and_jitter_is_stable(world, clock, fire):
    anchor = clock.now + timedelta(seconds=7)
    interval = {"trigger_type": "interval", "interval": {"seconds": 7}, "anchor_at": anchor}
    world.schedule(**interval, jitter_seconds=5, max_instances=9)
    firings = []
    for _ in range(4):
        firings.append(world.rows("schedules")[0].next_run_at)
        clock.now = firings[-1] + timedelta(seconds=1.3)
        fire()
    steps = [timedelta(seconds=7 * n) for n in range(4)]
    assert [run.scheduled_for - anchor for run in world.rows("schedule_history")] == steps
    assert [firing - firings[0] for firing in firings] == steps


@pytest.mark.parametrize("database_kind", ["sqlite"])
@pytest.mark.parametrize("seed", range(12))
def test_every_due_time_is_accounted_for_once(world, clock, fire, seed):
    dice, start = random.Random(seed), clock.now
    end = start + timedelta(days=dice.randint(4, 30))
    world.schedule(
        cron_expression="0 * * * *",
        coalesce=dice.random() < 0.5,
        misfire_grace_time=dice.choice([None, 1, 9000]),
        overlap=dice.choice(["skip", "queue", "cancel"]),
        max_instances=dice.randint(1, 3),
        jitter_seconds=dice.choice([0, 5000]),
        excluded_dates=["2030-01-08", "2030-01-10"],
        end_at=end,
    )
    while world.rows("schedules")[0].is_active:
        clock.advance(minutes=dice.choice([-200, 20, 60, 61, 400, 3000]))
        fire(was_down=dice.random() < 0.3)
        if dice.random() < 0.6:
            world.complete_tasks(world.claim())
    hours = (start + timedelta(hours=n + 1) for n in range((end - start) // timedelta(hours=1)))
    due = [hour for hour in hours if hour.day not in (8, 10) or hour.month != 1]
    rows = sorted(world.rows("schedule_history"), key=lambda run: run.scheduled_for)
    for run in rows:
        covered, due = due[: run.covers], due[run.covers :]
        assert (covered[0], covered[-1]) == (run.scheduled_for, run.covers_until or covered[0])
    assert due == []
    schedule, statuses = world.rows("schedules")[0], [run.status for run in rows]
    assert schedule.running_count == statuses.count("running") <= schedule.max_instances
    assert schedule.waiting_count == statuses.count("pending")


def test_failures_in_a_row_pause_the_schedule(world, clock, fire):
    world.schedule(pause_after_failures=2)
    failure = TaskFailure(ErrorClass.EXECUTION, "no")
    for outcome in (failure, None, failure, failure, None):
        clock.advance(60)
        fire()
        world.complete_tasks(world.claim(), outcome)
    [schedule] = world.rows("schedules")
    assert (schedule.is_active, schedule.paused_reason) == (False, "2 runs in a row failed")
    assert (schedule.total_runs, schedule.successful_runs, schedule.failed_runs) == (4, 1, 3)


def test_a_broken_schedule_shows_its_error_and_stops_no_other(world, store, clock):
    ids = [world.schedule() for _ in range(5)]
    table = world.table("schedules")
    with store.writing() as connection:
        connection.execute(table.update().filter_by(id=ids[2]).values(timezone="Mars/Base"))
    clock.advance(60)
    scheduler = Scheduler(store, Heartbeat(store, "one", ["scheduler"]))
    while scheduler.step() == 0:
        pass
    assert {run.schedule_id for run in world.rows("schedule_history")} == set(ids) - {ids[2]}
    assert "Mars/Base" in world.rows("schedules", id=ids[2])[0].error


def test_a_trigger_is_idempotent_and_respects_max_instances(world, store):
    schedule = world.schedule()
    run = store.write(control.trigger, schedule, "key")
    assert store.write(control.trigger, schedule, "key").uuid == run.uuid
    with pytest.raises(Conflict) as refusal:
        store.write(control.trigger, schedule, "other key")
    assert refusal.value.code == "DUPLICATE_TASK_EXISTS"


def test_backfill_runs_wait_their_turn_and_are_bounded(world, store, clock):
    schedule = world.schedule()
    with pytest.raises(Invalid, match="at most 1000"):
        store.write(control.backfill, schedule, clock.now - 2000 * MINUTE, clock.now)
    store.write(control.backfill, schedule, clock.now - 2 * MINUTE, clock.now)
    order = []
    while claimed := world.claim():
        order += [[each.run.scheduled_for for each in claimed]]
        world.complete_tasks(claimed)
    assert order == [[clock.now - n * MINUTE] for n in (2, 1, 0)]
    assert history(world) == [("completed", 1)] * 3
