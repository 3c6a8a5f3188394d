"""Sends one message to one channel."""

from __future__ import annotations

import asyncio
import json
import os
import sys
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from crawlbeat.adapters.notify.channels import SMTP, check_channel_url, is_webhook, scheme_of
from crawlbeat.adapters.notify.payloads import plain_body, plain_title, webhook_request
from crawlbeat.domain.alerts.messages import Message
from crawlbeat.domain.common.address_guard import Networks
from crawlbeat.domain.common.errors import Invalid
from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure

if TYPE_CHECKING:
    from crawlbeat.adapters.http.client import HttpClient

MAX_PROCESSES = 8

_PROGRAM = Path(__file__).with_name("apprise_process.py")
# What Python and TLS need. The service's own credentials stay behind.
_INHERITED = (
    *("PATH", "HOME", "APPDATA", "SYSTEMROOT", "LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPATH", "TZ"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE"),
)


class Notifier:
    def __init__(
        self, client: HttpClient, allow_networks: Networks = (), *, timeout: float = 60.0
    ) -> None:
        self._client = client
        self._allow_networks = [str(network) for network in allow_networks]
        self._timeout = timeout
        self._processes = asyncio.Semaphore(MAX_PROCESSES)
        self._channels: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def send(self, url: str, message: Message, signing_secret: str | None) -> None:
        """Return once the channel has accepted the message; otherwise raise TaskFailure."""
        try:
            await asyncio.to_thread(check_channel_url, url)
        except Invalid as error:
            raise TaskFailure(ErrorClass.VALIDATION, error.message) from None
        if is_webhook(url):
            request = webhook_request(url, message, signing_secret, datetime.now(UTC))
            status = (await self._client.call(request, see_other=False)).status
            if not 200 <= status < 300:
                raise TaskFailure(ErrorClass.SERVER, f"the webhook answered HTTP {status}")
            return
        scheme = scheme_of(url)
        job = {
            "url": url,
            "title": plain_title(message.title, scheme),
            "body": plain_body(message.body, scheme),
            "split": scheme not in SMTP,
            "allow_networks": self._allow_networks,
            "proxy": self._client.proxy,
        }
        # Send one at a time to each channel, so that a dead one cannot occupy every process.
        async with self._channels.setdefault(url, asyncio.Lock()), self._processes:
            await self._dispatch(job)

    async def _dispatch(self, job: dict[str, Any]) -> None:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", _PROGRAM),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
            env={name: os.environ[name] for name in _INHERITED if name in os.environ},
        )
        try:
            async with asyncio.timeout(self._timeout):
                report, _ = await process.communicate(json.dumps(job).encode())
        except TimeoutError:
            raise TaskFailure(
                ErrorClass.TIMEOUT, f"the channel did not answer within {self._timeout:g} s"
            ) from None
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    process.kill()
                await process.wait()
        if process.returncode != 0:
            raise TaskFailure(ErrorClass.NETWORK, "the process that sends the message failed")
        if failure := json.loads(report):
            raise TaskFailure(ErrorClass(failure["kind"]), failure["reason"])
