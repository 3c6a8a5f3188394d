import asyncio

import pytest

from crawlbeat.adapters.http import robots
from crawlbeat.adapters.http.fetcher import PoliteFetcher
from crawlbeat.adapters.http.redirects import RedirectChain
from crawlbeat.domain.common.web import WebRequest, WebResponse
from crawlbeat.domain.execution.failures import Disallowed, ErrorClass, HostPaused, TaskFailure
from crawlbeat.domain.execution.hosts import HostLimits, HostPace
from tests.support.wire import answer, closed_port, then_close

FREE = HostLimits(rate=0, connections=8)
RULES = "User-agent: *\nDisallow: /cart\n"


def get(fetcher, url, limits=FREE, **options):
    return fetcher.fetch(WebRequest(url, **options), limits)


def outcomes(fetcher, urls, limits=FREE):
    return asyncio.gather(*(get(fetcher, url, limits) for url in urls), return_exceptions=True)


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ("", True),
        ("\ufeffUser-agent: *\rDisallow: /a", False),
        ("User-agent: *\nDisallow: /\nAllow: /a/", True),
        ("User-agent: *\nDisallow: /*.html$", False),
        ("User-agent: *\nDisallow: /A", True),
        ("User-agent: *\nDisallow: /\nUser-agent: CrawlBeat/1.0 # us\nDisallow:", True),
        ("User-agent: crawl\nUser-agent: crawlbeat-news\nDisallow: /", True),
        ("User-agent: x\nUser-agent: crawlbeat\nUser-agent: y\nDisallow: /", False),
        ("User-agent: crawlbeat\nDisallow: /x\nUser-agent: crawlbeat\nDisallow: /a", False),
        ("<html><body>Not found</body></html>", True),
        ("".join(f"User-agent: b{n}\n" for n in range(9000)) + "Disallow: /\n" * 9000, True),
    ],
    ids=lambda value: repr(value)[:50],
)
def test_rules_are_read_as_rfc_9309_says(text, allowed):
    rules = robots.Robots(WebResponse("", 200, text.encode()))
    assert rules.allows("https://shop.example/a/mug.html") is allowed


async def test_robots_is_read_once_an_hour_and_answers_for_itself(client, server):
    now = 0
    fetcher = PoliteFetcher(client, clock=lambda: now)
    server.routes["/robots.txt"] = answer(200, RULES)
    *_, cart, own = await outcomes(fetcher, map(server.url, ["/1", "/2", "/cart", "/robots.txt"]))
    assert (type(cart), own.body) == (Disallowed, RULES.encode())
    assert sorted(server.targets) == ["/1", "/2", "/robots.txt"]
    now, server.routes["/robots.txt"] = 3601, answer(403)
    assert (await get(fetcher, server.url("/cart"))).status == 200


@pytest.mark.parametrize(
    "route", [answer(500), answer(503), answer(429), then_close(answer(200, RULES)[:-5])]
)
async def test_unreadable_robots_forbids_for_now(client, server, route):
    now = 0
    fetcher = PoliteFetcher(client, clock=lambda: now)
    server.routes["/robots.txt"] = answer(301, location="/moved.txt")
    server.routes["/moved.txt"] = route
    for paused in await outcomes(fetcher, [server.url()] * 3):
        assert (paused.seconds, "robots.txt" in paused.reason) == (1, True)
    assert "/" not in server.targets
    now, server.routes["/robots.txt"] = 100, answer(404)
    assert (await get(fetcher, server.url("/robots.txt"))).status == 404


async def test_robots_may_live_on_another_host_and_a_loop_allows(fetcher, server, other):
    server.routes["/robots.txt"] = answer(302, location=other.url("/rules"))
    other.routes |= {"/rules": answer(200, RULES), "/robots.txt": answer(302, location="#again")}
    here, there = await outcomes(fetcher, [server.url("/cart"), other.url("/cart")])
    assert (type(here), there.status) == (Disallowed, 200)


async def test_a_huge_robots_counts_up_to_its_last_whole_line(fetcher, server):
    head = RULES.ljust(robots.MAX_ROBOTS_BYTES - len("\nDisallow: /"), "#")
    server.routes["/robots.txt"] = answer(200, f"{head}\nDisallow: /secret\n{'#' * 10**6}")
    cart, page = await outcomes(fetcher, [server.url("/cart"), server.url("/mug")])
    assert (type(cart), page.status) == (Disallowed, 200)


async def test_the_robots_cache_is_bounded(fetcher, server, other, monkeypatch):
    monkeypatch.setattr(robots, "CACHE_BYTES", 3000)
    for site in (server, other, server):
        await get(fetcher, site.url())
    assert server.targets.count("/robots.txt") == 2


async def test_the_robots_cache_lends_no_allowance(strict_client, server):
    fetcher = PoliteFetcher(strict_client)
    await get(fetcher, server.url(), allow_host=server.host)
    with pytest.raises(TaskFailure, match="CRAWLBEAT_ALLOW_NETWORKS"):
        await get(fetcher, server.url("/robots.txt"))


async def test_a_cancelled_fetch_leaves_robots_to_the_others(fetcher, server):
    first, second = (asyncio.create_task(get(fetcher, server.url(p))) for p in ("/1", "/2"))
    await asyncio.sleep(0)
    first.cancel()
    assert (await second).status == 200
    assert server.targets == ["/robots.txt", "/2"]


async def test_crawl_delay_is_capped_and_handed_on(fetcher, server):
    server.routes["/robots.txt"] = answer(200, "User-agent: *\nCrawl-delay: 86400")
    await get(fetcher, server.url("/robots.txt"))
    pace = fetcher.pace(server.host)
    assert (pace.crawl_delay, pace.wait > 50) == (60, True)


@pytest.mark.parametrize(("second", "permanently"), [(308, True), (302, False)])
async def test_redirects_on_the_host_are_followed(fetcher, server, second, permanently):
    server.routes |= {"/a": answer(301, location="b"), "/b": answer(second, location="/c")}
    response = await get(fetcher, server.url("/a"), headers={"If-None-Match": "1", "X-Key": "k"})
    assert (response.url, response.redirected) == (server.url("/c"), True)
    assert response.permanently is permanently
    assert [hit.headers.get("if-none-match") for hit in server.hits[1:]] == ["1", None, None]
    assert server.hits[-1].headers["x-key"] == "k"


def test_headers_follow_an_upgrade_to_https_but_not_the_way_back():
    plain, secure = "http://shop.example/", "https://shop.example/"
    assert RedirectChain().follow(WebRequest(plain, headers={"X-Key": "k"}), 301, secure).headers
    assert (
        not RedirectChain().follow(WebRequest(secure, headers={"X-Key": "k"}), 301, plain).headers
    )


async def test_a_redirect_off_the_host_is_returned(fetcher, server, other):
    server.default = answer(301, location=other.url("/mug"))
    response = await get(fetcher, server.url())
    assert (response.status, response.location, other.hits) == (301, other.url("/mug"), [])


async def test_a_redirect_to_a_forbidden_page_is_not_followed(fetcher, server):
    server.routes |= {"/robots.txt": answer(200, RULES), "/": answer(302, location="/cart")}
    with pytest.raises(Disallowed):
        await get(fetcher, server.url())
    assert "/cart" not in server.targets


async def test_loops_and_long_chains_end(fetcher, server):
    server.routes |= {f"/{n}": answer(302, location=f"/{n + 1}") for n in range(11)}
    server.routes |= {"/a": answer(302, location="/b"), "/b": answer(302, location="/a")}
    loop, eleven, ten = await outcomes(fetcher, map(server.url, ["/a", "/0", "/1"]))
    assert loop.kind is eleven.kind is ErrorClass.VALIDATION
    assert ten.url == server.url("/11")


async def test_robots_hops_and_silent_retries_all_keep_to_the_rate(fetcher, server):
    server.routes |= {"/a": answer(302, location="/b"), "/dropped": then_close(b"")}
    started = asyncio.get_running_loop().time()
    await outcomes(fetcher, map(server.url, ["/a", "/dropped", "/c"]), HostLimits(20, 4))
    assert len(server.hits) >= 5
    assert all(hit.at - started >= n / 20 - 0.005 for n, hit in enumerate(server.hits))


async def test_retry_after_pauses_its_host_and_no_other(fetcher, server, other):
    server.default = answer(429, retry_after=120)
    urls = [server.url("/1"), server.url("/2"), other.url()]
    refused, paused, page = await outcomes(fetcher, urls, HostLimits(0, 1))
    assert (refused.kind, refused.retry_after) == (ErrorClass.THROTTLED, 120)
    assert (type(paused), "429" in paused.reason, page.status) == (HostPaused, True, 200)
    assert server.targets == ["/robots.txt", "/1"]
    assert fetcher.pace(server.host).wait > 100


async def test_an_adopted_pause_holds_before_robots_is_read(fetcher, server):
    fetcher.adopt(server.host, HostPace(wait=60, strikes=2))
    with pytest.raises(HostPaused):
        await get(fetcher, server.url())
    assert (server.hits, fetcher.pace(server.host).strikes) == ([], 2)


async def test_an_unreachable_host_backs_off_once_a_round(client):
    now = 0
    fetcher = PoliteFetcher(client, clock=lambda: now)
    with closed_port() as holder:
        url = f"http://127.0.0.1:{holder.getsockname()[1]}/"
        for back_off in (1, 2, 4, 8, 16, 30, 30):
            assert {paused.seconds for paused in await outcomes(fetcher, [url] * 5)} == {back_off}
            now += back_off


async def test_a_host_that_goes_down_spends_no_retries(fetcher, client, server):
    await get(fetcher, server.url())
    await client.close()
    await server.__aexit__()
    with closed_port(server.port):
        for paused in await outcomes(fetcher, [server.url()] * 5):
            assert (type(paused), "cannot connect" in paused.reason) == (HostPaused, True)
    assert fetcher.pace(server.host).strikes == 1
