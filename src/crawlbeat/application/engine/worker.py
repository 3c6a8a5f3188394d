"""The worker: claims tasks, runs their handlers many at a time, and commits them in batches."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

from crawlbeat.application.engine.claiming import Claim, WorkerId, claim, release_hosts
from crawlbeat.application.engine.committer import Committer
from crawlbeat.application.engine.handler import Handler, LeasedTask, LeaseLost, Outcome, Pacer
from crawlbeat.application.engine.lanes import MAX_PER_CLAIM, Lanes
from crawlbeat.application.engine.leases import Leases
from crawlbeat.application.unit_of_work import SCHEDULES_CHANGED, Store, Transaction
from crawlbeat.domain.common.errors import Unavailable
from crawlbeat.domain.execution.failures import ErrorClass, Postponed, TaskFailure
from crawlbeat.domain.execution.task import HOST_LANE

log = logging.getLogger(__name__)

POLL_SECONDS = 0.25


class Worker:
    """All of it runs on one event loop, but for `leases`, which the heartbeat thread renews."""

    def __init__(
        self,
        store: Store,
        who: WorkerId,
        handlers: Mapping[str, Handler],
        lanes: Lanes,
        pacer: Pacer | None = None,
    ) -> None:
        self._store = store
        self._who = who
        self._handlers = handlers
        self._lanes = lanes
        self._pacer = pacer
        self.leases = Leases(store, who, self._on_lost)
        self._committer = Committer(store, self.leases, self._on_committed)
        self._running: dict[LeasedTask, asyncio.Task[Outcome]] = {}
        self._wake = asyncio.Event()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._claims = ThreadPoolExecutor(1, "crawlbeat-claim")
        self._grace: float | None = None  # set once it is told to stop

    async def run(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._store.listeners.append(self._on_signal)
        committing = asyncio.create_task(self._committer.run())
        try:
            await self._claim_until_stopped()
            await self._finish_or_hand_back()
            self._committer.close()
            await committing
            with suppress(Unavailable):  # then the hosts' leases run out instead
                await self._release(list(self.leases.hosts))
        finally:
            self._store.listeners.remove(self._on_signal)
            committing.cancel()
            self._claims.shutdown(wait=False)

    def stop(self, grace: float) -> None:
        """From any thread: claim no more, and hand back what has not ended within the grace."""
        self._grace = grace
        self._soon(self._wake.set)

    async def _claim_until_stopped(self) -> None:
        next_poll = 0.0
        while self._grace is None:
            self._wake.clear()
            try:
                if time.monotonic() >= next_poll:
                    next_poll = time.monotonic() + POLL_SECONDS
                    for lane in await self._lanes_with_work():
                        self._lanes.mark_ready(lane)
                if not self._committer.is_full and (room := self._lanes.room()):
                    await self._claim(room)
                    continue
                await self._release([h for h in self.leases.hosts if self._lanes.is_idle(h)])
            except Exception as error:
                log.warning("claiming failed: %s", error, exc_info=_is_a_bug(error))
                next_poll = time.monotonic() + 1
            timer = asyncio.get_running_loop().call_later(
                next_poll - time.monotonic(), self._wake.set
            )
            await self._wake.wait()
            timer.cancel()

    async def _claim(self, room: dict[str, int]) -> None:
        asked_at = time.time()
        held_for = {lane: time.monotonic() - since for lane, since in self.leases.hosts.items()}
        result = await self._take(room, held_for)
        self.begin(result, asked_at)
        for lane in result.refused:
            self._lanes.hold_off(lane, 0.5)
        for lane, count in Counter(each.task.lane for each in result.leased_tasks).items():
            if count == room[lane]:
                self._lanes.mark_ready(lane)
            if count == MAX_PER_CLAIM and not lane.startswith(HOST_LANE):
                self._committer.defer()

    async def _lanes_with_work(self) -> list[str]:
        return await self._off_loop(self._store.read, _pending_lanes)

    async def _take(self, room: dict[str, int], held_for: dict[str, float]) -> Claim:
        return await self._off_loop(self._store.write, claim, self._who, room, held_for)

    def begin(self, result: Claim, asked_at: float) -> None:
        for lane, pace in result.taken.items():
            if self._pacer:
                self._pacer.adopt(lane.removeprefix(HOST_LANE), pace)
            self.leases.hosts.setdefault(lane, time.monotonic())
        for leased in result.leased_tasks:
            self._lanes.add(leased)
            self.leases.add(leased, asked_at)
            self._running[leased] = task = asyncio.create_task(self._attempt(leased))
            task.add_done_callback(partial(self._on_attempted, leased))

    async def _attempt(self, leased: LeasedTask) -> Outcome:
        task = leased.task
        if self.leases.may_have_run_out(leased):  # the process was suspended after the claim
            return Postponed(0, "its worker was too slow to start it")
        try:
            return await self._handlers[task.kind](leased)
        except (TaskFailure, Postponed, LeaseLost) as outcome:
            return outcome.with_traceback(None)
        except Unavailable as error:
            return Postponed(1, error.message)
        except Exception as error:
            log.exception("a task's handler failed", extra={"task": task.uuid})
            return TaskFailure(ErrorClass.EXECUTION, f"{type(error).__name__}: {error}")

    def _on_attempted(self, leased: LeasedTask, attempt: asyncio.Task[Outcome]) -> None:
        del self._running[leased]
        outcome: Outcome
        if not attempt.cancelled():
            outcome = attempt.result()
        elif leased.task.runs_at_most_once:
            outcome = LeaseLost()
        else:
            outcome = Postponed(0, "handed back by its worker")
        self._committer.add((leased, outcome), is_last=not self._running)
        if not leased.host:  # a page fills its lane until its outcome is committed
            self._lanes.remove(leased.task.lane)
            self._wake.set()

    def _on_committed(self, leased: LeasedTask) -> None:
        self.leases.remove(leased)
        if leased.host:
            self._lanes.remove(leased.task.lane)
        self._wake.set()

    def _on_signal(self, signal: str) -> None:
        if signal != SCHEDULES_CHANGED:
            self._soon(self._lanes.mark_ready, signal)
            self._soon(self._wake.set)

    def _on_lost(self, leased: LeasedTask) -> None:
        self._soon(lambda: leased in self._running and self._running[leased].cancel())

    async def _release(self, lanes: list[str]) -> None:
        if lanes and self._pacer:
            names = [lane.removeprefix(HOST_LANE) for lane in lanes]
            paces = {name: self._pacer.pace(name) for name in names}
            await self._off_loop(self._store.write, release_hosts, self._who, paces)
            for lane in lanes:
                del self.leases.hosts[lane]
                self._lanes.forget(lane)

    async def _finish_or_hand_back(self) -> None:
        # Pages are many and cheap to fetch again, so they are not waited for.
        for leased, attempt in self._running.items():
            if leased.host:
                attempt.cancel()
        began = time.monotonic()
        while self._running and time.monotonic() - began < (self._grace or 0):
            await asyncio.wait(self._running.values(), timeout=0.1)
        for attempt in self._running.values():
            attempt.cancel()
        while self._running:
            await asyncio.wait(self._running.values())

    async def _off_loop[T](self, call: Callable[..., T], *args: Any) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._claims, call, *args)

    def _soon(self, callback: Callable[..., object], *args: Any) -> None:
        if self._loop:
            with suppress(RuntimeError):  # the loop has closed
                self._loop.call_soon_threadsafe(callback, *args)


def _pending_lanes(tx: Transaction) -> list[str]:
    return tx.outbox_queries.lanes()


def _is_a_bug(error: Exception) -> bool:
    return not isinstance(error, Unavailable)
