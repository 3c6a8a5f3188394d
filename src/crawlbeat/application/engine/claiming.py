"""Leases tasks to a worker. Without a broker, they come straight from the outbox."""

import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import timedelta

from crawlbeat.application.engine.handler import LeasedTask
from crawlbeat.application.unit_of_work import Transaction
from crawlbeat.domain.common.ids import new_uuid
from crawlbeat.domain.execution.hosts import Host, HostPace
from crawlbeat.domain.execution.task import CLAIMABLE, HOST_LANE, OutboxStatus


@dataclass(frozen=True, slots=True)
class WorkerId:
    name: str
    lease: timedelta
    only_run: int | None = None


@dataclass(slots=True)
class Claim:
    leased_tasks: list[LeasedTask] = field(default_factory=list)
    taken: dict[str, HostPace] = field(default_factory=dict)  # by lane
    refused: set[str] = field(default_factory=set)  # lanes whose host is paused or another's


def claim(
    tx: Transaction, who: WorkerId, room: Mapping[str, int], held_for: Mapping[str, float]
) -> Claim:
    """Up to `room` tasks from the head of each lane."""
    result = Claim()
    hosts = take_hosts(tx, who, room, held_for, result)
    ids = [
        id_
        for lane, limit in room.items()
        if lane not in result.refused
        for id_ in tx.outbox.lock_ready(lane, limit, who.only_run)
    ]
    tx.outbox.update_status(ids, OutboxStatus.COMPLETED)
    result.leased_tasks = lease_tasks(tx, who, ids, hosts)
    return result


def take_hosts(
    tx: Transaction,
    who: WorkerId,
    lanes: Collection[str],
    held_for: Mapping[str, float],
    result: Claim,
) -> dict[str, Host]:
    names = [lane.removeprefix(HOST_LANE) for lane in lanes if lane.startswith(HOST_LANE)]
    hosts = {HOST_LANE + host.name: host for host in (tx.hosts.lock(names) if names else ())}
    changed = []
    for lane, host in hosts.items():
        before = host.held_until, host.wanted_until
        if host.take(who.name, tx.now, who.lease, held_for.get(lane, 0.0)):
            result.taken[lane] = host.pace(tx.now)
        else:
            result.refused.add(lane)
        if before != (host.held_until, host.wanted_until):
            changed.append(host)
    tx.hosts.save(changed)
    return hosts


def lease_tasks(
    tx: Transaction, who: WorkerId, ids: list[int], hosts: Mapping[str, Host]
) -> list[LeasedTask]:
    """Skips the tasks that were claimed or ended meanwhile. The rest come in priority order."""
    tasks = [task for task in (tx.tasks.lock(ids) if ids else ()) if task.status in CLAIMABLE]
    if not tasks:
        return []
    tasks.sort(key=lambda task: task.priority)
    tx.tasks.lease(tasks, new_uuid(), tx.now + who.lease)
    contexts = {
        run.id: (run, tx.definitions.workflow(run.definition_id))
        for run in tx.run_queries.find({task.run_id for task in tasks if task.run_id})
    }
    offset = tx.now.timestamp() - time.time()
    leased_tasks = [
        LeasedTask(task, offset, contexts.get(task.run_id or 0), hosts.get(task.lane))
        for task in tasks
    ]
    for hook in tx.hooks.on_tasks_leased:
        hook(tx, leased_tasks)
    return leased_tasks


def release_hosts(tx: Transaction, who: WorkerId, paces: Mapping[str, HostPace]) -> None:
    """`paces` is keyed by host name."""
    held = [host for host in tx.hosts.lock(paces) if host.holder == who.name]
    for host in held:
        host.release(paces[host.name], tx.now)
    tx.hosts.save(held)
