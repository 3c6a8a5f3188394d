import asyncio
import random
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from functools import partial
from zoneinfo import ZoneInfo

import pytest

from crawlbeat import Conflict, Invalid, NotFound, PersistentScheduler
from tests.support.jobs import calls, needs_two, record, record_async

sqlite_only = pytest.mark.parametrize("database_kind", ["sqlite"])
LATER = datetime(2090, 1, 1, tzinfo=UTC)
NINE = {"cron_expression": "0 9 * * 1-5", "timezone": "Asia/Seoul"}


class Reports:
    def of_instance(self): ...

    @classmethod
    def of_class(cls): ...

    @staticmethod
    def static(): ...


def generator():
    yield


def make_local():
    def local(): ...

    return local


def replaced(): ...


hidden, replaced = replaced, None
circular = []
circular.append(circular)


async def test_each_trigger_is_stored_before_the_start(scheduler):
    before = datetime.now(UTC)
    assert await scheduler.add_cron_job(record, NINE, "cron", args=(1, (2,)), name="Nine") == "cron"
    await scheduler.add_interval_job(record, timedelta(hours=1), "interval", kwargs={"a": None})
    await scheduler.add_date_job(record, "2090-01-01T09:00", "date", timezone="Asia/Seoul")
    await scheduler.shutdown()

    cron, interval, once = await scheduler.get_jobs()
    assert (cron.name, cron.args, cron.state) == ("Nine", [1, [2]], "pending")
    assert cron.function == "tests.support.jobs:record"
    assert cron.next_run_time.astimezone(ZoneInfo("Asia/Seoul")).hour == 9
    assert before + timedelta(minutes=59) < interval.next_run_time < before + timedelta(hours=2)
    assert interval.kwargs == {"a": None}
    assert await scheduler.get_next_run_time("date") == once.run_date == LATER


@sqlite_only
async def test_apschedulers_keywords_keep_their_meaning(scheduler):
    keywords = {"day_of_week": 0, "hour": 9, "timezone": ZoneInfo("Asia/Seoul")}
    bounds = {"start_date": date(2090, 1, 1), "end_date": "2091-01-01", "jitter": 60}
    await scheduler.add_cron_job(record, keywords | bounds, "weekly")
    monday = datetime(2090, 1, 2, 9, tzinfo=ZoneInfo("Asia/Seoul"))
    assert (
        timedelta() <= await scheduler.get_next_run_time("weekly") - monday < timedelta(minutes=1)
    )


async def test_adding_again_changes_only_what_differs(scheduler, store):
    await scheduler.add_interval_job(record, 3600, "poll", args=[1], max_instances=2)
    stored = store.read(lambda tx: tx.schedule_queries.jobs(0, 10))
    await scheduler.add_interval_job(record, timedelta(hours=1), "poll", args=(1,), max_instances=2)
    assert store.read(lambda tx: tx.schedule_queries.jobs(0, 10)) == stored

    await scheduler.add_interval_job(record, 3600, "poll", args=[True], max_instances=2)
    assert (await scheduler.get_job("poll")).args[0] is True
    await scheduler.add_interval_job(record_async, 3600, "poll")
    job = await scheduler.get_job("poll")
    assert (job.args, job.max_instances, job.next_run_time) == ([], 1, stored[0].next_run_at)
    assert job.function.endswith(":record_async")

    await scheduler.add_interval_job(record, 7200, "poll")
    assert await scheduler.get_next_run_time("poll") > job.next_run_time + timedelta(hours=1)
    await scheduler.add_date_job(record, LATER, "poll")
    assert await scheduler.get_next_run_time("poll") == LATER


async def test_a_paused_job_stays_paused_and_a_removed_id_is_free(scheduler):
    await scheduler.add_cron_job(record, NINE, "report")
    assert await scheduler.pause_job("report")
    await scheduler.add_cron_job(record, NINE, "report")
    await scheduler.add_cron_job(record, "0 10 * * *", "report")
    job = await scheduler.get_job("report")
    assert (job.state, job.next_run_time) == ("paused", None)
    with pytest.raises(Conflict, match="paused"):
        await scheduler.trigger_job("report")
    assert await scheduler.resume_job("report")
    assert (await scheduler.get_next_run_time("report")).hour == 10

    assert await scheduler.remove_job("report")
    for job_id in ("report", "REPORT", "a\0", None):
        assert await scheduler.get_job(job_id) is None
        for act in (scheduler.pause_job, scheduler.resume_job, scheduler.remove_job):
            assert await act(job_id) is False
    with pytest.raises(NotFound):
        await scheduler.trigger_job("report")
    await scheduler.add_date_job(record, LATER, "report")
    assert [job.trigger_type for job in await scheduler.get_jobs()] == ["date"]


async def test_a_finished_job_stays_finished_though_its_date_has_passed(scheduler):
    await scheduler.start()
    soon = datetime.now(UTC) + timedelta(seconds=1)
    await scheduler.add_date_job(record, soon, "launch")
    while not (runs := await scheduler.get_runs("launch")):
        await asyncio.sleep(0.05)
    await scheduler.wait(runs[0].id)
    await scheduler.add_date_job(record, soon, "launch")
    job = await scheduler.get_job("launch")
    assert (job.state, job.run_count, job.last_status) == ("finished", 1, "completed")
    assert [(context.job_id, context.scheduled_for) for *_, context in calls] == [("launch", soon)]
    with pytest.raises(Invalid, match="run_date: this time has passed"):
        await scheduler.add_date_job(record, soon, "another")


async def test_schedulers_that_add_at_once_agree(blank_database_url):
    async def add(seed):
        specs = [{"func": record, "job_id": f"job{n}", "interval": 3600} for n in range(300)]
        random.Random(seed).shuffle(specs)
        async with PersistentScheduler(blank_database_url) as scheduler:
            await scheduler.add_cron_job(record, NINE, "report")
            await scheduler.add_jobs(specs)
            return await scheduler.get_jobs()

    first, *others = await asyncio.gather(*map(add, range(4)))
    assert len(first) == 301
    assert others == [first] * 3


async def test_many_jobs_are_added_together_or_not_at_all(scheduler):
    specs = [{"func": record, "job_id": f"job{n}", "cron": NINE} for n in range(250)]
    late = {"func": record, "job_id": "late", "run_date": "2001-01-01"}
    with pytest.raises(Invalid, match=r"\[250\]\.run_date"):
        await scheduler.add_jobs([*specs, late])
    with pytest.raises(Invalid, match=r"\[250\]\.job_id: an earlier job"):
        await scheduler.add_jobs([*specs, specs[0]])
    assert await scheduler.get_jobs() == []
    assert await scheduler.add_jobs([]) == []
    assert await scheduler.add_jobs(specs) == [spec["job_id"] for spec in specs]
    before = await scheduler.get_jobs()
    await scheduler.add_jobs([specs[0] | {"args": [1]}, *specs[1:]])
    changed, *others = await scheduler.get_jobs()
    assert (changed.args, others) == ([1], before[1:])


@sqlite_only
@pytest.mark.parametrize(
    ("function", "options", "reason"),
    [
        (lambda: None, {}, "a lambda"),
        (make_local(), {}, "a local function"),
        (Reports().of_instance, {}, "a bound method"),
        (partial(record, 1), {}, "a partial"),
        (generator, {}, "a generator"),
        (hidden, {}, "does not give it"),
        (None, {}, "not a function"),
        ("no_such_module:run", {}, "cannot import"),
        (needs_two, {"args": [1]}, "missing a required argument: 'second'"),
        (needs_two, {"args": [1, 2], "kwargs": {"third": 3}}, "unexpected keyword"),
        (record, {"args": "abc"}, "args: give a list"),
        (record, {"args": [1, LATER]}, r"args\[1\]: a datetime object"),
        (record, {"kwargs": {"price": Decimal(1)}}, r"kwargs\['price'\]: a Decimal object"),
        (record, {"args": [{1: 2}]}, "the key 1"),
        (record, {"args": [float("nan")]}, "nan cannot be stored"),
        (record, {"args": [2**70]}, "64-bit"),
        (record, {"args": ["\ud800"]}, "surrogates"),
        (record, {"args": circular}, "contains itself"),
        (record, {"args": ["x" * 70_000]}, "over 65,536 bytes"),
        (record, {"retries": -1}, "retries"),
        (record, {"jitter": -1}, "jitter: "),
        (record, {"end_date": "2001-01-01"}, "end_date: "),
        (record, {"timezone": "KST"}, "Asia/Seoul"),
        (record, {"replace_existing": True}, "always updates"),
        (record, {"colesce": True}, "colesce: no such option"),
    ],
)
async def test_what_could_not_run_is_refused_with_the_reason(scheduler, function, options, reason):
    with pytest.raises(Invalid, match=reason):
        await scheduler.add_interval_job(function, 60, "job", **options)
    assert await scheduler.get_jobs() == []


@sqlite_only
@pytest.mark.parametrize(
    ("trigger_args", "field"),
    [
        ({"hour": 9}, "timezone"),
        ({"second": 30, "timezone": "UTC"}, "second"),
        (NINE | {"hour": 9}, "hour"),
        ({"cron_expression": "0 0 30 2 *"}, "cron_expression"),
        (9, "trigger_args"),
    ],
)
async def test_a_wrong_trigger_is_refused_by_name(scheduler, trigger_args, field):
    with pytest.raises(Invalid) as refusal:
        await scheduler.add_cron_job(record, trigger_args, "job")
    assert refusal.value.field == field


@sqlite_only
@pytest.mark.parametrize("function", [Reports.of_class, Reports.static, print, "os:getcwd"])
async def test_whatever_an_import_path_finds_is_accepted(scheduler, function):
    await scheduler.start()
    (run,) = await scheduler.wait(await scheduler.enqueue(function))
    assert run.status == "completed"
