import re

import pytest
from selectolax.lexbor import LexborHTMLParser

from crawlbeat.application.catalogue import queries, sellers
from crawlbeat.application.crawling import preview
from crawlbeat.application.schedules import schedules
from crawlbeat.application.workflows import workflows
from tests.support.api import user_named
from tests.support.dashboard import site_on
from tests.support.shop import Stall
from tests.support.stock import add_items, change_price

on_sqlite = pytest.mark.parametrize("database_kind", ["sqlite"])


def sample(site, url):
    return site.client("admin").send_form("/sellers/sample", url=url, how="6h").text


@on_sqlite
def test_a_sample_is_behind_the_address_guard(store, shop):
    with site_on(store, allow_networks="") as site:
        assert "No products found" in sample(site, shop.url)
    assert shop.requests == []


@on_sqlite
def test_a_sample_obeys_robots_txt(site, shop):
    shop.robots = "User-agent: *\nDisallow: /\n"
    assert "robots.txt forbids" in sample(site, shop.url)
    assert shop.paths() == ["/robots.txt"]


@on_sqlite
def test_a_sample_is_bounded_in_pages_and_time(site, shop, monkeypatch):
    links = "".join(f'<a href="/page-{n}">{n}</a>' for n in range(100))
    shop.misbehave = lambda path: None if path == "/robots.txt" else f"<html>{links}</html>"
    assert "None turned up" in sample(site, shop.url)
    assert len(shop.requests) <= preview.MAX_PAGES + 1
    monkeypatch.setattr(preview, "MAX_SECONDS", 0.2)
    shop.misbehave = lambda path: Stall()
    assert "took more than" in sample(site, shop.url)


@on_sqlite
def test_an_import_previews_its_capacity_warning(store):
    listed = "".join(f"shop.example/{n}\n" for n in range(50)).encode()
    with site_on(store, host_rate=2) as site:
        answer = site.client("admin").send_form(
            "/sellers/import", {"file": ("a.txt", listed)}, how="interval", every="5s"
        )
    assert "would fit" in answer.text
    assert store.read(queries.seller_names, user_named(store, "admin")) == {}


@on_sqlite
@pytest.mark.parametrize(
    "timing",
    [
        {"interval_hours": 1, "interval_minutes": 30, "start_at": "2030-02-01T09:00:30"},
        {"cron_expression": "0 9 * * 1", "excluded_dates": ["2030-12-25"], "coalesce": False},
        {"run_date": "2031-01-01T09:00", "max_runs": 3, "misfire_grace_time": 0},
    ],
)
def test_saving_an_untouched_schedule_changes_nothing(site, store, timing):
    admin, client = user_named(store, "admin"), site.client("admin")
    spec = {
        "workflow_id": store.write(workflows.ensure_workflow, admin)["id"],
        "seller_id": store.write(sellers.create_seller, admin, "shop.example")["id"],
        "timezone": "Asia/Seoul",
    }
    before = store.write(schedules.create_schedule, admin, spec | timing)
    path = f"/schedules/{before['id']}/edit"
    form = LexborHTMLParser(client.get(path).text).css_first("main form")
    fields = {
        each.attrs["name"]: each.attrs["value"] or ""
        for each in form.css("input:not([type=radio]), input[checked]")
    } | {each.parent.attrs["name"]: each.attrs["value"] for each in form.css("[selected]")}
    assert client.post(path, data=fields).status_code == 303
    after = store.read(schedules.read_schedule, admin, before["id"])
    assert {k: v for k, v in after.items() if not k.startswith("interval_")} == {
        k: v for k, v in before.items() if not k.startswith("interval_")
    }


@on_sqlite
def test_what_is_secret_is_shown_once(site, shop):
    client = site.client("admin")

    def shown_once(path, **fields):
        value = re.search(r'readonly value="([^"]+)"', client.send_form(path, **fields).text)[1]
        assert value not in client.get(path).text
        return value

    token = shown_once("/tokens", name="script")
    assert client.get("/api/v1/sellers", headers={"Authorization": f"Bearer {token}"}).is_success
    assert shown_once("/channels", name="hook", url=shop.url).startswith("whsec_")
    assert shown_once("/users", email="new@example.local").startswith(f"{site.url}/sign-in/link")
    assert "hunter22" not in client.send_form("/secrets", name="no good", value="hunter22").text


def test_windows_neither_skip_nor_repeat_a_row(store, monkeypatch):
    monkeypatch.setattr(queries, "WINDOW", 7)
    anne = user_named(store, "anne")
    seller = store.write(sellers.create_seller, anne, "shop.example")["id"]
    goods = [{"sku": str(n), "name": "Needle" if n % 6 == 0 else "Hay"} for n in range(42)]
    for item in store.write(add_items, seller, *goods):
        store.write(change_price, item, "1")

    def skus(browse, limit, **filters):
        found, cursor = [], None
        while True:
            page = store.read(browse, anne, limit, cursor, **filters)
            found += [int(each["sku"]) for each in page["items"]]
            if not (cursor := page["next_cursor"]):
                return found

    for limit in (1, 7, 50):
        assert skus(queries.list_items, limit, search="needle") == list(range(0, 42, 6))
        assert skus(queries.list_changes, limit, newest_first=True, seller=seller) == list(
            range(41, -1, -1)
        )
    assert store.read(lambda tx: queries.count_changes_since(tx, anne, tx.now)) == (
        {"price": 7},
        True,
    )
