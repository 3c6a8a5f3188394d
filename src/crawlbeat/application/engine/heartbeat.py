"""Writes this process's heartbeat. Schedulers use it to tell a backlog from downtime."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

from crawlbeat.application.unit_of_work import Store, Transaction
from crawlbeat.domain.execution.heartbeat import HEARTBEAT, SILENCE, Instance

_FORGET_AFTER = SILENCE * 40


class Heartbeat:
    def __init__(
        self, store: Store, name: str, roles: list[str], functions: Callable[[], list[str]] = list
    ) -> None:
        self._store = store
        self._functions = functions
        now = store.read(lambda tx: tx.now)
        self._instance = Instance(name, roles, [], now, now)
        self._watched_since = now

    def beat(self) -> None:
        self._instance, self._watched_since = self._store.write(self._beat)

    def leave(self) -> None:
        name = self._instance.name
        self._store.write(lambda tx: tx.instances.forget(name, tx.now - _FORGET_AFTER))

    def up_since(self, now: datetime) -> datetime:
        """Since when this process has been running without a break."""
        return self._instance.up_since if self._instance.was_watching(now) else now

    def watched_since(self, now: datetime) -> datetime:
        """Since when some scheduler has been running without a break."""
        return self._watched_since if self._instance.was_watching(now) else now

    def _beat(self, tx: Transaction) -> tuple[Instance, datetime]:
        instance = replace(self._instance, functions=self._functions())
        since = self.watched_since(tx.now)
        instance.beat(tx.now)
        tx.instances.save(instance)
        # A scheduler that stopped before this process began left a gap, so it does not count.
        for other in tx.instance_queries.seen_since(instance.up_since - HEARTBEAT):
            if "scheduler" in other.roles:
                since = min(since, other.up_since)
        return instance, since
