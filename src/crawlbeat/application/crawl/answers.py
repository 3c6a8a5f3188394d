"""What a redirect or an error status says about a page."""

from crawlbeat.application.crawl_plan import CrawlPlan
from crawlbeat.domain.crawling.pages import Follow, PageReading, PageRequest
from crawlbeat.domain.crawling.visit import Outcome, Visit
from crawlbeat.domain.failures import ErrorClass, TaskFailure
from crawlbeat.domain.tasks import Task
from crawlbeat.domain.urls import host_of, same_site
from crawlbeat.domain.web import WebResponse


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
