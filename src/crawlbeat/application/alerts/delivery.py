"""Queues and sends alerts. A delivery has no run, so a dead channel holds none open."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from crawlbeat.application import pagination
from crawlbeat.application.accounts.ports import Vault
from crawlbeat.application.catalogue.ports import ChangeFilter
from crawlbeat.application.catalogue.queries import change_page
from crawlbeat.application.engine.handler import Done, LeasedTask, hold_lease
from crawlbeat.application.unit_of_work import Store, Transaction
from crawlbeat.domain.accounts.scope import OwnerScope
from crawlbeat.domain.alerts.channels import ALERT_LANE, Channel, Criteria
from crawlbeat.domain.alerts.messages import Message, news_of
from crawlbeat.domain.catalogue.item import ChangeView
from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure
from crawlbeat.domain.execution.task import Task

# The waits double up to an hour, so these last about two days.
RETRIES = 60


def delivery(user_id: int, channel_id: int, **content: Any) -> Task:
    lane, payload = f"{ALERT_LANE}{channel_id}", {"channel": channel_id, **content}
    return Task("alert", lane, "", payload, max_retries=RETRIES, user_id=user_id)


def words(event: str, title: str, body: str, data: dict[str, Any]) -> dict[str, Any]:
    return {"event": event, "title": title, "body": body, "data": data}


def change_range(
    after_id: int, last_id: int, criteria: Iterable[Criteria], **of: int | None
) -> dict[str, Any]:
    """The changes that pass any of the criteria. `of` holds the fields of a ChangeFilter."""
    return {"after": after_id, "last": last_id, "criteria": list(map(asdict, criteria)), "of": of}


def queue(tx: Transaction, deliveries: Sequence[Task]) -> None:
    if deliveries:
        for task in deliveries:
            task.turn = int(tx.now.timestamp())
        tx.tasks.save(deliveries)
        tx.outbox.save(deliveries)


@dataclass
class AlertSender:
    store: Store
    vault: Vault
    send: Callable[[str, Message, str | None], Awaitable[None]]

    async def __call__(self, work: LeasedTask) -> Done:
        channel, message = await asyncio.to_thread(self._prepare, work.task)
        if message is None:
            return Done()

        def note(tx: Transaction, error: str | None = None) -> None:
            tx.channels.note_attempt(channel.id, error)

        try:
            url, signing_secret = channel.unsealed(self.vault.unseal)
            await self.send(url, Message(work.task.idempotency_key, **message), signing_secret)
        except TaskFailure as failure:
            await asyncio.to_thread(self.store.write, note, failure.reason)
            # Whatever the fault, someone may mend it while the retries last.
            raise TaskFailure(failure.kind, failure.reason, failure.retry_after or 0) from None
        return Done(result="delivered", effect=note)

    def _prepare(self, task: Task) -> tuple[Channel, dict[str, Any] | None]:
        channel_id = task.payload["channel"]
        if not (channel := self.store.read(lambda tx: tx.channel_queries.find([channel_id]))):
            raise TaskFailure(ErrorClass.VALIDATION, "its channel was deleted")
        message = task.payload.get("message")
        if message is None and (message := _compose(self.store, task)):
            self.store.write(_keep, task, {"channel": channel_id, "message": message})
        return channel[channel_id], message


def _keep(tx: Transaction, task: Task, payload: dict[str, Any]) -> None:
    """Every later attempt then says the same."""
    hold_lease(tx, task)
    tx.tasks.set_payload(task.id, payload)


def _compose(store: Store, task: Task) -> dict[str, Any] | None:
    payload = task.payload
    if not (news := news_of(_passing(store, OwnerScope(task.user_id), payload["changes"]))):
        return None
    event, title = "changes.found", payload.get("title") or news.title()
    if payload.get("digest"):
        event, title = "changes.digest", f"Daily digest of {title}"
    body = payload.get("body") or news.body() + payload.get("footer", "")
    return words(event, title, body, payload.get("data", {}) | news.data())


def _passing(store: Store, scope: OwnerScope, changes: dict[str, Any]) -> Iterator[ChangeView]:
    criteria = [Criteria(**each) for each in changes["criteria"]]
    seller_id, run_id = changes["of"].get("seller_id"), changes["of"].get("run_id")
    wanted = ChangeFilter(scope, seller_id, run_id, last_id=changes["last"])
    cursor: str | None = pagination.cursor_at(changes["after"])
    while cursor:
        page = store.read(change_page, wanted, pagination.MAX_LIMIT, cursor)
        yield from (each for each in page["items"] if any(c.passes(each) for c in criteria))
        cursor = page["next_cursor"]
