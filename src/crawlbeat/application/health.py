"""Checks the service's health, and describes each problem in a sentence."""

from collections.abc import Iterator
from datetime import timedelta
from typing import TypedDict

from crawlbeat.application.accounts import access
from crawlbeat.application.crawling.capacity import capacity_warnings
from crawlbeat.application.schedules.views import LATE
from crawlbeat.application.unit_of_work import Transaction
from crawlbeat.domain.accounts.scope import OwnerScope
from crawlbeat.domain.accounts.users import User
from crawlbeat.domain.common.text import counted
from crawlbeat.domain.common.time import Time, iso
from crawlbeat.domain.execution.broker import RELAYS
from crawlbeat.domain.execution.heartbeat import SILENCE
from crawlbeat.domain.execution.task import OutboxStatus

OLD_OUTBOX = timedelta(minutes=5)
_MAX_PER_KIND = 10


def health(tx: Transaction, user: User, *, host_rate: float) -> Health:
    """A non-admin sees only service-wide problems and those of their own records and hosts."""
    scope = access.scope_of(user)
    live = tx.instance_queries.seen_since(tx.now - SILENCE)
    roles = {role for instance in live for role in instance.roles}
    problems = []
    if "scheduler" not in roles:
        problems.append("No scheduler is running, so nothing fires. Start crawlbeat serve.")
    if "worker" not in roles:
        command = "worker" if "relay" in roles else "serve"
        problems.append(f"No worker is running, so tasks wait. Start crawlbeat {command}.")
    relays = [instance for instance in live if "relay" in instance.roles]
    if relays and not any(RELAYS in instance.functions for instance in relays):
        problems.append("The broker cannot be reached, so tasks wait in the outbox.")
    if scope.is_all:
        problems += _outbox_problems(tx)
    problems += _schedule_problems(tx, scope)
    for channel in tx.channel_queries.failing(scope, _MAX_PER_KIND):
        reason = (channel.error or "").rstrip(".")
        problems.append(f'Alerts do not reach the channel "{channel.name}": {reason}.')
    for host in tx.status.paused_hosts(scope, _MAX_PER_KIND):
        problems.append(f"{host.name} is paused: {(host.pause_reason or '').rstrip('.')}.")
    problems += list(capacity_warnings(tx, host_rate, scope).values())[:_MAX_PER_KIND]
    return {
        "ok": not problems,
        "problems": problems,
        "instances": [
            {"name": each.name, "roles": each.roles, "up_since": iso(each.up_since)}
            for each in live
            if scope.is_all
        ],
    }


def missing_roles(tx: Transaction) -> set[str]:
    """Returns which of the scheduler and worker roles no live instance has."""
    live = tx.instance_queries.seen_since(tx.now - SILENCE)
    return {"scheduler", "worker"}.difference(*(instance.roles for instance in live))


def _outbox_problems(tx: Transaction) -> Iterator[str]:
    # Leave out pages that wait for their host's rate limit, which is normal.
    since = tx.status.outbox_ready_since(paced=False)
    if since and tx.now - since > OLD_OUTBOX:
        minutes = counted((tx.now - since) // timedelta(minutes=1), "minute")
        yield f"A task has waited {minutes} for a worker to take it."
    if failed := tx.status.outbox_count(OutboxStatus.FAILED):
        tasks = counted(failed, "task")
        yield f"{tasks} could not be handed to a worker. Run crawlbeat tasks resend."


def _schedule_problems(tx: Transaction, scope: OwnerScope) -> Iterator[str]:
    if late := tx.status.late_schedules(scope, tx.now - LATE):
        yield f"{counted(late, 'schedule')} {'is' if late == 1 else 'are'} over a minute late."
    for schedule in tx.status.broken_schedules(scope, _MAX_PER_KIND):
        reason = schedule.error or schedule.paused_reason or ""
        yield f'The schedule "{schedule.name}" has stopped: {reason.rstrip(".")}.'


class InstanceView(TypedDict):
    name: str
    roles: list[str]
    up_since: Time


class Health(TypedDict):
    ok: bool
    problems: list[str]
    instances: list[InstanceView]
