"""Manages channels, the destinations of alerts. A URL holds credentials, so it is never shown."""

from collections.abc import Sequence
from typing import Any

from crawlbeat.application import pagination
from crawlbeat.application.accounts import access
from crawlbeat.application.alerts.ports import ChannelKit
from crawlbeat.application.alerts.views import ChannelView, DeliveryView, NewChannel, Trial
from crawlbeat.application.pagination import ResultPage
from crawlbeat.application.ports import Projection
from crawlbeat.application.unit_of_work import Store, Transaction
from crawlbeat.domain.accounts.scope import OwnerScope
from crawlbeat.domain.accounts.users import User
from crawlbeat.domain.alerts.channels import ALERT_LANE, Channel
from crawlbeat.domain.alerts.deliveries import Delivery
from crawlbeat.domain.alerts.messages import Message
from crawlbeat.domain.catalogue.seller import MAX_NAME
from crawlbeat.domain.common.codec import decode
from crawlbeat.domain.common.errors import Conflict
from crawlbeat.domain.common.ids import new_uuid
from crawlbeat.domain.common.text import checked_text
from crawlbeat.domain.common.time import iso, shown_time
from crawlbeat.domain.execution.failures import TaskFailure
from crawlbeat.domain.execution.task import TaskStatus

_ENDINGS = {TaskStatus.SUCCESS: "delivered", TaskStatus.FAILED: "failed"}


def create_channel(tx: Transaction, user: User, kit: ChannelKit, name: str, url: str) -> NewChannel:
    """Creates a channel. It receives nothing until a rule or a notify step names it."""
    channel = Channel(user.id, "", "", "", "", None, tx.now)
    signing_secret = _set_url(channel, kit, url)
    _set_name(tx, channel, name)
    tx.channels.add([channel])
    return _shown_once(tx, channel, signing_secret)


def channel_at(tx: Transaction, user: User, kit: ChannelKit, url: str) -> NewChannel:
    """Returns the user's channel with this URL. If there is none, it creates and names one."""
    kit.check_url(url)
    tx.users.lock([user.id])
    for found in tx.channel_queries.matching(
        OwnerScope(user.id), 1, fingerprint=kit.vault.fingerprint(url)
    ):
        return _shown_once(tx, found, None)
    name = stem = kit.describe_url(url)[: MAX_NAME - 10].strip()
    number = 1
    while tx.channel_queries.matching(OwnerScope(user.id), name=name):
        name = f"{stem} ({(number := number + 1)})"
    return create_channel(tx, user, kit, name, url)


def update_channel(
    tx: Transaction,
    user: User,
    kit: ChannelKit,
    ref: str,
    name: str | None = None,
    url: str | None = None,
) -> NewChannel:
    """Changes the fields that are not None. Waiting messages go to the new URL."""
    channel = lock_channel(tx, user, ref)
    signing_secret = None if url is None else _set_url(channel, kit, url)
    if name is not None:
        _set_name(tx, channel, name)
    tx.channels.save([channel])
    return _shown_once(tx, channel, signing_secret)


def rotate_signing_secret(tx: Transaction, user: User, kit: ChannelKit, ref: str) -> NewChannel:
    channel = lock_channel(tx, user, ref)
    if not channel.sealed_signing_secret:
        raise Conflict("only a webhook has a signing secret", code="NOT_A_WEBHOOK")
    signing_secret = _new_signing_secret(channel, kit)
    tx.channels.save([channel])
    return _shown_once(tx, channel, signing_secret)


def list_channels(
    tx: Transaction, user: User, limit: int = pagination.DEFAULT_LIMIT, cursor: str | None = None
) -> ResultPage[ChannelView]:
    after, scope = pagination.after_id(cursor), access.scope_of(user)
    return pagination.page(
        limit,
        lambda most: tx.channel_queries.matching(scope, most, after),
        lambda found: _views(tx, found),
    )


def read_channel(tx: Transaction, user: User, ref: str) -> ChannelView:
    return _views(tx, [access.channel(tx, user, ref)])[0]


def delete_channel(tx: Transaction, user: User, ref: str) -> None:
    """Deletes the channel and its rules. Its waiting messages are not sent."""
    channel = lock_channel(tx, user, ref)
    tx.rules.delete_of_channel(channel.id)
    tx.channels.delete(channel.id)


def send_test(store: Store, user: User, kit: ChannelKit, ref: str) -> Trial:
    """Sends at once and waits for the answer, so call it outside any event loop."""
    channel = store.read(access.channel, user, ref)
    body = f'Alerts from crawlbeat reach the channel "{channel.name}".'
    message = Message(new_uuid(), "A test from crawlbeat", body, "test", {})
    error = None
    try:
        url, signing_secret = channel.unsealed(kit.vault.unseal)
        kit.send(url, message, signing_secret)
    except TaskFailure as failure:
        error = failure.reason
    store.write(lambda tx: tx.channels.record_attempt(channel.id, error))
    return {"delivered": error is None, "error": error}


def list_deliveries(
    tx: Transaction,
    user: User,
    limit: int = pagination.DEFAULT_LIMIT,
    cursor: str | None = None,
    channel: str | None = None,
) -> ResultPage[DeliveryView]:
    """Lists the alert messages, newest first."""
    lane = f"{ALERT_LANE}{access.channel(tx, user, channel).id}" if channel else None
    return pagination.page(
        limit,
        lambda most: tx.delivery_queries.newest(
            access.scope_of(user), lane, pagination.after_id(cursor), most
        ),
        lambda found: _delivery_views(tx, found),
        lambda delivery: (delivery["id"],),
    )


def lock_channel(tx: Transaction, user: User, ref: str) -> Channel:
    return access.only(tx.channels.lock([access.channel(tx, user, ref).id]), "channel", ref)


def _set_name(tx: Transaction, channel: Channel, name: str) -> None:
    name = checked_text(name, "name", MAX_NAME)
    if name != channel.name and tx.channel_queries.matching(OwnerScope(channel.user_id), name=name):
        raise Conflict(f'a channel is named "{name}" already', code="ALREADY_EXISTS", field="name")
    channel.name = name


def _set_url(channel: Channel, kit: ChannelKit, url: str) -> str | None:
    """Sets the URL. Returns a new signing secret if the channel has just become a webhook."""
    kit.check_url(url)
    channel.sealed_url, channel.fingerprint = kit.vault.seal(url), kit.vault.fingerprint(url)
    channel.description, channel.error = kit.describe_url(url), None
    if not kit.is_webhook(url):
        channel.sealed_signing_secret = None
    elif not channel.sealed_signing_secret:
        return _new_signing_secret(channel, kit)
    return None


def _new_signing_secret(channel: Channel, kit: ChannelKit) -> str:
    signing_secret = kit.new_signing_secret()
    channel.sealed_signing_secret = kit.vault.seal(signing_secret)
    return signing_secret


def _shown_once(tx: Transaction, channel: Channel, signing_secret: str | None) -> NewChannel:
    return {**_views(tx, [channel])[0], "signing_secret": signing_secret}


def _views(tx: Transaction, found: Sequence[Channel]) -> list[ChannelView]:
    users = tx.directory.labels(users=[each.user_id for each in found])["users"]
    return [
        {
            "id": channel.uuid,
            "user_id": users[channel.user_id].uuid,
            "name": channel.name,
            "description": channel.description,
            "is_webhook": channel.sealed_signing_secret is not None,
            "state": "failing" if channel.error else "ok" if channel.last_success_at else "new",
            "error": channel.error,
            "last_success_at": shown_time(channel.last_success_at),
            "last_failure_at": shown_time(channel.last_failure_at),
            "created_at": iso(channel.created_at),
        }
        for channel in found
    ]


def _delivery_views(tx: Transaction, found: Sequence[Projection]) -> list[DeliveryView]:
    deliveries = [decode(Delivery, task["payload"]) for task in found]
    channels = tx.channel_queries.find({each.channel for each in deliveries})
    views: list[DeliveryView] = []
    for task, delivery in zip(found, deliveries, strict=True):
        channel = channels.get(delivery.channel)
        status: Any = _ENDINGS.get(task["status"], "retrying" if task["retry_count"] else "waiting")
        views.append(
            {
                "id": task["crawl_task_id"],
                "channel_id": channel.uuid if channel else None,
                "channel": channel.name if channel else None,
                "title": delivery.message.title if delivery.message else None,
                "status": status,
                "retry_count": task["retry_count"],
                "error": task["error"],
                "created_at": iso(task["created_at"]),
                "updated_at": iso(task["updated_at"]),
            }
        )
    return views
