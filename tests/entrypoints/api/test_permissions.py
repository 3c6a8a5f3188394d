"""Every route, as nobody, a stranger, the owner and an admin.

A new route needs a line in ROUTES, and a new kind of thing a line in `things`. `{seller}` and the
like stand for the ids of the owner's things.
"""

import json
import re
from datetime import timedelta
from typing import Any, NamedTuple

import pytest
from fastapi.routing import iter_route_contexts

from crawlbeat.application.alerts.delivery import delivery_task, queue
from crawlbeat.domain.accounts.scope import ALL_OWNERS
from crawlbeat.domain.alerts.deliveries import Delivery
from crawlbeat.domain.workflows.exports import ExportFile
from tests.support.api import CALL, CRAWL, user_named
from tests.support.stock import add_items, change_price

# Who may: what nobody, a stranger and the owner are refused with. An admin always may.
OPEN, ANY_USER, OWNER, ADMIN = (), (401,), (401, 403), (401, 403, 403)


class Try(NamedTuple):
    who: tuple[int, ...]
    id: str = ""  # what fills the path's parameter
    body: Any = None
    status: int | None = None  # of those who may, if it is no success


SCHEDULE = {"workflow_id": "{workflow}", "interval_hours": 1}
PAST = {"start": "2020-01-01T00:00", "end": "2020-01-01T00:30"}

ROUTES = {
    "healthz": Try(OPEN),
    "readyz": Try(OPEN),
    "metrics": Try(ADMIN),
    "sign_in": Try(OPEN, status=422),
    "read_status": Try(ANY_USER),
    "list_hosts": Try(ANY_USER),
    "set_host_limits": Try(ADMIN, "shop.example", {"rate": 5}),
    "create_user": Try(ADMIN, body={"email": "new@example.com"}),
    "list_users": Try(ADMIN),
    "read_user": Try(OWNER, "{user}"),
    "set_password": Try(OWNER, "{user}", {"password": "long enough"}),
    "disable_user": Try(ADMIN, "{user}"),
    "enable_user": Try(ADMIN, "{user}"),
    "create_token": Try(OWNER, body={"user_id": "{user}"}),
    "list_tokens": Try(ANY_USER),
    "revoke_token": Try(OWNER, "{token}"),
    "create_workflow": Try(ANY_USER, body=CALL | {"name": "another"}),
    "list_workflows": Try(ANY_USER),
    "read_workflow": Try(OWNER, "{workflow}"),
    "update_workflow": Try(OWNER, "{workflow}", {"description": "new"}),
    "delete_workflow": Try(OWNER, "{workflow}", status=409),
    "run_workflow": Try(OWNER, "{workflow}", {"seller_id": "{seller}"}),
    "create_seller": Try(ANY_USER, body={"url": "another.example"}),
    "import_sellers": Try(ANY_USER, body="imported.example"),
    "list_sellers": Try(ANY_USER),
    "read_seller": Try(OWNER, "{seller}"),
    "update_seller": Try(OWNER, "{seller}", {"vars": {"a": "b"}}),
    "delete_seller": Try(OWNER, "{seller}", status=409),
    "create_schedule": Try(OWNER, body=SCHEDULE | {"seller_id": "{seller}"}),
    "create_schedules": Try(OWNER, body=[SCHEDULE | {"seller_id": "{seller}"}]),
    "preview_timing": Try(ANY_USER, body={"cron_expression": "@daily"}),
    "list_schedules": Try(ANY_USER),
    "read_schedule": Try(OWNER, "{schedule}"),
    "update_schedule": Try(OWNER, "{schedule}", {"name": "new"}),
    "delete_schedule": Try(OWNER, "{schedule}"),
    "trigger_schedule": Try(OWNER, "{schedule}"),
    "pause_schedule": Try(OWNER, "{schedule}"),
    "resume_schedule": Try(OWNER, "{schedule}"),
    "backfill_schedule": Try(OWNER, "{schedule}", PAST),
    "preview_schedule": Try(OWNER, "{schedule}"),
    "schedule_history": Try(OWNER, "{schedule}"),
    "list_runs": Try(ANY_USER),
    "read_run": Try(OWNER, "{run}"),
    "run_coverage": Try(OWNER, "{run}"),
    "seller_coverage": Try(OWNER, "{seller}"),
    "run_failures": Try(OWNER, "{run}"),
    "cancel_run": Try(OWNER, "{run}"),
    "retry_run": Try(OWNER, "{run}", status=409),
    "accept_run": Try(OWNER, "{run}", status=409),
    "list_tasks": Try(ANY_USER),
    "read_task": Try(OWNER, "{task}"),
    "list_items": Try(ANY_USER),
    "read_item": Try(OWNER, "{item}"),
    "item_history": Try(OWNER, "{item}"),
    "list_changes": Try(ANY_USER),
    "list_exports": Try(ANY_USER),
    "read_export": Try(OWNER, "{export}"),
    "download_export": Try(OWNER, "{export}"),
    "create_channel": Try(ANY_USER, body={"name": "another", "url": "https://hooks.example/"}),
    "list_channels": Try(ANY_USER),
    "read_channel": Try(OWNER, "{channel}"),
    "update_channel": Try(OWNER, "{channel}", {"name": "new"}),
    "test_channel": Try(OWNER, "{channel}"),
    "rotate_signing_secret": Try(OWNER, "{channel}"),
    "create_alert_rule": Try(OWNER, body={"channel_id": "{channel}", "seller_id": "{seller}"}),
    "list_alert_rules": Try(ANY_USER),
    "delete_alert_rule": Try(OWNER, "{rule}"),
    "delete_channel": Try(OWNER, "{channel}"),
    "list_deliveries": Try(ANY_USER),
    "set_secret": Try(ANY_USER, "key", {"value": "of whoever calls"}),
    "list_secrets": Try(ANY_USER),
    "delete_secret": Try(ANY_USER, "key"),
}


def things(store, client, name):
    """One of everything for a user, by kind."""
    ids = {"user": user_named(store, name).uuid}
    ids["token"] = client.ok("POST", "/tokens", {})["id"]
    ids["workflow"] = client.ok("POST", "/workflows", CRAWL)["id"]
    ids["seller"] = client.ok("POST", "/sellers", {"url": f"{name}.example"})["id"]
    spec = filled(SCHEDULE, ids) | {"seller_id": ids["seller"], "max_instances": 5}
    ids["schedule"] = client.ok("POST", "/schedules", spec)["id"]
    ids["run"] = client.ok("POST", f"/schedules/{ids['schedule']}/trigger")["id"]
    ids["task"] = client.all("/crawl/tasks")[0]["id"]
    (item,) = store.write(add_items, ids["seller"], {"sku": "A", "price": "2"})
    store.write(change_price, item, "1")
    store.write(lambda tx: tx.hosts.lock([f"{name}.example"]))
    hook = {"name": "team", "url": str(client.base_url)}  # the test's own server
    ids["channel"] = client.ok("POST", "/channels", hook)["id"]
    ids["rule"] = client.ok("POST", "/alert-rules", {"channel_id": ids["channel"]})["id"]
    ids["export"] = store.write(add_export_and_delivery, ids["channel"])
    return ids | {"item": item.uuid, "host": f"{name}.example"}


def add_export_and_delivery(tx, channel_uuid):
    (channel,) = tx.channel_queries.matching(ALL_OWNERS, uuid=channel_uuid)
    queue(tx, [delivery_task(channel.user_id, Delivery(channel.id))])
    file = ExportFile(channel.user_id, 0, None, "items", "csv", tx.now, tx.now + timedelta(1), True)
    tx.exports.add([file])
    return file.uuid


def filled(value, ids):
    return json.loads(re.sub(r"\{(\w+)\}", lambda found: ids[found[1]], json.dumps(value)))


def operations(app):
    return {
        operation["operationId"]: operation | {"method": method, "path": path}
        for path, methods in app.openapi()["paths"].items()
        for method, operation in methods.items()
    }


def send(client, operation, ids, body=None, **params):
    attempt = ROUTES[operation["operationId"]]
    path = re.sub(r"\{\w+\}", filled(attempt.id, ids), operation["path"])
    body = body or filled(attempt.body, ids)
    content = {"content": body} if isinstance(body, str) else {"json": body}
    return client.request(operation["method"], client.base_url.join(path), params=params, **content)


def names_of(operation, place):
    return [each["name"] for each in operation.get("parameters", ()) if each["in"] == place]


@pytest.mark.parametrize("database_kind", ["sqlite"])
def test_every_route_is_tried(app):
    assert {route.name for route in iter_route_contexts(app.routes)} == {*ROUTES, "openapi"}


def test_those_who_may_not_are_refused_and_see_nothing(app, store, client_of):
    clients = [client_of(name) for name in (None, "stranger", "owner")]
    ids = things(store, clients[2], "owner")
    for name, operation in operations(app).items():
        for client, refusal in zip(clients, ROUTES[name].who, strict=False):
            response = send(client, operation, ids)
            assert response.status_code == refusal, (name, response.text)
            assert response.headers["content-type"] == "application/problem+json"
        if ROUTES[name].who == ANY_USER:
            formats = ("json", "jsonl") if "format" in names_of(operation, "query") else ("json",)
            for format in formats:
                response = send(clients[1], operation, ids, format=format)
                assert response.is_success, (name, response.text)
                assert not [id_ for id_ in ids.values() if id_ in response.text], name


@pytest.mark.parametrize("role", ["owner", "admin"])
def test_those_who_may_are_served(app, store, client_of, role):
    client, ids = client_of(role), things(store, client_of("owner"), "owner")

    def last_what_destroys(name):
        verb = name.partition("_")[0]
        order = ("pause", "resume", "cancel", "revoke", "delete", "disable", "enable")
        return (order.index(verb) + 1 if verb in order else 0), name == "delete_schedule"

    for name in sorted(ROUTES, key=last_what_destroys):
        attempt = ROUTES[name]
        if attempt.who == ADMIN and role == "owner":
            continue
        response = send(client, operations(app)[name], ids)
        assert response.status_code == attempt.status or response.is_success, (name, response.text)
        if name.startswith("list_") and name != "list_secrets":  # which have no ids
            assert [id_ for id_ in ids.values() if id_ in response.text], name


def test_ids_in_filters_and_bodies_are_checked(app, store, client_of):
    stranger = client_of("stranger")
    theirs, own = things(store, client_of("owner"), "owner"), things(store, stranger, "stranger")
    unknown = dict.fromkeys(own, "01900000-0000-7000-8000-000000000000")
    schemas, tried = app.openapi()["components"]["schemas"], set()
    for name, operation in operations(app).items():
        if ROUTES[name].who in (OPEN, ADMIN) or name == "preview_timing":  # it uses no ids
            continue
        models = re.findall(r'schemas/(\w+)"', json.dumps(operation.get("requestBody")))
        in_body = [field for model in models for field in schemas[model]["properties"]]
        for ids, refusal in ((theirs, 403), (unknown, 404)):
            for field in [*names_of(operation, "query"), *in_body]:
                if not (id_ := ids.get(field.removesuffix("_id"))):
                    assert not field.endswith("_id"), f"add {field} to things()"
                    continue
                if field in in_body:
                    body = filled(ROUTES[name].body, own)
                    (body[0] if isinstance(body, list) else body)[field] = id_
                    response = send(stranger, operation, own, body)
                else:
                    response = send(stranger, operation, own, every="1h", **{field: id_})
                # Nobody learns who has an account.
                expected = 403 if field == "user_id" else refusal
                assert response.status_code == expected, (name, field, response.text)
                tried.add((name, field))
    assert {("create_schedules", "seller_id"), ("list_changes", "item_id")} <= tried


def test_an_admins_schedule_belongs_to_the_workflows_owner(client_of, owner):
    admin = client_of("admin")
    schedule = admin.ok("POST", "/schedules", {"workflow_id": "call", "interval_hours": 1})
    run = admin.ok("POST", f"/schedules/{schedule['id']}/trigger")
    assert schedule["user_id"] == admin.ok("GET", "/users/me")["id"]
    assert run["user_id"] == owner.ok("GET", "/users/me")["id"]
    assert [each["id"] for each in owner.all("/schedules")] == [schedule["id"]]
    assert [each["id"] for each in owner.all("/runs")] == [run["id"]]

    path = f"/schedules/{schedule['id']}"
    assert owner.delete(path, params={"hard_delete": True}).status_code == 403
    owner.ok("DELETE", path)
    admin.ok("DELETE", path, hard_delete=True)
    assert admin.delete(path, params={"hard_delete": True}).status_code == 404
    assert owner.ok("GET", f"/runs/{run['id']}")["status"] == "cancelled"
