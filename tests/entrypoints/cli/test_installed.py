"""The main job, through the installed command."""

import json
import signal
import subprocess
import sys

import httpx
import pytest

from tests.support.processes import (
    COMMAND,
    Background,
    Server,
    crawlbeat,
    environment,
    rows,
    wait_for,
)
from tests.support.shop import Shop, Stall

on_both = pytest.mark.parametrize("database_kind", ["sqlite", "postgresql"])


@pytest.fixture
def settings(blank_database_url):
    return {
        "DATABASE_URL": blank_database_url,
        "ALLOW_NETWORKS": "127.0.0.1",
        "HOST_RATE": 0,
        "LEASE_SECONDS": 3,
    }


@pytest.fixture
def big_shop():
    with Shop(products=1000, page_size=50) as shop:
        yield shop


def catalogue(items):
    assert len({item["sku"] for item in items}) == len(items)
    return {item["sku"]: (item["name"], item["price"], item["availability"]) for item in items}


def stall_after(shop, requests):
    shop.misbehave = lambda path: Stall() if len(shop.requests) > requests else None


@on_both
def test_a_watched_shop_reports_exactly_its_four_changes(big_shop, settings):
    def completed():
        return len(rows("runs", "list", "--status", "completed", **settings))

    rows("watch", big_shop.url, "--every", "2s", **settings)
    with Server("--roles", "scheduler,worker", **settings) as server:
        wait_for(completed, "the first crawl", pause=2)
        big_shop.products["SKU-0003"].price = "4.50"
        big_shop.products["SKU-0500"].availability = "out_of_stock"
        big_shop.add("SKU-NEW")
        big_shop.remove("SKU-0999")
        enough = completed() + 2  # one may have begun before the changes
        wait_for(lambda: completed() >= enough, "a crawl after the changes", seconds=200, pause=2)
        assert server.stop() == 0
    found = [(each["kind"], each["sku"]) for each in rows("changes", **settings)]
    assert sorted(found) == [
        ("availability", "SKU-0500"),
        ("new", "SKU-NEW"),
        ("price", "SKU-0003"),
        ("removed", "SKU-0999"),
    ]
    assert catalogue(rows("items", **settings)) == big_shop.truth()


@on_both
def test_a_server_killed_in_mid_crawl_ends_with_the_whole_catalogue(big_shop, settings):
    rows("watch", big_shop.url, "--every", "1h", **settings)
    stall_after(big_shop, 400)
    with Server("--roles", "scheduler,worker", **settings) as server:
        wait_for(lambda: len(big_shop.requests) > 400, "the middle of the crawl")
        server.kill()
        big_shop.misbehave = lambda path: None
        server.start()
        wait_for(
            lambda: rows("runs", "list", **settings)[0]["finished_at"], "the run's end", pause=2
        )
    assert [run["status"] for run in rows("runs", "list", **settings)] == ["completed"]
    assert catalogue(rows("items", **settings)) == big_shop.truth()
    assert rows("changes", **settings) == []


@pytest.mark.parametrize(("sent", "code"), [(signal.SIGINT, 1), (signal.SIGKILL, -9)])
def test_an_interrupted_crawl_goes_on(sent, code):
    with Shop(products=100) as shop:
        stall_after(shop, 60)
        with Background("crawl", shop.url, "--rate", 500, LEASE_SECONDS=3) as first:
            wait_for(lambda: len(shop.requests) > 60, "the middle of the crawl")
            assert (first.stop(sent), first.stdout) == (code, "")
        shop.misbehave = lambda path: None
        assert catalogue(rows("crawl", shop.url, "--rate", 0, LEASE_SECONDS=3)) == shop.truth()
        assert shop.paths().count("/") == 1
    assert [run["status"] for run in rows("runs", "list")] == ["completed"]


def test_the_demo_ignores_the_environment_and_finds_every_kind_of_change(tmp_path):
    changes = rows("demo", "--once", DATABASE_URL="nonsense", HOST_RATE="nonsense")
    assert sorted(each["kind"] for each in changes) == ["availability", "new", "price", "removed"]
    assert not (tmp_path / "home").exists()


def test_the_live_demo_prints_a_link_and_changes_as_they_come():
    with Background("demo") as demo:
        address = demo.wait_for_output(r"(http://\S+)/sign-in/link\?token=")[1]
        demo.wait_for_output('"kind":"price"')
        assert httpx.get(f"{address}/healthz").status_code == 200
        assert demo.stop(signal.SIGINT) == 0


def test_serve_offers_a_link_until_an_admin_has_a_password_and_logs_no_token():
    with Server(LOG_LEVEL="debug") as server:
        link, token = server.wait_for_output(r"http://\S+/sign-in/link\?token=(\S+)\n").group(0, 1)
        httpx.get(link.strip())
        bearer = {"Authorization": f"Bearer {crawlbeat('token').stdout.strip()}"}
        assert httpx.get(f"{server.url}/api/v1/sellers", headers=bearer).status_code == 200
        taken = crawlbeat("serve", "--port", server.url.rpartition(":")[2])
        assert (taken.returncode, taken.stderr.count("\n")) == (2, 1)
        assert "in use" in taken.stderr
        assert server.stop(signal.SIGINT) == 0
        assert token not in server.stderr
        assert "stopped" in [json.loads(line)["event"] for line in server.stderr.splitlines()]
        assert crawlbeat("users", "password", input="correct horse\n").returncode == 0
        server.start()
        assert server.stop() == 0
        assert "sign-in" not in server.stdout


def test_without_the_api_role_only_health_is_answered():
    with Server("--roles", "scheduler") as server:
        paths = ("/healthz", "/readyz", "/api/v1/sellers")
        assert [httpx.get(server.url + path).status_code for path in paths] == [200, 200, 404]
    other = crawlbeat("serve", "--roles", "scheduler", SECRET_KEY="another key " * 4)
    assert other.returncode == 2
    assert "CRAWLBEAT_SECRET_KEY" in other.stderr


@pytest.mark.parametrize(
    ("arguments", "settings", "cause"),
    [
        (["crawl", "ftp://127.0.0.1/"], {}, "not a web address"),
        (["watch", "not a url", "--every", "1h"], {}, "not a web address"),
        (["watch", "http://127.0.0.1:1/", "--cron", "61 * * * *"], {}, "--cron"),
        (["items"], {"DATABASE_URL": "oracle://scott:tiger@127.0.0.1/x"}, "DATABASE_URL"),
    ],
)
def test_bad_input_is_one_line_and_stores_nothing(arguments, settings, cause, tmp_path):
    done = crawlbeat(*arguments, **settings)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr
    assert "tiger" not in done.stderr
    assert not (tmp_path / "home").exists()


def test_a_reader_that_leaves_early_is_no_error():
    pipe = subprocess.PIPE
    arguments = [COMMAND, "next", "* * * * *", "--count", "1000"]
    with subprocess.Popen(arguments, stdout=pipe, stderr=pipe, env=environment({})) as process:
        process.stdout.close()
        assert process.stderr.read() == b"Every minute (UTC)\n"
    assert process.returncode == 0


@pytest.mark.parametrize("options", [["--port", "0"], ["--roles", "scheduler"]])
def test_a_server_whose_thread_dies_exits_and_stops_vouching_for_it(options, tmp_path, monkeypatch):
    script = (
        "import sys; from crawlbeat.application.engine.scheduler import Scheduler\n"
        "from crawlbeat.entrypoints.cli import run\n"
        "Scheduler.step = lambda self: sys.exit()\n"
        f"assert run(['serve', *{options}]) == run(['status']) == 1"
    )
    monkeypatch.setenv("CRAWLBEAT_HOME", str(tmp_path))
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr
    assert b"a part of the engine has stopped" in done.stderr
    assert b"No scheduler is running" in done.stdout


def test_help_loads_no_heavy_library():
    script = (
        "import sys; from crawlbeat.entrypoints.cli import app, run\n"
        "assert not any(run([name, '--help']) for name in app.COMMANDS)\n"
        "heavy = {'aiohttp', 'celery', 'fastapi', 'pydantic', 'rich.console', 'sqlalchemy'}\n"
        "heavy |= {'crawlbeat.application', 'crawlbeat.domain.scheduling.schedule'}\n"
        "assert not heavy & set(sys.modules), heavy & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
