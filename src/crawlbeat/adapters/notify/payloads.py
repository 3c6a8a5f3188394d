"""A message in the form that each channel needs: a signed webhook, or harmless plain text.

Webhooks follow standardwebhooks.com. Crawled text is escaped here because Apprise leaves mentions
alone, and treats some chats as plain text although they render Markdown.
"""

import base64
import re
import secrets
from datetime import datetime

import orjson

from crawlbeat.adapters.notify.channels import CHATS
from crawlbeat.domain.alerts.messages import Message
from crawlbeat.domain.common.web import WebRequest

_RENDERS_MARKDOWN = frozenset({"discord", "mmost", "mmosts"})
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_URL = re.compile(r"(https?://[^\s<>\[\]()*`|\\]+)")
_MENTION_OR_LINK = re.compile(r"[@<]|\](?=[(\[:])")
_MARKDOWN = re.compile(r"[\\*_~`|\[\]>#]")
_ZERO_WIDTH_SPACE = "\u200b"


def plain_title(title: str, scheme: str) -> str:
    """On one line, since a title may become a header."""
    return plain_body(" ".join(title.split()), scheme)


def plain_body(body: str, scheme: str) -> str:
    body = _CONTROLS.sub("", body)
    if scheme not in CHATS:
        return body
    pieces = _URL.split(body)
    pieces[::2] = [_defused(words, scheme) for words in pieces[::2]]
    pieces[1::2] = [url.replace("@", "%40") for url in pieces[1::2]]  # links stay clickable
    return "".join(pieces)


def _defused(words: str, scheme: str) -> str:
    words = _MENTION_OR_LINK.sub(rf"\g<0>{_ZERO_WIDTH_SPACE}", words)
    return _MARKDOWN.sub(r"\\\g<0>", words) if scheme in _RENDERS_MARKDOWN else words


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
