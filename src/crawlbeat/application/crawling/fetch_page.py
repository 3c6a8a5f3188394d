"""Fetches and reads one page, and judges redirects and errors. Crawls and previews share it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Protocol

from crawlbeat.application.crawling.plan import CrawlPlan
from crawlbeat.domain.common.url_keys import caseless_address, same_site
from crawlbeat.domain.common.urls import host_of
from crawlbeat.domain.common.web import WebRequest, WebResponse
from crawlbeat.domain.crawling.pages import Follow, PageReading, PageRequest
from crawlbeat.domain.crawling.visit import Outcome
from crawlbeat.domain.execution.failures import (
    Disallowed,
    EndlessRedirects,
    ErrorClass,
    TaskFailure,
)
from crawlbeat.domain.execution.hosts import HostLimits


class Fetcher(Protocol):
    async def fetch(self, request: WebRequest, limits: HostLimits) -> WebResponse: ...


@dataclass(slots=True)
class PageResult:
    outcome: Outcome
    reading: PageReading
    response: WebResponse | None = None  # only of a page that was read
    error_status: int | None = None  # of an error, or of a redirect to another host


async def fetch_page(
    plan: CrawlPlan,
    request: PageRequest,
    send: Callable[[], Awaitable[WebResponse]],
    read: Callable[[WebResponse], Awaitable[PageReading]],
    *,
    cached: PageReading | None = None,
    may_retry: bool = False,
) -> PageResult:
    """`cached` is what a 304 confirms. With `may_retry`, an empty body is a passing failure."""
    try:
        response = await send()
    except Disallowed:
        return PageResult(Outcome.DISALLOWED, PageReading(follow=plan.instead(request, None) or []))
    except EndlessRedirects:
        if result := _without_content(plan, request):
            return result
        raise
    if response.status == 304 and cached:
        return PageResult(Outcome.READ, cached)
    if response.status >= 300:
        outcome, follow = _judge_error(plan, request, response)
        return PageResult(outcome, PageReading(follow=follow), error_status=response.status)
    is_empty = not response.body or response.body.isspace()
    if is_empty and not may_retry and (result := _without_content(plan, request)):
        return result
    reading = await read(response)
    outcome = _judge_redirect(request, response, reading) if response.redirected else Outcome.READ
    return PageResult(outcome, reading, response)


def _without_content(plan: CrawlPlan, request: PageRequest) -> PageResult | None:
    """None if the plan counted on a page there."""
    instead = plan.instead(request, 204)
    return None if instead is None else PageResult(Outcome.UNREAD, PageReading(follow=instead))


def _judge_error(
    plan: CrawlPlan, request: PageRequest, response: WebResponse
) -> tuple[Outcome, list[Follow]]:
    """The outcome of an answer that is no page, and where to go instead."""
    status, target = response.status, response.location
    if target:  # another host has its own limits, so the request becomes a new task
        if request.is_start or same_site(host_of(target), host_of(request.url)):
            moved = Follow(
                request.page, [target], False, request.method, request.body, request.meta
            )
            return Outcome.UNREAD, [moved]
        return Outcome.UNREAD, []
    instead = plan.instead(request, status) if status >= 400 and request.page else None
    if status in (404, 410):
        is_gone = response.permanently or not response.redirected
        return Outcome.GONE if is_gone else Outcome.UNREAD, instead or []
    if instead is not None:
        return Outcome.UNREAD, instead
    if status in (401, 403, 451):
        raise TaskFailure(ErrorClass.BLOCKED, f"blocked: the shop answered {status}")
    raise TaskFailure(ErrorClass.VALIDATION, f"the shop answered {status}")


def _judge_redirect(request: PageRequest, response: WebResponse, reading: PageReading) -> Outcome:
    """Only a lasting redirect to some other page is evidence that a product has left."""
    if caseless_address(request.url) == caseless_address(response.url):
        return Outcome.READ
    # A probe reads nothing, so it cannot tell a product's new address from a page without it.
    is_evidence = response.permanently and request.page and not reading.needs_browser
    return Outcome.MOVED if is_evidence and response.body.strip() else Outcome.UNREAD
