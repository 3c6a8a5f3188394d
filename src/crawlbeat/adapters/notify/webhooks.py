"""Messages as Standard Webhooks (standardwebhooks.com)."""

import base64
import secrets
from datetime import datetime

import orjson

from crawlbeat.domain.alerts.messages import Message
from crawlbeat.domain.common.web import WebRequest


def new_signing_secret() -> str:
    return f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"


def webhook_request(url: str, message: Message, secret: str | None, now: datetime) -> WebRequest:
    from standardwebhooks.webhooks import Webhook

    data = {**message.data, "title": message.title, "body": message.body}
    payload = {"type": message.event, "timestamp": now, "data": data}
    body = orjson.dumps(payload, default=str, option=orjson.OPT_UTC_Z).decode()
    headers = {
        "Content-Type": "application/json",
        "Idempotency-Key": message.id,
        "webhook-id": message.id,
        "webhook-timestamp": str(int(now.timestamp())),
    }
    if secret:
        headers["webhook-signature"] = Webhook(secret).sign(message.id, now, body)
    return WebRequest(url, "POST", headers, body)
