"""Chooses how a seller is crawled, and reads single pages for trying a recipe out."""

from collections.abc import Mapping
from functools import cached_property

from crawlbeat.application.crawling.plan import CrawlPlan
from crawlbeat.domain.common.errors import Invalid
from crawlbeat.domain.common.web import WebRequest, WebResponse
from crawlbeat.domain.crawling.pages import Follow, PageReading, PageRequest, Seller
from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure
from crawlbeat.domain.workflows.model import Crawl
from crawlbeat.domain.workflows.validation.mistakes import unknown
from crawlbeat.extraction.discovery import AutoPlan
from crawlbeat.extraction.document import parse_html
from crawlbeat.extraction.reading import challenge, needs_browser, read_products, why_nothing
from crawlbeat.extraction.recipe.plan import RecipePlan
from crawlbeat.extraction.recipe.request_builder import RequestBuilder


def plan_for(crawl: Crawl, seller: Seller) -> CrawlPlan:
    """Never raises: a start URL that the seller cannot fill in fails in `start`."""
    return RecipePlan(crawl, seller) if crawl.pages else _ConfiguredAutoPlan(crawl, seller)


def read_page(
    crawl: Crawl | None, seller: Seller, response: WebResponse, page: str | None = None
) -> PageReading:
    """What a crawl would read on one page, and follow from it.

    Without `page` it is the recipe's start page; if that has no items, they are read by the
    first page that has.
    """
    pages = crawl.pages if crawl else {}
    if page is not None and page not in pages:
        raise Invalid(unknown("page", page, pages), field="page")
    if crawl is None or not pages:
        return _read_without_recipe(response)
    plan, name = RecipePlan(crawl, seller), page or crawl.start_page
    with_items = next((other for other in pages if pages[other].items), None)
    if page or pages[name].items or with_items is None:
        return plan.try_out(name, response)
    if pages[name].is_json != pages[with_items].is_json:  # only one of them can read it
        is_json = response.body.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"{", b"["))
        return plan.try_out(name if pages[name].is_json == is_json else with_items, response)
    products = plan.try_out(with_items, response).products
    try:
        reading = plan.try_out(name, response)
    except TaskFailure as failure:
        if not products or failure.kind != ErrorClass.BLOCKED:
            raise
        reading = PageReading()  # a product's page may mention a captcha without being one
    if products and not reading.follow:  # it is not a listing, so drop any warnings about one
        return PageReading(products)
    reading.products = products
    return reading


def _read_without_recipe(response: WebResponse) -> PageReading:
    document = parse_html(response.body, response.content_type, response.url)
    if products := read_products(document):
        return PageReading(products)
    if reason := challenge(document):
        raise TaskFailure(ErrorClass.BLOCKED, reason)
    return PageReading(needs_browser=needs_browser(document), unread_reason=why_nothing(document))


class _ConfiguredAutoPlan:
    """The automatic crawl with a step's own start URLs, headers and rendering."""

    def __init__(self, crawl: Crawl, seller: Seller) -> None:
        self._builder = RequestBuilder(crawl, seller)
        self._renders = crawl.render

    @cached_property
    def _plan(self) -> AutoPlan:
        return AutoPlan(self._builder.start_urls)

    def start(self) -> list[Follow]:
        return self._plan.start()

    def web_request(self, request: PageRequest, secrets: Mapping[str, str]) -> WebRequest:
        bare = self._plan.web_request(request, secrets)
        return self._builder.completed(bare, secrets, self._renders)

    def read(self, request: PageRequest, response: WebResponse) -> PageReading:
        return self._plan.read(request, response)

    def instead(self, request: PageRequest, status: int | None) -> list[Follow] | None:
        return self._plan.instead(request, status)
