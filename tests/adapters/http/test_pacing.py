"""Pacing in simulated time, where hours pass at once and every instant is exact."""

import asyncio
import random
from contextlib import closing
from itertools import pairwise
from selectors import DefaultSelector

import pytest

from crawlbeat.adapters.http.errors import status_failure
from crawlbeat.adapters.http.fetcher import PoliteFetcher
from crawlbeat.domain.common.web import WebRequest, WebResponse
from crawlbeat.domain.execution.failures import HostPaused, TaskFailure
from crawlbeat.domain.execution.hosts import HostLimits, HostPace

HOST = "shop.example"


class SimulatedTime(DefaultSelector):
    """Skips a loop's waits, and wakes it a millisecond late, as real timers do."""

    now = 0.0

    def select(self, timeout=None):
        if timeout:
            self.now += timeout + 0.001
        return super().select(None if timeout is None else 0)


class Shop:
    """Stands in for the client, and records when each page's request would reach the server."""

    user_agent = "test"

    def __init__(self):
        self.time = SimulatedTime()
        self.fetcher = PoliteFetcher(self, clock=lambda: self.time.now)
        self.robots = b""
        self.handshake = lambda: 0
        self.latency = 0.01
        self.failure = lambda page: None
        self.times, self.pages = [], []
        self.open = self.most_open = 0

    async def send(self, request, wait_to_send, cut):
        if request.url.endswith("robots.txt"):
            await wait_to_send()
            return WebResponse(request.url, 200, self.robots)
        page = int(request.url.rpartition("/")[2])
        self.open += 1
        self.most_open = max(self.most_open, self.open)
        try:
            await asyncio.sleep(self.handshake())
            await wait_to_send()
            self.times.append(self.time.now)
            self.pages.append(page)
            await asyncio.sleep(self.latency)
        finally:
            self.open -= 1
        if failure := self.failure(page):
            raise failure
        return WebResponse(request.url, 200)

    def fetch(self, page, rate, connections=4):
        request = WebRequest(f"https://{HOST}/{page}")
        return self.fetcher.fetch(request, HostLimits(rate, connections))

    def run(self, main):
        loop = asyncio.SelectorEventLoop(self.time)
        loop.time = lambda: self.time.now
        # Not a Runner: its closing has a timeout, which would move this clock.
        with closing(loop):
            return loop.run_until_complete(main())

    def crawl(self, pages, rate, connections=4):
        """Each page once, waiting out pauses as the engine does."""

        async def visit(page):
            while True:
                try:
                    return await self.fetch(page, rate, connections)
                except HostPaused as paused:
                    await asyncio.sleep(paused.seconds)
                except TaskFailure:
                    return None

        async def main():
            await asyncio.gather(*map(visit, pages))

        self.run(main)

    @property
    def gaps(self):
        return [later - earlier for earlier, later in pairwise(self.times)]

    @property
    def rate(self):
        return len(self.gaps) / sum(self.gaps)


@pytest.fixture
def shop():
    return Shop()


@pytest.mark.parametrize("rate", [0.1, 2, 20, 200])
@pytest.mark.parametrize("jitter", [0, 0.8])
def test_the_rate_is_nearly_reached_and_never_passed(shop, rate, jitter):
    rng = random.Random(1)
    shop.handshake = lambda: rng.uniform(0, jitter)
    shop.crawl(range(max(int(rate * 30), 300)), rate, connections=200)
    assert 0.95 * rate <= shop.rate <= rate
    second = max(int(rate), 1)
    assert all(b - a > second / rate for a, b in zip(shop.times, shop.times[second:], strict=False))


def test_requests_go_in_order_within_the_connection_limit(shop):
    shop.crawl(range(100), rate=0, connections=3)
    assert (sorted(shop.pages[:3]), shop.most_open) == ([0, 1, 2], 3)
    assert all(abs(page - place) < 3 for place, page in enumerate(shop.pages))


def test_no_burst_follows_a_stall(shop):
    def stall(page):
        shop.time.now += 5 * (page == 3)

    shop.failure = stall
    shop.crawl(range(20), rate=2)
    assert min(shop.gaps) >= 0.5


@pytest.mark.parametrize(("rate", "gap"), [(0, 3), (2, 3), (0.1, 10)])
def test_the_slower_of_rate_and_crawl_delay_holds(shop, rate, gap):
    shop.robots = b"User-agent: *\nCrawl-delay: 3"
    shop.crawl(range(5), rate)
    assert gap <= min(shop.times[0], *shop.gaps) <= max(shop.gaps) <= gap * 1.05


@pytest.mark.parametrize("seed", range(10))
def test_cancelled_fetches_give_back_their_place(shop, seed):
    rng = random.Random(seed)
    shop.handshake = lambda: rng.uniform(0, 0.3)

    async def main():
        tasks = [asyncio.create_task(shop.fetch(page, rng.choice([0, 10]))) for page in range(60)]
        await tasks[0]
        for task in rng.sample(tasks, 40):
            await asyncio.sleep(rng.choice([0, 0.01, 0.1]))
            task.cancel()
        await asyncio.wait(tasks)
        assert all(task.cancelled() or task.result().status == 200 for task in tasks)
        shop.most_open = 0
        await asyncio.wait_for(asyncio.gather(*(shop.fetch(n, 0) for n in range(9))), 60)

    shop.run(main)
    assert shop.most_open == 4


@pytest.mark.parametrize("seconds", [1, 90])
def test_retry_after_stops_requests_that_are_already_connecting(shop, seconds):
    delays = iter([0, 0.1, 0.1, 0.1])
    shop.handshake = lambda: next(delays, 0)
    shop.failure = lambda page: page == 0 and status_failure(429, seconds)
    shop.crawl(range(10), rate=0)
    assert seconds <= shop.gaps[0] < seconds + 0.1
    assert len(shop.pages) == 10


@pytest.mark.parametrize("status", [429, 503])
def test_refusals_in_a_row_slow_the_host_until_it_recovers(shop, status):
    shop.failure = lambda page: len(shop.pages) <= 10 and status_failure(status, None)
    shop.crawl(range(60), rate=2)
    assert shop.gaps[4:10] == pytest.approx([4, 8, 16, 30, 30, 30], abs=0.1)
    assert shop.gaps[12] > 2
    assert shop.gaps[-1] < 0.52
    assert shop.fetcher.pace(HOST).strikes == 0


@pytest.mark.parametrize("rate", [2, 100])
def test_scattered_503s_hardly_slow_a_crawl(shop, rate):
    rng = random.Random(1)
    shop.failure = lambda page: rng.random() < 0.05 and status_failure(503, None)
    shop.crawl(range(5000), rate)
    assert shop.rate > 0.9 * rate


def test_a_page_that_is_always_unavailable_does_not_slow_its_host(shop):
    shop.failure = lambda page: status_failure(503, None)
    shop.crawl([7] * 10, rate=2)
    assert shop.rate > 1.9


def test_a_handover_keeps_the_later_wait_and_the_strikes(shop):
    shop.fetcher.adopt(HOST, HostPace(wait=40, strikes=1, crawl_delay=3))
    shop.fetcher.adopt(HOST, HostPace(wait=5))
    assert shop.fetcher.pace(HOST) == HostPace(wait=40, strikes=1, crawl_delay=3)
    shop.crawl(range(10), rate=2)
    assert shop.times[0] >= 40
    assert shop.fetcher.pace(HOST) == HostPace(wait=pytest.approx(0.5, abs=0.02))
