"""Runs a process's loops in threads of their own, and stops them in order."""

import asyncio
import logging
import threading
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from crawlbeat.application.engine.heartbeat import Heartbeat
from crawlbeat.application.engine.worker import Worker
from crawlbeat.application.unit_of_work import Store
from crawlbeat.domain.common.errors import Unavailable
from crawlbeat.domain.execution.heartbeat import HEARTBEAT

log = logging.getLogger(__name__)


class Loop:
    """Calls `step`, sleeps as long as it says or until woken, and outlives any error."""

    def __init__(
        self,
        name: str,
        step: Callable[[], float],
        wakes_on: Callable[[str], bool] = lambda signal: False,
        close: Callable[[], None] = lambda: None,
    ) -> None:
        self._close = close
        self._step = step
        self._wakes_on = wakes_on
        self._wake = threading.Event()
        self._stopped = False
        self.thread = threading.Thread(target=self._run, name=f"crawlbeat-{name}", daemon=True)

    def signal(self, signal: str) -> None:
        if self._wakes_on(signal):
            self._wake.set()

    def ask_to_stop(self) -> None:
        self._stopped = True
        self._wake.set()

    def stop(self) -> None:
        self.ask_to_stop()
        self.thread.join()
        self._close()

    def _run(self) -> None:
        while not self._stopped:
            try:
                seconds = self._step()
            except Exception as error:
                is_a_bug = not isinstance(error, Unavailable)
                log.warning("%s failed: %s", self.thread.name, error, exc_info=is_a_bug)
                seconds = 1
            if self._wake.wait(seconds):
                self._wake.clear()


class Engine:
    def __init__(
        self,
        store: Store,
        heartbeat: Heartbeat,
        loops: Sequence[Loop],
        worker: Worker | None = None,
        closers: Sequence[Callable[[], Awaitable[None]]] = (),
        new_loop: Callable[[], asyncio.AbstractEventLoop] = asyncio.new_event_loop,
    ) -> None:
        self._store = store
        self._heartbeat = heartbeat
        self._loops = loops
        self.worker = worker
        self._closers = closers
        self._new_loop = new_loop
        self._heartbeats = [Loop("heartbeat", self._beat)]
        if worker:
            self._heartbeats.append(Loop("leases", self._check_leases))
        self._working = threading.Thread(target=self._work, name="crawlbeat-worker", daemon=True)

    def start(self) -> None:
        self._heartbeat.beat()
        self._store.listeners.append(self._signal)
        for loop in (*self._heartbeats, *self._loops):
            loop.thread.start()
        if self.worker:
            self._working.start()

    def stop(self, grace: float) -> None:
        """Running tasks get `grace` seconds to end, and are then requeued."""
        for loop in self._loops:  # signal all first, so that their database timeouts overlap
            loop.ask_to_stop()
        for loop in self._loops:
            loop.stop()
        if self.worker:
            self.worker.stop(grace)
            self._working.join()
        for loop in self._heartbeats:
            loop.stop()
        self._store.listeners.remove(self._signal)
        with suppress(Unavailable):
            self._heartbeat.leave()

    @property
    def is_alive(self) -> bool:
        threads = [loop.thread for loop in (*self._heartbeats, *self._loops)]
        return all(t.is_alive() for t in threads) and (not self.worker or self._working.is_alive())

    def _signal(self, signal: str) -> None:
        for loop in self._loops:
            loop.signal(signal)

    def _beat(self) -> float:
        self._heartbeat.beat()
        return HEARTBEAT.total_seconds()

    def _check_leases(self) -> float:
        assert self.worker
        self.worker.leases.check()
        return self.worker.leases.check_seconds

    def _work(self) -> None:
        assert self.worker
        with asyncio.Runner(loop_factory=self._new_loop) as runner:
            runner.run(self.worker.run())
            for close in self._closers:
                runner.get_loop().run_until_complete(close())
