"""A crawl step's start URLs and headers, for recipes and for the automatic crawl alike."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

from crawlbeat.domain.common.errors import Invalid
from crawlbeat.domain.common.url_keys import site_of
from crawlbeat.domain.common.urls import host_of, typed_url
from crawlbeat.domain.common.web import WebRequest
from crawlbeat.domain.crawling.pages import Seller
from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure
from crawlbeat.domain.workflows.model import Crawl
from crawlbeat.domain.workflows.templates import body_type, names_in, render, seller_values

_CREDENTIALS = ("authorization", "cookie", "proxy-authorization", "x-api-key")


class RequestBuilder:
    def __init__(self, crawl: Crawl, seller: Seller) -> None:
        self._crawl = crawl
        self._seller = seller_values(seller)
        self._public_headers = {
            name: template
            for name, template in crawl.headers.items()
            if name.lower() not in _CREDENTIALS
            and not any(used[0] == "secrets" for used in names_in(template))
        }

    @cached_property
    def start_urls(self) -> list[str]:
        values = {"seller": self._seller}
        try:
            urls = [typed_url(render(start, values, "url"), "start") for start in self._crawl.start]
        except Invalid as error:
            raise TaskFailure(ErrorClass.VALIDATION, str(error)) from None
        return list(dict.fromkeys(urls))

    def completed(
        self, request: WebRequest, secrets: Mapping[str, str], renders: bool
    ) -> WebRequest:
        """The request with the crawl's headers. Credentials go to the start URLs' sites alone."""
        templates = self._public_headers
        if len(templates) < len(self._crawl.headers) and _site(request.url) in self._trusted:
            templates = self._crawl.headers
        values = {"seller": self._seller, "secrets": secrets}
        own = {name: render(template, values, "header") for name, template in templates.items()}
        if request.body is not None:
            own = {"Content-Type": body_type(own, request.body), **own}
        by_name = {
            name.lower(): (name, value) for name, value in (*request.headers.items(), *own.items())
        }
        return replace(request, headers=dict(by_name.values()), render=request.render or renders)

    @cached_property
    def _trusted(self) -> set[tuple[bool, str]]:
        """A site that starts on HTTP may move to HTTPS, but not the other way."""
        sites = set(map(_site, self.start_urls))
        return sites | {(True, host) for _, host in sites}


def _site(url: str) -> tuple[bool, str]:
    return url.startswith("https:"), site_of(host_of(url))
