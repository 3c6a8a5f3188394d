import asyncio
import gzip
import random
import ssl
import traceback
import tracemalloc
import zlib
from datetime import UTC, datetime, timedelta

import brotli
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from crawlbeat.adapters.http.client import HttpClient
from crawlbeat.domain.common.urls import absolute
from crawlbeat.domain.common.web import WebRequest
from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure
from tests.support.wire import LOOPBACK, WireServer, answer, closed_port, drip, then_close

PAGE = random.Random(1).randbytes(3000).hex().encode()
SECRET = "hunter2"
PACKERS = [
    ("gzip", gzip.compress),
    ("gzip", lambda data: gzip.compress(data[:10]) + gzip.compress(data[10:])),
    ("deflate", zlib.compress),
    ("deflate", lambda data: zlib.compress(data, wbits=-15)),
    ("br", lambda data: brotli.compress(data, quality=1)),
]


async def failure_of(sending):
    with pytest.raises(TaskFailure) as failure:
        await sending
    assert SECRET not in "".join(traceback.format_exception(failure.value))
    return failure.value


async def test_an_answer_comes_with_its_validators_and_the_agent_is_honest(client, server):
    server.default = answer(200, "mug", etag='"1"', last_modified="then", set_cookie="id=1")
    await client.send(WebRequest(server.url()))
    response = await client.send(WebRequest(server.url()))
    assert (response.body, response.etag, response.last_modified) == (b"mug", '"1"', "then")
    assert server.hits[1].headers["user-agent"].startswith("crawlbeat/")
    assert "cookie" not in server.hits[1].headers
    assert server.connections == 1


async def test_headers_that_no_database_takes_are_left_out(client, server):
    server.default = answer(etag='"\udcff"', last_modified="x" * 300, content_policy="x" * 20000)
    response = await client.send(WebRequest(server.url()))
    assert (response.status, response.etag, response.last_modified) == (200, None, None)


async def test_a_url_is_fetched_as_linked(client, server):
    server.routes["/old"] = answer(302, location="/A%2fb/caf\udce9 é?q=%2B+1")
    await client.call(WebRequest(absolute(server.url("/A%2fb/é x?b=%26&a=1"))))
    await client.call(WebRequest(server.url("/old")))
    assert server.targets[::2] == ["/A%2fb/%C3%A9%20x?b=%26&a=1", "/A%2fb/caf%E9%20%C3%A9?q=%2B+1"]


@pytest.mark.parametrize("status", [204, 304, 401, 403, 404, 410])
async def test_a_final_status_is_returned(client, server, status):
    server.default = answer(status, content_encoding="gzip")
    assert (await client.send(WebRequest(server.url()))).status == status


@pytest.mark.parametrize(
    ("status", "header", "kind", "seconds"),
    [
        (429, "7", ErrorClass.THROTTLED, 7),
        (429, "Fri, 01 Jan 2021 00:02:00 GMT", ErrorClass.THROTTLED, 120),
        (503, "Friday, 01-Jan-21 00:00:30 GMT", ErrorClass.SERVER, 30),
        (503, "9" * 400, ErrorClass.SERVER, 3600),
        (500, "soon", ErrorClass.SERVER, None),
        (599, "nan", ErrorClass.SERVER, None),
        (408, "-1", ErrorClass.TIMEOUT, 0),
    ],
)
async def test_a_passing_status_fails(client, server, status, header, kind, seconds):
    server.default = answer(status, retry_after=header, date="Fri, 01 Jan 2021 00:00:00 GMT")
    failure = await failure_of(client.send(WebRequest(server.url(f"/{SECRET}"))))
    assert (failure.kind, failure.retry_after) == (kind, seconds)
    assert str(status) in failure.reason


@pytest.mark.parametrize(("encoding", "pack"), PACKERS)
async def test_a_compressed_body_is_whole_or_a_failure(client, server, encoding, pack):
    packed = pack(PAGE)
    server.default = answer(200, packed, content_encoding=encoding)
    assert (await client.send(WebRequest(server.url(), max_bytes=len(PAGE)))).body == PAGE
    for broken in (packed[:1], packed[: len(packed) // 2], packed[:-1], b"\xff" * 9):
        server.default = answer(200, broken, content_encoding=encoding)
        assert (await failure_of(client.send(WebRequest(server.url())))).kind is ErrorClass.NETWORK


@pytest.mark.parametrize(("encoding", "pack"), [*PACKERS, ("identity", bytes)])
async def test_a_body_past_the_limit_is_refused_in_little_memory(client, server, encoding, pack):
    bomb = answer(200, pack(bytes(30_000_000)), content_encoding=encoding)

    async def route(writer):
        for start in range(0, len(bomb), 65536):
            writer.write(bomb[start : start + 65536])
            await writer.drain()

    server.default = route
    tracemalloc.start()
    failure = await failure_of(client.send(WebRequest(server.url(), max_bytes=500_000)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (failure.kind, "500,000 bytes" in failure.reason) == (ErrorClass.VALIDATION, True)
    assert peak < 8_000_000


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"not HTTP\r\n\r\n",
        answer(200, PAGE)[:20],
        answer(200, PAGE)[:-1],
        b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3\r\nmug\r\n",
    ],
    ids=["nothing", "garbage", "in the head", "in the body", "between chunks"],
)
async def test_a_cut_off_answer_is_a_network_failure(client, server, data):
    server.default = then_close(data)
    failure = await failure_of(client.send(WebRequest(server.url(f"/?key={SECRET}"))))
    assert failure.kind is ErrorClass.NETWORK


async def test_a_slow_drip_ends_at_the_deadline(client, server):
    server.default = drip
    failure = await failure_of(client.send(WebRequest(server.url(), timeout=0.1)))
    assert failure.kind is ErrorClass.TIMEOUT


async def test_waiting_for_a_turn_is_outside_the_deadline(client, server):
    request = WebRequest(server.url(), timeout=0.5)
    assert (await client.send(request, wait_to_send=lambda: asyncio.sleep(0.6))).status == 200


@pytest.mark.parametrize(
    "wrong", [{"headers": {"X-Key": f"{SECRET}\r\nX-More: 1"}}, {"method": f"GET /{SECRET}"}]
)
async def test_text_cannot_become_a_header(client, server, wrong):
    failure = await failure_of(client.send(WebRequest(server.url(), **wrong)))
    assert (failure.kind, server.hits) == (ErrorClass.VALIDATION, [])


async def test_a_request_is_framed_by_the_client_alone(client, server):
    headers = {"Content-Length": "0", "Host": "elsewhere"}
    await client.send(WebRequest(server.url(), "POST", headers, "머그"))
    assert (server.hits[0].body.decode(), server.hits[0].headers["host"]) == ("머그", server.host)


async def test_an_untrusted_certificate_is_refused(client, tmp_path):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=127.0.0.1")
    now, day = datetime.now(UTC), timedelta(days=1)
    signed = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    pem = serialization.Encoding.PEM
    (tmp_path / "pem").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        + signed.sign(key, hashes.SHA256()).public_bytes(pem)
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "pem")
    async with WireServer(context) as server:
        failure = await failure_of(client.send(WebRequest(server.url())))
    assert (failure.kind, "certificate" in failure.reason) == (ErrorClass.VALIDATION, True)


@pytest.mark.parametrize("name", ["127.0.0.1", "localhost", "[::ffff:127.0.0.1]", "127.1"])
async def test_the_guard_sees_names_and_numbers(strict_client, server, name):
    failure = await failure_of(strict_client.send(WebRequest(f"http://{name}:{server.port}/")))
    assert (failure.kind, server.connections) == (ErrorClass.VALIDATION, 0)
    assert "CRAWLBEAT_ALLOW_NETWORKS" in failure.reason or name == "127.1"


@pytest.mark.parametrize("name", ["127.0.0.1", "localhost"])
async def test_an_allowance_is_for_one_host_and_one_request(strict_client, server, other, name):
    host = f"{name}:{server.port}"
    server.routes["/away"] = answer(302, location=other.url())
    assert (await strict_client.send(WebRequest(f"http://{host}/", allow_host=host))).status == 200
    for request in (
        WebRequest(f"http://{host}/"),
        WebRequest(f"http://{host}/away", allow_host=host),
    ):
        assert "ALLOW_NETWORKS" in (await failure_of(strict_client.call(request))).reason
    assert (server.targets, other.connections) == (["/", "/away"], 0)


async def test_a_proxy_carries_requests_and_the_target_is_still_guarded(server, other):
    proxy = f"http://me:{SECRET}@{other.host}"
    allowing, strict = HttpClient(LOOPBACK, proxy), HttpClient((), proxy)
    assert (await allowing.send(WebRequest(server.url("/a")))).status == 200
    assert "ALLOW_NETWORKS" in (await failure_of(strict.send(WebRequest(server.url())))).reason
    assert (other.targets, server.connections) == ([server.url("/a")], 0)
    assert other.hits[0].headers["proxy-authorization"].startswith("Basic ")
    other.default = answer(407)
    for url in (server.url(), f"https://{server.host}/"):
        assert (
            "proxy answered HTTP 407" in (await failure_of(allowing.send(WebRequest(url)))).reason
        )
    await allowing.close()
    await strict.close()


async def test_a_dead_proxy_is_named(server):
    with closed_port() as holder:
        client = HttpClient(LOOPBACK, f"http://127.0.0.1:{holder.getsockname()[1]}")
        assert "proxy" in (await failure_of(client.send(WebRequest(server.url())))).reason
        await client.close()


async def test_headers_follow_a_redirect_only_within_their_origin(client, server, other):
    server.routes["/a"] = answer(301, location="/b")
    server.routes["/b"] = answer(302, location=other.url("/c"))
    response = await client.call(WebRequest(server.url("/a"), headers={"X-Key": SECRET}))
    assert (response.url, response.redirected) == (other.url("/c"), True)
    assert [hit.headers.get("x-key") for hit in server.hits + other.hits] == [SECRET, SECRET, None]


@pytest.mark.parametrize(
    ("status", "method", "body"), [(307, "POST", b"{}"), (308, "POST", b"{}"), (303, "GET", b"")]
)
async def test_a_redirected_post_is_repeated_or_done(client, server, status, method, body):
    server.routes["/"] = answer(status, location="/next")
    await client.call(WebRequest(server.url(), "post", body="{}"))
    assert (server.hits[1].method, server.hits[1].body) == (method, body)


@pytest.mark.parametrize(("status", "away"), [(301, False), (302, False), (307, True)])
async def test_a_post_is_neither_dropped_nor_sent_away(client, server, other, status, away):
    server.default = answer(status, location=(other if away else server).url(f"/{SECRET}"))
    failure = await failure_of(client.call(WebRequest(server.url(), "POST", body=SECRET)))
    assert (failure.kind, len(server.hits), other.hits) == (ErrorClass.VALIDATION, 1, [])
