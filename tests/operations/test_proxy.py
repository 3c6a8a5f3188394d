"""deploy/nginx.conf behind real nginx, with only its addresses and paths changed."""

import os
import re
import ssl
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from crawlbeat.adapters.files.sellers.rows import MAX_FILE_BYTES
from crawlbeat.application.accounts.sign_in import MAX_FAILURES_PER_PAIR
from tests.support.servers import IS_ROOT, Server, program, spare_port

EXAMPLE = Path(__file__).parents[2] / "deploy" / "nginx.conf"
CRAWLBEAT = str(Path(sys.executable).with_name("crawlbeat"))


def configure_nginx(folder, plain, secure, upstream):
    subprocess.run(
        f"{program('openssl')} req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=test"
        " -addext subjectAltName=IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem".split(),
        cwd=folder,
        check=True,
        capture_output=True,
    )
    site = EXAMPLE.read_text()
    for old, new in {
        "127.0.0.1:8000": f"127.0.0.1:{upstream}",
        "listen 80": f"listen 127.0.0.1:{plain}",
        "listen 443": f"listen 127.0.0.1:{secure}",
        "/etc/ssl/crawlbeat": str(folder),
        "/var/log/nginx": str(folder),
    }.items():
        assert old in site
        site = site.replace(old, new)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temporary = "".join(f"{kind}_temp_path {folder / kind};" for kind in kinds)
    user = "user root;" if IS_ROOT else ""
    file = folder / "nginx.conf"
    file.write_text(
        f"{user} daemon off; pid {folder}/pid; events {{}} http {{ {temporary}\n{site} }}"
    )
    return [program("nginx"), "-c", str(file), "-e", str(folder / "error.log")]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    front, back = tmp_path_factory.mktemp("nginx"), tmp_path_factory.mktemp("crawlbeat")
    plain, secure, upstream = spare_port(), spare_port(), spare_port()
    url = f"https://127.0.0.1:{secure}"
    env = {name: value for name, value in os.environ.items() if not name.startswith("CRAWLBEAT_")}
    env |= {
        "CRAWLBEAT_HOME": str(back),
        "CRAWLBEAT_PUBLIC_URL": url,
        "CRAWLBEAT_TRUSTED_PROXIES": "127.0.0.1",
    }
    nginx = configure_nginx(front, plain, secure, upstream)
    trust = ssl.create_default_context(cafile=front / "fullchain.pem")
    serve = [CRAWLBEAT, "serve", "--roles", "api", "--port", str(upstream)]

    def answers(address):
        httpx.get(f"{address}/readyz", verify=trust, trust_env=False).raise_for_status()

    with ExitStack() as stack:
        for server in (
            Server(f"http://127.0.0.1:{upstream}", serve, answers, back, env=env),
            Server(url, nginx, answers, front),
        ):
            stack.callback(server.kill)
            server.start()

        def client(address="127.0.0.1"):
            transport = httpx.HTTPTransport(verify=trust, local_address=address)
            return stack.enter_context(httpx.Client(base_url=url, transport=transport, timeout=60))

        link = re.search(r"https://\S+token=\S+", (back / "server.log").read_text())[0]
        token = subprocess.check_output([CRAWLBEAT, "token"], env=env, text=True).strip()
        yield SimpleNamespace(client=client, link=link, token=token, plain=plain, folder=front)


def test_plain_http_is_sent_to_https(site):
    answer = site.client().get(f"http://127.0.0.1:{site.plain}/a?b")
    assert answer.headers["location"] == "https://crawlbeat.example.com/a?b"


def test_signing_in_sets_only_secure_cookies_and_logs_no_token(site):
    browser = site.client()
    page = browser.get(site.link, follow_redirects=True)
    assert page.status_code == 200
    assert page.url.scheme == "https"
    assert list(browser.cookies.jar)
    assert all(cookie.secure for cookie in browser.cookies.jar)
    assert "max-age" in page.headers["strict-transport-security"]
    browser.get("/healthz")  # by its answer, the requests before it are in the log
    log = (site.folder / "crawlbeat.log").read_text()
    assert "GET /sign-in/link" in log
    assert "token" not in log.replace("/auth/token", "")


@pytest.mark.skipif(sys.platform != "linux", reason="needs more than one loopback address")
def test_sign_in_attempts_are_counted_by_the_clients_own_address(site):
    def attempt(address, **headers):
        form = {"username": "someone@example.local", "password": "not the password"}
        return (
            site.client(address).post("/api/v1/auth/token", data=form, headers=headers).status_code
        )

    assert {attempt("127.0.0.2") for _ in range(MAX_FAILURES_PER_PAIR)} == {401}
    assert attempt("127.0.0.2", **{"X-Forwarded-For": "127.0.0.4"}) == 429
    assert attempt("127.0.0.3") == 401


def test_the_proxy_lets_through_as_much_as_the_server_takes(site):
    def upload(content):
        headers = {"Authorization": f"Bearer {site.token}", "Content-Type": "text/csv"}
        return site.client().post(
            "/api/v1/sellers/import?dry_run=true", content=content, headers=headers
        )

    rows = "".join(f"https://shop{n}.example/,{'x' * 1000}\n" for n in range(2000))
    assert upload(f"url,note\n{rows}").status_code == 200  # twice nginx's default limit
    refused = upload(b"x" * (MAX_FILE_BYTES + 1))
    assert refused.status_code == 413
    assert "nginx" not in refused.text
