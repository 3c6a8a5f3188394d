"""A site in memory, and the least of an engine that can drive a plan over it."""

import json
from collections import deque
from dataclasses import dataclass, field

from crawlbeat.application.crawling.frontier import fingerprint, request_for
from crawlbeat.domain.common.url_keys import canonical
from crawlbeat.domain.common.urls import absolute
from crawlbeat.domain.common.web import WebResponse
from crawlbeat.domain.crawling.pages import PageRequest
from crawlbeat.domain.execution.failures import TaskFailure
from crawlbeat.extraction.discovery import AutoPlan
from tests.support.shop import Reply

ORIGIN = "https://shop.example"


def page(body, head=""):
    return f"<!doctype html><html><head>{head}</head><body>{body}</body></html>"


def links(*hrefs):
    return "".join(f'<a href="{href}">A link</a>' for href in hrefs)


def json_ld(data):
    data = {"@context": "https://schema.org", **data}
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def described(sku, **more):
    offer = {"@type": "Offer", "price": "9.50", "priceCurrency": "EUR"}
    return {"@type": "Product", "sku": sku, "name": f"Thing {sku}", "offers": offer, **more}


def product(sku, body="", head=""):
    return page(f"<h1>Thing {sku}</h1>{json_ld(described(sku))}{body}", head)


@dataclass
class Crawl:
    asked: list = field(default_factory=list)
    products: list = field(default_factory=list)
    failures: dict = field(default_factory=dict)
    readings: dict = field(default_factory=dict)
    deepest: int = 0

    @property
    def skus(self):
        return {item.fields.get("sku") for item in self.products}


def crawl(start, fetch):
    plan, result, seen, queue = AutoPlan([start]), Crawl(), set(), deque()

    def add(follows, depth):
        for follow in follows:
            assert len(follow.page) <= 64
            meta, identity = json.dumps(follow.meta), fingerprint(request_for(follow, 0))
            for url in follow.urls:
                if (key := (canonical(url), identity)) not in seen:
                    seen.add(key)
                    kind, below = str(follow.page), depth + follow.deeper
                    queue.append(PageRequest(url, kind, below, meta=json.loads(meta)))

    add(plan.start(), 0)
    while queue:
        request = queue.popleft()
        path = request.url.removeprefix(ORIGIN)
        result.asked.append(path)
        result.deepest = max(result.deepest, request.depth)
        assert len(result.asked) < 2000, f"caught in a trap at {path}"
        response = fetch(plan.web_request(request, {}).url)
        if response.status == 200:
            try:
                reading = result.readings[path] = plan.read(request, response)
            except TaskFailure as failure:
                result.failures[path] = failure.kind
                continue
            result.products += reading.products
            add(reading.follow, request.depth)
        elif (
            response.status < 500 and (other := plan.instead(request, response.status)) is not None
        ):
            add(other, request.depth)
        elif response.status not in (404, 410):
            result.failures[path] = response.status
    return result


class Site(dict):
    """Path → HTML, bytes, JSON, a status or a Reply. `otherwise` answers for any other path."""

    def otherwise(self, path):
        return 404

    def add_products(self, *paths, body=""):
        """Each has its path for a SKU."""
        self.update({path: product(path, body) for path in paths})
        return set(paths)

    def fetch(self, url):
        assert url.startswith(f"{ORIGIN}/"), "left the site"
        path = url.removeprefix(ORIGIN)
        answer = self[path] if path in self else self.otherwise(path)
        if isinstance(answer, int):
            answer = Reply(status=answer)
        elif isinstance(answer, dict | list):
            answer = Reply(json.dumps(answer), content_type="application/json")
        elif isinstance(answer, str | bytes):
            answer = Reply(answer)
        if "Location" in answer.headers:
            response = self.fetch(absolute(answer.headers["Location"], url))
            response.redirected = True
            return response
        return WebResponse(url, answer.status, answer.content, answer.content_type)

    def crawl(self, path="/"):
        return crawl(ORIGIN + path, self.fetch)

    def recheck(self, item):
        request = PageRequest(item.home_url, str(item.home_page), recheck=True)
        return AutoPlan([]).read(request, self.fetch(item.home_url)).products

    def read(self, path, kind="page"):
        return AutoPlan([]).read(PageRequest(ORIGIN + path, kind), self.fetch(ORIGIN + path))
