"""Renders one page. Our own client answers its requests until it stops making them."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace

from playwright.async_api import BrowserContext, Error, Page, Request, Route

from crawlbeat.adapters.http.bodies import too_large
from crawlbeat.adapters.http.redirects import unconditional
from crawlbeat.domain.common.url_keys import site_of
from crawlbeat.domain.common.urls import absolute, host_of
from crawlbeat.domain.common.web import WebRequest, WebResponse
from crawlbeat.domain.execution.failures import (
    RETRIED,
    Disallowed,
    ErrorClass,
    HostPaused,
    TaskFailure,
)

Load = Callable[[WebRequest], Awaitable[WebResponse]]

MAX_REQUESTS = 200
MAX_LOADED_BYTES = 100 * 1024 * 1024
MAX_RENDER_SECONDS = 300.0
QUIET_SECONDS = 0.5
MAX_QUIET_CHECKS = 20

_LOADS_AT_ONCE = 6
_NEEDED = frozenset({"document", "script", "stylesheet", "xhr", "fetch"})
_REMOVE_SOCKETS = """
for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport"])
    delete globalThis[name];
"""


class Tab:
    def __init__(self, request: WebRequest, document: WebResponse, load: Load) -> None:
        self._request = request
        self._document = document
        self._load = load
        self._host = host_of(document.url)
        self._page: Page | None = None
        self._opened = False
        self._requests = self._bytes = 0
        self._slots = asyncio.Semaphore(_LOADS_AT_ONCE)
        self._loading: set[asyncio.Task[None]] = set()
        self._failure: Exception | None = None
        self._deadline = asyncio.timeout(request.timeout)

    async def render(self, context: BrowserContext) -> WebResponse:
        await context.add_init_script(_REMOVE_SOCKETS)
        await context.route("**/*", self._intercept)
        self._page = page = await context.new_page()
        try:
            async with asyncio.timeout(MAX_RENDER_SECONDS), self._deadline:
                await page.goto(self._document.url, timeout=0, wait_until="commit")
                await self._wait_until_quiet(page)
                body = (await page.content()).encode(errors="replace")
        except TimeoutError:
            raise self._failure or TaskFailure(
                ErrorClass.TIMEOUT, "the page did not finish rendering in time"
            ) from None
        finally:
            for task in self._loading:
                task.cancel()
        if self._failure:
            raise self._failure  # missing data could look like removed products
        if len(body) > self._request.max_bytes:
            raise too_large(self._request.max_bytes)
        return replace(
            self._document,
            body=body,
            content_type="text/html; charset=utf-8",
            etag=None,
            last_modified=None,
        )

    async def _wait_until_quiet(self, page: Page) -> None:
        """Wait until nothing has been asked for or answered for a moment.

        A page that polls is never quiet, and is read as it stands after the last round.
        """
        loaded = False
        for _ in range(MAX_QUIET_CHECKS):
            seen = self._requests
            if self._loading:
                await asyncio.wait(self._loading)
            with suppress(Error):  # it is navigating
                loaded = await page.evaluate("document.readyState") == "complete"
            await asyncio.sleep(QUIET_SECONDS)
            if self._failure or (loaded and seen == self._requests):
                return
        if not loaded:
            raise TimeoutError

    async def _intercept(self, route: Route) -> None:
        asked = route.request
        url = absolute(asked.url)
        if not self._opened:
            self._opened = True
            await _fulfil(route, self._document)
        elif url is None or asked.resource_type not in _NEEDED:
            await _abort(route)
        elif host_of(url) != self._host and self._is_main_document(asked):
            # Report it as a redirect, so that the other host's limits apply.
            self._document = WebResponse(self._document.url, 302, location=url)
            await _abort(route)
        elif self._requests >= MAX_REQUESTS or self._bytes > MAX_LOADED_BYTES:
            self._failure = self._failure or TaskFailure(
                ErrorClass.VALIDATION,
                f"the page loads more than {MAX_REQUESTS} files or {MAX_LOADED_BYTES:,} bytes",
            )
            await _abort(route)
        else:
            self._requests += 1
            task = asyncio.create_task(self._answer(route, self._web_request(asked, url)))
            self._loading.add(task)
            task.add_done_callback(self._loading.discard)

    def _is_main_document(self, asked: Request) -> bool:
        with suppress(Error):  # a window that is only opening has no frame yet
            return asked.is_navigation_request() and (
                self._page is not None and asked.frame is self._page.main_frame
            )
        return False

    def _web_request(self, asked: Request, url: str) -> WebRequest:
        # The recipe's headers are for the shop alone.
        own = self._request.headers if host_of(url) == self._host else {}
        headers = {name.lower(): value for name, value in own.items()} | asked.headers
        body = asked.post_data_buffer
        return unconditional(
            replace(
                self._request,
                url=url,
                method=asked.method,
                headers=headers,
                body=body.decode(errors="replace") if body else None,
                render=False,
            )
        )

    async def _answer(self, route: Route, request: WebRequest) -> None:
        from_shop = f".{host_of(request.url)}".endswith(f".{site_of(self._host)}")
        try:
            async with self._slots:
                response = await self._load(request)
        except (TaskFailure, HostPaused, Disallowed) as failure:
            passing = isinstance(failure, HostPaused) or getattr(failure, "kind", None) in RETRIED
            if passing and from_shop:
                self._failure = self._failure or failure
            await _abort(route)
        else:
            self._bytes += len(response.body)
            if self._is_main_document(route.request):  # a script has moved on to another page
                self._document = replace(response, redirected=True, permanently=False)
            await _fulfil(route, response)
        # Waiting for the host's pace is not the page's fault: each answer renews its time.
        with suppress(RuntimeError):  # the rendering is over
            self._deadline.reschedule(asyncio.get_running_loop().time() + self._request.timeout)


async def _fulfil(route: Route, response: WebResponse) -> None:
    with suppress(Error):  # the page no longer wants it
        await route.fulfill(
            status=response.status, body=response.body, content_type=response.content_type or None
        )


async def _abort(route: Route) -> None:
    with suppress(Error):
        await route.abort("aborted")
