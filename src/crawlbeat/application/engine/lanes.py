"""Which lanes a worker should claim from next, and how much."""

import math
import time
from collections import Counter
from collections.abc import Callable

from crawlbeat.application.engine.handler import LeasedTask
from crawlbeat.domain.execution.hosts import HostLimits
from crawlbeat.domain.execution.task import HOST_LANE

MAX_IN_FLIGHT = 4000
MAX_PER_CLAIM = 500


class Lanes:
    def __init__(
        self,
        window_of: Callable[[str], int],
        default_limits: HostLimits,
        pool_of: Callable[[str], str] = str,
    ) -> None:
        self._window_of = window_of
        self._pool_of = pool_of
        self._default_limits = default_limits
        self._host_windows: dict[str, int] = {}
        self._ready: dict[str, None] = {}  # an ordered set, served first to last
        self._not_before: dict[str, float] = {}
        self.in_flight: Counter[str] = Counter()

    def mark_ready(self, lane: str) -> None:
        self._ready[lane] = None

    def hold_off(self, lane: str, seconds: float) -> None:
        self._not_before[lane] = time.monotonic() + seconds

    def is_idle(self, lane: str) -> bool:
        return not self.in_flight[lane] and lane not in self._ready

    def room(self) -> dict[str, int]:
        """How many tasks to claim from each ready lane. Those lanes are then no longer ready."""
        now = time.monotonic()
        self._not_before = {lane: at for lane, at in self._not_before.items() if at > now}
        left = min(MAX_PER_CLAIM, MAX_IN_FLIGHT - self.in_flight.total())
        room = {}
        used: Counter[str] = Counter()
        for lane, count in self.in_flight.items():
            used[self._pool_of(lane)] += count
        for lane in list(self._ready):
            is_host = lane.startswith(HOST_LANE)
            window = 0 if lane in self._not_before else self._window(lane)
            free = window - used[self._pool_of(lane)]
            if not window:
                del self._ready[lane]
            # Pages wait at the rate limiter anyway, so claim them in larger batches.
            elif left > 0 and free >= (window / 2 if is_host else 1):
                room[lane] = min(free, left)
                left -= room[lane]
                used[self._pool_of(lane)] += room[lane]
                del self._ready[lane]
        return room

    def add(self, leased: LeasedTask) -> None:
        lane = leased.task.lane
        self.in_flight[lane] += 1
        if host := leased.host:
            limits = host.limits(self._default_limits, leased.run.options)
            self._host_windows[lane] = host_window(limits, host.crawl_delay)

    def remove(self, lane: str) -> None:
        self.in_flight[lane] -= 1
        if not self.in_flight[lane]:
            del self.in_flight[lane]

    def forget(self, lane: str) -> None:
        self._host_windows.pop(lane, None)

    def _window(self, lane: str) -> int:
        window = self._window_of(lane)
        return window and self._host_windows.get(lane, window)


def host_window(limits: HostLimits, crawl_delay: float = 0.0) -> int:
    """About three seconds of a host's pages, so that it never idles and new runs wait little."""
    rate = min(limits.rate or math.inf, 1 / crawl_delay if crawl_delay else math.inf)
    return max(4, math.ceil(min(rate * 3, max(limits.connections * 12, 128), MAX_PER_CLAIM)))
