"""aiohttp's connection pool, with the address guard and a stop between connecting and sending."""

import socket
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from functools import partial
from typing import Any

import aiohttp
from aiohttp.connector import Connection

from crawlbeat.adapters.http.errors import GUARD_ERRNO
from crawlbeat.domain.common.address_guard import Networks, may_connect

# Awaited when the current task's request has its connection and is about to be written.
on_connected: ContextVar[Callable[[], Awaitable[None]]] = ContextVar("on_connected")


class Connector(aiohttp.TCPConnector):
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
