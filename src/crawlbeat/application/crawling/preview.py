"""Fetches a few pages of a shop for a user who is waiting. Nothing is stored."""

import asyncio
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from typing import Protocol

from crawlbeat.application.crawling import frontier
from crawlbeat.application.crawling.fetch_page import Fetcher, fetch_page
from crawlbeat.application.crawling.plan import CrawlPlan
from crawlbeat.application.unit_of_work import Store, Transaction
from crawlbeat.domain.common.errors import Throttled
from crawlbeat.domain.common.url_keys import page_key, same_site
from crawlbeat.domain.common.urls import host_of
from crawlbeat.domain.common.web import WebRequest, WebResponse
from crawlbeat.domain.crawling.pages import Follow, PageReading, PageRequest, Product, Seller
from crawlbeat.domain.crawling.visit import Outcome
from crawlbeat.domain.execution.failures import Disallowed, ErrorClass, HostPaused, TaskFailure
from crawlbeat.domain.execution.hosts import Host, HostLimits
from crawlbeat.domain.workflows.model import Crawl
from crawlbeat.domain.workflows.templates import redact

MAX_PAGES, ENOUGH_PRODUCTS, MAX_SECONDS = 12, 5, 20
MAX_AT_ONCE = 4
_FORBIDDEN = "the shop's robots.txt forbids this page"


class ReadPage(Protocol):
    def __call__(
        self, crawl: Crawl | None, seller: Seller, response: WebResponse, page: str | None = None
    ) -> PageReading: ...


@dataclass
class Sample:
    products: list[Product] = field(default_factory=list)
    follow: list[Follow] = field(default_factory=list)
    pages: int = 0
    needs_browser: bool = False
    problem: str | None = None  # the first thing that went wrong


@dataclass
class _LinkGroup:
    """Links of one kind into one folder. If one of them holds a product, the others will too."""

    waiting: deque[PageRequest] = field(default_factory=deque)
    hits: int = 0
    misses: int = 0

    def score(self) -> tuple[int, int]:
        return 3 * self.hits - self.misses, len(self.waiting)


@dataclass
class Sampler:
    store: Store
    fetcher: Fetcher
    plan_for: Callable[[Crawl, Seller], CrawlPlan]
    read_page: ReadPage
    default_limits: HostLimits
    _busy: int = 0

    async def products(self, crawl: Crawl, seller: Seller, secrets: Mapping[str, str]) -> Sample:
        """The first few products that a crawl would find."""
        plan, seen = self.plan_for(crawl, seller), set[int]()
        link_groups: dict[tuple[str, str], _LinkGroup] = defaultdict(_LinkGroup)
        found: dict[object, Product] = {}

        def add(groups: list[Follow], depth: int, is_start: bool) -> None:
            for follow in groups:
                below = depth + (follow.deeper and not is_start)
                shared = frontier.request_for(follow, below, is_start)
                for url in follow.urls[: frontier.MAX_AT_ONCE]:
                    if (key := hash((follow.page, page_key(url, follow.body)))) in seen:
                        continue
                    seen.add(key)
                    folder = url.rstrip("/").rpartition("/")[0]
                    link_groups[follow.page, folder].waiting.append(replace(shared, url=url))

        async with self._sampling(secrets) as sample:
            add(plan.start(), 0, True)
            while sample.pages < MAX_PAGES and len(found) < ENOUGH_PRODUCTS:
                if not (left := [each for each in link_groups.values() if each.waiting]):
                    break
                group = max(left, key=_LinkGroup.score)
                request = group.waiting.popleft()
                sample.pages += 1
                try:
                    reading, is_start = await self._visit(plan, request, secrets)
                except TaskFailure as failure:
                    sample.problem = sample.problem or redact(failure.reason, secrets)
                    reading, is_start = PageReading(), False
                group.hits += bool(reading.products)
                group.misses += not reading.products
                sample.needs_browser |= reading.needs_browser
                for each in reading.products:
                    found[tuple(map(each.fields.get, ("sku", "url", "variant")))] = each
                add(reading.follow, request.depth, is_start)
        sample.products = list(found.values())
        return sample

    async def page(
        self, crawl: Crawl, seller: Seller, secrets: Mapping[str, str], url: str, kind: str | None
    ) -> Sample:
        """What a crawl would read on one page, and follow from it."""
        plan = self.plan_for(crawl, seller)
        async with self._sampling(secrets) as sample:
            name = kind if kind in crawl.pages else crawl.start_page if crawl.pages else ""
            sample.pages = 1
            response = await fetch_across_hosts(
                lambda at: self._fetch(plan.web_request(PageRequest(at, name), secrets)),
                url,
                lambda location: same_site(host_of(location), host_of(url)),
            )
            reading = await asyncio.to_thread(self.read_page, crawl, seller, response, kind)
            sample.products, sample.follow = reading.products, reading.follow
            sample.needs_browser = reading.needs_browser
        return sample

    @asynccontextmanager
    async def _sampling(self, secrets: Mapping[str, str]) -> AsyncIterator[Sample]:
        if self._busy >= MAX_AT_ONCE:
            raise Throttled("too many shops are being looked at right now; try again in a moment")
        self._busy += 1
        sample = Sample()
        try:
            async with asyncio.timeout(MAX_SECONDS):
                yield sample
        except TimeoutError:
            sample.problem = sample.problem or f"the shop took more than {MAX_SECONDS} seconds"
        except Disallowed:
            sample.problem = _FORBIDDEN
        except (TaskFailure, HostPaused) as failure:
            sample.problem = redact(failure.reason, secrets)
        finally:
            self._busy -= 1

    async def _visit(
        self, plan: CrawlPlan, request: PageRequest, secrets: Mapping[str, str]
    ) -> tuple[PageReading, bool]:
        """The reading, and whether what it follows still counts as the start."""
        result = await fetch_page(
            plan,
            request,
            lambda: self._fetch(plan.web_request(request, secrets)),
            lambda response: asyncio.to_thread(plan.read, request, response),
        )
        if request.is_start and not result.reading.follow:
            if result.outcome == Outcome.DISALLOWED:
                raise TaskFailure(ErrorClass.BLOCKED, _FORBIDDEN)
            if status := result.error_status:
                raise TaskFailure(ErrorClass.VALIDATION, f"the shop answered {status}")
        return result.reading, request.is_start and result.error_status is not None

    async def _fetch(self, request: WebRequest) -> WebResponse:
        limits = await asyncio.to_thread(self.store.read, self._limits, host_of(request.url))
        return await self.fetcher.fetch(request, limits)

    def _limits(self, tx: Transaction, name: str) -> HostLimits:
        host = next(iter(tx.status.hosts_named([name])), Host(name))
        if host.is_paused(tx.now):
            raise HostPaused(host.pace(tx.now).wait, f"{name} is paused: {host.pause_reason}")
        return host.limits(self.default_limits)


_MAX_HOSTS = 5


async def fetch_across_hosts(
    fetch: Callable[[str], Awaitable[WebResponse]],
    url: str,
    may_follow: Callable[[str], bool] = lambda location: True,
) -> WebResponse:
    """Follows redirects to other hosts; the fetcher itself follows those within one."""
    for _ in range(_MAX_HOSTS):
        response = await fetch(url)
        if not (response.location and may_follow(response.location)):
            break
        url = response.location
    if response.status >= 300:
        where = f" and points to {response.location}" if response.location else ""
        raise TaskFailure(ErrorClass.VALIDATION, f"the shop answered {response.status}{where}")
    return response
