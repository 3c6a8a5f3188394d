"""The handlers that open a crawl and visit its pages."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import partial

from crawlbeat.application.crawling import frontier, page_cache
from crawlbeat.application.crawling.fetch_page import Fetcher, PageResult, fetch_page
from crawlbeat.application.crawling.plan import CrawlPlan
from crawlbeat.application.engine.handler import Done, LeasedTask
from crawlbeat.application.unit_of_work import Store
from crawlbeat.domain.common.codec import encode
from crawlbeat.domain.common.ids import digest_of, new_uuid
from crawlbeat.domain.common.url_keys import page_key
from crawlbeat.domain.common.web import WebResponse
from crawlbeat.domain.crawling.crawl_state import CrawlState
from crawlbeat.domain.crawling.page_cache import has_stuck_validator, is_fresh
from crawlbeat.domain.crawling.pages import Follow, PageReading, PageRequest, Seller
from crawlbeat.domain.crawling.recipe_digest import recipe_digest
from crawlbeat.domain.crawling.visit import READER_VERSION, CachedPage, Outcome, Visit
from crawlbeat.domain.execution.failures import (
    ErrorClass,
    HostPaused,
    TaskFailure,
)
from crawlbeat.domain.execution.hosts import HostLimits
from crawlbeat.domain.execution.run import StepState
from crawlbeat.domain.execution.task import Task
from crawlbeat.domain.workflows.model import Crawl
from crawlbeat.domain.workflows.templates import redact, secret_names

_IDLE_SECONDS = 120

# A plan's `read`, in a child process. The flag reads a page first, because it finds more URLs.
Read = Callable[[PageRequest, WebResponse, bool], Awaitable[PageReading]]
SecretsOf = Callable[[int, set[str]], Mapping[str, str]]  # a user's id and the names; blocks


@dataclass(slots=True)
class _OpenCrawl:
    """What this process knows of a crawl under way. Losing it costs only time."""

    crawl: Crawl
    plan: CrawlPlan
    read: Read
    secrets: Mapping[str, str]
    retries: int
    # The URLs that have tasks, by the fingerprint of the rest of their request.
    stored: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    used_at: float = 0.0


@dataclass
class CrawlHandlers:
    store: Store
    fetcher: Fetcher
    plan_for: Callable[[Crawl, Seller], CrawlPlan]
    reader_for: Callable[[Crawl, Seller], Read]
    secrets_of: SecretsOf
    default_limits: HostLimits
    _crawls: dict[str, _OpenCrawl] = field(default_factory=dict)

    async def open(self, work: LeasedTask) -> Done:
        run, step, crawl, seller = work.run, work.step, work.step.crawl, work.run.seller
        if not (crawl and seller and (seller_id := run.seller_id)):
            raise TaskFailure(ErrorClass.VALIDATION, "a crawl needs a seller")
        catalogue = await asyncio.to_thread(
            self.store.write, lambda tx: tx.catalogues.lock(seller_id, step.name)
        )
        recipe = recipe_digest(crawl)
        state = CrawlState(
            id=new_uuid(),
            began=work.time(),
            catalogue=catalogue.id,
            max_pages=run.options.max_pages or crawl.max_pages,
            recipe=recipe,
            version=digest_of((recipe, seller.url, seller.vars)),
            has_stuck_validators=catalogue.has_stuck_validators,
        )
        opened = await self._open_crawl(work, state)
        starts = [replace(follow, deeper=False) for follow in opened.plan.start()]
        done = self._follow(opened, state, starts, 0, is_start=True, first_priority=0)

        def begin(step_state: StepState) -> None:
            step_state.crawl = deepcopy(state)  # the transaction may be repeated

        done.follow, done.update = frontier.pack(done.follow), begin
        return done

    async def links(self, work: LeasedTask) -> Done:
        return Done(follow=frontier.unpack(work.task))

    async def page(self, work: LeasedTask) -> Done:
        state = frontier.crawl_of(work.state)
        opened = self._crawls.get(state.id) or await self._open_crawl(work, state)
        opened.used_at = time.monotonic()
        try:
            return await self._visit(work, opened, frontier.request_of(work.task))
        except HostPaused as pause:
            # Somebody is waiting at a terminal, and the URL has never answered.
            if work.run.options.is_awaited and not work.state.counts.get("done"):
                raise TaskFailure(ErrorClass.NETWORK, pause.reason, min(pause.seconds, 8)) from None
            raise
        except TaskFailure as failure:
            failure.reason = redact(failure.reason, opened.secrets)
            raise

    async def _visit(self, work: LeasedTask, opened: _OpenCrawl, request: PageRequest) -> Done:
        state, task = frontier.crawl_of(work.state), work.task
        version = digest_of((state.version, READER_VERSION, request.meta))
        found = work.prefetched
        cached = found if isinstance(found, CachedPage) and found.version == version else None
        last = cached if cached and not request.confirm and is_fresh(cached, work.time()) else None
        if last and request.only_if_changed:
            return self._done(work, opened, request, PageResult(Outcome.READ, last.reading))
        if state.has_stuck_validators:
            last = None
        result = await fetch_page(
            opened.plan,
            request,
            lambda: self._fetch(work, opened, request, last),
            lambda response: opened.read(
                request, response, task.priority == _first_priority(work.state)
            ),
            cached=last.reading if last else None,
            may_retry=bool(task.max_retries and not task.retry_count),
        )
        done = self._done(work, opened, request, result)
        reading, response = result.reading, result.response
        is_stuck = bool(cached and response and has_stuck_validator(cached, response, reading))
        if is_stuck or reading.cut_short:
            done.update = partial(_record_findings, is_stuck, reading.cut_short)
        if response and not response.redirected and not _is_blank(reading):
            etag, modified = response.etag, response.last_modified
            if etag or modified or request.only_if_changed:
                key = page_cache.key_for(state, request)
                done.record = CachedPage(key, state.catalogue, version, etag, modified, reading)
        return done

    async def _fetch(
        self, work: LeasedTask, opened: _OpenCrawl, page: PageRequest, last: CachedPage | None
    ) -> WebResponse:
        assert work.host
        request = opened.plan.web_request(page, opened.secrets)
        request.allow_host = work.run.options.allow_host
        if last and request.method == "GET":
            # A date alone misses a second change within one second, so an ETag goes without it.
            if last.etag:
                request.headers = {**request.headers, "If-None-Match": last.etag}
            elif last.last_modified:
                request.headers = {**request.headers, "If-Modified-Since": last.last_modified}
        limits = work.host.limits(self.default_limits, work.run.options)
        return await self.fetcher.fetch(request, limits)

    def _done(
        self, work: LeasedTask, opened: _OpenCrawl, request: PageRequest, result: PageResult
    ) -> Done:
        done = self._follow(
            opened,
            frontier.crawl_of(work.state),
            [] if request.recheck else result.reading.follow,
            request.depth,
            is_start=request.is_start and result.error_status is not None,
            first_priority=_first_priority(work.state),
        )
        visit = _visit_of(result, work.time())
        if not request.recheck:
            _record_links(visit, result.reading, done.follow)
        done.follow, done.result = frontier.pack(done.follow), encode(visit)
        return done

    def _follow(
        self,
        opened: _OpenCrawl,
        state: CrawlState,
        groups: list[Follow],
        depth: int,
        *,
        is_start: bool,
        first_priority: int,
    ) -> Done:
        tasks: list[Task] = []
        fresh: list[tuple[set[str], list[str]]] = []
        for follow in groups:
            request = frontier.request_for(follow, depth + follow.deeper, is_start)
            request.too_deep = request.depth > opened.crawl.max_depth
            # Most links are those of every other page, and need not be looked up again.
            stored = set() if follow.meta else opened.stored[frontier.fingerprint(request)]
            if not (urls := [url for url in follow.urls if url not in stored]):
                continue
            if not request.too_deep:
                fresh.append((stored, urls))
            made = frontier.page_tasks(state, request, urls, opened.retries)
            if len(made) == 1 and not follow.deeper:
                made[0].priority = first_priority  # fetch pagination first; it finds more URLs
            tasks += made

        def remember() -> None:
            for stored, urls in fresh:
                stored.update(urls)

        return Done(follow=tasks, after_commit=remember if tasks else None)

    async def _open_crawl(self, work: LeasedTask, state: CrawlState) -> _OpenCrawl:
        step, seller, now = work.step, work.run.seller, time.monotonic()
        assert step.crawl and seller
        secrets: Mapping[str, str] = {}
        if names := secret_names(step):
            secrets = await asyncio.to_thread(self.secrets_of, work.run.user_id, names)
        retries = step.max_retries
        plan, read = self.plan_for(step.crawl, seller), self.reader_for(step.crawl, seller)
        opened = _OpenCrawl(step.crawl, plan, read, secrets, retries)
        opened.used_at = now
        self._crawls = {k: c for k, c in self._crawls.items() if now - c.used_at < _IDLE_SECONDS}
        return self._crawls.setdefault(state.id, opened)


def _visit_of(result: PageResult, at: float) -> Visit:
    reading, response = result.reading, result.response
    return Visit(
        result.outcome,
        at,
        url=response.url if response and response.redirected else None,
        products=reading.products,
        listing=reading.listing,
        needs_browser=reading.needs_browser,
        is_blank=_is_blank(reading),
        is_cut_short=bool(reading.cut_short),
        unread_reason=reading.unread_reason,
        language=reading.language,
        other_markets=reading.other_markets,
        has_canonical_link=reading.has_canonical_link,
        overrules_bulk=reading.overrules_bulk,
    )


def _is_blank(reading: PageReading) -> bool:
    return not reading.products and not any(each.urls for each in reading.follow)


def _record_findings(has_stuck_validators: bool, cut_short: str | None, state: StepState) -> None:
    crawl = frontier.crawl_of(state)
    crawl.has_stuck_validators |= has_stuck_validators
    crawl.cut_short = cut_short or crawl.cut_short


def _record_links(visit: Visit, reading: PageReading, unseen: list[Task]) -> None:
    """A product's page keeps only the links that are new to this crawl, since most are menus."""
    if not reading.listing and any(not product.listed for product in reading.products):
        requests = map(frontier.request_of, unseen)
        visit.links = [page_key(request.url, request.body) for request in requests]
        return
    visit.links = [page_key(url) for url in reading.mentions]
    for follow in reading.follow:
        keys = [] if follow.is_lookup else [page_key(url, follow.body) for url in follow.urls]
        visit.links += keys
        if reading.listing and not follow.deeper:
            visit.next_pages += keys


def _first_priority(state: StepState) -> int:
    return int(state.started or 0)
