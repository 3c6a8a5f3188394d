"""Requests as people write them, knowing only the names of the fields."""

import pytest

from crawlbeat.application.engine.scheduler import fire_due
from crawlbeat.entrypoints.api import create_app
from crawlbeat.entrypoints.api import workflows as routes
from tests.support.api import CRAWL, Client, serving, settings

HOURLY = {"workflow_id": "call", "name": "hourly", "interval_hours": 1}
PATH = "/schedules/hourly"


def test_is_active_pauses_and_resumes(owner):
    views = [owner.ok("POST", "/schedules", HOURLY | {"is_active": False})]
    for edit in ({"description": "x"}, {"is_active": True}, {"is_active": False, "max_runs": 3}):
        views.append(owner.ok("PUT", PATH, edit))
    assert [view["state"] for view in views] == ["paused", "paused", "active", "paused"]
    assert [bool(view["next_run_at"]) for view in views] == [False, False, True, False]
    assert owner.ok("GET", PATH)["max_runs"] == 3


def test_a_finished_schedule_sent_back_with_a_new_timing_starts_again(owner, store, clock):
    owner.ok("POST", "/schedules", HOURLY | {"max_runs": 1, "misfire_grace_time": None})
    clock.advance(3601)
    store.write(fire_due, clock.now, 10, [])
    view = owner.ok("GET", PATH)
    assert view["state"] == "finished"
    assert owner.ok("PUT", PATH, view | {"max_runs": 2})["state"] == "active"


def test_nulls_are_defaults_and_a_whole_float_is_an_integer(owner):
    unset = dict.fromkeys(("name", "timezone", "coalesce", "max_instances", "seller_id"))
    view = owner.ok("POST", "/schedules", HOURLY | unset | {"misfire_grace_time": 90.0})
    assert [view[name] for name in unset] == ["call", "UTC", True, 1, None]
    assert view["misfire_grace_time"] == 90
    assert owner.post("/schedules", json=HOURLY | {"max_runs": 1.5}).status_code == 422


def test_an_edit_keeps_the_other_parts_of_an_interval_but_not_an_old_trigger(owner):
    owner.ok("POST", "/schedules", HOURLY)
    view = owner.ok("PUT", PATH, {"interval_minutes": 5})
    assert (view["interval_hours"], view["interval_minutes"]) == (1, 5)
    view = owner.ok("PUT", PATH, view | {"trigger_type": "cron", "cron_expression": "0 9 * * *"})
    assert (view["cron_expression"], view["interval_hours"]) == ("0 9 * * *", None)
    assert owner.put(PATH, json=view | {"interval_hours": 2}).status_code == 422


def test_runs_and_tasks_are_found_by_a_deleted_schedule_and_a_status_in_any_case(owner, client_of):
    id_ = owner.ok("POST", "/schedules", HOURLY)["id"]
    owner.ok("POST", f"{PATH}/trigger")
    owner.ok("DELETE", PATH)
    for path, status in (("/runs", "RUNNING"), ("/crawl/tasks", "waiting")):
        assert len(owner.all(path, schedule_id=id_, status=status)) == 1
        assert client_of("stranger").get(path, params={"schedule_id": id_}).status_code == 403
    assert owner.get(f"/schedules/{id_}/history").status_code == 404


def test_an_admin_who_schedules_anothers_workflow_means_that_users_seller(owner, client_of):
    admin, acme = client_of("admin"), {"name": "Acme", "url": "shop.example"}
    admin.ok("POST", "/sellers", acme)
    theirs = owner.ok("POST", "/sellers", acme)["id"]
    wanted = {"workflow_id": owner.ok("POST", "/workflows", CRAWL)["id"], "seller_id": "Acme"}
    assert admin.ok("POST", "/schedules", HOURLY | wanted)["seller_id"] == theirs


def test_two_edits_of_a_workflow_that_cross_are_both_kept(owner, client_of, monkeypatch):
    other, parse = client_of("owner"), routes._workflow

    def overtaken(*given):
        monkeypatch.setattr(routes, "_workflow", parse)
        other.ok("PUT", "/workflows/call", {"name": "renamed"})
        return parse(*given)

    monkeypatch.setattr(routes, "_workflow", overtaken)
    view = owner.ok("PUT", "/workflows/call", {"description": "mine"})
    assert (view["name"], view["description"]) == ("renamed", "mine")


@pytest.mark.parametrize("probe", ["healthz", "readyz"])
def test_both_probes_fail_once_a_loop_has_stopped(store, probe):
    with (
        serving(create_app(store, settings(), is_alive=lambda: False)) as url,
        Client(url) as client,
    ):
        assert client.get(f"{url}/{probe}").status_code == 503
