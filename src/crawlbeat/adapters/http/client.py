"""The HTTP client. It checks every address, and limits each request's time and size."""

import asyncio
import re
import socket
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

import aiohttp
from aiohttp.connector import Connection
from yarl import URL

from crawlbeat.adapters.http import errors
from crawlbeat.adapters.http.bodies import ACCEPTED_ENCODINGS, read_body, too_large
from crawlbeat.adapters.http.errors import GUARD_ERRNO
from crawlbeat.adapters.http.redirects import REDIRECT_STATUSES, RedirectChain, unfollowed
from crawlbeat.domain.common.address_guard import Networks, may_connect, refusal
from crawlbeat.domain.common.urls import absolute, host_of
from crawlbeat.domain.common.web import WebRequest, WebResponse
from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure

USER_AGENT = f"crawlbeat/{version('crawlbeat')} (self-hosted price and stock monitor)"
CONNECT_TIMEOUT = 10.0

_MAX_HEADER_BYTES = 64 * 1024
_RAW_BYTES = re.compile("[\udc80-\udcff]+")
# Users share connections, so they may not set the headers that frame a request.
_OWN_HEADERS = frozenset(
    {"accept-encoding", "connection", "content-length", "expect", "host", "transfer-encoding"}
)
# Awaited when the current task's request has its connection and is about to be written.
on_connected: ContextVar[Callable[[], Awaitable[None]]] = ContextVar("on_connected")


class HttpClient:
    def __init__(
        self, allow_networks: Networks = (), proxy: str | None = None, user_agent: str = USER_AGENT
    ) -> None:
        self.user_agent = user_agent
        self._allow_networks = tuple(allow_networks)
        self.proxy = proxy
        # Requests with an allowance have a pool of their own, so no other inherits a connection.
        self._sessions: dict[bool, aiohttp.ClientSession] = {}

    async def send(
        self,
        request: WebRequest,
        *,
        wait_to_send: Callable[[], Awaitable[None]] | None = None,
        cut: bool = False,
    ) -> WebResponse:
        """Sends one request for a URL that `urls.absolute` gave. It follows no redirect.

        `wait_to_send` is awaited between connecting and sending, outside the deadline. With `cut`,
        a body over `max_bytes` is truncated instead of refused.
        """
        host = host_of(request.url)
        allowed = host == request.allow_host
        deadline = asyncio.timeout(request.timeout)
        connected = False

        async def before_sending() -> None:
            nonlocal connected
            connected = True
            if wait_to_send is not None:
                await _outside(deadline, wait_to_send)

        hook = on_connected.set(before_sending)
        try:
            async with deadline:
                url = URL(request.url, encoded=True)  # as linked: `%2f` is not `/`
                if self.proxy and not allowed:
                    await self._check_before_proxy(url, host)
                async with self._session(guarded=not (allowed or self.proxy)).request(
                    request.method,
                    url,
                    headers=_sendable(request),
                    data=request.body,
                    allow_redirects=False,
                ) as response:
                    if response.status == 407 and self.proxy:
                        raise errors.proxy_refusal(407)
                    return await _read(request, response, cut)
        except (aiohttp.ClientError, OSError, ValueError) as error:
            # Not chained: aiohttp's errors quote the URL, and tracebacks end up in logs.
            raise errors.transport_failure(error, host, request.timeout, connected) from None
        finally:
            on_connected.reset(hook)

    async def call(self, request: WebRequest, *, see_other: bool = True) -> WebResponse:
        """A request to an API, with its redirects.

        A redirect that would turn a write into a GET fails, since nothing says that the write
        happened. 303 See Other does say so, and is followed unless `see_other` is off.
        """
        if (url := absolute(request.url)) is None:
            raise TaskFailure(ErrorClass.VALIDATION, "the URL is not a web address")
        request = replace(request, url=url, method=request.method.upper())
        chain = RedirectChain()
        while (response := await self.send(request)).location:
            hop = chain.follow(request, response.status, response.location, response.set_cookies)
            if hop.method != request.method and not (see_other and response.status == 303):
                raise unfollowed(request, response.status, response.location)
            request = hop
        return chain.end(response)

    async def close(self) -> None:
        while self._sessions:
            await self._sessions.popitem()[1].close()

    def _session(self, guarded: bool) -> aiohttp.ClientSession:
        if guarded not in self._sessions:
            self._sessions[guarded] = aiohttp.ClientSession(
                connector=Connector(self._allow_networks if guarded else None),
                headers={"User-Agent": self.user_agent, "Accept-Encoding": ACCEPTED_ENCODINGS},
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=aiohttp.ClientTimeout(connect=CONNECT_TIMEOUT),
                proxy=self.proxy,
                auto_decompress=False,
                max_line_size=_MAX_HEADER_BYTES,
                max_field_size=_MAX_HEADER_BYTES,
            )
        return self._sessions[guarded]

    async def _check_before_proxy(self, url: URL, host: str) -> None:
        """The proxy picks the address, so every address of the name has to pass."""
        loop = asyncio.get_running_loop()
        try:
            found = await loop.getaddrinfo(url.raw_host, url.port, type=socket.SOCK_STREAM)
        except socket.gaierror:
            raise errors.name_not_found(url.raw_host) from None
        if not all(may_connect(str(info[4][0]), self._allow_networks) for info in found):
            raise refusal(host)


async def _outside(deadline: asyncio.Timeout, wait: Callable[[], Awaitable[None]]) -> None:
    clock = asyncio.get_running_loop().time
    left = (deadline.when() or 0.0) - clock()
    deadline.reschedule(None)
    await wait()
    deadline.reschedule(clock() + left)


def _sendable(request: WebRequest) -> dict[str, str]:
    headers = {k: value for k, value in request.headers.items() if k.lower() not in _OWN_HEADERS}
    if request.cookies:
        name = next((name for name in headers if name.lower() == "cookie"), "Cookie")
        headers[name] = "; ".join(filter(None, (headers.get(name), request.cookies)))
    return headers


async def _read(request: WebRequest, response: aiohttp.ClientResponse, cut: bool) -> WebResponse:
    status, headers = response.status, response.headers
    if status >= 500 or status in (408, 429):
        raise errors.status_failure(status, errors.retry_after(response))
    if status in REDIRECT_STATUSES and (target := headers.get("Location")):
        target = _RAW_BYTES.sub(lambda raw: quote(raw[0], errors="surrogateescape"), target)
        location, cookies = absolute(target, request.url), tuple(headers.getall("Set-Cookie", ()))
        return WebResponse(request.url, status, location=location, set_cookies=cookies)
    body = await read_body(response, request.max_bytes)
    if len(body) > request.max_bytes and not cut:
        raise too_large(request.max_bytes)
    return WebResponse(
        request.url,
        status,
        body[: request.max_bytes],
        content_type=_storable(headers.get("Content-Type")) or "",
        etag=_storable(headers.get("ETag")),
        last_modified=_storable(headers.get("Last-Modified")),
    )


def _storable(value: str | None) -> str | None:
    """A header's value, if it is fit to be kept in a database and sent back."""
    return value if value and len(value) <= 255 and value.isprintable() else None


class Connector(aiohttp.TCPConnector):
    """aiohttp's pool, with the address guard and a hook between connecting and sending."""

    def __init__(self, guard: Networks | None) -> None:
        """With a guard, only public addresses and those networks can be connected to."""
        # A socket factory sees every address; a resolver would miss the numeric ones.
        factory = None if guard is None else partial(_guarded_socket, guard)
        super().__init__(limit=0, ttl_dns_cache=60, socket_factory=factory)

    async def connect(self, *args: Any, **kwargs: Any) -> Connection:
        connection = await super().connect(*args, **kwargs)
        try:
            await on_connected.get()()
        except BaseException:
            connection.close()
            raise
        return connection


def _guarded_socket(allowed: Networks, address_info: aiohttp.AddrInfoType) -> socket.socket:
    family, kind, protocol, _, address = address_info
    if not may_connect(address[0], allowed):
        raise OSError(GUARD_ERRNO, "refused by the address guard")
    return socket.socket(family, kind, protocol)
