"""A crawled host. One process works it at a time, which is how its limits hold across machines."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from crawlbeat.domain.execution.heartbeat import SET_BACK
from crawlbeat.domain.execution.run import RunOptions


@dataclass(frozen=True, slots=True)
class HostLimits:
    rate: float  # requests a second; 0 lifts the limit
    connections: int


@dataclass(frozen=True, slots=True)
class HostPace:
    """What one worker tells the next about a host when it hands the host over."""

    wait: float = 0.0  # seconds until the next request may start
    strikes: int = 0  # recent 429s, 503s and failed connections; slows the host
    crawl_delay: float = 0.0  # from robots.txt


ONE_RUN = "run-"  # begins the name of a worker that serves a single run
TIME_SLICE_SECONDS = 5.0


@dataclass(slots=True)
class Host:
    name: str
    rate: float | None = None  # an admin's limits; None follows the settings
    connections: int | None = None
    holder: str | None = None
    held_until: datetime | None = None
    wanted_by: str | None = None
    wanted_until: datetime | None = None
    ready_at: datetime | None = None  # no request before this
    pause_reason: str | None = None
    pause_seconds: float = 0.0  # how long the present pause is
    waited: float = 0.0  # the pauses before it, since the last page that was read
    strikes: int = 0
    crawl_delay: float = 0.0
    saved_at: datetime | None = None
    id: int = 0

    def limits(self, default: HostLimits, options: RunOptions | None = None) -> HostLimits:
        rate = default.rate if self.rate is None else self.rate
        connections = self.connections or default.connections
        if options is None:
            return HostLimits(rate, connections)
        rate = rate if options.rate is None else options.rate
        return HostLimits(rate, options.connections or connections)

    def pace(self, now: datetime) -> HostPace:
        wait = (self.ready_at - now).total_seconds() if self.ready_at else 0.0
        return HostPace(max(wait, 0.0), self.strikes, self.crawl_delay)

    def follow_clock(self, now: datetime) -> bool:
        """If the clock was set back, move the times back with it, and say so."""
        if not self.saved_at or (step := self.saved_at - now) <= SET_BACK:
            return False
        self.held_until, self.wanted_until, self.ready_at = (
            moment and moment - step
            for moment in (self.held_until, self.wanted_until, self.ready_at)
        )
        return True

    def is_paused(self, now: datetime) -> bool:
        return bool(self.pause_reason and self.ready_at and self.ready_at > now)

    def take(self, worker: str, now: datetime, lease: timedelta, held_for: float) -> bool:
        """Hold the host for more work, if it is free or already this worker's."""
        rival = self.wanted_by if self.wanted_until and self.wanted_until > now else None
        if self.holder not in (None, worker) and self.held_until and self.held_until > now:
            # A single-run worker cannot fetch the other's pages, so the two share the host.
            if rival in (None, worker) and ONE_RUN in (worker[:4], (self.holder or "")[:4]):
                self.wanted_by, self.wanted_until = worker, now + timedelta(seconds=2)
            return False
        if rival not in (None, worker) and (self.holder != worker or held_for > TIME_SLICE_SECONDS):
            return False
        if self.is_paused(now):
            return False
        self.holder, self.held_until, self.pause_reason = worker, now + lease, None
        if rival == worker:
            self.wanted_by = self.wanted_until = None
        return True

    def release(self, pace: HostPace, now: datetime) -> None:
        self.holder = self.held_until = None
        self.strikes, self.crawl_delay = pace.strikes, pace.crawl_delay
        self.wait(pace.wait, now)

    def pause(self, seconds: float, reason: str, now: datetime) -> None:
        # Pauses are added up, not timed, so that a suspended machine does not count as waiting.
        if not self.is_paused(now):
            self.waited, self.pause_seconds = self.waited + self.pause_seconds, seconds
        self.pause_reason = reason
        self.wait(seconds, now)

    def forget_pauses(self) -> None:
        self.waited = self.pause_seconds = 0.0

    def wait(self, seconds: float, now: datetime) -> None:
        self.ready_at = max(now + timedelta(seconds=seconds), self.ready_at or now)
