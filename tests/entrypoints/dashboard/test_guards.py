"""What holds for every route in the table."""

import re

import pytest

from crawlbeat.application.accounts import secrets, tokens
from crawlbeat.application.alerts import alert_rules, channels
from crawlbeat.application.catalogue import imports
from crawlbeat.application.schedules import shortcuts
from crawlbeat.application.workflows import workflows
from crawlbeat.bootstrap import channel_kit, vault
from crawlbeat.domain.scheduling.spec import typed_timing
from crawlbeat.domain.workflows.model import AUTOMATIC_CRAWL, Workflow
from crawlbeat.entrypoints.dashboard.app import ROUTES
from tests.support.api import SIGNER, settings, user_named
from tests.support.dashboard import site_on
from tests.support.stock import add_items, change_price

PUBLIC = {"/sign-in", "/sign-in/link"}
TABLE = [("GET" if "GET" in route.methods else "POST", route.path) for route in ROUTES]
SOURCE = "{name: taken, steps: [{name: products, crawl: {}}]}"
on_sqlite = pytest.mark.parametrize("database_kind", ["sqlite"])


@pytest.fixture
def annes(store, shop):
    """One of everything, each with "Private" in its name, by the first word of its path."""
    anne = user_named(store, "anne")
    flow = store.write(workflows.create_workflow, anne, Workflow("Private", AUTOMATIC_CRAWL.steps))
    timing = typed_timing("1d")
    watched = store.write(imports.watch, anne, shop.url, timing, flow["id"], "Private", host_rate=0)
    seller = watched["seller"]["id"]
    (item,) = store.write(add_items, seller, {"sku": "1", "name": "Private", "price": "5"})
    store.write(change_price, item, "4")
    channel = store.write(
        channels.create_channel, anne, channel_kit(settings()), "Private", shop.url
    )
    store.write(secrets.set_secret, anne, vault(settings()), "Private", "value")
    return {
        "sellers": seller,
        "products": item.uuid,
        "workflows": flow["id"],
        "schedules": watched["schedule"]["id"],
        "runs": store.write(shortcuts.crawl_now, anne, seller)["id"],
        "channels": channel["id"],
        "rules": store.write(alert_rules.create_rule, anne, channel["id"], seller, ["price"])["id"],
        "tokens": store.write(tokens.create_token, anne, SIGNER, "Private")["id"],
        "secrets": "Private",
        "users": anne.uuid,
    }


def filled(path, ids):
    return re.sub(r"\{\w+\}", ids.get(path.split("/")[1], "none"), path)


@on_sqlite
def test_every_page_needs_a_session(site, store):
    bearer = store.write(tokens.create_token, user_named(store, "admin"), SIGNER)["token"]
    client = site.client()
    client.cookies.set("crawlbeat_session", bearer)
    for method, path in TABLE:
        if path not in PUBLIC:
            answer = client.request(method, filled(path, {}))
            assert answer.status_code == 303, path
            assert answer.headers["location"].startswith("/sign-in")
            assert "default-src 'none'" in answer.headers["content-security-policy"]


@on_sqlite
def test_every_form_needs_its_own_sessions_token(site):
    client, others = site.client("admin"), site.client("admin").csrf()
    own, elsewhere = {"csrf": client.csrf()}, {"Sec-Fetch-Site": "cross-site"}
    for path in [filled(path, {}) for method, path in TABLE if method == "POST"]:
        assert client.post(path).status_code == 403, path
        assert client.post(path, data={"csrf": others}).status_code == 403, path
        assert client.post(path, data=own, headers=elsewhere).status_code == 403, path
    assert site.client().post("/sign-in", data={"csrf": site.client().csrf()}).status_code == 403


def test_an_owner_can_open_every_page_and_a_stranger_sees_nothing(site, annes):
    anne, stranger = site.client("anne"), site.client("stranger")
    fields = {"source": SOURCE, "how": "1d", "name": "x", "url": "shop.example", "purge": "on"}
    for method, pattern in TABLE:
        path, is_hers = filled(pattern, annes), "{" in pattern
        if method == "GET":
            if not path.startswith(("/users", "/exports")):
                assert anne.get(path, params={"format": "csv"}).status_code == 200, path
            answer = stranger.get(path, params={"format": "csv"})
            assert "Private" not in answer.text, path
            assert not is_hers or answer.status_code in (403, 404), path
        elif is_hers:
            assert stranger.send_form(path, **fields).status_code in (403, 404), path
    for path in ("/products", "/changes", "/products/export", "/changes/export", "/runs"):
        assert "Private" in anne.get(path, params={"format": "csv"}).text
        wanted = {"seller": annes["sellers"], "format": "csv"}
        assert stranger.get(path, params=wanted).status_code == 403
    many = stranger.send_form("/schedules", do="pause", schedule=annes["schedules"])
    assert many.status_code == 403
    tried = stranger.send_form("/sellers/sample", url="shop.example", workflow=annes["workflows"])
    assert tried.status_code == 403


@on_sqlite
def test_no_form_fails_on_blank_or_odd_input(site, annes):
    for value in ("", "\x00", "9" * 400, "nan"):
        client = site.client("admin")
        names = "name how every timezone source rate host days email do about price_below max_runs"
        fields = dict.fromkeys([*names.split(), "token", "next", "back", "seller_id"], value)
        for method, path in TABLE:
            if method == "GET":
                wanted = dict.fromkeys(["search", "cursor", "seller", "since", "range"], value)
                assert client.get(filled(path, annes), params=wanted).status_code < 500, path
            elif not path.endswith(("/delete", "/sign-out", "/test")):
                assert client.send_form(filled(path, annes), **fields).status_code < 500, path


@on_sqlite
def test_a_link_outlasts_previews_and_works_once(site):
    link, client = site.link(), site.client()
    assert site.client().get(link).status_code == site.client().head(link).status_code == 200
    token = link.partition("token=")[2]
    assert client.send_form("/sign-in/link", token=token).headers["location"] == "/password"
    assert site.client().send_form("/sign-in/link", token=token).status_code == 401
    session = client.cookies["crawlbeat_session"]
    client.send_form("/sign-out")
    client.cookies.set("crawlbeat_session", session)
    assert client.get("/").status_code == 303


@on_sqlite
def test_no_redirect_leaves_the_site(site, annes):
    client, path = site.client("anne"), f"/schedules/{annes['schedules']}/pause"
    for back in ("https://a.example", "//a.example", "/\\a.example", "/\t/a.example", "a.example"):
        assert client.send_form(path, back=back).headers["location"] == "/"
    assert client.send_form(path, back="/runs?a=b").headers["location"] == "/runs?a=b"


@on_sqlite
def test_cookies_are_secure_behind_https(store):
    with site_on(store, public_url="https://prices.example") as site:
        cookie = site.client().get("/sign-in").headers["set-cookie"]
    assert cookie.startswith("__Host-")
    assert {"HttpOnly", "SameSite=lax", "Secure"} <= set(cookie.split("; "))


@on_sqlite
def test_the_api_keeps_its_own_document_and_errors(site):
    client, html = site.client("admin"), {"Accept": "text/html"}
    assert not {path for _, path in TABLE} & set(client.get("/openapi.json").json()["paths"])
    assert client.get("/api/v1/nothing", headers=html).json()["code"] == "NOT_FOUND"
    assert "no page at this address" in client.get("/nothing", headers=html).text
