"""Creates, lists and deletes the rules that choose which alerts a channel receives."""

import re
from collections.abc import Collection, Sequence
from typing import Any, get_args

from crawlbeat.application import pagination
from crawlbeat.application.accounts import access
from crawlbeat.application.alerts.channels import channel_at, lock_channel
from crawlbeat.application.alerts.ports import ChannelKit
from crawlbeat.application.alerts.views import ChannelAndRule, RuleView
from crawlbeat.application.pagination import ResultPage
from crawlbeat.application.ports import given
from crawlbeat.application.unit_of_work import Transaction
from crawlbeat.domain.accounts.scope import ALL_OWNERS, OwnerScope
from crawlbeat.domain.accounts.users import User
from crawlbeat.domain.alerts.channels import Rule
from crawlbeat.domain.common.errors import Invalid
from crawlbeat.domain.common.text import checked_choice, is_uuid
from crawlbeat.domain.common.time import iso, shown_time
from crawlbeat.domain.scheduling.zones import zone
from crawlbeat.domain.workflows.model import ChangeKind

_TIME_OF_DAY = re.compile(r"([01]?[0-9]|2[0-3]):[0-5][0-9]")
_MAX_RULES_COMPARED = 1000


def create_rule(
    tx: Transaction,
    user: User,
    channel: str,
    seller: str | None = None,
    kinds: Collection[str] = (),
    min_drop_percent: float | None = None,
    price_below: float | None = None,
    digest_at: str | None = None,
    timezone: str = "UTC",
    on_changes: bool = True,
    on_broken: bool = True,
) -> RuleView:
    """Creates a rule, or returns an identical one. Without a seller it covers all the owner's."""
    found = lock_channel(tx, user, channel)
    rule = Rule(found.user_id, found.id, tx.now, on_changes=on_changes, on_broken=on_broken)
    if seller:
        watched = access.seller_of(tx, user, found.user_id, seller)
        if watched.user_id != found.user_id:
            raise Invalid("the seller and the channel must have the same owner", field="seller")
        rule.seller_id = watched.id
    rule.kinds = sorted({checked_choice(kind, "kinds", get_args(ChangeKind)) for kind in kinds})
    rule.min_drop_percent, rule.price_below = min_drop_percent, price_below
    rule.digest_at = None if digest_at is None else digest_at.strip().zfill(5)
    rule.timezone = zone(timezone).key
    _check(rule)
    for other in tx.rule_queries.matching(
        OwnerScope(rule.user_id), _MAX_RULES_COMPARED, channel_id=found.id, seller_id=rule.seller_id
    ):
        if _terms(other) == _terms(rule):
            return _views(tx, [other])[0]
    if rule.digest_at:
        rule.digested_id = tx.item_queries.last_change_id(user_id=rule.user_id)
        rule.plan_digest(tx.now)
    tx.rules.add([rule])
    return _views(tx, [rule])[0]


def notify_for(
    tx: Transaction, user: User, kit: ChannelKit, seller: str | None, url: str, **terms: Any
) -> ChannelAndRule:
    """Creates a channel and a rule unless they exist. `terms` go to `create_rule`."""
    channel = channel_at(tx, user, kit, url)
    return {"channel": channel, "rule": create_rule(tx, user, channel["id"], seller, **terms)}


def list_rules(
    tx: Transaction,
    user: User,
    limit: int = pagination.DEFAULT_LIMIT,
    cursor: str | None = None,
    channel: str | None = None,
    seller: str | None = None,
) -> ResultPage[RuleView]:
    wanted = given(
        channel_id=access.channel(tx, user, channel).id if channel else None,
        seller_id=access.seller(tx, user, seller).id if seller else None,
    )
    return pagination.page(
        limit,
        lambda most: tx.rule_queries.matching(
            access.scope_of(user), most, pagination.after_id(cursor), **wanted
        ),
        lambda found: _views(tx, found),
    )


def delete_rule(tx: Transaction, user: User, ref: str) -> None:
    rule = access.only(
        tx.rule_queries.matching(ALL_OWNERS, uuid=ref.lower()) if is_uuid(ref) else [], "rule", ref
    )
    access.require_owner(user, rule.user_id, "rule")
    tx.rules.delete(rule.id)


def _check(rule: Rule) -> None:
    if rule.min_drop_percent is not None:
        if not 0 <= rule.min_drop_percent <= 100:
            raise Invalid("give a percentage from 0 to 100", field="min_drop_percent")
        if rule.kinds and "price" not in rule.kinds:
            raise Invalid("a drop is a change of price; add the kind price", field="kinds")
    if rule.price_below is not None and not 0 < rule.price_below <= 10**15:
        raise Invalid("give a price above 0", field="price_below")
    if rule.digest_at and not _TIME_OF_DAY.fullmatch(rule.digest_at):
        raise Invalid("write a time of day like 08:30", field="digest_at")
    if not rule.on_changes and (rule.digest_at or not rule.on_broken):
        raise Invalid("this rule would have nothing to tell", field="on_changes")


def _terms(rule: Rule) -> tuple[object, ...]:
    digest = rule.digest_at and (rule.digest_at, rule.timezone)
    return rule.seller_id, rule.criteria, digest, rule.on_changes, rule.on_broken


def _views(tx: Transaction, found: Sequence[Rule]) -> list[RuleView]:
    channels = tx.channel_queries.find({rule.channel_id for rule in found})
    sellers = tx.directory.labels(sellers=[rule.seller_id for rule in found])["sellers"]
    views: list[RuleView] = []
    for rule in found:
        channel, seller = channels.get(rule.channel_id), sellers.get(rule.seller_id)
        # One was deleted, and the rule is not pruned yet.
        if not channel or (rule.seller_id and not seller):
            continue
        views.append(
            {
                "id": rule.uuid,
                "channel_id": channel.uuid,
                "channel": channel.name,
                "seller_id": seller.uuid if seller else None,
                "seller": seller.name if seller else None,
                "on_changes": rule.on_changes,
                "on_broken": rule.on_broken,
                "kinds": rule.kinds,
                "min_drop_percent": rule.min_drop_percent,
                "price_below": rule.price_below,
                "digest_at": rule.digest_at,
                "timezone": rule.timezone,
                "next_digest_at": shown_time(rule.next_digest_at),
                "created_at": iso(rule.created_at),
            }
        )
    return views
