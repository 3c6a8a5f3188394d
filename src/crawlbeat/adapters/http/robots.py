"""robots.txt (RFC 9309): what one file allows, and a cache of the files."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Hashable

from protego import Protego

from crawlbeat.domain.common.web import WebResponse

PRODUCT_TOKEN = "crawlbeat"
MAX_ROBOTS_BYTES = 500 * 1024
MAX_CRAWL_DELAY = 60.0
CACHE_SECONDS = 3600.0
CACHE_BYTES = 16 * 1024 * 1024

_ENTRY_OVERHEAD = 2048
_AGENT_LINE = re.compile(r"user(?:-|\s*)agent(?:\s*:|\s)\s*(\*(?!\S)|\*?[\w-]*)", re.I)


class Robots:
    """The rules in a host's answer to /robots.txt. Any answer but a 2xx allows everything."""

    def __init__(self, response: WebResponse) -> None:
        self.response = response
        body = response.body if response.status < 300 else b""
        lines = body.decode("utf-8-sig", "replace").splitlines()
        if len(body) >= MAX_ROBOTS_BYTES:
            lines.pop()  # half a rule would mean something else
        self._rules = Protego.parse("\n".join(map(_with_plain_agent, lines)))
        self.crawl_delay = min(self._rules.crawl_delay(PRODUCT_TOKEN) or 0.0, MAX_CRAWL_DELAY)
        self.weight = len(response.body) + _ENTRY_OVERHEAD

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, PRODUCT_TOKEN)


def _with_plain_agent(line: str) -> str:
    """Reduce a User-agent line to us, everyone or someone else.

    Protego would take a group for "crawl" as ours and miss one for "crawlbeat/1.0". It also
    copies each rule for each agent named, which a hostile file turns into gigabytes.
    """
    line = line.partition("#")[0].strip()
    if not (match := _AGENT_LINE.match(line)):
        return line
    agent = match[1].lower()
    return f"User-agent: {agent if agent in ('*', PRODUCT_TOKEN) else 'other'}"


class RobotsCache:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._entries: dict[Hashable, tuple[float, Robots]] = {}  # the oldest first
        self._weight = 0
        self._loading: dict[Hashable, asyncio.Task[Robots]] = {}

    def get(self, key: Hashable) -> Robots | None:
        entry = self._entries.get(key)
        return entry[1] if entry and self._clock() < entry[0] else None

    async def load(self, key: Hashable, download: Callable[[], Awaitable[WebResponse]]) -> Robots:
        """Callers share one download, which outlives any of them that is cancelled."""
        if key not in self._loading:
            self._loading[key] = task = asyncio.create_task(self._load(key, download))
            task.add_done_callback(lambda done: done.cancelled() or done.exception())
        return await asyncio.shield(self._loading[key])

    async def close(self) -> None:
        tasks = list(self._loading.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        self._loading.clear()

    async def _load(self, key: Hashable, download: Callable[[], Awaitable[WebResponse]]) -> Robots:
        try:
            response = await download()
            robots = await asyncio.to_thread(Robots, response)
        finally:
            del self._loading[key]
        self._forget(key)
        self._entries[key] = (self._clock() + CACHE_SECONDS, robots)
        self._weight += robots.weight
        while self._weight > CACHE_BYTES:
            self._forget(next(iter(self._entries)))
        return robots

    def _forget(self, key: Hashable) -> None:
        if entry := self._entries.pop(key, None):
            self._weight -= entry[1].weight
