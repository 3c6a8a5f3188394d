"""The port through which a crawl asks `extraction` how to read a shop."""

from collections.abc import Mapping
from typing import Protocol

from crawlbeat.domain.common.web import WebRequest, WebResponse
from crawlbeat.domain.crawling.pages import Follow, PageReading, PageRequest


class CrawlPlan(Protocol):
    """How to crawl one seller: automatically or by a recipe. Stateless, and does no I/O.

    The frontier removes duplicates, and counts depth and pages.
    """

    def start(self) -> list[Follow]: ...

    def web_request(self, request: PageRequest, secrets: Mapping[str, str]) -> WebRequest:
        """What to send. Secrets enter here alone, so no stored request holds one."""

    def read(self, request: PageRequest, response: WebResponse) -> PageReading:
        """Read a 2xx answer. Raises TaskFailure for a captcha or a page of the wrong form."""

    def instead(self, request: PageRequest, status: int | None) -> list[Follow] | None:
        """For a guess that was refused with a 4xx, or by robots.txt (None): where else to look.

        None means that the request was no guess, and its refusal counts. An empty body or
        endless redirects are asked about as a 204.
        """
