"""Sends tasks from the outbox to the broker. No transaction is open while it sends."""

import logging
import time
from collections import defaultdict
from datetime import datetime, timedelta

from crawlbeat.application.engine.broker import delivery
from crawlbeat.application.engine.broker.dispatch import (
    BATCH,
    MAX_PER_PASS,
    Batch,
    Dispatcher,
    Fleet,
)
from crawlbeat.application.engine.broker.ports import Broker
from crawlbeat.application.engine.lanes import MAX_PER_CLAIM
from crawlbeat.application.unit_of_work import SCHEDULES_CHANGED, Store, Transaction
from crawlbeat.domain.common.errors import Unavailable
from crawlbeat.domain.execution.broker import COMMON_QUEUE, RELAYS, PublishedTask, queue_of
from crawlbeat.domain.execution.hosts import HostLimits
from crawlbeat.domain.execution.task import HOST_LANE, JOB_LANE, STEP_LANE, backoff

log = logging.getLogger(__name__)

# Workers are other processes and cannot signal, so while they work the relay looks often.
BUSY_POLL_SECONDS = 0.025
POLL_SECONDS = 0.1
LONGEST_BACKOFF_SECONDS = 5.0
_LONGEST_PASS_SECONDS = 1.0
_OVERDUE_CHECK = timedelta(seconds=0.5)


class _Outage(Exception):
    pass


class Relay:
    def __init__(
        self, store: Store, broker: Broker, name: str, lease: timedelta, limits: HostLimits
    ) -> None:
        self._store = store
        self._broker = broker
        self._name = name
        self._lease = lease
        self._dispatcher = Dispatcher(limits)
        self._checked_at: datetime | None = None
        self._outages = 0  # failed passes in a row

    def functions(self) -> list[str]:
        """For the heartbeat. While it cannot reach the broker, other relays take its lanes."""
        return [] if self._outages else [RELAYS]

    def wakes_on(self, signal: str) -> bool:
        self._dispatcher.wake(signal)
        return not (self._outages or signal == SCHEDULES_CHANGED or signal.startswith(JOB_LANE))

    def step(self) -> float:
        began = time.monotonic()
        try:
            if self._outages:
                self._probe()
                self._outages = 0
                log.info("the broker is back")
            fleet, batches, now, overdue = self._store.read(self._look)
            looked_for = time.monotonic() - began
            self._send(batches + self._lost(fleet, overdue, now))
        except _Outage as error:
            self._outages += 1
            log.warning("tasks wait in the outbox: %s", error)
            return min(backoff(self._outages, 0.25), LONGEST_BACKOFF_SECONDS)
        if batches:
            return 0.005
        # With very many lanes a pass is slow, so sleep longer to leave CPU for other work.
        return max(BUSY_POLL_SECONDS if self._dispatcher.is_busy else POLL_SECONDS, looked_for * 2)

    def _look(self, tx: Transaction) -> tuple[Fleet, list[Batch], datetime, list[PublishedTask]]:
        fleet, overdue = Fleet.seen_by(tx, self._name), []
        if not self._checked_at or abs(tx.now - self._checked_at) >= _OVERDUE_CHECK:
            self._checked_at = tx.now
            overdue = tx.broker_queries.published(overdue=True)
        mine = [published_task for published_task in overdue if fleet.is_mine(published_task.lane)]
        return fleet, self._dispatcher.next_batches(tx, fleet), tx.now, mine

    def _lost(self, fleet: Fleet, overdue: list[PublishedTask], now: datetime) -> list[Batch]:
        """If a queue is empty and nobody has claimed its task, the broker has lost that task."""
        by_lane = defaultdict(list)
        for published_task in overdue:
            by_lane[published_task.lane].append(published_task)
        backlogs: dict[str, int] = {}
        batches: list[Batch] = []
        for lane, published_tasks in by_lane.items():
            if not fleet.workers_for(lane):
                if lane.startswith(STEP_LANE):  # only in the outbox can it fail as unclaimed
                    ids = [
                        published_task.task_id for published_task in published_tasks[:MAX_PER_PASS]
                    ]
                    self._store.write(delivery.requeue, ids)
                continue
            if (queue := queue_of(lane)) not in backlogs:
                backlogs[queue] = self._backlog(queue)
            if backlogs[queue]:
                published_tasks = [
                    published_task
                    for published_task in published_tasks
                    if published_task.is_long_overdue(now)
                ]
            size = MAX_PER_CLAIM if lane.startswith(HOST_LANE) else BATCH
            batches += [
                published_tasks[at : at + size] for at in range(0, len(published_tasks), size)
            ]
        return batches

    def _send(self, batches: list[Batch]) -> None:
        """What does not fit into this pass is found again by the next."""
        confirmed: list[PublishedTask] = []
        until = time.monotonic() + _LONGEST_PASS_SECONDS
        try:
            for batch in batches:
                if time.monotonic() > until or len(confirmed) > MAX_PER_PASS:
                    break
                self._publish(batch, confirmed)
        finally:
            if confirmed:
                self._store.write(delivery.confirm, confirmed, self._lease)

    def _publish(
        self, batch: Batch, confirmed: list[PublishedTask], *, probed: bool = False
    ) -> None:
        """A message is at fault only if the broker takes an empty one before and after it."""
        try:
            self._broker.publish(
                batch[0].lane, [published_task.task_id for published_task in batch]
            )
        except Unavailable as error:
            self._probe()
            if not probed:
                self._publish(batch, confirmed, probed=True)
            elif half := len(batch) // 2:
                self._publish(batch[:half], confirmed, probed=True)
                self._publish(batch[half:], confirmed, probed=True)
            else:
                log.error("the broker refused a task of %s: %s", batch[0].lane, error)
                self._store.write(delivery.note_refusal, batch[0], error.message)
        else:
            confirmed += batch

    def _probe(self) -> None:
        try:
            self._broker.publish("", [])
        except Unavailable as error:
            raise _Outage(error.message) from error

    def _backlog(self, queue: str) -> int:
        try:
            return self._broker.backlog(queue)
        except Unavailable as error:
            if queue == COMMON_QUEUE:
                raise _Outage(error.message) from error
            return 0  # the next send shows whether the queue or the broker is down
