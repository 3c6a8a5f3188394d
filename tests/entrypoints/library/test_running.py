import asyncio
import threading
import time
from datetime import UTC, datetime, timedelta

import pytest

from crawlbeat import Invalid, NotFound, PersistentScheduler, current_job
from crawlbeat.application import jobs
from crawlbeat.application.accounts.users import first_admin
from crawlbeat.application.engine import reaper
from crawlbeat.application.health import health
from crawlbeat.application.runs import control
from crawlbeat.application.workflows.workflows import store_workflow
from crawlbeat.domain.accounts.scope import ALL_OWNERS
from crawlbeat.domain.execution.run import Call, JobSpec
from crawlbeat.domain.workflows.model import AUTOMATIC_CRAWL
from tests.support.jobs import calls, needs_two, record, record_async, until, write

sqlite_only = pytest.mark.parametrize("database_kind", ["sqlite"])
gate = threading.Event()


@pytest.fixture(autouse=True)
def closed_gate():
    gate.clear()
    yield
    gate.set()


async def tell_loop():
    record(id(asyncio.get_running_loop()))


async def block_the_loop(seconds):
    record()
    time.sleep(seconds)


def fail_at_first():
    record()
    if current_job().attempt == 1:
        raise ValueError("not yet")


def wait_at_gate():
    record()
    gate.wait()


def wait_at_gate_too():
    wait_at_gate()


async def wait_at_gate_async():
    record()
    await until(gate.is_set)


def count(store, status):
    return len(store.read(lambda tx: tx.task_queries.page(ALL_OWNERS, None, 2000, status)))


def enqueue_by_path(store, path):
    workflow = store.write(jobs.jobs_workflow)
    return store.write(jobs.enqueue, workflow, JobSpec(path), [Call()]).uuid


async def test_a_job_gets_its_arguments_and_async_ones_the_callers_loop(scheduler):
    await scheduler.add_interval_job(record, 3600, "sync", args=["é\0"], kwargs={"func": 1.5})
    await scheduler.add_interval_job(tell_loop, 3600, "async")
    await scheduler.start()
    for job_id in ("sync", "async"):
        await scheduler.wait(await scheduler.trigger_job(job_id))
    assert [(args, kwargs, context.job_id) for args, kwargs, context in calls] == [
        (("é\0",), {"func": 1.5}, "sync"),
        ((id(asyncio.get_running_loop()),), {}, "async"),
    ]


async def test_many_calls_run_once_each_and_their_runs_do_not_keep_them(scheduler, store):
    with pytest.raises(Invalid, match=r"calls\[1\]\.args"):
        await scheduler.enqueue_many(needs_two, [(1, 2), {"first": 1}])
    ids = await scheduler.enqueue_many(record_async, ((n,) for n in range(1100)))
    await scheduler.start()
    assert [run.succeeded for run in await scheduler.wait(ids)] == [500, 500, 100]
    assert sorted(args[0] for args, *_ in calls) == list(range(1100))
    assert len({context.idempotency_key for *_, context in calls}) == 1100
    stored = store.read(lambda tx: tx.run_queries.newest(ALL_OWNERS, 10))
    assert [run.options.job.calls for run in stored] == [None] * 3
    with pytest.raises(NotFound):
        await scheduler.wait("nothing")


async def test_an_error_is_retried_only_when_asked_and_under_one_key(scheduler):
    await scheduler.start()
    (run,) = await scheduler.wait(await scheduler.enqueue(fail_at_first))
    assert (run.status, run.error, len(calls)) == ("failed", "ValueError: not yet", 1)
    (run,) = await scheduler.wait(await scheduler.enqueue(fail_at_first, retries=1))
    first, second = (context for *_, context in calls[1:])
    assert (run.status, second.attempt) == ("completed", 2)
    assert first.idempotency_key == second.idempotency_key


async def test_a_loop_that_is_blocked_past_the_lease_runs_a_job_once(
    scheduler, database_url, monkeypatch
):
    monkeypatch.setenv("CRAWLBEAT_LEASE_SECONDS", "2")
    async with PersistentScheduler(database_url) as one, PersistentScheduler(database_url):
        (run,) = await one.wait(await one.enqueue(block_the_loop, args=[4]))
    assert run.status == "completed"
    assert [context.attempt for *_, context in calls] == [1]


async def test_no_more_sync_jobs_are_held_than_can_start(scheduler, database_url, store):
    async with PersistentScheduler(database_url, max_threads=3) as small:
        ids = await small.enqueue_many(wait_at_gate, [()] * 2)
        ids += await small.enqueue_many(wait_at_gate_too, [()] * 5)
        await until(lambda: len(calls) >= 3)
        await small.wait(await small.enqueue(record_async))  # which has a limit of its own
        running = count(store, "RUNNING")
        gate.set()
        assert sum(run.succeeded for run in await small.wait(ids)) == 7
    assert running == 3


async def test_shutdown_waits_or_hands_back_and_it_can_start_again(scheduler, store):
    run_id = await scheduler.enqueue(wait_at_gate_async)
    await scheduler.start()
    await until(lambda: calls)
    await scheduler.shutdown(wait=False)
    assert (scheduler.running, count(store, "WAITING")) == (False, 1)

    await scheduler.start()
    await until(lambda: len(calls) == 2)
    asyncio.get_running_loop().call_later(0.5, gate.set)
    await scheduler.shutdown(wait=True)
    assert [run.status for run in await scheduler.wait(run_id, timeout=10)] == ["completed"]


@sqlite_only
def test_a_job_outlives_a_loop_that_ends_without_a_shutdown(database_url):
    calls.clear()
    scheduler = PersistentScheduler(database_url)

    async def leave_in_the_middle():
        await scheduler.start()
        run_id = await scheduler.enqueue(wait_at_gate_async)
        await until(lambda: calls)
        return run_id

    async def come_back(run_id):
        gate.set()
        async with scheduler:
            return await scheduler.wait(run_id, timeout=30)

    (run,) = asyncio.run(come_back(asyncio.run(leave_in_the_middle())))
    assert (run.status, len(calls)) == ("completed", 2)


@sqlite_only
async def test_a_slow_import_holds_up_no_other_job(scheduler, store, tmp_path, monkeypatch):
    source = f"""
        from {__name__} import wait_at_gate
        wait_at_gate()
        def run(): ...
    """
    monkeypatch.syspath_prepend(write(tmp_path / "slow_to_import.py", source).parent)
    store.clock = None
    run_id = enqueue_by_path(store, "slow_to_import:run")
    monkeypatch.setattr(f"{__name__}.record", lambda: calls.append("importing"))
    await scheduler.start()
    await until(lambda: calls)
    await scheduler.wait(await scheduler.enqueue(record_async), timeout=30)
    gate.set()
    assert (await scheduler.wait(run_id))[0].status == "completed"


async def test_a_job_that_nobody_can_run_fails_visibly(database_url, store, monkeypatch):
    store.clock = None
    monkeypatch.setenv("CRAWLBEAT_UNCLAIMED_SECONDS", "0.1")
    monkeypatch.setattr(reaper, "SILENCE", timedelta(seconds=1))
    run_id = enqueue_by_path(store, "removed_module:run")
    async with PersistentScheduler(database_url) as scheduler:
        (run,) = await scheduler.wait(run_id, timeout=30)
    assert (run.status, run.error) == ("failed", "no running process can run removed_module:run")


@sqlite_only
async def test_it_does_not_pass_for_a_crawl_worker(scheduler, store):
    store.clock = None
    await scheduler.start()
    (instance,) = store.read(health, store.write(first_admin), host_rate=2)["instances"]
    assert instance["roles"] == ["library", "scheduler"]


async def test_it_prunes_the_history_of_jobs_and_not_that_of_a_service(scheduler, store, clock):
    def run_and_cancel(tx):
        ours = jobs.jobs_workflow(tx)
        theirs = store_workflow(tx, ours.user_id, AUTOMATIC_CRAWL)
        crawl = control.start(tx, theirs.user_id, theirs.id)
        for run in (crawl, jobs.enqueue(tx, ours, JobSpec("os:getcwd"), [Call()])):
            control.cancel(tx, run.id)
        return crawl.uuid

    def kept():
        return [run.uuid for run in store.read(lambda tx: tx.run_queries.newest(ALL_OWNERS, 10))]

    clock.now = datetime.now(UTC) - timedelta(days=100)
    crawl_id = store.write(run_and_cancel)
    await scheduler.start()
    await until(lambda: len(kept()) < 2)
    assert kept() == [crawl_id]
