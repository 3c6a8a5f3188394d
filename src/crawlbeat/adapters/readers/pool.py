"""Reads pages in child processes: on the other cores, and where a hostile page can be killed."""

import asyncio
import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from crawlbeat.domain.common.web import WebResponse
from crawlbeat.domain.crawling.pages import PageReading, PageRequest, Seller
from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure
from crawlbeat.domain.workflows.model import Crawl

MAX_SECONDS = 30.0
_BATCH_PAGES = 32
_BATCH_BYTES = 1_500_000
# Another process is started only for pages that have waited this long.
_GROW_AFTER_SECONDS = 0.5
# Else glibc gives each page's memory back to the system, and faults it in again for the next.
_KEEP_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(64 << 20), "MALLOC_MMAP_THRESHOLD_": str(16 << 20)}

_Readings = list[PageReading | TaskFailure]


class _Job(NamedTuple):
    plan: bytes
    request: PageRequest
    response: WebResponse
    reading: asyncio.Future[PageReading]
    queued_at: float
    is_urgent: bool


class _ReaderProcess:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._start()

    def read(self, batch: list[_Job]) -> _Readings:
        """Blocks until the batch is read. If the process dies, each page is retried alone."""
        assert self._process.stdin and self._process.stdout
        try:
            self._process.stdin.write(pickle.dumps([page[:3] for page in batch]))
            self._process.stdin.flush()
            readings: _Readings = pickle.load(self._process.stdout)
        except EOFError, OSError, ValueError, pickle.UnpicklingError:
            if self._is_stopped:
                return []
            self.stop()
            timed_out = self._process.returncode == 1
            self._start()
            if len(batch) > 1:
                return [reading for page in batch for reading in self.read([page])]
            if timed_out:
                reason = f"the page takes more than {self._seconds:g} s to read"
                return [TaskFailure(ErrorClass.VALIDATION, reason)]
            return [TaskFailure(ErrorClass.EXECUTION, "the page's reader was killed", 0)]
        return readings

    def stop(self) -> None:
        self._is_stopped = True
        with suppress(OSError), self._process:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(0.01)
            self._process.kill()

    def _start(self) -> None:
        self._is_stopped = False
        module = "crawlbeat.adapters.readers.process"
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", module, str(self._seconds)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=_KEEP_MEMORY
            | {k: v for k, v in os.environ.items() if not k.startswith("CRAWLBEAT_")},
            # The worker handles Ctrl-C; a reader exits when its input closes.
            start_new_session=True,
        )


class Readers:
    def __init__(self, max_seconds: float = MAX_SECONDS) -> None:
        self._seconds = max_seconds
        self._most = max(2, min(os.cpu_count() or 1, 6))
        self._threads = ThreadPoolExecutor(self._most, "crawlbeat-read")
        self._all: list[_ReaderProcess] = []
        self._idle: list[_ReaderProcess] = []
        self._waiting: deque[_Job] = deque()
        self._growth: asyncio.TimerHandle | None = None

    def start(self) -> None:
        """Starts a reader now, so that it loads while the first page is being fetched."""
        if not self._all:
            self._add_reader()

    def reader_for(
        self, crawl: Crawl, seller: Seller
    ) -> Callable[[PageRequest, WebResponse, bool], Awaitable[PageReading]]:
        self.start()
        return partial(self._read, pickle.dumps((crawl, seller)))

    async def close(self) -> None:
        if self._growth:
            self._growth.cancel()
        self._waiting.clear()
        for reader in self._all:
            reader.stop()
        self._threads.shutdown()

    def _read(
        self, plan: bytes, request: PageRequest, response: WebResponse, is_urgent: bool
    ) -> Awaitable[PageReading]:
        loop = asyncio.get_running_loop()
        page = _Job(plan, request, response, loop.create_future(), loop.time(), is_urgent)
        (self._waiting.appendleft if is_urgent else self._waiting.append)(page)
        if self._idle and len(self._waiting) == 1:
            loop.call_soon(self._dispatch)
        if self._growth is None and len(self._all) < self._most:
            self._growth = loop.call_later(_GROW_AFTER_SECONDS, self._grow_if_behind)
        return page.reading

    def _grow_if_behind(self) -> None:
        loop, self._growth = asyncio.get_running_loop(), None
        if not self._waiting:
            return
        if loop.time() - min(page.queued_at for page in self._waiting) > _GROW_AFTER_SECONDS:
            self._add_reader()
            self._dispatch()
        if len(self._all) < self._most:
            self._growth = loop.call_later(_GROW_AFTER_SECONDS, self._grow_if_behind)

    def _add_reader(self) -> None:
        self._all.append(_ReaderProcess(self._seconds))
        self._idle.append(self._all[-1])

    def _dispatch(self) -> None:
        while self._idle and self._waiting:
            batch = [self._waiting.popleft()]
            size = len(batch[0].response.body)
            while self._waiting and len(batch) < _BATCH_PAGES:
                size += len(self._waiting[0].response.body)
                if size > _BATCH_BYTES or self._waiting[0].is_urgent != batch[0].is_urgent:
                    break
                batch.append(self._waiting.popleft())
            reader = self._idle.pop()
            done = asyncio.get_running_loop().run_in_executor(self._threads, reader.read, batch)
            done.add_done_callback(partial(self._deliver, reader, batch))

    def _deliver(
        self, reader: _ReaderProcess, batch: list[_Job], done: asyncio.Future[_Readings]
    ) -> None:
        self._idle.append(reader)
        self._dispatch()
        error = done.exception()
        for page, reading in zip(
            batch, [error] * len(batch) if error else done.result(), strict=False
        ):
            if page.reading.cancelled():
                continue
            if isinstance(reading, BaseException):
                page.reading.set_exception(reading)
            else:
                page.reading.set_result(reading)
