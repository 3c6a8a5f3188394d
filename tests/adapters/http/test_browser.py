import socket
import sys

import pytest

from crawlbeat.adapters.http import tab
from crawlbeat.adapters.http.browser import find_chromium
from crawlbeat.adapters.http.fetcher import PoliteFetcher
from crawlbeat.domain.common.web import WebRequest
from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure
from crawlbeat.domain.execution.hosts import HostLimits
from tests.support.wire import answer

needs_chromium = pytest.mark.skipif(find_chromium() is None, reason="Chromium is not installed")

FREE = HostLimits(0, 4)
SHOW_PRICE = "fetch('/price').then(r => r.text()).then(t => document.body.append('price ' + t))"


def script(code):
    return answer(200, f"<body><script>{code}</script>", etag="1")


def render(fetcher, url, limits=FREE, **options):
    return fetcher.fetch(WebRequest(url, render=True, **options), limits)


@needs_chromium
async def test_a_page_is_rendered_within_robots_and_the_rate(fetcher, server, other):
    page = "<body>머그<img src=/a.png><script src=/ads.js></script>"
    page += f"<script src='{other.url()}'></script>"
    server.routes |= {
        "/robots.txt": answer(200, "User-agent: *\nDisallow: /ads"),
        "/": answer(301, location="/mug"),
        "/mug": answer(200, page.encode("euc-kr"), content_type="text/html; charset=euc-kr"),
        "/price": answer(302, location="/price/2"),
        "/price/2": answer(200, "9.50"),
    }
    other.default = answer(200, SHOW_PRICE, content_type="text/javascript")
    headers = {"X-Key": "k", "If-None-Match": "1"}
    response = await render(fetcher, server.url(), HostLimits(4, 4), headers=headers)
    assert "머그" in response.body.decode()
    assert "price 9.50" in response.body.decode()
    assert (response.url, response.permanently) == (server.url("/mug"), True)
    assert server.targets == ["/robots.txt", "/", "/mug", "/price", "/price/2"]
    assert server.hits[-1].at - server.hits[-2].at > 0.1
    assert server.hits[-1].headers["x-key"] == "k"
    assert server.hits[-1].headers["user-agent"].startswith("crawlbeat/")
    assert "if-none-match" not in server.hits[1].headers
    assert "x-key" not in other.hits[0].headers


@needs_chromium
async def test_a_page_reaches_no_private_address(strict_client, server, other):
    with socket.socket(type=socket.SOCK_DGRAM) as stun:
        stun.bind(("127.0.0.1", 0))
        stun.setblocking(False)
        away = other.url()
        server.routes["/hop"] = answer(302, location=away)
        server.routes["/"] = script(f"""
            const add = (tag, more) => document.body.appendChild(
                Object.assign(document.createElement(tag), more));
            for (const attempt of [
                () => fetch('{away}'),
                () => fetch('/hop'),
                () => navigator.sendBeacon('{away}'),
                () => new WebSocket('ws://{other.host}/'),
                () => new WebSocket('ws://localhost:{other.port}/'),
                () => new EventSource('{away}'),
                () => window.open('{away}'),
                () => add('iframe', {{src: '{away}'}}),
                () => add('link', {{rel: 'preconnect', href: '{away}'}}),
                () => new Worker(URL.createObjectURL(new Blob(
                    ["fetch('{away}'); new WebSocket('ws://{other.host}/')"]))),
                () => {{
                    const peer = new (add('iframe').contentWindow.RTCPeerConnection)(
                        {{iceServers: [{{urls: 'stun:127.0.0.1:{stun.getsockname()[1]}'}}]}});
                    peer.createDataChannel('');
                    peer.setLocalDescription();
                }},
            ]) try {{ attempt() }} catch {{}}
            document.body.append('all ' + 'tried');
        """)
        fetcher = PoliteFetcher(strict_client)
        response = await render(fetcher, server.url(), allow_host=server.host)
        await fetcher.close()
        assert b"all tried" in response.body
        assert (other.connections, response.etag) == (0, None)
        with pytest.raises(BlockingIOError):
            stun.recv(1)


@needs_chromium
async def test_a_page_whose_data_failed_is_no_observation(fetcher, server):
    server.routes |= {"/": script(SHOW_PRICE), "/price": answer(503)}
    with pytest.raises(TaskFailure, match="503"):
        await render(fetcher, server.url())


@needs_chromium
async def test_a_scripts_redirect_is_followed_and_reported(fetcher, server):
    server.routes |= {
        "/": script("setTimeout(() => location = '/old', 50)"),
        "/old": answer(302, location="/new"),
        "/new": script(SHOW_PRICE),
    }
    response = await render(fetcher, server.url())
    assert b"price page" in response.body
    assert (response.url, response.redirected) == (server.url("/new"), True)


@needs_chromium
async def test_a_scripts_redirect_off_the_host_is_returned(fetcher, server, other):
    server.routes["/"] = script(f"location = '{other.url()}'")
    response = await render(fetcher, server.url())
    assert (response.status, response.location, other.hits) == (302, other.url(), [])


@needs_chromium
async def test_a_page_that_polls_is_read_as_it_stands(fetcher, server, monkeypatch):
    monkeypatch.setattr(tab, "MAX_QUIET_CHECKS", 2)
    server.routes["/"] = script(f"setInterval(() => {SHOW_PRICE}, 200)")
    assert b"price page" in (await render(fetcher, server.url())).body


@needs_chromium
async def test_hostile_pages_end_and_the_next_is_rendered(fetcher, server, monkeypatch):
    monkeypatch.setattr(tab, "MAX_REQUESTS", 5)
    server.routes |= {
        "/spin": script("while (true);"),
        "/flood": script("for (let n = 0; n < 20; n++) fetch('/' + n)"),
        "/": script(SHOW_PRICE),
    }
    with pytest.raises(TaskFailure, match="did not finish"):
        await render(fetcher, server.url("/spin"), timeout=1)
    with pytest.raises(TaskFailure, match="more than 5 files"):
        await render(fetcher, server.url("/flood"))
    assert b"price page" in (await render(fetcher, server.url())).body


async def test_only_html_is_rendered(client, server):
    server.routes |= {"/gone": answer(404), "/data": answer(200, "{}", content_type="text/json")}
    fetcher = PoliteFetcher(client, chromium="no-such-browser")
    assert (await render(fetcher, server.url("/gone"))).status == 404
    assert (await render(fetcher, server.url("/data"))).body == b"{}"
    with pytest.raises(TaskFailure, match="needs Chromium"):
        await render(fetcher, server.url())
    await fetcher.close()


async def test_a_missing_extra_gives_the_install_command(fetcher, server, monkeypatch):
    monkeypatch.setitem(sys.modules, "playwright.async_api", None)
    with pytest.raises(TaskFailure, match=r"install \"\.\[browser\]") as failure:
        await render(fetcher, server.url())
    assert failure.value.kind is ErrorClass.VALIDATION
