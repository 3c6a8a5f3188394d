"""Fetches pages for crawls, obeying robots.txt and each host's rate limit."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from crawlbeat.adapters.http.browser import Browser
from crawlbeat.adapters.http.client import HttpClient
from crawlbeat.adapters.http.errors import HostRefused, Unreachable
from crawlbeat.adapters.http.rate_limiter import RateLimiter
from crawlbeat.adapters.http.redirects import RedirectChain, unconditional
from crawlbeat.adapters.http.robots import MAX_ROBOTS_BYTES, Robots, RobotsCache
from crawlbeat.domain.common.urls import host_of
from crawlbeat.domain.common.web import WebRequest, WebResponse
from crawlbeat.domain.execution.failures import (
    Disallowed,
    EndlessRedirects,
    ErrorClass,
    HostPaused,
    TaskFailure,
)
from crawlbeat.domain.execution.hosts import HostLimits, HostPace

_KEPT_LIMITERS = 4096


class PoliteFetcher:
    """Limits rates within this process only, since the engine leases a host to one process at a
    time.
    """

    def __init__(
        self,
        client: HttpClient,
        chromium: str | None = None,
        *,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._client = client
        self._clock = clock
        self._limiters: dict[str, RateLimiter] = {}
        self._robots = RobotsCache(clock)
        self._browser = Browser(chromium, client.user_agent)

    async def fetch(self, request: WebRequest, limits: HostLimits) -> WebResponse:
        """The page, or the redirect that leads off its host.

        Raises TaskFailure, HostPaused or Disallowed.
        """
        if not request.render:
            return await self._follow(request, limits)
        # An unchanged document says nothing about the data that its scripts load.
        document = await self._follow(unconditional(request), limits)
        if document.status != 200 or "html" not in document.content_type.lower():
            return document
        load = partial(self._load_for_page, host_of(document.url), limits)
        return await self._browser.render(request, document, load)

    def adopt(self, host: str, pace: HostPace) -> None:
        """Take a host over from another process. The later wait and the slower pace win."""
        self._limiter(host).adopt(pace)

    def pace(self, host: str) -> HostPace:
        return self._limiter(host).pace()

    async def close(self) -> None:
        """The client stays open: it belongs to whoever passed it in."""
        await self._robots.close()
        await self._browser.close()

    async def _follow(
        self, request: WebRequest, limits: HostLimits, begun: bool = False
    ) -> WebResponse:
        host = host_of(request.url)
        chain = RedirectChain()
        while True:
            url = request.url
            robots_url = f"{url.partition(':')[0]}://{host}/robots.txt"
            robots = await self._robots_at(robots_url, request, limits)
            limiter = self._limiter(host)
            limiter.crawl_delay = robots.crawl_delay
            if url == robots_url:
                return replace(robots.response)
            if not robots.allows(url):
                raise Disallowed("robots.txt forbids the page")
            response = await self._send(limiter, request, limits, begun=begun)
            if response.location is None or host_of(response.location) != host:
                return chain.end(response)
            request = chain.follow(
                request, response.status, response.location, response.set_cookies
            )
            begun = True

    async def _send(
        self,
        limiter: RateLimiter,
        request: WebRequest,
        limits: HostLimits,
        *,
        begun: bool,
        cut: bool = False,
    ) -> WebResponse:
        await limiter.enter(limits, begun)
        round_ = limiter.round

        async def wait_to_send() -> None:
            nonlocal round_
            await limiter.wait_to_send(limits)
            round_ = limiter.round  # after waiting out a pause, it counts as a new attempt

        try:
            response = await self._client.send(request, wait_to_send=wait_to_send, cut=cut)
        except Unreachable as failure:
            raise limiter.down(round_, failure.reason) from None
        except TaskFailure as failure:
            if failure.retry_after or isinstance(failure, HostRefused):
                limiter.refused(round_, request.url, failure)
            raise
        else:
            if response.location is None:  # a front end redirects even when the shop is down
                limiter.answered(round_)
            return response
        finally:
            limiter.leave()

    async def _robots_at(self, url: str, page: WebRequest, limits: HostLimits) -> Robots:
        # A file fetched with `allow_host` must not be served to a request without it.
        key = (url, page.allow_host)
        return self._robots.get(key) or await self._robots.load(
            key, partial(self._download_robots, url, page, limits)
        )

    async def _download_robots(self, url: str, page: WebRequest, limits: HostLimits) -> WebResponse:
        limiter = self._limiter(host_of(url))
        limiter.check_pause()
        round_ = limiter.round
        request = WebRequest(
            url, allow_host=page.allow_host, timeout=page.timeout, max_bytes=MAX_ROBOTS_BYTES
        )
        chain = RedirectChain()
        try:
            while True:
                hop_limiter = self._limiter(host_of(request.url))
                response = await self._send(hop_limiter, request, limits, begun=True, cut=True)
                if response.location is None:
                    return chain.end(response)
                request = chain.follow(
                    request, response.status, response.location, response.set_cookies
                )
        except EndlessRedirects:
            return WebResponse(url, 404)  # RFC 9309, 2.3.1.2: as if there were no file
        except (TaskFailure, HostPaused) as failure:
            if isinstance(failure, TaskFailure) and failure.kind is ErrorClass.VALIDATION:
                raise
            raise limiter.down(round_, f"robots.txt could not be read: {failure.reason}") from None

    async def _load_for_page(
        self, host: str, limits: HostLimits, request: WebRequest
    ) -> WebResponse:
        """What a rendered page asks for: politely from its own host, directly from others."""
        chain = RedirectChain()
        while True:
            if host_of(request.url) == host:
                response = await self._follow(request, limits, begun=True)
            else:
                response = await self._client.send(request)
            if response.location is None:
                return chain.end(response)
            request = chain.follow(
                request, response.status, response.location, response.set_cookies
            )

    def _limiter(self, host: str) -> RateLimiter:
        if host not in self._limiters:
            if len(self._limiters) >= _KEPT_LIMITERS:
                self._limiters = {name: g for name, g in self._limiters.items() if not g.is_idle()}
            self._limiters[host] = RateLimiter(self._clock)
        return self._limiters[host]
