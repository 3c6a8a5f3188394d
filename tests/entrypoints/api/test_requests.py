import json

import pytest
from prometheus_client.parser import text_string_to_metric_families

from crawlbeat.entrypoints.api import create_app
from tests.support.api import Client, serving, settings
from tests.support.stock import add_items, change_price
from tests.support.world import World

HOURLY = {"workflow_id": "call", "name": "hourly", "interval_hours": 1}
JSON = {"Content-Type": "application/json"}


def test_signing_in_and_changing_the_password(client_of, url):
    client_of("admin").ok("POST", "/users", {"email": "a@b.local", "password": "비밀번호 한 개요"})
    nobody, form = client_of(None), {"username": "a@b.local", "password": "비밀번호 한 개요"}
    assert nobody.post("/auth/token", data=form | {"password": "wrong"}).status_code == 401
    with Client(url, nobody.post("/auth/token", data=form).json()["access_token"]) as client:
        new = {"password": "another one"}
        assert client.put("/users/me/password", json=new).json()["field"] == "current_password"
        client.ok("PUT", "/users/me/password", new | {"current_password": form["password"]})
        assert client.get("/users/me").status_code == 401


@pytest.mark.parametrize("database_kind", ["sqlite"])
@pytest.mark.parametrize(("trusted", "sixth"), [("", 429), ("127.0.0.0/8", 401)])
def test_only_a_trusted_proxy_says_who_the_client_is(store, trusted, sixth):
    form = {"username": "a@b.local", "password": "wrong"}
    with (
        serving(create_app(store, settings(trusted_proxies=trusted))) as url,
        Client(url) as client,
    ):
        for n in range(6):
            response = client.post("/auth/token", data=form, headers={"X-Forwarded-For": f"c{n}"})
    assert response.status_code == sixth


def test_what_was_read_can_be_sent_back(owner):
    seller = owner.ok("POST", "/sellers", {"url": "shop.example", "vars": {"code": "007"}})
    schedule = owner.ok("POST", "/schedules", HOURLY | {"seller_id": seller["id"]})
    for path in ("/workflows/call", f"/sellers/{seller['id']}", f"/schedules/{schedule['id']}"):
        view = owner.ok("GET", path)
        assert owner.ok("PUT", path, view) == view


def test_a_workflow_as_yaml_and_its_mistakes_by_line(owner):
    text = "name: shop\nsteps:\n  - name: products\n    crawl: {}\n"
    assert owner.post("/workflows", content=text).status_code == 201
    assert owner.post("/workflows", content=text).json()["code"] == "ALREADY_EXISTS"
    problem = owner.post("/workflows", content=text.replace("crawl", "crwl")).json()
    assert (problem["status"], problem["errors"][0]["line"]) == (422, 4)


def test_triggering_honours_the_key_and_the_limit(owner):
    owner.ok("POST", "/schedules", HOURLY)
    first, again, other = (
        owner.post("/schedules/hourly/trigger", headers={"Idempotency-Key": key}) for key in "aab"
    )
    assert (first.status_code, first.json()["id"]) == (201, again.json()["id"])
    assert (other.status_code, other.json()["code"]) == (409, "DUPLICATE_TASK_EXISTS")


def test_awkward_input_gets_a_problem(owner):
    def sent(path, body):
        return owner.post(path, content=json.dumps(body), headers=JSON)

    answers = [
        (sent("/schedules", HOURLY | {"name": "\ud800"}), 422),
        (sent("/schedules", HOURLY | {"\ud800": 1}), 422),
        (sent("/schedules", HOURLY | {"max_runs": 2**70}), 422),
        (sent("/schedules", HOURLY | {"interval_hours": float("inf")}), 422),
        (sent("/schedules", HOURLY | {"workflow_id": "\0"}), 404),
        (sent("/schedules/bulk", [HOURLY | {"seller_id": "\0"}]), 404),
        (sent("/sellers", {"url": "shop.example", "vars": {"a": "\0"}}), 422),
        (sent("/workflows", {"name": "\ud800", "steps": [{"name": "a", "crawl": {}}]}), 422),
        (sent("/schedules", "x" * 5_000_000), 413),
        (owner.post("/workflows", content=iter([b"x" * 1_000_000] * 5)), 413),
        (owner.post("/schedules", content="[" * 100_000, headers=JSON), 400),
        (owner.get("/items", params={"search": "\0"}), 422),
        (owner.get("/changes", params={"since": "0001-01-01"}), 422),
        (owner.get("/schedules/%00"), 404),
        (owner.get("/nowhere"), 404),
    ]
    for response, status in answers:
        assert response.headers["content-type"] == "application/problem+json"
        assert response.status_code == response.json()["status"] == status, response.text


def test_exports_hold_every_row_and_extra_field(owner, store):
    owner.post("/sellers/import", content="name;url\nShop;shop.example").raise_for_status()
    rows = [{"sku": f"{n:04}", "price": "2.50"} for n in range(1001)]
    rows[-1]["brand"] = "=1+1"
    items = store.write(add_items, owner.ok("GET", "/sellers/Shop")["id"], *rows)
    store.write(change_price, items[0], "2.00")
    header, *lines = owner.get("/items", params={"format": "csv"}).text.splitlines()
    assert (len(lines), "url,brand," in header, ",'=1+1," in lines[-1]) == (1001, True, True)
    assert owner.ok("GET", f"/items/{items[-1].uuid}")["brand"] == "=1+1"
    assert owner.get("/changes", params={"format": "jsonl"}).json() == owner.all("/changes")[0]
    assert owner.get("/changes", params={"format": "xlsx"}).content.startswith(b"PK")


def test_metrics_statistics_and_the_metrics_only_token(client_of, owner, store, clock, url):
    owner.ok("POST", "/schedules", HOURLY)
    owner.ok("POST", "/schedules/hourly/trigger")
    clock.advance(2)
    world = World(store)
    world.complete_tasks(world.claim())
    owner.ok("POST", "/schedules/hourly/trigger")
    clock.advance(600)
    statistics = owner.ok("GET", "/schedules/hourly")["statistics"]
    assert (statistics["success_rate"], statistics["average_duration_ms"]) == (1, 2000)

    admin = client_of("admin")
    assert "A task has waited 10 minutes" in " ".join(admin.ok("GET", "/status")["problems"])
    with Client(url, admin.ok("POST", "/tokens", {"scope": "metrics"})["token"]) as scraper:
        assert scraper.get("/schedules").status_code == 403
        families = text_string_to_metric_families(scraper.get(f"{url}/metrics").text)
    figures = {(s.name, *s.labels.values()): s.value for each in families for s in each.samples}
    assert figures.items() >= {
        (("schedule_count", "active"), 1),
        (("execution_total", "completed"), 1),
        (("execution_success_rate",), 1),
        (("execution_duration_seconds_sum",), 2),
        (("missed_executions",), 0),
        (("outbox_depth",), 1),
        (("outbox_age_seconds",), 600),
    }
    assert 1 < figures["execution_duration_p99",] <= 5
