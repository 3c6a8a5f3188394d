"""PersistentScheduler: the service's engine, inside a script or an application."""

import asyncio
import math
import threading
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from datetime import datetime, timedelta
from typing import Any, Self, Unpack

from crawlbeat.application import jobs
from crawlbeat.application.engine.service import Engine
from crawlbeat.application.schedules import deletion, schedule_control
from crawlbeat.application.workflows.steps.calling import current_job
from crawlbeat.bootstrap import build_engine
from crawlbeat.domain.common.errors import Conflict, Invalid
from crawlbeat.domain.common.text import checked_count
from crawlbeat.domain.execution.run import OPEN, Call, JobSpec
from crawlbeat.entrypoints.library.arguments import checked_batches, checked_call
from crawlbeat.entrypoints.library.collector import collecting_less_often
from crawlbeat.entrypoints.library.database import LibraryStore
from crawlbeat.entrypoints.library.functions import Function
from crawlbeat.entrypoints.library.options import (
    JobOptions,
    Moment,
    in_keywords,
    job_of,
    wanted_job,
)
from crawlbeat.entrypoints.library.records import Job, JobRun, job_from, job_run_from
from crawlbeat.entrypoints.library.runner import Runner
from crawlbeat.settings import load_settings

# The role "worker" would tell the health check that this process runs crawls.
_ROLES = ("scheduler", "library")
_PAGE = 1000


class PersistentScheduler:
    """Jobs that outlive restarts, and fire once however many processes share the database.

    Without a URL it uses CRAWLBEAT_DATABASE_URL, or else SQLite in the home. Every method but
    `shutdown` works before `start`, and connects on first use.
    """

    def __init__(self, database_url: str | None = None, *, max_threads: int = 10) -> None:
        if database_url is not None and not (isinstance(database_url, str) and database_url):
            raise Invalid("give a URL as text, like sqlite:///jobs.db", field="database_url")
        url = {"database_url": database_url} if database_url else {}
        self._settings = load_settings(broker_url=None, **url)
        self._runner = Runner(checked_count(max_threads, "max_threads", 1, 1000))
        self._database: LibraryStore | None = None
        self._engine: Engine | None = None
        # Held in threads, so that one scheduler can serve one event loop after another.
        self._opening = threading.Lock()
        self._while_running = ExitStack()
        self._switching = threading.Lock()

    @property
    def running(self) -> bool:
        return self._engine is not None

    async def start(self) -> None:
        """Create or upgrade the tables, and run jobs. Async ones run on the calling loop."""
        await asyncio.to_thread(self._start, asyncio.get_running_loop())

    async def shutdown(self, wait: bool = True, *, timeout: float | None = None) -> None:
        """Stop, and close the database. Jobs that are not waited for are handed back."""
        grace = (math.inf if timeout is None else timeout) if wait else 0
        if grace == math.inf and self.running and _is_inside_a_job():
            raise Conflict("a job would wait for itself; use wait=False or a timeout")
        if (engine := self._engine) and engine.worker:
            engine.worker.stop(grace)  # at once, to cut short a shutdown that is waiting
        try:
            await asyncio.shield(asyncio.to_thread(self._stop, grace))
        except asyncio.CancelledError:
            if engine and engine.worker:
                engine.worker.stop(0)
            raise

    async def __aenter__(self) -> Self:
        await self.start()
        return self

    async def __aexit__(self, kind: type[BaseException] | None, *_: object) -> None:
        # After Ctrl-C or an error, a long job must not keep the process.
        await self.shutdown(timeout=self._settings.shutdown_seconds if kind else None)

    async def add_cron_job(
        self,
        func: Function | str,
        trigger_args: Mapping[str, Any] | str,
        job_id: str,
        **options: Unpack[JobOptions],
    ) -> str:
        """`trigger_args` has `cron_expression` and `timezone`, or APScheduler's keywords."""
        return await self._add(func, job_id, {**options, "cron": trigger_args})

    async def add_interval_job(
        self,
        func: Function | str,
        seconds: float | timedelta,
        job_id: str,
        **options: Unpack[JobOptions],
    ) -> str:
        """It first runs one interval from now, or at `start_date`."""
        return await self._add(func, job_id, {**options, "interval": seconds})

    async def add_date_job(
        self, func: Function | str, run_date: Moment, job_id: str, **options: Unpack[JobOptions]
    ) -> str:
        """A `run_date` without an offset is in `timezone`, which is UTC unless it is given."""
        return await self._add(func, job_id, {**options, "run_date": run_date})

    async def add_jobs(self, specs: Iterable[Mapping[str, Any]]) -> list[str]:
        """All or none. Each has `func`, `job_id`, one of `cron`, `interval` and `run_date`, and
        any options."""
        wanted: dict[str, jobs.Wanted] = {}
        try:
            for spec in specs:
                if not isinstance(spec, Mapping):
                    raise Invalid("give each job as a dict")
                options = dict(spec)
                function, path = await self._runner.adopt(options.pop("func", None))
                job = wanted_job(function, path, options.pop("job_id", None), options)
                if wanted.setdefault(job.job_id, job) is not job:
                    raise Invalid("an earlier job of the list has this id", field="job_id")
                if len(wanted) % _PAGE == 0:
                    await asyncio.sleep(0)
            await (await self._open()).put(list(wanted.values()))
        except Invalid as error:
            raise _at(len(wanted), error) from None
        except jobs.Refused as refused:
            raise _at(list(wanted).index(refused.job_id), in_keywords(refused.error)) from None
        return list(wanted)

    async def pause_job(self, job_id: str) -> bool:
        """True if the job exists."""
        return await (await self._open()).write(jobs.control, job_id, schedule_control.pause)

    async def resume_job(self, job_id: str) -> bool:
        """It counts from now. True if the job exists."""
        return await (await self._open()).write(jobs.control, job_id, schedule_control.resume)

    async def remove_job(self, job_id: str) -> bool:
        """A run that is under way goes on. True if the job existed."""
        return await (await self._open()).write(jobs.control, job_id, deletion.mark_deleted)

    async def trigger_job(self, job_id: str) -> str:
        """Run it now, besides its due times. Returns the run's id."""
        return (await (await self._open()).write(jobs.trigger, job_id)).uuid

    async def get_job(self, job_id: str) -> Job | None:
        schedule = await (await self._open()).read(jobs.find, job_id)
        return job_from(schedule) if schedule else None

    async def get_jobs(self) -> list[Job]:
        """Pending, paused and finished ones, oldest first."""
        database, after_id = await self._open(), 0
        found: list[Job] = []
        while page := await database.read(
            lambda tx, after: tx.schedule_queries.jobs(after, _PAGE), after_id
        ):
            found += map(job_from, page)
            after_id = page[-1].id
        return found

    async def get_next_run_time(self, job_id: str) -> datetime | None:
        job = await self.get_job(job_id)
        return job.next_run_time if job else None

    async def get_runs(self, job_id: str, limit: int = 20) -> list[JobRun]:
        """The job's history, newest first."""
        most = checked_count(limit, "limit", 1, _PAGE)
        found = await (await self._open()).read(jobs.history, job_id, most)
        return [job_run_from(run) for run in found]

    async def enqueue(
        self,
        function: Function | str,
        *,
        args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None,
        retries: int | None = None,
    ) -> str:
        """Run it once, now, without a schedule. Returns the run's id."""
        found, path = await self._runner.adopt(function)
        return await self._enqueue(job_of(path, retries), [checked_call(found, args, kwargs)])

    async def enqueue_many(
        self,
        function: Function | str,
        calls: Iterable[Sequence[Any] | dict[str, Any]],
        *,
        retries: int | None = None,
    ) -> list[str]:
        """Each call is a tuple of arguments or a dict of keywords. Returns the runs' ids.

        All calls are checked first. Each run, of up to 500, is then stored by itself, so that a
        long list makes no schedule late.
        """
        found, path = await self._runner.adopt(function)
        job = job_of(path, retries)
        batches = await asyncio.to_thread(checked_batches, found, list(calls))
        return [await self._enqueue(job, batch) for batch in batches]

    async def wait(
        self, run_ids: str | Iterable[str], *, timeout: float | None = None
    ) -> list[JobRun]:
        """Until the runs have ended, in any process and in any way. Raises TimeoutError."""
        ended = []
        async with asyncio.timeout(timeout):
            for run_id in [run_ids] if isinstance(run_ids, str) else run_ids:
                pause = 0.005
                while (
                    run := await (await self._open()).read(jobs.read_run, run_id)
                ).status in OPEN:
                    await asyncio.sleep(pause := min(pause * 1.3, 0.25))
                ended.append(job_run_from(run))
        return ended

    async def _add(self, func: Function | str, job_id: str, options: Mapping[str, Any]) -> str:
        function, path = await self._runner.adopt(func)
        wanted = wanted_job(function, path, job_id, options)
        try:
            await (await self._open()).put([wanted])
        except jobs.Refused as refused:
            raise in_keywords(refused.error) from None
        return job_id

    async def _enqueue(self, job: JobSpec, calls: list[Call]) -> str:
        database = await self._open()
        return (await database.write(jobs.enqueue, database.workflow, job, calls)).uuid

    async def _open(self) -> LibraryStore:
        return self._database or await asyncio.to_thread(self._connect)

    def _connect(self) -> LibraryStore:
        with self._opening:
            self._database = database = self._database or LibraryStore(self._settings)
            return database

    def _start(self, loop: asyncio.AbstractEventLoop) -> None:
        with self._switching:
            registry = self._runner.registry(loop)
            if self._engine is None:
                engine = build_engine(
                    self._settings, self._connect().store, _ROLES, registry=registry
                )
                engine.start()
                self._engine = engine
                self._while_running.enter_context(collecting_less_often())

    def _stop(self, grace: float) -> None:
        with self._switching:
            if self._engine:
                self._engine.stop(grace)
                self._while_running.close()
                self._engine = None
            with self._opening:
                database, self._database = self._database, None
            if database:
                database.close()


def _is_inside_a_job() -> bool:
    with suppress(RuntimeError):
        return bool(current_job())
    return False


def _at(index: int, error: Invalid) -> Invalid:
    return Invalid(error.message, field=f"[{index}].{error.field or ''}".rstrip("."))
