"""A child process that hands one message to Apprise.

It reads the job from standard input and prints a failure or null. Apprise opens its own sockets,
reads responses without a limit and logs what it sends. A separate process lets us guard every
socket and kill the lot.
"""

import json
import os
import smtplib
import socket
import sys
from contextlib import suppress
from ipaddress import ip_network
from typing import Any
from urllib.parse import urlsplit

import apprise
import requests

from crawlbeat.domain.common.address_guard import Networks, may_connect, refusal
from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure

MAX_MEMORY_BYTES = 512 * 1024 * 1024
SOCKET_TIMEOUT = 15.0


class SocketGuard:
    """Guards this process's connections, and records why a delivery failed.

    Apprise reports the cause only in its log, which also holds the URL's secrets.
    """

    def __init__(self, allowed: Networks, proxy: str | None) -> None:
        self.failure = TaskFailure(
            ErrorClass.NETWORK, "the channel could not be reached or did not accept the message"
        )
        self._allowed = allowed
        self._proxy = proxy
        self._connecting_to_proxy = False

    def install(self) -> None:
        sys.addaudithook(self._audit)
        adapter: Any = requests.adapters.HTTPAdapter
        smtp: Any = smtplib.SMTP
        send, getreply = adapter.send, smtp.getreply
        adapter.send = lambda pool, request, **options: self._http(send, pool, request, options)
        smtp.getreply = lambda session: self._smtp(getreply(session))

    def _audit(self, event: str, args: tuple[Any, ...]) -> None:
        # The event carries the numeric address, so neither a redirect nor DNS gets round it.
        if event in ("socket.connect", "socket.sendto") and not self._connecting_to_proxy:
            self._check(args[1][0])

    def _check(self, address: Any) -> None:
        if not may_connect(str(address), self._allowed):
            self.failure = refusal("the channel's server")
            raise PermissionError("refused by the address guard")

    def _http(self, send: Any, pool: Any, request: Any, options: dict[str, Any]) -> Any:
        options["proxies"] = {"all": self._proxy} if self._proxy else {}
        if self._proxy:
            for info in socket.getaddrinfo(urlsplit(request.url).hostname, None):
                self._check(info[4][0])
            self._connecting_to_proxy = True
        try:
            response = send(pool, request, **options)
        except requests.exceptions.SSLError:
            self.failure = TaskFailure(
                ErrorClass.NETWORK, "the channel's certificate or HTTPS handshake was refused"
            )
            raise
        finally:
            self._connecting_to_proxy = False
        if (status := response.status_code) >= 400:
            kind = ErrorClass.THROTTLED if status == 429 else ErrorClass.SERVER
            self.failure = TaskFailure(kind, f"the channel answered HTTP {status}")
        return response

    def _smtp(self, reply: tuple[int, bytes]) -> tuple[int, bytes]:
        if (code := reply[0]) >= 400:
            what = "the user name or password" if code in (530, 534, 535) else "the message"
            self.failure = TaskFailure(
                ErrorClass.SERVER, f"the mail server refused {what} (SMTP {code})"
            )
        return reply


def deliver(job: dict[str, Any]) -> TaskFailure | None:
    guard = SocketGuard([ip_network(network) for network in job["allow_networks"]], job["proxy"])
    guard.install()
    asset = apprise.AppriseAsset(
        app_id="crawlbeat",
        app_desc="crawlbeat",
        app_url="",
        image_url_mask="",
        image_url_logo="",
        async_mode=False,
        pgp_autogen=False,
        pem_autogen=False,
    )
    service: Any = apprise.Apprise.instantiate(job["url"], asset=asset)
    service.socket_connect_timeout = service.socket_read_timeout = SOCKET_TIMEOUT
    if job["split"]:  # a chat refuses a message past its length, however often it is sent
        service.overflow_mode = apprise.OverflowMode.SPLIT
    sender = apprise.Apprise(service, asset=asset)
    sent = sender.notify(job["body"], job["title"], body_format=apprise.NotifyFormat.TEXT)
    return None if sent else guard.failure


def main() -> None:
    os.environ["NETRC"] = os.devnull  # requests would sign in with the operator's ~/.netrc
    with suppress(ImportError, ValueError, OSError):  # not every system has this limit
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    failure = deliver(json.load(sys.stdin))
    json.dump(failure and {"kind": failure.kind, "reason": failure.reason}, sys.stdout)


if __name__ == "__main__":
    main()
