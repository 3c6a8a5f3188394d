from datetime import timedelta

import pytest

from crawlbeat.application.accounts import secrets
from crawlbeat.application.alerts import alert_rules, channels
from crawlbeat.application.alerts.delivery import delivery_task, queue
from crawlbeat.application.catalogue import sellers
from crawlbeat.application.engine.retention import Retention
from crawlbeat.application.health import health
from crawlbeat.domain.alerts.deliveries import Delivery, MessageText
from crawlbeat.domain.common.errors import Conflict, Invalid, NotFound
from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure
from tests.support.receivers import WebhookReceiver
from tests.support.world import eventually


def test_a_dead_channel_is_visible_delays_no_other_and_gets_the_same_message_later(desk, hook):
    hook.status = 410
    with WebhookReceiver() as other:
        desk.channel(other, "other")
        desk.rule()
        desk.rule("other")
        desk.reprice(seller := desk.shop("acme"), desk.start(desk.workflow(), seller), a=(2, 1))
        desk.finish()
        with desk.engine():
            other.wait_for()
            eventually(lambda: {t.status for t in desk.deliveries()} == {"RETRY", "SUCCESS"})
            problem = 'Alerts do not reach the channel "team": the webhook answered HTTP 410.'
            assert problem in desk.do(health, host_rate=2)["problems"]
            listed = desk.do(channels.list_deliveries, channel="team")["items"]
            assert [(d["status"], d["title"]) for d in listed] == [
                ("retrying", "acme: 1 price drop")
            ]
            desk.do(sellers.update_seller, "acme", name="renamed")
            hook.status = 200
            desk.clock.advance(5)
            desk.drain()
    (first,), (second,) = hook.refused, hook.received
    assert first.payload["data"] == second.payload["data"]
    assert first.headers["webhook-id"] == second.headers["webhook-id"] == listed[0]["id"]
    assert desk.do(channels.read_channel, "team")["state"] == "ok"
    stored = [desk.rows(table) for table in ("channels", "crawl_tasks", "crawl_task_outbox")]
    assert "/hook" not in str(stored) and hook.secret not in str(stored)


@pytest.mark.parametrize("database_kind", ["sqlite"])
def test_a_delivery_is_retried_for_more_than_a_day(desk):
    message = MessageText("test", "title", "body")
    desk.store.write(lambda tx: queue(tx, [delivery_task(desk.user, Delivery(1, message))]))
    while desk.clock.now - desk.started < timedelta(hours=30):
        desk.complete_tasks(desk.claim(), TaskFailure(ErrorClass.VALIDATION, "refused", 0))
        desk.clock.now = desk.rows("crawl_task_outbox")[0].available_at
        assert desk.deliveries()[0].status == "RETRY"


def test_a_test_message_says_how_it_went_and_is_signed_by_the_newest_secret(desk, hook):
    def trial():
        return channels.send_test(desk.store, desk.owner, desk.kit, "team")

    assert trial() == {"delivered": True, "error": None}
    rotated = desk.do(channels.rotate_signing_secret, desk.kit, "team")
    assert trial() == {"delivered": False, "error": "the webhook answered HTTP 401"}
    assert desk.do(channels.read_channel, "team")["state"] == "failing"
    hook.secret = rotated["signing_secret"]
    assert trial()["delivered"]


def test_notifying_again_makes_nothing_new(desk):
    desk.shop("acme")
    urls = ["https://hooks.example/a", "https://hooks.example/a", "https://hooks.example/b"]
    first, again, other = (desk.do(alert_rules.notify_for, desk.kit, "acme", url) for url in urls)
    assert first["channel"]["signing_secret"].startswith("whsec_")
    assert again == first | {"channel": first["channel"] | {"signing_secret": None}}
    assert other["channel"]["name"] == "Webhook to hooks.example (2)"

    sellers.delete_seller(desk.store, desk.owner, "acme")
    assert desk.do(alert_rules.list_rules)["items"] == []
    desk.store.write(Retention(desk.store, *[timedelta(30)] * 3).prune)
    assert desk.rows("alert_rules") == []


def test_wrong_input_is_refused_by_name(desk, hook):
    for field, terms in [
        ("kinds", {"kinds": ["cheap"]}),
        ("kinds", {"kinds": ["new"], "min_drop_percent": 5}),
        ("min_drop_percent", {"min_drop_percent": float("nan")}),
        ("price_below", {"price_below": 0}),
        ("digest_at", {"digest_at": "24:00"}),
        ("digest_at", {"digest_at": ""}),
        ("timezone", {"timezone": "Seoul"}),
        ("on_changes", {"on_changes": False, "on_broken": False}),
    ]:
        with pytest.raises(Invalid, match=f"^{field}:"):
            desk.rule(**terms)
    with pytest.raises(Invalid, match="not a supported kind"):
        desk.do(channels.create_channel, desk.kit, "desktop", "dbus://")
    with pytest.raises(Conflict):
        desk.channel(hook)


def test_secrets_are_replaced_listed_by_name_and_deleted(desk):
    desk.secret("key", "old")
    desk.secret("key", "new")
    assert desk.store.read(secrets.reveal, desk.kit.vault, desk.user, {"key"}) == {"key": "new"}
    listed = desk.do(secrets.list_secrets)["items"]
    assert listed == [{"name": "key", "updated_at": "2030-01-07T12:00:00Z"}]
    with pytest.raises(Invalid):
        desk.secret("a.b", "no template could name it")
    desk.do(secrets.delete_secret, "key")
    with pytest.raises(NotFound):
        desk.do(secrets.delete_secret, "key")
