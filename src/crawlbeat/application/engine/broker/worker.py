"""The worker behind a broker: it claims the tasks that were delivered to it, and no others."""

import time
from collections.abc import Collection
from contextlib import suppress
from itertools import islice

from crawlbeat.application.engine.broker.delivery import BATCH, claim_delivered, requeue
from crawlbeat.application.engine.claiming import Claim
from crawlbeat.application.engine.worker import Worker
from crawlbeat.domain.common.errors import Unavailable

# A task that finds no room for this long is requeued, since another worker may have room.
KEPT_SECONDS = 2.0


class ReceivingWorker(Worker):
    """Until it is claimed a delivered task stays PUBLISHED, so a crash here loses nothing."""

    _delivered: dict[str, dict[int, float]]  # by lane: task ids, and when each came

    async def run(self) -> None:
        self._delivered = {}
        await super().run()

    @property
    def is_receiving(self) -> bool:
        return self._loop is not None and self._grace is None

    def deliver(self, lane: str, task_ids: list[int]) -> None:
        """From any thread."""
        if self.is_receiving:
            self._soon(self._receive, lane, task_ids)
        else:
            with suppress(Unavailable):  # then the relay sends them again
                self._store.write(requeue, task_ids)

    def _receive(self, lane: str, task_ids: list[int]) -> None:
        self._delivered[lane] = self._delivered.get(lane, {}) | dict.fromkeys(
            task_ids, time.monotonic()
        )
        self._lanes.mark_ready(lane)
        self._wake.set()

    async def _lanes_with_work(self) -> list[str]:
        await self._give_back(time.monotonic() - KEPT_SECONDS)
        return list(self._delivered)

    async def _take(self, room: dict[str, int], held_for: dict[str, float]) -> Claim:
        wanted = {
            lane: self._forget(lane, list(islice(self._delivered[lane], limit)))
            for lane, limit in room.items()
            if lane in self._delivered
        }
        if not wanted:
            return Claim()
        try:
            result: Claim = await self._off_loop(
                self._store.write, claim_delivered, self._who, wanted, held_for
            )
        except Unavailable:
            for lane, ids in wanted.items():
                self._delivered.setdefault(lane, {}).update(dict.fromkeys(ids, time.monotonic()))
            raise
        for lane in wanted.keys() & self._delivered.keys():
            self._lanes.mark_ready(lane)
        result.refused.clear()  # those have gone back, and the relay knows when to try again
        return result

    async def _finish_or_hand_back(self) -> None:
        with suppress(Unavailable):
            await self._give_back(time.monotonic())
        await super()._finish_or_hand_back()

    async def _give_back(self, came_before: float) -> None:
        ids: list[int] = []
        for lane, tasks in list(self._delivered.items()):
            ids += self._forget(lane, [id_ for id_, at in tasks.items() if at <= came_before])
        for start in range(0, len(ids), BATCH):
            await self._off_loop(self._store.write, requeue, ids[start : start + BATCH])

    def _forget(self, lane: str, ids: Collection[int]) -> set[int]:
        for id_ in ids:
            del self._delivered[lane][id_]
        if not self._delivered[lane]:
            del self._delivered[lane]
        return set(ids)
