"""Limits the rate of requests to one host, and slows down when the host refuses them.

A request waits twice. `enter` admits it at the host's rate and gives it a connection slot. Once it
is connected, `wait_to_send` holds it until an interval has passed since the previous one was sent.
So neither a slow handshake nor a stalled process makes two requests reach the server closer
together.

Repeated refusals earn the host a strike. Each strike pauses it and lengthens the interval.
"""

import asyncio
import math
from collections import deque
from collections.abc import Callable

from crawlbeat.domain.execution.failures import ErrorClass, HostPaused, TaskFailure
from crawlbeat.domain.execution.hosts import HostLimits, HostPace

LONGEST_WAITED_PAUSE = 2.0
MAX_BACK_OFF = 30.0
MAX_STRIKES = 6
REFUSALS_PER_STRIKE = 3
SUCCESSES_PER_STRIKE = 5

_MARGIN = 1.025  # room for the network's jitter
_TIMER_SLACK = 0.003  # timers fire late; up to this much is made up for
_LEAD = 1.0  # how long before its turn a request may start to connect
_STRUCK_INTERVAL = 0.02  # the base interval for strikes when no rate is set
_REMEMBERED_PAGES = 1000


class RateLimiter:
    def __init__(self, clock: Callable[[], float]) -> None:
        self.crawl_delay = 0.0
        # Rises with every strike and never falls. Requests that were in flight together share a
        # round, and a round earns at most one strike.
        self.round = 0
        self._clock = clock
        self._limits = HostLimits(rate=0, connections=1)  # of the latest request

        self._begun: deque[tuple[asyncio.Future[None], HostLimits]] = deque()
        self._fresh: deque[tuple[asyncio.Future[None], HostLimits]] = deque()
        self._timer: asyncio.TimerHandle | None = None
        self._in_flight = 0
        self._admitted_at = self._sent_at = -math.inf
        self._turn = asyncio.Lock()
        self._awaiting_turn = 0

        self._paused_until = -math.inf
        self._pause_reason = ""
        self._strikes = self._refusals = self._successes = 0
        self._down = False
        self._unavailable_pages: set[int] = set()

    async def enter(self, limits: HostLimits, begun: bool = False) -> None:
        """Waits for a slot; call `leave` afterwards.

        Redirects of a `begun` fetch go before new fetches.
        """
        admission = asyncio.get_running_loop().create_future()
        (self._begun if begun else self._fresh).append((admission, limits))
        self._admit()
        try:
            await admission
        except asyncio.CancelledError:
            if not admission.cancelled() and admission.exception() is None:
                self._in_flight -= 1
            self._admit()
            raise

    async def wait_to_send(self, limits: HostLimits) -> None:
        """Return at the moment when an admitted request may be written."""
        self._awaiting_turn += 1
        try:
            async with self._turn:
                while True:
                    self.check_pause()
                    due = max(self._sent_at + self._interval(limits), self._paused_until)
                    if (now := self._clock()) >= due:
                        self._sent_at = max(due, now - _TIMER_SLACK)
                        return
                    await asyncio.sleep(due - now)
        finally:
            self._awaiting_turn -= 1

    def leave(self) -> None:
        self._in_flight -= 1
        self._admit()

    def check_pause(self) -> None:
        if self._paused_until - self._clock() > LONGEST_WAITED_PAUSE:
            raise self._paused()

    def answered(self, round_: int) -> None:
        self._refusals = 0
        if self._strikes and round_ == self.round:
            self._successes += 1
            if self._down:
                self._strikes, self._down = 0, False
            elif self._successes % SUCCESSES_PER_STRIKE == 0:
                self._strikes -= 1

    def refused(self, round_: int, url: str, failure: TaskFailure) -> None:
        """Take note of a 429, a 503 or a Retry-After."""
        self._down = False
        if failure.retry_after:
            self._strike(round_, f"the host asked for a pause ({failure})", failure.retry_after)
            return
        if failure.kind is ErrorClass.SERVER:
            # A page that is unavailable again says nothing new about its host.
            if hash(url) in self._unavailable_pages:
                return
            if len(self._unavailable_pages) >= _REMEMBERED_PAGES:
                self._unavailable_pages.clear()
            self._unavailable_pages.add(hash(url))
        self._refusals += 1
        if self._refusals >= REFUSALS_PER_STRIKE:
            self._strike(round_, f"the host keeps answering {failure}")

    def down(self, round_: int, reason: str) -> HostPaused:
        """Take note that nothing can be fetched from the host for now."""
        self._down = True
        self._strike(round_, reason)
        return self._paused()

    def adopt(self, pace: HostPace) -> None:
        if pace.wait > 0:
            self._paused_until = max(self._paused_until, self._clock() + pace.wait)
            if not (pace.strikes and self._strikes and self._pause_reason):
                self._pause_reason = (
                    "the host is paused after refusing requests or being unreachable"
                    if pace.strikes
                    else "the host's rate or Crawl-delay allows no request yet"
                )
        self._strikes = max(self._strikes, min(pace.strikes, MAX_STRIKES))
        self.crawl_delay = max(self.crawl_delay, pace.crawl_delay)

    def pace(self) -> HostPace:
        due = max(self._sent_at + self._interval(self._limits), self._paused_until)
        return HostPace(max(due - self._clock(), 0.0), self._strikes, self.crawl_delay)

    def is_idle(self) -> bool:
        return not (self._in_flight or self._begun or self._fresh or self.pace().wait)

    def _interval(self, limits: HostLimits) -> float:
        interval = 1 / limits.rate if limits.rate else 0.0
        if self._strikes:
            interval = max(interval, _STRUCK_INTERVAL) * (1 + self._strikes)
        return max(interval, self.crawl_delay) * _MARGIN

    def _strike(self, round_: int, reason: str, pause: float = 0.0) -> None:
        if round_ == self.round:
            self.round += 1
            self._strikes = min(self._strikes + 1, MAX_STRIKES)
            self._successes = 0
            pause = pause or min(2.0 ** (self._strikes - 1), MAX_BACK_OFF)
        self._paused_until = max(self._paused_until, self._clock() + pause)
        self._pause_reason = reason
        self._admit()

    def _paused(self) -> HostPaused:
        return HostPaused(max(self._paused_until - self._clock(), 0.0), self._pause_reason)

    def _admit(self) -> None:
        """Admits the requests that are due, and sets a timer for the next."""
        if self._timer:
            self._timer.cancel()
            self._timer = None
        while line := self._begun or self._fresh:
            admission, limits = line[0]
            now = self._clock()
            if admission.cancelled():
                pass
            elif self._paused_until - now > LONGEST_WAITED_PAUSE:
                admission.set_exception(self._paused())
            elif self._in_flight >= limits.connections:
                return
            elif (due := self._admission_due(limits)) > now:
                self._timer = admission.get_loop().call_later(due - now, self._admit)
                return
            else:
                self._admitted_at = max(due, now - _TIMER_SLACK)
                self._in_flight += 1
                self._limits = limits
                admission.set_result(None)
            line.popleft()

    def _admission_due(self, limits: HostLimits) -> float:
        interval = self._interval(limits)
        own_turn = self._sent_at + (self._awaiting_turn + 1) * interval
        return max(self._admitted_at + interval, own_turn - _LEAD, self._paused_until)
