"""The contract of tasks, leases and the outbox, on every database."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta

import pytest

from crawlbeat.application.engine.completion import rescue_expired
from crawlbeat.application.engine.handler import Done
from crawlbeat.application.engine.heartbeat import Heartbeat
from crawlbeat.application.engine.reaper import Reaper
from crawlbeat.application.engine.retention import Retention
from crawlbeat.application.runs import control
from crawlbeat.domain.execution.failures import ErrorClass, Postponed, TaskFailure
from crawlbeat.domain.execution.run import Call, JobSpec
from crawlbeat.domain.execution.task import MAX_LOST_LEASES, Task
from tests.support.world import CALL, WORKER

OTHER = replace(WORKER, name="any-other")
BROKEN = TaskFailure(ErrorClass.EXECUTION, "it broke\x00")


@pytest.fixture
def run(world):
    return world.start(world.workflow())


@pytest.fixture
def reaper(store):
    return Reaper(store, Heartbeat(store, "one", []), host_patience=60, unclaimed_seconds=100)


def the_task(world):
    [task] = world.rows("crawl_tasks")
    return task


@pytest.mark.parametrize("kind", ["network", "timeout", "throttled", "server"])
def test_passing_faults_are_retried_three_times_under_one_key(world, store, clock, run, kind):
    keys = set()
    for retry in range(4):
        [work] = world.claim()
        assert work.task.retry_count == retry
        keys.add(
            store.read(lambda tx: tx.outbox_queries.find_by_task([the_task(world).id]))[0].uuid
        )
        world.complete_tasks([work], TaskFailure(ErrorClass(kind), "why"))
        clock.advance(0.74 * 2**retry)
        assert world.claim() == []
        clock.advance(0.52 * 2**retry)
    task = the_task(world)
    assert (task.status, task.error_class, task.error, len(keys)) == ("FAILED", kind, "why", 1)
    assert (world.run(run).status, world.run(run).error) == ("failed", "why")


@pytest.mark.parametrize("kind", ["validation", "execution", "blocked"])
def test_other_faults_fail_at_once(world, run, kind):
    world.complete_tasks(world.claim(), TaskFailure(ErrorClass(kind), "why"))
    assert (the_task(world).status, the_task(world).retry_count) == ("FAILED", 0)


def test_handing_back_spends_no_retry(world, run):
    world.complete_tasks(world.claim(), Postponed(0, "stopping"))
    assert (the_task(world).status, the_task(world).retry_count) == ("WAITING", 0)
    assert len(world.claim()) == 1


def test_a_worker_whose_lease_has_passed_on_cannot_write(world, store, clock, run):
    stale = world.claim()
    clock.advance(29)
    assert store.write(rescue_expired, 10) == 0
    clock.advance(2)
    store.write(rescue_expired, 10)
    assert the_task(world).status == "TIMEOUT"
    fresh = world.claim(OTHER)
    effects = []
    assert world.complete_tasks(stale, Done(output="stale", effect=effects.append)) == set()
    assert world.complete_tasks(fresh, Done(output="fresh")) == {fresh[0].task.id}
    assert world.complete_tasks(fresh, Done(output="twice")) == set()
    assert (world.run(run).steps["call"].output, effects) == ("fresh", [])


def test_a_heartbeat_keeps_the_lease(world, store, clock, run):
    [work] = world.claim()
    clock.advance(20)
    tokens = {work.task.id: work.task.lease_token}
    store.write(lambda tx: tx.tasks.renew(tokens, tx.now + WORKER.lease))
    clock.advance(20)
    assert store.write(rescue_expired, 10) == 0


@pytest.mark.parametrize(("retries", "attempts"), [(3, MAX_LOST_LEASES), (0, 1)])
def test_a_task_that_kills_its_worker_ends(world, store, clock, retries, attempts):
    run = world.start(world.workflow([CALL[0] | {"retries": retries}]))
    made = 0
    while world.claim():
        made += 1
        clock.advance(31)
        store.write(rescue_expired, 10)
        clock.advance(300)
    assert (made, world.run(run).status, the_task(world).retry_count) == (attempts, "failed", 0)


def test_racing_workers_share_the_tasks_and_one_closes_the_run(world):
    job = JobSpec("module:f", calls=[Call([n]) for n in range(60)])
    run = world.start(world.workflow(), job=job)

    def work(number):
        done = []
        while claimed := world.claim(replace(WORKER, name=f"any-{number}"), limit=3):
            done += world.complete_tasks(claimed)
        return done

    with ThreadPoolExecutor(4) as threads:
        done = [id_ for ids in threads.map(work, range(4)) for id_ in ids]
    assert sorted(done) == [task.id for task in world.rows("crawl_tasks")]
    assert world.run(run).status == "completed"
    assert world.rows("counters", name="runs:completed")[0].value == 1


def test_results_and_follow_ups_commit_together_or_not_at_all(world, run):
    claimed = world.claim()
    follow = [Task("python", "step:work", "x" * 8000)]

    def fail(tx):
        raise RuntimeError

    with pytest.raises(RuntimeError):
        world.complete_tasks(claimed, Done(follow=follow, effect=fail))
    assert (the_task(world).status, len(world.rows("crawl_task_outbox"))) == ("RUNNING", 1)
    world.complete_tasks(claimed, Done(follow=follow))
    assert [each.task.request_url for each in world.claim()] == ["x" * 8000]
    assert world.run(run).status == "running"


def test_cancel_shuts_the_worker_out_and_retry_keeps_the_key(world, store, run):
    [first] = world.claim()
    store.write(control.cancel, run)
    assert (world.complete_tasks([first]), the_task(world).status) == (set(), "CANCELLED")
    store.write(control.retry, run)
    [again] = world.claim()
    assert again.task.idempotency_key == first.task.idempotency_key
    world.complete_tasks([again])
    assert world.run(run).status == "completed"


def test_a_run_times_out(world, clock, reaper):
    run = world.start(world.workflow(), timeout=5)
    clock.advance(4)
    assert reaper.end_overdue_runs() == 0
    clock.advance(1)
    reaper.end_overdue_runs()
    assert (world.run(run).status, world.run(run).error) == ("failed", "timed out after 5 s")
    assert world.claim() == []


def test_a_function_that_nobody_has_fails_after_the_deadline(world, store, clock, reaper, run):
    clock.advance(101)
    Heartbeat(store, "able", ["worker"], lambda: ["step:work"]).beat()
    assert reaper.fail_unclaimed() == 0
    clock.advance(20)
    reaper.fail_unclaimed()
    assert world.run(run).error == "no running process can run work"


def test_the_queries_find_tasks_and_messages(world, store):
    busy, idle = world.schedule(), world.schedule()
    store.write(control.trigger, busy)

    def having(status):
        return store.read(lambda tx: tx.task_queries.schedules_with_status([busy, idle], [status]))

    def pending(retries):
        return store.read(lambda tx: tx.outbox_queries.pending(retries, 10))

    assert (having("WAITING"), having("RUNNING")) == ({busy}, set())
    assert ([m.task_id for m in pending(1)], pending(0)) == ([the_task(world).id], [])
    world.claim()
    assert (having("WAITING"), having("RUNNING"), pending(1)) == (set(), {busy}, [])


def test_pruning_keeps_unfinished_work_and_statistics(world, store, clock, monkeypatch):
    monkeypatch.setattr("crawlbeat.application.engine.retention.BATCH", 2)
    schedule = world.schedule(max_instances=9)
    for outcome in (None, None, None, BROKEN):
        store.write(control.trigger, schedule)
        world.complete_tasks(world.claim(), outcome)
    store.write(control.trigger, schedule)
    world.claim()
    retention = Retention(store, timedelta(days=30), timedelta(days=1), timedelta(hours=1))

    def left_after(**time):
        clock.advance(**time)
        while store.write(retention.prune):
            pass
        return [
            len(world.rows(t)) for t in ("crawl_task_outbox", "crawl_tasks", "schedule_history")
        ]

    assert left_after(minutes=59) == [5, 5, 5]
    assert left_after(minutes=2) == [2, 5, 5]
    assert left_after(days=1) == [2, 2, 5]
    assert left_after(days=30) == [1, 1, 1]
    assert (the_task(world).status, world.rows("schedules")[0].total_runs) == ("RUNNING", 4)
