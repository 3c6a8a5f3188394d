"""What happens in the database to tasks that go through a broker.

A worker may claim, end or re-arm a task at any moment after it was sent, so each of these writes
only to the tasks that are still as the caller saw them.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import timedelta

from crawlbeat.application.engine.claiming import Claim, Claimant, lease_tasks, take_hosts
from crawlbeat.application.engine.completion import fail_queued
from crawlbeat.application.unit_of_work import Store, Transaction
from crawlbeat.domain.execution.broker import MAX_REFUSALS, RELAYS, Parcel
from crawlbeat.domain.execution.failures import ErrorClass
from crawlbeat.domain.execution.heartbeat import SILENCE
from crawlbeat.domain.execution.task import QUEUED, OutboxStatus, TaskStatus, backoff

BATCH = 2000


def confirm(tx: Transaction, parcels: Collection[Parcel], lease: timedelta) -> None:
    """The broker has confirmed these, for the first time or as copies."""
    parcels = _lock_unchanged(tx, parcels)
    # One that was sent before the clock was set back starts afresh.
    first = {each.task_id for each in parcels if each.status in QUEUED or each.updated_at > tx.now}
    tx.outbox.update_status(first, OutboxStatus.COMPLETED)
    tx.parcels.mark_published(first, tx.now + lease)
    copies = [parcel for parcel in parcels if parcel.task_id not in first]
    tx.parcels.expect_by({each.task_id: each.next_expected_by(tx.now, lease) for each in copies})


def note_refusal(tx: Transaction, parcel: Parcel, error: str) -> None:
    """The broker takes other messages, but not this task's."""
    if not _lock_unchanged(tx, [parcel]):
        return
    id_ = parcel.task_id
    if parcel.status == TaskStatus.PUBLISHED:
        _rearm(tx, [id_])
    next_try = tx.now + timedelta(seconds=backoff(1, 1))
    if tx.parcels.count_refusal(id_, error, next_try) >= MAX_REFUSALS:
        # The broker's own words are for the operator; users see the task's.
        fail_queued(tx, [id_], ErrorClass.EXECUTION, "the broker refused its message")
        tx.outbox.update_status([id_], OutboxStatus.FAILED, error)


def claim_delivered(
    tx: Transaction,
    who: Claimant,
    delivered: Mapping[str, Collection[int]],
    held_for: Mapping[str, float],
) -> Claim:
    """`delivered` is task ids by lane. Those whose host is not to be had go back to the outbox."""
    result = Claim()
    hosts = take_hosts(tx, who, delivered, held_for, result)
    parcels = tx.parcels.lock([id_ for ids in delivered.values() for id_ in ids])
    parcels = [each for each in parcels if each.task_id in delivered.get(each.lane, ())]
    _rearm(tx, [parcel.task_id for parcel in parcels if parcel.lane in result.refused])
    ours = [parcel for parcel in parcels if parcel.lane not in result.refused]
    # That they arrived is the broker's confirmation, if the relay has not yet recorded it.
    early = [parcel.task_id for parcel in ours if parcel.status in QUEUED]
    tx.outbox.update_status(early, OutboxStatus.COMPLETED)
    result.assignments = lease_tasks(tx, who, [parcel.task_id for parcel in ours], hosts)
    return result


def give_back(tx: Transaction, task_ids: Collection[int]) -> None:
    """Put tasks that were sent, and not claimed, into the outbox again. No retry is spent."""
    _rearm(tx, [parcel.task_id for parcel in tx.parcels.lock(task_ids)])


@dataclass
class Recall:
    """A worker that reads the outbox itself must not wait for what was sent to a broker."""

    store: Store
    only_run: int | None

    def step(self) -> float:
        if ids := self.store.read(self._stranded):
            self.store.write(give_back, ids[:BATCH])
        return 1

    def _stranded(self, tx: Transaction) -> list[int]:
        parcels = tx.parcel_queries.published(overdue=not self.only_run, run_id=self.only_run)
        if parcels and not self.only_run:
            live = tx.instances.seen_since(tx.now - SILENCE)
            if any(RELAYS in instance.functions for instance in live):
                return []
        return [parcel.task_id for parcel in parcels]


def _lock_unchanged(tx: Transaction, parcels: Collection[Parcel]) -> list[Parcel]:
    seen = {parcel.task_id: parcel for parcel in parcels}
    return [parcel for parcel in tx.parcels.lock(seen) if parcel == seen[parcel.task_id]]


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
