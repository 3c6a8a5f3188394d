"""Routes for channels, alert rules and deliveries."""

from fastapi import APIRouter
from pydantic import Field

from crawlbeat.application.alerts import alert_rules, channels
from crawlbeat.application.alerts.ports import ChannelKit
from crawlbeat.application.alerts.views import (
    ChannelView,
    DeliveryView,
    NewChannel,
    RuleView,
    Trial,
)
from crawlbeat.application.pagination import DEFAULT_LIMIT, ResultPage
from crawlbeat.bootstrap import channel_kit
from crawlbeat.domain.workflows.model import ChangeKind
from crawlbeat.entrypoints.api.dependencies import Bearer, Body, Caller, Cursor, Limit, examples

router = APIRouter(tags=["alerts"])


class ChannelEdit(Body):
    """Fields that are left out stay as they are."""

    model_config = examples({"name": "buyers"})
    shown = NewChannel.__annotations__.keys()

    name: str | None = None
    url: str | None = None


class ChannelDraft(Body):
    """The URL is a webhook's, or an Apprise URL. It is never shown again."""

    model_config = examples({"name": "team", "url": "https://erp.example/hooks/prices"})

    name: str
    url: str


class RuleDraft(Body):
    """Without a seller it covers all. With `digest_at` it gives one message a day."""

    model_config = examples({"channel_id": "team", "min_drop_percent": 5})

    channel_id: str
    seller_id: str | None = None
    kinds: list[ChangeKind] = Field(default_factory=list)
    min_drop_percent: float | None = None
    price_below: float | None = None
    digest_at: str | None = None
    timezone: str = "UTC"
    on_changes: bool = True
    on_broken: bool = True


@router.post("/channels", status_code=201)
async def create_channel(caller: Caller, body: ChannelDraft) -> NewChannel:
    """A webhook's signing secret is shown this once."""
    return await caller.write(channels.create_channel, _kit(caller), body.name, body.url)


@router.get("/channels")
async def list_channels(
    caller: Caller, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None
) -> ResultPage[ChannelView]:
    return await caller.read(channels.list_channels, limit, cursor)


@router.get("/channels/{id}")
async def read_channel(caller: Caller, id: str) -> ChannelView:
    return await caller.read(channels.read_channel, id)


@router.put("/channels/{id}")
async def update_channel(caller: Caller, id: str, body: ChannelEdit) -> NewChannel:
    """Messages that are waiting go to the new URL."""
    return await caller.write(channels.update_channel, _kit(caller), id, body.name, body.url)


@router.delete("/channels/{id}", status_code=204)
async def delete_channel(caller: Caller, id: str) -> None:
    """Deletes the channel and its rules."""
    await caller.write(channels.delete_channel, id)


@router.post("/channels/{id}/test")
async def test_channel(caller: Caller, id: str) -> Trial:
    """Sends a message at once, and says whether the channel took it."""
    return await caller.call(channels.send_test, _kit(caller), id)


@router.post("/channels/{id}/rotate-secret")
async def rotate_signing_secret(caller: Caller, id: str) -> NewChannel:
    return await caller.write(channels.rotate_signing_secret, _kit(caller), id)


@router.post("/alert-rules", status_code=201)
async def create_alert_rule(caller: Caller, body: RuleDraft) -> RuleView:
    terms = body.model_dump(exclude={"channel_id", "seller_id"})
    return await caller.write(alert_rules.create_rule, body.channel_id, body.seller_id, **terms)


@router.get("/alert-rules")
async def list_alert_rules(
    caller: Caller,
    channel_id: str | None = None,
    seller_id: str | None = None,
    limit: Limit = DEFAULT_LIMIT,
    cursor: Cursor = None,
) -> ResultPage[RuleView]:
    return await caller.read(alert_rules.list_rules, limit, cursor, channel_id, seller_id)


@router.delete("/alert-rules/{id}", status_code=204)
async def delete_alert_rule(caller: Caller, id: str) -> None:
    await caller.write(alert_rules.delete_rule, id)


@router.get("/deliveries")
async def list_deliveries(
    caller: Caller,
    channel_id: str | None = None,
    limit: Limit = DEFAULT_LIMIT,
    cursor: Cursor = None,
) -> ResultPage[DeliveryView]:
    """Newest first."""
    return await caller.read(channels.list_deliveries, limit, cursor, channel_id)


def _kit(caller: Bearer) -> ChannelKit:
    return channel_kit(caller.services.settings)
