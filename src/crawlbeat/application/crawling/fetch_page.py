"""The handlers that open a crawl and visit its pages."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from crawlbeat.application.crawling import frontier
from crawlbeat.application.crawling.plan import CrawlPlan
from crawlbeat.application.engine.handler import Done, LeasedTask
from crawlbeat.application.unit_of_work import Store
from crawlbeat.domain.common.ids import digest_of, new_uuid
from crawlbeat.domain.common.url_keys import page_key, same_site
from crawlbeat.domain.common.urls import host_of
from crawlbeat.domain.common.web import WebRequest, WebResponse
from crawlbeat.domain.crawling import page_cache
from crawlbeat.domain.crawling.pages import Follow, PageReading, PageRequest, Seller
from crawlbeat.domain.crawling.recipe_digest import recipe_digest
from crawlbeat.domain.crawling.visit import READER_VERSION, CachedPage, Outcome, Visit
from crawlbeat.domain.execution.failures import (
    Disallowed,
    EndlessRedirects,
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

# A plan's `read`, off the loop. The flag puts a page first, because more pages hang on it.
Read = Callable[[PageRequest, WebResponse, bool], Awaitable[PageReading]]
SecretsOf = Callable[[int, set[str]], Mapping[str, str]]  # a user's id and the names; blocks


class Fetcher(Protocol):
    async def fetch(self, request: WebRequest, limits: HostLimits) -> WebResponse: ...


@dataclass(slots=True)
class _OpenCrawl:
    """What this process knows of a crawl under way. Losing it costs only time."""

    crawl: Crawl
    plan: CrawlPlan
    read: Read
    secrets: Mapping[str, str]
    retries: int
    stored: dict[str, set[str]] = field(default_factory=dict)  # URLs, by the rest of the request
    used_at: float = 0.0


@dataclass
class Visitor:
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
        max_pages = run.options.get("max_pages", crawl.max_pages)
        recipe = recipe_digest(crawl)
        notes = {
            "id": new_uuid(),
            "began": work.time(),
            "catalogue": catalogue.id,
            "max_pages": max_pages,
            "recipe": recipe,
            "version": digest_of((recipe, seller.url, seller.vars)),
            "has_stuck_validators": catalogue.has_stuck_validators,
        }
        state = StepState(crawl=notes)
        opened = await self._open_crawl(work, state)
        starts = [replace(follow, deeper=False) for follow in opened.plan.start()]
        done = self._following(opened, state, starts, 0, {"is_start": True})
        done.notes = notes
        return done

    async def links(self, work: LeasedTask) -> Done:
        return Done(follow=frontier.unpack(work.task))

    async def page(self, work: LeasedTask) -> Done:
        opened = self._crawls.get(work.state.crawl["id"]) or await self._open_crawl(
            work, work.state
        )
        opened.used_at = time.monotonic()
        try:
            return await self._visit(work, opened, frontier.request_of(work.task))
        except HostPaused as pause:
            # Somebody is waiting at a terminal, and the URL has never answered.
            if work.run.options.get("is_awaited") and not work.state.counts.get("done"):
                raise TaskFailure(ErrorClass.NETWORK, pause.reason, min(pause.seconds, 8)) from None
            raise
        except TaskFailure as failure:
            failure.reason = redact(failure.reason, opened.secrets)
            raise

    async def _visit(self, work: LeasedTask, opened: _OpenCrawl, request: PageRequest) -> Done:
        version = digest_of((work.state.crawl["version"], READER_VERSION, request.carry))
        cached = work.remembered if work.remembered and work.remembered.version == version else None
        is_trusted = cached and not request.confirm and page_cache.is_fresh(cached, work.time())
        last = cached if is_trusted else None
        if last and request.only_if_changed:
            return self._done(work, opened, request, last.reading, Visit(Outcome.READ, work.time()))
        if work.state.crawl.get("has_stuck_validators"):
            last = None
        try:
            response = await self._fetch(work, opened, request, last)
        except Disallowed:
            instead = PageReading(follow=opened.plan.instead(request, None) or [])
            return self._done(
                work, opened, request, instead, Visit(Outcome.DISALLOWED, work.time())
            )
        except EndlessRedirects:
            if stub := self._as_stub(work, opened, request):
                return stub
            raise

        visit = Visit(Outcome.READ, work.time())
        if response.status == 304 and last:
            return self._done(work, opened, request, last.reading, visit)
        if response.status >= 300:
            reading = judge_refusal(work.task, opened.plan, request, response, visit)
            return self._done(work, opened, request, reading, visit, is_redirect=True)
        is_empty = not response.body or response.body.isspace()
        was_retried = work.task.retry_count or not work.task.max_retries
        if is_empty and was_retried and (stub := self._as_stub(work, opened, request)):
            return stub
        reading = await opened.read(request, response, work.task.turn == _first_turn(work.state))
        if response.redirected:
            visit.url, visit.outcome = response.url, judge_redirect(request, response, reading)
        done = self._done(work, opened, request, reading, visit)
        if cached and page_cache.has_stuck_validator(cached, response, reading):
            done.notes["has_stuck_validators"] = True
        can_be_confirmed = response.etag or response.last_modified or request.only_if_changed
        if can_be_confirmed and not response.redirected and not visit.is_blank:
            key, catalogue = (
                frontier.memory_key(work.state, work.task),
                work.state.crawl["catalogue"],
            )
            done.page = CachedPage(
                key, catalogue, version, response.etag, response.last_modified, reading
            )
        return done

    def _as_stub(self, work: LeasedTask, opened: _OpenCrawl, request: PageRequest) -> Done | None:
        """For an answer without content, if the plan did not count on a page there."""
        if (instead := opened.plan.instead(request, 204)) is None:
            return None
        visit = Visit(Outcome.UNREAD, work.time())
        return self._done(work, opened, request, PageReading(follow=instead), visit)

    async def _fetch(
        self, work: LeasedTask, opened: _OpenCrawl, page: PageRequest, last: CachedPage | None
    ) -> WebResponse:
        assert work.host
        request = opened.plan.web_request(page, opened.secrets)
        request.allow_host = work.run.options.get("allow_host")
        if last and request.method == "GET":
            # A date alone misses a second change within one second, so an ETag goes without it.
            if last.etag:
                request.headers = {**request.headers, "If-None-Match": last.etag}
            elif last.last_modified:
                request.headers = {**request.headers, "If-Modified-Since": last.last_modified}
        limits = work.host.limits(self.default_limits, work.run.options)
        return await self.fetcher.fetch(request, limits)

    def _done(
        self,
        work: LeasedTask,
        opened: _OpenCrawl,
        request: PageRequest,
        reading: PageReading,
        visit: Visit,
        *,
        is_redirect: bool = False,
    ) -> Done:
        visit.products, visit.listing = reading.products, reading.listing
        visit.needs_browser, visit.unread_reason = reading.needs_browser, reading.unread_reason
        visit.has_canonical_link = reading.has_canonical_link
        visit.overrules_bulk = reading.overrules_bulk
        visit.language, visit.other_markets = reading.language, reading.other_markets
        visit.is_blank = not reading.products and not any(each.urls for each in reading.follow)
        follow = [] if request.recheck else reading.follow
        marks = {"is_start": True} if is_redirect and "is_start" in work.task.payload else {}
        done = self._following(opened, work.state, follow, request.depth, marks)
        done.result = visit
        if not request.recheck:
            _note_links(visit, reading, done.follow)
        if reading.cut_short:
            visit.is_cut_short = True
            done.notes = {"cut_short": reading.cut_short}
        return done

    def _following(
        self,
        opened: _OpenCrawl,
        state: StepState,
        groups: list[Follow],
        depth: int,
        marks: dict[str, Any],
    ) -> Done:
        tasks: list[Task] = []
        fresh: list[tuple[set[str], list[str]]] = []
        for follow in groups:
            payload = frontier.payload_of(follow, depth + follow.deeper) | marks
            identity = frontier.identity_of(payload)
            # Most links are those of every other page, and need not be looked up again.
            stored = set() if follow.carry else opened.stored.setdefault(identity, set())
            urls = [url for url in follow.urls if url not in stored]
            if payload["depth"] > opened.crawl.max_depth:
                payload["too_deep"] = True
            else:
                fresh.append((stored, urls))
            made = [frontier.page_task(state, u, payload, identity, opened.retries) for u in urls]
            if len(made) == 1 and not follow.deeper:
                made[0].turn = _first_turn(state)  # a next page goes first: more hang on it
            tasks += made

        def remember() -> None:
            for stored, urls in fresh:
                stored.update(urls)

        return Done(follow=frontier.in_portions(tasks), after_commit=remember if tasks else None)

    async def _open_crawl(self, work: LeasedTask, state: StepState) -> _OpenCrawl:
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
        return self._crawls.setdefault(state.crawl["id"], opened)


def _note_links(visit: Visit, reading: PageReading, unseen: list[Task]) -> None:
    """Of a product's page, only the links that are new to this crawl: most are its menus."""
    if not reading.listing and any(not product.listed for product in reading.products):
        tasks = frontier.out_of_portions(unseen)
        visit.links = [page_key(task.request_url, task.payload.get("body")) for task in tasks]
        return
    visit.links = [page_key(url) for url in reading.mentions]
    for follow in reading.follow:
        keys = [] if follow.is_lookup else [page_key(url, follow.body) for url in follow.urls]
        visit.links += keys
        if reading.listing and not follow.deeper:
            visit.next_pages += keys


def _first_turn(state: StepState) -> int:
    return int(state.started or 0)


def judge_refusal(
    task: Task, plan: CrawlPlan, request: PageRequest, response: WebResponse, visit: Visit
) -> PageReading:
    """Judge an answer that is no page. Sets the visit's outcome, and says where to go instead."""
    status, target = response.status, response.location
    visit.outcome = Outcome.UNREAD
    if target:  # on another host, which has limits of its own, so it is a task of its own
        if "is_start" in task.payload or same_site(host_of(target), host_of(request.url)):
            moved = Follow(
                request.page, [target], False, request.method, request.body, request.carry
            )
            return PageReading(follow=[moved])
        return PageReading()
    instead = plan.instead(request, status) if status >= 400 and request.page else None
    if status in (404, 410):
        if response.permanently or not response.redirected:
            visit.outcome = Outcome.GONE
    elif instead is None:
        if status in (401, 403, 451):
            raise TaskFailure(ErrorClass.BLOCKED, f"blocked: the shop answered {status}")
        raise TaskFailure(ErrorClass.VALIDATION, f"the shop answered {status}")
    return PageReading(follow=instead or [])


def judge_redirect(request: PageRequest, response: WebResponse, reading: PageReading) -> Outcome:
    """Only a lasting redirect to some other page is evidence that a product has left."""
    if _spelled_loosely(request.url) == _spelled_loosely(response.url):
        return Outcome.READ
    # A probe reads nothing, so it cannot tell a product's new address from a page without it.
    is_evidence = response.permanently and request.page and not reading.needs_browser
    return Outcome.MOVED if is_evidence and response.body.strip() else Outcome.UNREAD


def _spelled_loosely(url: str) -> str:
    return url.partition(":")[2].rstrip("/").lower()
