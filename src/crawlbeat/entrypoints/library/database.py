"""The library's open database, and the threads that keep its calls off the caller's loop."""

import asyncio
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from typing import Any

from crawlbeat.application import jobs
from crawlbeat.bootstrap import open_store
from crawlbeat.settings import Settings

_TRUST_CLOCK_SECONDS = 2


class LibraryStore:
    def __init__(self, settings: Settings) -> None:
        self.store = open_store(settings)
        try:
            self.workflow = self.store.write(jobs.jobs_workflow)
        except BaseException:
            self.store.close()
            raise
        # Not the loop's own executor, which the application may have filled.
        self._threads = ThreadPoolExecutor(4, "crawlbeat-library")
        self._clock_offset = timedelta()
        self._clock_read_at = 0.0

    def read[T](self, work: Callable[..., T], *args: Any) -> asyncio.Future[T]:
        return self._in_thread(self.store.read, work, *args)

    def write[T](self, work: Callable[..., T], *args: Any) -> asyncio.Future[T]:
        return self._in_thread(self.store.write, work, *args)

    def put(self, wanted: Sequence[jobs.Wanted]) -> asyncio.Future[None]:
        return self._in_thread(self._put, wanted)

    def close(self) -> None:
        self._threads.shutdown()
        self.store.close()

    def _put(self, wanted: Sequence[jobs.Wanted]) -> None:
        if len(wanted) > 1:  # for one, trying the insert is as cheap as looking
            wanted = self.store.read(jobs.not_yet_stored, wanted)
        now = self._now()
        self.store.write(jobs.put, [jobs.draft(each, self.workflow, now) for each in wanted])

    def _now(self) -> datetime:
        """The database's time, without a round trip for each job."""
        if abs(time.time() - self._clock_read_at) > _TRUST_CLOCK_SECONDS:
            self._clock_offset = self.store.read(lambda tx: tx.now - datetime.now(UTC))
            self._clock_read_at = time.time()
        return datetime.now(UTC) + self._clock_offset

    def _in_thread[T](self, call: Callable[..., T], *args: Any) -> asyncio.Future[T]:
        return asyncio.get_running_loop().run_in_executor(self._threads, call, *args)
