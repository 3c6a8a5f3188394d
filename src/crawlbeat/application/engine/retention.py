"""Deletes history in bounded batches. Unfinished work, items and changes are never touched."""

from dataclasses import dataclass
from datetime import timedelta

from crawlbeat.application.unit_of_work import Store, Transaction

BATCH = 500
# How long a download that began just before its file expired may go on.
LAST_DOWNLOADS = timedelta(hours=1)


@dataclass
class Retention:
    store: Store
    runs: timedelta  # and their failed tasks
    tasks: timedelta  # that succeeded
    outbox: timedelta  # rows whose task succeeded
    # Prune only this workflow. A library process must not apply its limits to a service's history.
    only: str | None = None

    def step(self) -> float:
        return 0.05 if self.store.write(self.prune) else 60

    def prune(self, tx: Transaction) -> int:
        """One batch. Returns how many rows it changed."""
        now, history = tx.now, tx.history
        return (
            history.prune_delivered(now - self.outbox, BATCH)
            or history.prune_successful_tasks(now - min(self.tasks, self.runs), BATCH, self.only)
            or history.prune_runs(now - self.runs, BATCH, self.only)
            or (0 if self.only else history.prune_runless_tasks(now - self.runs, BATCH))
            or tx.exports.prune(now - LAST_DOWNLOADS)
            or tx.rules.prune_orphans()
        )
