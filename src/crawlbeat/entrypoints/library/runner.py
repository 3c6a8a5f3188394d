"""Runs jobs, and decides which ones this process takes and how many at a time."""

import asyncio
import inspect
import logging
import math
import threading
import time
from typing import Any

from crawlbeat.application.engine.handler import Done, LeasedTask
from crawlbeat.application.engine.registry import HandlerRegistry
from crawlbeat.application.workflows.steps.calling import JobContext, call_function
from crawlbeat.domain.common.codec import decode
from crawlbeat.domain.common.errors import Invalid
from crawlbeat.domain.execution.run import Call
from crawlbeat.domain.execution.task import JOB_LANE
from crawlbeat.entrypoints.library import functions
from crawlbeat.entrypoints.library.functions import Function

log = logging.getLogger(__name__)

MAX_ASYNC_JOBS = 1000
_IMPORT_AGAIN_SECONDS = 30


class Runner:
    def __init__(self, max_threads: int) -> None:
        self._windows = {"threads": max_threads, "loop": MAX_ASYNC_JOBS}
        self._functions: dict[str, Function] = {}  # by lane
        self._pools: dict[str, str] = {}
        self._import_after: dict[str, float] = {}
        self._loop: asyncio.AbstractEventLoop | None = None

    async def adopt(self, given: Function | str) -> tuple[Function, str]:
        """The function and its import path. From now on this process takes its jobs."""
        function: Any = given
        if isinstance(given, str):
            function = self._functions.get(JOB_LANE + given) or await _imported(given)
        path = functions.path_of(function)
        self._learn(JOB_LANE + path, function)
        return function, path

    def registry(self, loop: asyncio.AbstractEventLoop) -> HandlerRegistry:
        self._loop = loop
        return HandlerRegistry(
            {"job": self._run}, self._window_of, self._lanes, pool_of=self._pool_of
        )

    def _learn(self, lane: str, function: Function) -> None:
        if self._functions.get(lane) is not function:
            self._functions[lane] = function
            self._pools[lane] = "loop" if inspect.iscoroutinefunction(function) else "threads"

    def _pool_of(self, lane: str) -> str:
        return self._pools.get(lane, lane)

    def _lanes(self) -> list[str]:
        return [lane for lane in list(self._pools) if self._window_of(lane)]

    def _window_of(self, lane: str) -> int:
        if (pool := self._pools.get(lane)) is None:
            self._try_to_import(lane)
            return 0
        is_stuck = pool == "loop" and not (self._loop and self._loop.is_running())
        return 0 if is_stuck else self._windows[pool]

    def _try_to_import(self, lane: str) -> None:
        path = lane.removeprefix(JOB_LANE)
        if path == lane or functions.is_of_another_script(path):
            return
        if time.monotonic() >= self._import_after.get(lane, 0):
            is_first = lane not in self._import_after
            self._import_after[lane] = math.inf
            threading.Thread(
                target=self._import, args=(path, is_first), name="crawlbeat-import", daemon=True
            ).start()

    def _import(self, path: str, is_first: bool) -> None:
        try:
            self._learn(JOB_LANE + path, functions.load(path))
        except BaseException as error:  # a module may exit as it loads
            self._import_after[JOB_LANE + path] = time.monotonic() + _IMPORT_AGAIN_SECONDS
            if is_first:
                log.warning("leaving the jobs of %s to other processes: %r", path, error)

    async def _run(self, work: LeasedTask) -> Done:
        task, run = work.task, work.run
        job = run.options.job
        assert job
        call = decode(Call, task.payload) if task.payload else job
        context = JobContext(
            job.id or job.function,
            run.uuid,
            run.scheduled_for,
            task.idempotency_key,
            1 + task.retry_count + task.lost_leases,
        )
        await call_function(
            self._functions[task.lane],
            call.args,
            call.kwargs,
            context,
            retries_any_error=job.retries is not None,
            loop=self._loop,
        )
        return Done()


async def _imported(path: str) -> Function:
    if ":" not in path:
        raise Invalid("write an import path as package.module:function", field="function")
    try:
        return await asyncio.to_thread(functions.load, path)
    except Exception as error:
        raise Invalid(f"cannot import {path}: {error!r}", field="function") from error
