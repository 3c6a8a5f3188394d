"""What the relay sends next. The queue stays short, so that no lane waits behind another."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from crawlbeat.application.engine.lanes import MAX_IN_FLIGHT, host_window
from crawlbeat.application.unit_of_work import Transaction
from crawlbeat.domain.execution.broker import CONSUMES, RELAYS, SERVES_RUN, Load, PublishedTask
from crawlbeat.domain.execution.heartbeat import HEARTBEAT, SILENCE
from crawlbeat.domain.execution.hosts import ONE_RUN, Host, HostLimits
from crawlbeat.domain.execution.task import HOST_LANE, JOB_LANE, QUEUED, STEP_LANE

Batch = list[PublishedTask]  # of one lane, in one message

MAX_PER_LANE = 64  # sent and unfinished, for each worker; a host's lane has its window instead
BATCH = 16
MAX_PER_PASS = 2000
_EMPTY_LANE_INTERVAL = timedelta(seconds=0.25)
# A host's batch is three seconds of work. After this long, do not wait for its slowest pages.
_STRAGGLING = timedelta(seconds=4)
_LEASED_HOST_INTERVAL = timedelta(seconds=0.5)
_LONG_AGO = datetime.fromisoformat("2000-01-01T00:00Z")


@dataclass(frozen=True)
class Fleet:
    """The other processes, as one relay sees them in the heartbeats."""

    me: str
    relays: list[str]
    workers: list[list[str]]  # the functions of each
    foreground_runs: set[int]

    @classmethod
    def seen_by(cls, tx: Transaction, me: str) -> Fleet:
        live = tx.instance_queries.seen_since(tx.now - SILENCE)
        # A silent relay loses its lanes early. At worst, a batch is sent twice.
        recent = [each for each in live if each.seen_at >= tx.now - 2 * HEARTBEAT]
        said = [word for each in live for word in each.functions]
        return cls(
            me,
            sorted({me, *(each.name for each in recent if RELAYS in each.functions)}),
            [each.functions for each in live if CONSUMES in each.functions],
            {int(word.removeprefix(SERVES_RUN)) for word in said if word.startswith(SERVES_RUN)},
        )

    def is_mine(self, lane: str) -> bool:
        """The relays share out the lanes by hash, which needs no leader and no lock."""
        return self.relays[zlib.crc32(lane.encode()) % len(self.relays)] == self.me

    def workers_for(self, lane: str) -> int:
        return sum(lane in each or not lane.startswith(STEP_LANE) for each in self.workers)


class Dispatcher:
    def __init__(self, limits: HostLimits) -> None:
        self._limits = limits
        self._looked_at: dict[str, datetime] = {}
        self._found_empty: set[str] = set()
        self.is_busy = False  # some task waits for room in its lane

    def wake(self, lane: str) -> None:
        self._found_empty.discard(lane)

    def next_batches(self, tx: Transaction, fleet: Fleet) -> list[Batch]:
        pending = tx.outbox_queries.lanes()
        lanes = [lane for lane in pending if not lane.startswith(JOB_LANE) and fleet.is_mine(lane)]
        # A time ahead of now means that the clock was set back.
        looked = {lane: self._looked_at.get(lane, _LONG_AGO) for lane in lanes}
        self._looked_at = {lane: at if at <= tx.now else _LONG_AGO for lane, at in looked.items()}
        self._found_empty.intersection_update(lanes)
        loads = tx.broker_queries.loads() if lanes else {}
        self.is_busy = bool(loads and fleet.workers)
        names = [lane.removeprefix(HOST_LANE) for lane in lanes if lane.startswith(HOST_LANE)]
        hosts = {HOST_LANE + host.name: host for host in _hosts_named(tx, names)}
        pages = sum(load.total for lane, load in loads.items() if lane.startswith(HOST_LANE))
        # Half of what the workers can hold, so that pages leave room for the other lanes.
        room_for_pages = max(1, len(fleet.workers)) * MAX_IN_FLIGHT // 2 - pages
        batches: list[Batch] = []
        count = 0
        for lane in sorted(lanes, key=self._looked_at.__getitem__):
            if count >= MAX_PER_PASS:
                break
            if lane in self._found_empty and tx.now - self._looked_at[lane] < _EMPTY_LANE_INTERVAL:
                continue
            load = loads.get(lane) or Load()
            if not lane.startswith(HOST_LANE):
                batch = self._head(tx, fleet, lane, _room(fleet, lane, load))
                batches += [batch[at : at + BATCH] for at in range(0, len(batch), BATCH)]
            elif room_for_pages > 0:
                host = hosts.get(lane) or Host(lane.removeprefix(HOST_LANE))
                batch = self._pages(tx, fleet, host, load)
                batches += [batch] if batch else []
                room_for_pages -= len(batch)
            else:
                continue
            count += len(batch)
        return batches

    def _pages(self, tx: Transaction, fleet: Fleet, host: Host, load: Load) -> Batch:
        """A host gets its next batch when the last one's worker has released it."""
        lane, now = HOST_LANE + host.name, tx.now
        if load.published or host.is_paused(now):
            return []
        holder = host.holder if host.held_until and host.held_until > now else None
        is_wanted = bool(host.wanted_until and host.wanted_until > now)
        in_flight = 0 if (holder or "").startswith(ONE_RUN) else load.running
        if holder or is_wanted or in_flight:
            # The host is leased, so this batch may bounce; throttle.
            if now - self._looked_at[lane] < _LEASED_HOST_INTERVAL:
                return []
            if in_flight and load.since and abs(now - load.since) < _STRAGGLING:
                return []
        if not (first := self._head(tx, fleet, lane, 1)):
            return []
        runs = tx.run_queries.find([first[0].run_id or 0])
        limits = host.limits(self._limits, runs[0].options if runs else None)
        window = host_window(limits, host.crawl_delay)
        return self._head(tx, fleet, lane, window - in_flight if in_flight <= window / 2 else 0)

    def _head(self, tx: Transaction, fleet: Fleet, lane: str, limit: int) -> Batch:
        if limit <= 0:
            return []
        batch = tx.broker_queries.head(lane, limit, fleet.foreground_runs)
        self._looked_at[lane] = tx.now
        if batch:
            self._found_empty.discard(lane)
        else:
            self._found_empty.add(lane)
        return [each for each in batch if each.status in QUEUED]


def _room(fleet: Fleet, lane: str, load: Load) -> int:
    # A step that no worker has stays in the outbox, where it fails in the end as unclaimed.
    at_least = 0 if lane.startswith(STEP_LANE) else 1
    return min(max(at_least, fleet.workers_for(lane)) * MAX_PER_LANE - load.total, MAX_PER_PASS)


def _hosts_named(tx: Transaction, names: list[str]) -> Iterator[Host]:
    for start in range(0, len(names), MAX_PER_PASS):
        yield from tx.status.hosts_named(names[start : start + MAX_PER_PASS])
