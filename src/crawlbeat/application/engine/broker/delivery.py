"""What happens in the database to tasks that go through a broker.

A worker may claim, end or re-arm a task at any moment after it was sent, so each of these writes
only to the tasks that are still as the caller saw them.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import timedelta

from crawlbeat.application.engine.claiming import Claim, WorkerId, lease_tasks, take_hosts
from crawlbeat.application.engine.completion import fail_queued
from crawlbeat.application.unit_of_work import Store, Transaction
from crawlbeat.domain.execution.broker import MAX_REFUSALS, RELAYS, PublishedTask
from crawlbeat.domain.execution.failures import ErrorClass
from crawlbeat.domain.execution.heartbeat import SILENCE
from crawlbeat.domain.execution.task import QUEUED, OutboxStatus, TaskStatus, backoff

BATCH = 2000


def confirm(tx: Transaction, published_tasks: Collection[PublishedTask], lease: timedelta) -> None:
    """The broker has confirmed these, for the first time or as copies."""
    published_tasks = _lock_unchanged(tx, published_tasks)
    # One that was sent before the clock was set back starts afresh.
    first = {
        each.task_id
        for each in published_tasks
        if each.status in QUEUED or each.updated_at > tx.now
    }
    tx.outbox.update_status(first, OutboxStatus.COMPLETED)
    tx.broker.mark_published(first, tx.now + lease)
    copies = [
        published_task for published_task in published_tasks if published_task.task_id not in first
    ]
    tx.broker.expect_by({each.task_id: each.next_expected_by(tx.now, lease) for each in copies})


def note_refusal(tx: Transaction, published_task: PublishedTask, error: str) -> None:
    """The broker takes other messages, but not this task's."""
    if not _lock_unchanged(tx, [published_task]):
        return
    id_ = published_task.task_id
    if published_task.status == TaskStatus.PUBLISHED:
        _rearm(tx, [id_])
    next_try = tx.now + timedelta(seconds=backoff(1, 1))
    if tx.broker.count_refusal(id_, error, next_try) >= MAX_REFUSALS:
        # The broker's own words are for the operator; users see the task's.
        fail_queued(tx, [id_], ErrorClass.EXECUTION, "the broker refused its message")
        tx.outbox.update_status([id_], OutboxStatus.FAILED, error)


def claim_delivered(
    tx: Transaction,
    who: WorkerId,
    delivered: Mapping[str, Collection[int]],
    held_for: Mapping[str, float],
) -> Claim:
    """`delivered` is task ids by lane. Those of a paused or leased host return to the outbox."""
    result = Claim()
    hosts = take_hosts(tx, who, delivered, held_for, result)
    published_tasks = tx.broker.lock([id_ for ids in delivered.values() for id_ in ids])
    published_tasks = [
        each for each in published_tasks if each.task_id in delivered.get(each.lane, ())
    ]
    _rearm(
        tx,
        [
            published_task.task_id
            for published_task in published_tasks
            if published_task.lane in result.refused
        ],
    )
    ours = [
        published_task
        for published_task in published_tasks
        if published_task.lane not in result.refused
    ]
    # The relay may not have recorded the sending yet. Their arrival proves it.
    early = [published_task.task_id for published_task in ours if published_task.status in QUEUED]
    tx.outbox.update_status(early, OutboxStatus.COMPLETED)
    result.leased_tasks = lease_tasks(
        tx, who, [published_task.task_id for published_task in ours], hosts
    )
    return result


def requeue(tx: Transaction, task_ids: Collection[int]) -> None:
    """Put tasks that were sent, and not claimed, into the outbox again. No retry is spent."""
    _rearm(tx, [published_task.task_id for published_task in tx.broker.lock(task_ids)])


@dataclass
class Recall:
    """A worker that reads the outbox itself must not wait for what was sent to a broker."""

    store: Store
    only_run: int | None

    def step(self) -> float:
        if ids := self.store.read(self._stranded):
            self.store.write(requeue, ids[:BATCH])
        return 1

    def _stranded(self, tx: Transaction) -> list[int]:
        published_tasks = tx.broker_queries.published(
            overdue=not self.only_run, run_id=self.only_run
        )
        if published_tasks and not self.only_run:
            live = tx.instance_queries.seen_since(tx.now - SILENCE)
            if any(RELAYS in instance.functions for instance in live):
                return []
        return [published_task.task_id for published_task in published_tasks]


def _lock_unchanged(
    tx: Transaction, published_tasks: Collection[PublishedTask]
) -> list[PublishedTask]:
    seen = {published_task.task_id: published_task for published_task in published_tasks}
    return [
        published_task
        for published_task in tx.broker.lock(seen)
        if published_task == seen[published_task.task_id]
    ]


def _rearm(tx: Transaction, ids: list[int]) -> None:
    if not ids:
        return
    tasks = tx.tasks.lock(ids)
    sent = [task for task in tasks if task.status == TaskStatus.PUBLISHED]
    for task in sent:
        task.status = TaskStatus.WAITING
    # All are saved, so that a relay which has yet to record the sending sees a change.
    tx.tasks.save(tasks)
    tx.outbox.arm([(task, None) for task in sent])
