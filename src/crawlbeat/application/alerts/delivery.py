"""Queues and sends alerts. A delivery has no run, so a dead channel holds none open."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass

from crawlbeat.application import pagination
from crawlbeat.application.accounts.ports import Vault
from crawlbeat.application.catalogue.ports import ChangeFilter
from crawlbeat.application.catalogue.queries import change_page
from crawlbeat.application.engine.handler import Done, LeasedTask, hold_lease
from crawlbeat.application.unit_of_work import Store, Transaction
from crawlbeat.domain.accounts.scope import OwnerScope
from crawlbeat.domain.alerts.channels import ALERT_LANE, Channel
from crawlbeat.domain.alerts.deliveries import ChangeRange, Delivery, MessageText
from crawlbeat.domain.alerts.messages import Message, news_of
from crawlbeat.domain.catalogue.item import ChangeView
from crawlbeat.domain.common.codec import decode, encode
from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure
from crawlbeat.domain.execution.task import Task

# The waits double up to an hour, so these last about two days.
RETRIES = 60


def delivery_task(user_id: int, delivery: Delivery) -> Task:
    lane = f"{ALERT_LANE}{delivery.channel}"
    return Task("alert", lane, "", encode(delivery), max_retries=RETRIES, user_id=user_id)


def queue(tx: Transaction, deliveries: Sequence[Task]) -> None:
    if deliveries:
        for task in deliveries:
            task.priority = int(tx.now.timestamp())
        tx.tasks.save(deliveries)
        tx.outbox.save(deliveries)


@dataclass
class AlertSender:
    store: Store
    vault: Vault
    send: Callable[[str, Message, str | None], Awaitable[None]]

    async def __call__(self, work: LeasedTask) -> Done:
        channel, text = await asyncio.to_thread(self._prepare, work.task)
        if text is None:
            return Done()

        def note(tx: Transaction, error: str | None = None) -> None:
            tx.channels.record_attempt(channel.id, error)

        try:
            url, signing_secret = channel.unsealed(self.vault.unseal)
            key = work.task.idempotency_key
            message = Message(key, text.title, text.body, text.event, text.data)
            await self.send(url, message, signing_secret)
        except TaskFailure as failure:
            await asyncio.to_thread(self.store.write, note, failure.reason)
            # Retry every kind of failure, since someone may repair the channel meanwhile.
            raise TaskFailure(failure.kind, failure.reason, failure.retry_after or 0) from None
        return Done(result="delivered", effect=note)

    def _prepare(self, task: Task) -> tuple[Channel, MessageText | None]:
        delivery = decode(Delivery, task.payload)
        if not (found := self.store.read(lambda tx: tx.channel_queries.find([delivery.channel]))):
            raise TaskFailure(ErrorClass.VALIDATION, "its channel was deleted")
        text = delivery.message
        if text is None and (text := _compose(self.store, OwnerScope(task.user_id), delivery)):
            self.store.write(_keep, task, Delivery(delivery.channel, text))
        return found[delivery.channel], text


def _keep(tx: Transaction, task: Task, delivery: Delivery) -> None:
    """Stores the composed message, so that every later attempt sends the same."""
    hold_lease(tx, task)
    tx.tasks.set_payload(task.id, encode(delivery))


def _compose(store: Store, scope: OwnerScope, delivery: Delivery) -> MessageText | None:
    if not (delivery.changes and (news := news_of(_passing(store, scope, delivery.changes)))):
        return None
    event, title = "changes.found", delivery.title or news.title()
    if delivery.digest:
        event, title = "changes.digest", f"Daily digest of {title}"
    body = delivery.body or news.body() + delivery.footer
    return MessageText(event, title, body, delivery.data | news.data())


def _passing(store: Store, scope: OwnerScope, changes: ChangeRange) -> Iterator[ChangeView]:
    wanted = ChangeFilter(scope, changes.of.seller_id, changes.of.run_id, last_id=changes.last)
    cursor: str | None = pagination.cursor_at(changes.after)
    while cursor:
        page = store.read(change_page, wanted, pagination.MAX_LIMIT, cursor)
        yield from (each for each in page["items"] if any(c.passes(each) for c in changes.criteria))
        cursor = page["next_cursor"]
