"""The leases that a worker holds. A thread renews them, so a busy event loop cannot lose them."""

import time
from collections.abc import Callable
from datetime import datetime

from crawlbeat.application.engine.claiming import WorkerId
from crawlbeat.application.engine.handler import LeasedTask
from crawlbeat.application.unit_of_work import Store, Transaction
from crawlbeat.domain.execution.task import HOST_LANE


class Leases:
    def __init__(self, store: Store, who: WorkerId, on_lost: Callable[[LeasedTask], None]) -> None:
        self._store = store
        self._who = who
        self._on_lost = on_lost
        self._seconds = who.lease.total_seconds()
        # By the wall clock, which also runs while the machine sleeps.
        self._granted_at: dict[LeasedTask, float] = {}
        self.hosts: dict[str, float] = {}  # lanes, and since when (monotonic) they are held
        self._renewed = 0.0
        self._renewed_at: datetime | None = None  # by the database's clock
        self.renewals = 0

    @property
    def check_seconds(self) -> float:
        return min(0.5, self._seconds / 4)

    def add(self, leased: LeasedTask, asked_at: float) -> None:
        self._granted_at[leased] = asked_at

    def remove(self, leased: LeasedTask) -> None:
        self._granted_at.pop(leased, None)

    def may_have_run_out(self, leased: LeasedTask) -> bool:
        return time.time() - self._granted_at[leased] > self._seconds

    def check(self) -> None:
        """Stop work on tasks that were cancelled or given to another worker, and renew the rest."""
        leased_tasks, lanes = list(self._granted_at), list(self.hosts)
        if not leased_tasks and not lanes:
            return
        tokens = {each.task.id: each.task.lease_token for each in leased_tasks}
        now, lost = self._store.read(lambda tx: (tx.now, tx.task_queries.no_longer_leased(tokens)))
        for leased in leased_tasks:
            task = leased.task
            if task.id in lost or task.lease_token != tokens[task.id]:
                self._on_lost(leased)
        # The monotonic clock misses a suspend and a jump of the database's clock.
        moved = abs(now - self._renewed_at).total_seconds() if self._renewed_at else self._seconds
        if max(moved, time.monotonic() - self._renewed) >= self._seconds / 4:
            self._store.write(self._renew, tokens, lanes)
            self._renewed, self._renewed_at = time.monotonic(), now
            self.renewals += 1

    def _renew(self, tx: Transaction, tokens: dict[int, str | None], lanes: list[str]) -> None:
        until = tx.now + self._who.lease
        if lanes:
            tx.hosts.renew([lane.removeprefix(HOST_LANE) for lane in lanes], self._who.name, until)
        tx.tasks.renew(tokens, until)
