"""crawl, watch, extract, items, changes and next."""

import csv
import gzip
import io
import socket
from pathlib import Path

import openpyxl
import pytest

from tests.support.shop import CAPTCHA, redirect

EXAMPLES = Path(__file__).parents[3] / "examples"
PAGE = """<title>Mug</title><script type="application/ld+json">{"@type": "Product", "name": "Mug",
"sku": "007", "offers": {"price": "9.90", "priceCurrency": "EUR"}}</script>"""


def test_the_same_url_is_the_same_seller_and_gives_changes(cli, shop):
    assert len(cli("crawl", shop.url).rows) == 5
    shop.products["SKU-0001"].price = "1.50"
    shop.remove("SKU-0002")
    assert len(cli("crawl", shop.url.rstrip("/")).rows) == 4
    assert cli("sellers", "list").row["item_count"] == 4
    change = cli("changes", "--kind", "price", "--since", "1h", "--seller", shop.url).row
    assert (change["sku"], change["old"], change["new"]) == ("SKU-0001", "11.99", "1.50")
    assert cli("items", "--removed").row["sku"] == "SKU-0002"
    assert cli("changes", "--since", "2999-01-01").rows == []


def test_a_partial_crawl_prints_its_items_and_its_reason(cli, shop):
    shop.misbehave = lambda path: 403 if path == "/products/SKU-0002" else None
    done = cli("crawl", shop.url)
    assert (done.code, done.out.count("\n")) == (1, 4)
    assert "partial" in done.err
    run = cli("runs", "list").row["id"]
    assert "403" in cli("runs", "show", run, "--format", "table").out
    task = cli("tasks", "list", "--run", run, "--status", "failed").row
    assert cli("tasks", "show", task["id"]).row["request_url"].endswith("SKU-0002")
    assert cli("runs", "retry", run).row["status"] == "running"
    shop.misbehave = lambda path: None
    assert len(cli("crawl", shop.url).rows) == 5
    assert cli("runs", "list").row["status"] == "completed"


def test_a_failed_crawl_does_not_pass_old_items_off_as_fresh(cli, shop):
    cli("crawl", shop.url)
    shop.misbehave = lambda path: 403 if path != "/robots.txt" else None
    done = cli("crawl", shop.url)
    assert (done.code, done.out) == (1, "")


def test_an_open_run_with_another_page_cap_is_replaced(cli, shop):
    shop.misbehave = lambda path: 403 if path == "/products/SKU-0002" else None
    cli("crawl", shop.url)
    cli("runs", "retry", cli("runs", "list", "--limit", 1).row["id"])
    shop.requests.clear()
    assert cli("crawl", shop.url, "--max-pages", 3).code == 1
    assert len(set(shop.paths()) - {"/robots.txt"}) <= 3
    assert [run["status"] for run in cli("runs", "list").rows][1:] == ["cancelled"]


def test_a_suspect_crawl_can_be_accepted(cli, shop):
    for _ in range(10):
        shop.add()
    cli("crawl", shop.url)
    for sku in list(shop.products)[3:]:
        shop.remove(sku)
    assert cli("crawl", shop.url).code == 1
    suspect = cli("runs", "list", "--status", "failed").row
    assert cli("runs", "accept", suspect["id"]).row["status"] == "running"
    assert len(cli("crawl", shop.url).rows) == 3


def test_files_take_the_format_of_their_suffix(cli, shop):
    shop.products["SKU-0001"].name = "=머그"
    assert cli("crawl", shop.url, "-o", "items.XLSX").out == ""
    sheet = openpyxl.load_workbook(io.BytesIO(Path("items.XLSX").read_bytes())).active
    assert ("SKU-0001", "=머그", 11.99) in [row[1:4] for row in sheet.values]
    cli("items", "--search", "머그", "-o", "items.csv")
    (row,) = csv.DictReader(Path("items.csv").read_text("utf-8-sig").splitlines())
    assert (row["name"], row["price"]) == ("'=머그", "11.99")


def test_watch_is_due_at_once_and_says_what_stands_in_the_way(cli, shop, monkeypatch):
    done = cli("watch", shop.url, "--every", "6h")
    assert done.row["next_run_at"] == done.row["created_at"]
    assert "CRAWLBEAT_ALLOW_NETWORKS=127.0.0.1" in done.err
    assert "No server is running" in done.err
    monkeypatch.setenv("CRAWLBEAT_ALLOW_NETWORKS", "127.0.0.0/8")
    monkeypatch.setenv("CRAWLBEAT_HOST_RATE", "0.1")
    again = cli("watch", shop.url, "--every", "1s")
    assert again.row["id"] == done.row["id"]
    assert "would fit" in again.err
    assert "ALLOW_NETWORKS" not in again.err


def test_extract_reads_saved_pages(cli):
    Path("mug.html").write_text(PAGE)
    Path("mug.html.gz").write_bytes(gzip.compress(PAGE.encode()))
    item = cli("extract", "mug.html").row
    assert (item["sku"], item["price"], item["availability"]) == ("007", "9.90", None)
    assert item["url"] is None
    assert cli("extract", "-", input=PAGE).row["sku"] == "007"
    came_from = "https://shop.example/mug"
    assert cli("extract", "mug.html.gz", "--url", came_from).row["url"] == came_from
    assert cli("extract", "-", input=CAPTCHA.body).rows == []


def test_extract_says_why_it_found_nothing(cli):
    assert "not-found page" in cli("extract", "-", input="<h1>Page not found</h1>").err
    assert "bot check" in cli("extract", "-", input=CAPTCHA.body).err


def test_extract_shows_what_a_recipe_would_follow_and_stores_nothing(cli, shop):
    done = cli("extract", f"{shop.url}products", "--workflow", EXAMPLES / "html-shop.yaml")
    assert "Would follow 5 links as product" in done.err
    assert cli("extract", f"{shop.url}products/SKU-0002").row["price"] == "12.99"
    assert cli("sellers", "list").rows == cli("workflows", "list").rows == []


def test_extract_obeys_robots_and_allows_only_the_typed_host(cli, shop):
    shop.robots = "User-agent: *\nDisallow: /products\n"
    shop.pages["/away"] = redirect(f"http://localhost:{shop.port}/")
    for path, cause in {"products": "robots.txt", "away": "not a public", "no": "404"}.items():
        done = cli("extract", shop.url + path)
        assert (done.code, done.out) == (1, "")
        assert cause in done.err
    assert not {"/", "/products"} & set(shop.paths())


def test_next_counts_in_the_zone(cli):
    done = cli("next", "0 9 * * 1-5", "--timezone", "Asia/Seoul", "--after", "2027-01-01T09:00")
    assert [row["at"] for row in done.rows[:2]] == ["2027-01-04T00:00:00Z", "2027-01-05T00:00:00Z"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("crawl URL --rate -1", "--rate"),
        ("crawl URL --rate nan", "--rate"),
        ("crawl URL --max-pages 0", "--max-pages"),
        ("crawl URL --workflow missing.yaml", "missing.yaml"),
        ("crawl URL --workflow unknown", "unknown"),
        ("crawl URL -o nowhere/items.csv", "nowhere"),
        ("crawl URL -o items.xls", ".xlsx"),
        ("watch URL", "--every"),
        ("watch URL --every 6", "unit"),
        ("watch URL --every 6h --timezone Mars/Base", "--timezone"),
        ("watch URL --every 6h --notify file:///tmp/x", "url"),
        ("extract missing.html", "missing.html"),
        ("items --seller nobody", "nobody"),
        ("items --format xml", "--format"),
        ("changes --since someday", "--since"),
        ("changes --kind cheaper", "price"),
        ("next nonsense", "five fields"),
        ("serve --roles boss", "--roles"),
        ("schedules add --seller nobody --every 1h", "nobody"),
        ("schedules add --every 1h --max-runs few", "--max-runs"),
        ("schedules add --at 2001-01-01", "--at"),
        ("users add nobody", "name@example.com"),
        ("runs show 7", "run"),
        ("crawll", "crawl"),
    ],
)
def test_bad_input_names_its_cause_and_stores_nothing(cli, shop, line, cause):
    done = cli(*line.replace("URL", shop.url).split())
    assert (done.code, done.out, done.err.count("\n")) == (2, "", 1)
    assert cause in done.err
    assert cli("sellers", "list").rows == cli("workflows", "list").rows == shop.requests == []


def test_a_database_that_cannot_be_opened_is_bad_input(cli, monkeypatch):
    Path("notes.txt").write_text("This is no database. " * 20)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        server = f"user:tiger@127.0.0.1:{closed.getsockname()[1]}/x"
        urls = ["sqlite:///notes.txt", "sqlite:///no/such.db", "nonsense"]
        for url in [*urls, f"postgresql://{server}", f"mysql://{server}"]:
            monkeypatch.setenv("CRAWLBEAT_DATABASE_URL", url)
            done = cli("items")
            assert (done.code, done.err.count("\n")) == (2, 1), done.err
            assert "CRAWLBEAT_DATABASE_URL" in done.err
            assert "tiger" not in done.err


def test_a_crawl_says_when_its_alerts_wait_for_a_server(cli, shop):
    assert cli("channels", "add", "erp", "https://erp.example/hook").code == 0
    assert cli("alerts", "add", "erp").code == 0
    assert "Alerts are waiting" not in cli("crawl", shop.url).err
    next(iter(shop.products.values())).price = "0.99"
    assert "Alerts are waiting" in cli("crawl", shop.url).err
