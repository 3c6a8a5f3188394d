"""Commits finished attempts in batches, because one commit for each task would be slow."""

import asyncio
import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from crawlbeat.application.engine.completion import complete_tasks
from crawlbeat.application.engine.handler import Attempt, Done, LeasedTask
from crawlbeat.application.engine.leases import Leases
from crawlbeat.application.unit_of_work import Store
from crawlbeat.domain.common.errors import Unavailable
from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure

log = logging.getLogger(__name__)

LINGER_SECONDS = 0.05
FULL_BATCH = 100
# Tasks ended and made in one transaction. On SQLite, a longer one would make schedules late.
MAX_ROWS = 600
# During a burst of claims, commits are put off so that due tasks start sooner. These bound that.
MAX_WAITING = 10_000
LONGEST_WAIT_SECONDS = 2.0
_LULL_SECONDS = 0.25


class Committer:
    def __init__(
        self, store: Store, leases: Leases, on_committed: Callable[[LeasedTask], None]
    ) -> None:
        self._store = store
        self._leases = leases
        self._on_committed = on_committed
        self._waiting: list[Attempt] = []
        self._due = asyncio.Event()
        self._timer: asyncio.TimerHandle | None = None
        self._closed = False
        self._burst_began = self._burst_until = 0.0
        self._thread = ThreadPoolExecutor(1, "crawlbeat-commit")

    def add(self, attempt: Attempt, *, is_last: bool) -> None:
        self._waiting.append(attempt)
        outcome = attempt[1]
        opens_more = isinstance(outcome, Done) and len(outcome.follow) > 1
        if is_last or opens_more or len(self._waiting) >= FULL_BATCH:
            self._due.set()
        elif self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(LINGER_SECONDS, self._due.set)

    @property
    def is_full(self) -> bool:
        return len(self._waiting) >= MAX_WAITING

    def defer(self) -> None:
        """Puts off the next commit. The worker calls it after each full claim."""
        now = time.monotonic()
        if now > self._burst_until:
            self._burst_began = now
        self._burst_until = now + _LULL_SECONDS

    def close(self) -> None:
        self._closed = True
        self._due.set()

    async def run(self) -> None:
        while self._waiting or not self._closed:
            await self._due.wait()
            while self._is_deferring():
                await asyncio.sleep(0.02)
            if self._timer:
                self._timer.cancel()
                self._timer = None
            batch = self._next_batch()
            if not self._waiting and not self._closed:
                self._due.clear()
            if batch:
                await self._commit(batch)
            for leased, _ in batch:
                self._on_committed(leased)
        self._thread.shutdown(wait=False)

    def _is_deferring(self) -> bool:
        until = min(self._burst_until, self._burst_began + LONGEST_WAIT_SECONDS)
        return time.monotonic() < until and not (self._closed or self.is_full)

    def _next_batch(self) -> list[Attempt]:
        rows = size = 0
        tasks: set[int] = set()  # one may be here twice, if its first lease was lost
        for leased, outcome in self._waiting:
            rows += 1 + (len(outcome.follow) if isinstance(outcome, Done) else 0)
            if size and (rows > MAX_ROWS or leased.task.id in tasks):
                break
            tasks.add(leased.task.id)
            size += 1
        batch, self._waiting = self._waiting[:size], self._waiting[size:]
        return batch

    async def _commit(self, batch: list[Attempt]) -> None:
        loop, renewals = asyncio.get_running_loop(), self._leases.renewals
        while True:
            try:
                held = await loop.run_in_executor(
                    self._thread, self._store.write, complete_tasks, batch
                )
            except Unavailable as error:
                log.warning("results cannot be committed yet: %s", error)
                if self._closed:
                    return None  # their leases run out, and another worker does them again
                if self._leases.renewals > renewals + 2:  # other writes work, so blame the batch
                    return await self._isolate(batch, error)
                await asyncio.sleep(0.5)
            except Exception as error:
                return await self._isolate(batch, error)
            else:
                return _report(batch, held)

    async def _isolate(self, batch: list[Attempt], error: Exception) -> None:
        """One result that cannot be stored must not take the others with it."""
        if len(batch) > 1:
            await self._commit(batch[: len(batch) // 2])
            await self._commit(batch[len(batch) // 2 :])
            return
        leased, outcome = batch[0]
        log.error("a result cannot be stored", exc_info=error, extra=_ids(leased))
        if isinstance(outcome, Done):
            reason = f"its result could not be stored ({type(error).__name__})"
            # A disk that is nearly full takes small writes and refuses large ones, for a while.
            retry_after = 0 if isinstance(error, Unavailable) else None
            failure = TaskFailure(ErrorClass.EXECUTION, reason, retry_after)
            await self._commit([(leased, failure)])


def _report(batch: list[Attempt], held: set[int]) -> None:
    for leased, outcome in batch:
        if leased.task.id not in held:
            continue
        if isinstance(outcome, TaskFailure):
            log.info("an attempt failed: %s", outcome, extra=_ids(leased))
        elif isinstance(outcome, Done) and outcome.after_commit:
            outcome.after_commit()


def _ids(leased: LeasedTask) -> dict[str, str | None]:
    return {"task": leased.task.uuid, "run": leased.context and leased.run.uuid}
