"""What users are shown of channels, rules and deliveries. No view holds a channel's URL."""

from typing import Literal, TypedDict

from crawlbeat.domain.common.time import Time


class RuleView(TypedDict):
    id: str
    channel_id: str
    channel: str
    seller_id: str | None
    seller: str | None
    on_changes: bool
    on_broken: bool
    kinds: list[str]
    min_drop_percent: float | None
    price_below: float | None
    digest_at: str | None
    timezone: str
    next_digest_at: Time | None
    created_at: Time


class ChannelView(TypedDict):
    id: str
    user_id: str
    name: str
    description: str
    is_webhook: bool
    state: Literal["new", "ok", "failing"]
    error: str | None
    last_success_at: Time | None
    last_failure_at: Time | None
    created_at: Time


class NewChannel(ChannelView):
    signing_secret: str | None  # a webhook's, shown this once


class ChannelAndRule(TypedDict):
    channel: NewChannel  # has no signing secret if the channel already existed
    rule: RuleView


class Trial(TypedDict):
    delivered: bool
    error: str | None


class DeliveryView(TypedDict):
    id: str  # the id that the receiver sees on the message
    channel_id: str | None
    channel: str | None
    title: str | None  # None until its first attempt
    status: Literal["waiting", "retrying", "delivered", "failed"]
    retry_count: int
    error: str | None
    created_at: Time
    updated_at: Time
