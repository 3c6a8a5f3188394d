"""Pages that need JavaScript, rendered by a Chromium that has no network of its own."""

from __future__ import annotations

import asyncio
import logging
import shutil
from contextlib import suppress
from typing import TYPE_CHECKING

from crawlbeat.domain.common.errors import MissingExtra
from crawlbeat.domain.common.web import WebRequest, WebResponse
from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure

if TYPE_CHECKING:
    from playwright import async_api as playwright

    from crawlbeat.adapters.http.tab import Load

MAX_TABS = 4

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
# Requests that escape interception can resolve no address, even a numeric one, and use no proxy.
_NO_NETWORK = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)

log = logging.getLogger(__name__)


def find_chromium() -> str | None:
    return next(filter(None, map(shutil.which, _PROGRAMS)), None)


class Browser:
    """One Chromium, started on first use and again after a crash."""

    def __init__(self, chromium: str | None, user_agent: str) -> None:
        self._program = chromium
        self._user_agent = user_agent
        self._tabs = asyncio.Semaphore(MAX_TABS)
        self._starting = asyncio.Lock()
        self._driver: playwright.Playwright | None = None
        self._chromium: playwright.Browser | None = None

    async def render(self, request: WebRequest, document: WebResponse, load: Load) -> WebResponse:
        """`document` after its scripts have run. All that they ask for goes through `load`."""
        try:
            from playwright.async_api import Error
        except ImportError:
            missing = MissingExtra("render: true", "browser")
            raise TaskFailure(ErrorClass.VALIDATION, missing.message) from None
        from crawlbeat.adapters.http.tab import Tab

        async with self._tabs:
            try:
                chromium = await self._running()
                context = await chromium.new_context(
                    user_agent=self._user_agent, service_workers="block", accept_downloads=False
                )
                try:
                    return await Tab(request, document, load).render(context)
                finally:
                    with suppress(Error):
                        await context.close()
            except Error:
                raise TaskFailure(ErrorClass.NETWORK, "the browser lost the page") from None

    async def close(self) -> None:
        if self._chromium:
            await self._chromium.close()
        if self._driver:
            await self._driver.stop()
        self._chromium = self._driver = None

    async def _running(self) -> playwright.Browser:
        async with self._starting:
            if self._chromium is None or not self._chromium.is_connected():
                self._chromium = await self._launch()
            return self._chromium

    async def _launch(self) -> playwright.Browser:
        from playwright.async_api import Error, async_playwright

        self._driver = self._driver or await async_playwright().start()
        launcher = self._driver.chromium
        program = shutil.which(self._program or find_chromium() or launcher.executable_path)
        if program is None:
            raise TaskFailure(
                ErrorClass.VALIDATION,
                "render: true needs Chromium; install it, or name it in CRAWLBEAT_CHROMIUM",
            )
        for sandbox in (True, False):
            try:
                return await launcher.launch(
                    executable_path=program, args=_NO_NETWORK, chromium_sandbox=sandbox
                )
            except Error:
                # The sandbox is unavailable as root and in most containers.
                log.warning("Chromium did not start %s its sandbox", "in" if sandbox else "without")
        raise TaskFailure(ErrorClass.VALIDATION, "Chromium is installed but does not start")
