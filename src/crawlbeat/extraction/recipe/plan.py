"""The crawl plan of a recipe."""

from collections.abc import Mapping
from dataclasses import asdict

from crawlbeat.domain.common.web import WebRequest, WebResponse
from crawlbeat.domain.crawling.pages import Follow, PageReading, PageRequest, Seller
from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure
from crawlbeat.domain.workflows.model import Crawl
from crawlbeat.domain.workflows.templates import names_in, render, seller_values
from crawlbeat.extraction.reading.diagnosis import read_probe
from crawlbeat.extraction.recipe.links import body_of, method_of
from crawlbeat.extraction.recipe.page import PageReader
from crawlbeat.extraction.recipe.paging import may_be_past_the_end
from crawlbeat.extraction.recipe.request_builder import RequestBuilder


class RecipePlan:
    def __init__(self, crawl: Crawl, seller: Seller) -> None:
        self._crawl = crawl
        self._seller = seller_values(seller)
        self._builder = RequestBuilder(crawl, seller)
        self._readers = {name: PageReader(crawl, name, self._seller) for name in crawl.pages}

    def start(self) -> list[Follow]:
        self._check_seller()
        method, body = self._start_request()
        return [Follow(self._crawl.start_page, self._builder.start_urls, False, method, body)]

    def web_request(self, request: PageRequest, secrets: Mapping[str, str]) -> WebRequest:
        page = self._crawl.pages.get(request.page)
        renders = self._crawl.render if page is None or page.render is None else page.render
        if request.method != "GET" or (page and self._readers[request.page].is_json):
            renders = False
        bare = WebRequest(request.url, request.method, body=request.body)
        return self._builder.completed(bare, secrets, renders)

    def read(self, request: PageRequest, response: WebResponse) -> PageReading:
        if not request.page:
            return read_probe(response)
        if request.page not in self._readers:
            reason = f"the recipe has no page named {request.page!r}"
            raise TaskFailure(ErrorClass.VALIDATION, reason)
        return self._readers[request.page].read(request, response)

    def try_out(self, page: str, response: WebResponse) -> PageReading:
        """Read an answer as if the crawl had asked for it as that kind of page."""
        self._check_seller()
        request = PageRequest(response.url, page)
        if page == self._crawl.start_page:
            request.method, request.body = self._start_request()
        return self.read(request, response)

    def instead(self, request: PageRequest, status: int | None) -> list[Follow] | None:
        return [] if status in (400, 416, 422) and may_be_past_the_end(request) else None

    def _start_request(self) -> tuple[str, str | None]:
        crawl = self._crawl
        body = body_of(crawl.body, {"seller": self._seller}, crawl.headers)
        return method_of(crawl.method, crawl.body), body

    def _check_seller(self) -> None:
        """Fails early if the seller lacks a variable.

        During the crawl, that would only skip entries.
        """
        for name in names_in([asdict(page) for page in self._crawl.pages.values()]):
            if name[0] == "seller":
                render(f"{{{'.'.join(name)}}}", {"seller": self._seller}, "text")
