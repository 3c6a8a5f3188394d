"""Crawls a generated shop with the real handlers and database, stepped by hand."""

from dataclasses import replace

from crawlbeat.application.catalogue.sync import sync_catalogue
from crawlbeat.application.crawling.handlers import CrawlHandlers
from crawlbeat.application.engine.completion import complete_tasks
from crawlbeat.domain.common.web import WebResponse
from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure
from crawlbeat.domain.execution.hosts import HostLimits
from crawlbeat.domain.execution.run import OPEN
from crawlbeat.extraction.plans import plan_for
from tests.simulation.shop import ORIGIN


class Fetcher:
    """`answer` gives a URL's status and its body, or the target of its redirect."""

    def __init__(self, answer, etag=lambda url, body: None):
        self.answer, self.etag, self.requests = answer, etag, []

    async def fetch(self, request, limits):
        self.requests.append(request)
        url, statuses = request.url, []
        status, body = self.answer(url)
        while status in (301, 302):
            statuses.append(status)
            url = ORIGIN + body
            status, body = self.answer(url)
        if status >= 500:
            raise TaskFailure(ErrorClass.SERVER, f"the shop answered {status}")
        etag = self.etag(url, body) if status == 200 else None
        response = WebResponse(url, status, body.encode(), "text/html; charset=utf-8", etag)
        response.redirected, response.permanently = bool(statuses), set(statuses) == {301}
        if etag and not statuses and request.headers.get("If-None-Match") == etag:
            return replace(response, status=304, body=b"")
        return response


class Crawler:
    def __init__(self, world, clock, fetcher, path="/", crawl=None):
        self.world, self.clock = world, clock
        self.seller = world.seller(ORIGIN + path)
        self.workflow = world.workflow([{"name": "products", "crawl": crawl or {}, "retries": 0}])
        self._handlers = CrawlHandlers(
            world.store, fetcher, plan_for, _reader, None, HostLimits(0, 8)
        )

    async def crawl(self, **options):
        return await self.finish(self.world.start(self.workflow, self.seller, **options))

    async def finish(self, run_id):
        while await self.step():
            pass
        run = self.world.run(run_id)
        assert run.status not in OPEN
        return run

    async def step(self):
        """Works on all the tasks that are ready. False if there are none."""
        self.clock.advance(5)
        attempts = [(work, await self._attempt(work)) for work in self.world.claim()]
        self.world.store.write(complete_tasks, attempts)
        for _, outcome in attempts:
            if after_commit := getattr(outcome, "after_commit", None):
                after_commit()
        return bool(attempts)

    async def _attempt(self, work):
        if work.task.kind == "compare":
            return sync_catalogue(self.world.store, work)
        try:
            return await getattr(self._handlers, work.task.kind)(work)
        except TaskFailure as failure:
            return failure


def _reader(crawl, seller):
    plan = plan_for(crawl, seller)

    async def read(request, response, is_urgent):
        return plan.read(request, response)

    return read
