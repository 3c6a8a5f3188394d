import asyncio
import json
from dataclasses import replace
from decimal import Decimal

import pytest

from crawlbeat.adapters.http.client import HttpClient
from crawlbeat.adapters.notify import Notifier, new_signing_secret
from crawlbeat.domain.alerts.messages import Message
from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure
from tests.support.receivers import SmtpReceiver, WebhookReceiver
from tests.support.wire import LOOPBACK, WireServer, answer, closed_port, drip

DROP = Message("m-1", "Prices fell", "머그: 12 → 9 €", "changes", {"new": Decimal("9.00")})


@pytest.fixture
async def notifier():
    client = HttpClient(LOOPBACK)
    yield Notifier(client, LOOPBACK)
    await client.close()


async def failure_of(notifier, url, secret=None):
    with pytest.raises(TaskFailure) as failure:
        await notifier.send(url, DROP, secret)
    assert "hunter2" not in failure.value.reason
    return failure.value


async def test_a_webhook_is_signed_and_keeps_its_id_when_sent_again(notifier):
    secret = new_signing_secret()
    with WebhookReceiver(secret) as receiver:
        await notifier.send(receiver.url, DROP, secret)
        await notifier.send(receiver.url, DROP, secret)
        assert "401" in (await failure_of(notifier, receiver.url, new_signing_secret())).reason
    assert len(receiver.received) == 2
    for delivery in receiver.received:
        assert delivery.headers["webhook-id"] == delivery.headers["idempotency-key"] == "m-1"
        assert delivery.payload["type"] == "changes"
        assert delivery.payload["timestamp"].endswith("Z")
        assert delivery.payload["data"] == {"title": DROP.title, "body": DROP.body, "new": "9.00"}


@pytest.mark.parametrize("status", [301, 302, 303, 304, 404, 410, 429, 500])
async def test_only_a_2xx_to_the_post_is_a_delivery(notifier, status):
    async with WireServer() as server:
        server.routes["/hunter2"] = answer(status, location="/sign-in")
        assert str(status) in (await failure_of(notifier, server.url("/hunter2"))).reason
    assert server.targets == ["/hunter2"]


async def test_mail_arrives_as_plain_text_and_a_title_adds_no_header(notifier):
    message = replace(
        DROP, title="머그\r\nBcc: other@example.com", body=f"<b>{DROP.body}</b>\n.\nend"
    )
    with SmtpReceiver() as smtp:
        await notifier.send(smtp.url, message, None)
    (mail,) = smtp.received
    assert smtp.recipients == ["analyst@example.com"]
    assert (mail["Subject"], mail["Bcc"]) == ("머그 Bcc: other@example.com", None)
    assert mail.get_content_type() == "text/plain"
    assert mail.get_content().splitlines() == message.body.splitlines()


async def test_refused_mail_says_so(notifier):
    with SmtpReceiver() as smtp:
        smtp.reply = "550 no such user hunter2"
        assert "SMTP 550" in (await failure_of(notifier, smtp.url)).reason


async def test_a_closed_mail_port_is_a_network_failure(notifier):
    with closed_port() as holder:
        url = f"mailto://127.0.0.1:{holder.getsockname()[1]}?from=a@example.com"
        assert (await failure_of(notifier, url)).kind is ErrorClass.NETWORK


async def test_a_long_chat_message_is_split_and_mentions_nobody(notifier):
    async with WireServer() as server:
        message = replace(DROP, body="@channel mug\n" * 400 + "the end")
        await notifier.send(f"mmost://{server.host}/token", message, None)
    texts = [json.loads(hit.body)["text"] for hit in server.hits]
    assert len(texts) == 2
    assert texts[-1].endswith("the end")
    assert not any("@channel" in text for text in texts)


async def test_a_services_status_is_the_reason(notifier):
    async with WireServer() as server:
        server.default = answer(403, "wrong token hunter2")
        failure = await failure_of(notifier, f"gotify://{server.host}/hunter2")
    assert failure.reason == "the channel answered HTTP 403"


@pytest.mark.parametrize(
    "url",
    [
        "http://127.0.0.1:{port}/hunter2",
        "json://127.0.0.1:{port}/hunter2",
        "json://localhost:{port}/hunter2",
        "mailto://example.com:{port}?smtp=127.0.0.1&from=a@example.com",
    ],
)
async def test_no_channel_reaches_a_private_address(url):
    client = HttpClient()
    async with WireServer() as server:
        failure = await failure_of(Notifier(client), url.format(port=server.port))
    await client.close()
    assert failure.kind is ErrorClass.VALIDATION
    assert "CRAWLBEAT_ALLOW_NETWORKS" in failure.reason
    assert server.connections == 0


async def test_a_services_redirect_is_guarded_too(notifier):
    async with WireServer() as server, WireServer(address="127.0.0.2") as private:
        server.default = answer(307, location=private.url())
        failure = await failure_of(notifier, f"json://{server.host}/")
    assert "CRAWLBEAT_ALLOW_NETWORKS" in failure.reason
    assert (len(server.hits), private.connections) == (1, 0)


async def test_services_go_through_the_proxy_and_stay_guarded():
    async with WireServer(address="127.0.0.2") as proxy, WireServer() as service:
        client = HttpClient(proxy=proxy.url(""))
        await Notifier(client, LOOPBACK).send(f"json://{service.host}/a", DROP, None)
        failure = await failure_of(Notifier(client), f"json://{service.host}/b")
    assert "CRAWLBEAT_ALLOW_NETWORKS" in failure.reason
    assert (proxy.targets, service.connections) == ([service.url("/a")], 0)


async def test_the_operators_netrc_is_not_sent(notifier, tmp_path, monkeypatch):
    (tmp_path / ".netrc").write_text("default login operator password hunter2\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    async with WireServer() as server:
        await notifier.send(f"json://{server.host}/", DROP, None)
    assert "authorization" not in server.hits[0].headers


async def test_an_endless_answer_ends_at_the_deadline():
    async with WireServer() as server:
        server.default = drip
        notifier = Notifier(HttpClient(), LOOPBACK, timeout=2)
        assert (await failure_of(notifier, f"json://{server.host}/")).kind is ErrorClass.TIMEOUT


async def test_a_dead_channel_delays_no_other(notifier):
    async with WireServer() as server:
        server.routes["/dead"] = drip
        dead = f"json://{server.host}/dead"
        stuck = [asyncio.create_task(notifier.send(dead, DROP, None)) for _ in range(20)]
        await notifier.send(f"json://{server.host}/alive", DROP, None)
        assert not any(task.done() for task in stuck)
        for task in stuck:
            task.cancel()
        await asyncio.gather(*stuck, return_exceptions=True)
    assert server.targets.count("/dead") <= 1
