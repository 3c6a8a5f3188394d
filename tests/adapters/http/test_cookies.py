import pytest

from crawlbeat.adapters.http.redirects import ChainCookies
from crawlbeat.domain.common.web import WebRequest
from crawlbeat.domain.execution.failures import Disallowed, EndlessRedirects
from crawlbeat.domain.execution.hosts import HostLimits
from tests.support.wire import answer

FREE = HostLimits(rate=0, connections=8)


def behind_cookie(server, wanted, otherwise):
    async def route(writer):
        writer.write(wanted if "seen=1" in server.hits[-1].headers.get("cookie", "") else otherwise)

    return route


def bounce(location, **headers):
    return answer(302, location=location, connection="close", **headers)


@pytest.mark.parametrize("first", [bounce("/a", set_cookie="seen=1"), bounce("/check")])
async def test_a_cookie_lasts_for_one_chain(fetcher, server, first):
    server.routes["/a"] = behind_cookie(server, answer(200, "mug", connection="close"), first)
    server.routes["/check"] = bounce("/a", set_cookie="seen=1; Path=/; HttpOnly")
    response = await fetcher.fetch(WebRequest(server.url("/a"), headers={"cookie": "a=b"}), FREE)
    assert (response.body, response.redirected) == (b"mug", False)
    assert server.hits[-1].headers["cookie"] == "a=b; seen=1"
    await fetcher.fetch(WebRequest(server.url("/b")), FREE)
    assert "cookie" not in server.hits[-1].headers


async def test_robots_behind_a_cookie_is_obeyed(fetcher, server):
    rules = answer(200, "User-agent: *\nDisallow: /")
    server.routes["/robots.txt"] = behind_cookie(
        server, rules, bounce("/robots.txt", set_cookie="seen=1")
    )
    with pytest.raises(Disallowed):
        await fetcher.fetch(WebRequest(server.url()), FREE)


@pytest.mark.parametrize(("step", "visits"), [(0, 2), (1, 3)])
async def test_a_loop_that_sets_cookies_fails_quickly(fetcher, server, step, visits):
    async def route(writer):
        writer.write(bounce("/a", set_cookie=f"n={step * len(server.hits)}"))

    server.routes["/a"] = route
    with pytest.raises(EndlessRedirects):
        await fetcher.fetch(WebRequest(server.url("/a")), FREE)
    assert server.targets.count("/a") == visits


async def test_a_cookie_stays_on_its_host(client, fetcher, server, other):
    server.default = bounce(other.url(), set_cookie="seen=1; Domain=127.0.0.1")
    await client.call(WebRequest(server.url()))
    assert "cookie" not in other.hits[0].headers
    assert not (await fetcher.fetch(WebRequest(server.url()), FREE)).set_cookies
    assert "seen" not in repr(await client.send(WebRequest(server.url())))


@pytest.mark.parametrize(
    "header",
    [
        "a=1; Secure",
        "a=1; Path=/other",
        "a=1; Max-Age=0",
        "a=1; Expires=Thu, 01 Jan 1970 00:00:01 GMT",
        "a=\x01",
        "a",
        f"a={'x' * 5000}",
    ],
    ids=lambda header: header[:16].replace("\x01", ""),
)
def test_cookies_that_do_not_apply_are_not_sent(header):
    cookies = ChainCookies()
    cookies.take("http://shop.example/", (header, "b=2"))
    assert cookies.header_for("http://shop.example/mug") == "b=2"
