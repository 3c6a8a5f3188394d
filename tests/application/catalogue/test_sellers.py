from dataclasses import replace

import pytest
import sqlalchemy as sa

from crawlbeat.adapters.files.workflows.document import workflow_from
from crawlbeat.application.catalogue import imports, queries, sellers
from crawlbeat.application.catalogue.imports import import_sellers, watch
from crawlbeat.application.health import health
from crawlbeat.application.runs import runs
from crawlbeat.application.schedules import schedule_control as control
from crawlbeat.application.schedules import schedules
from crawlbeat.application.workflows import workflows
from crawlbeat.domain.common.errors import Conflict, Invalid
from crawlbeat.domain.crawling.pages import Seller
from crawlbeat.domain.scheduling.spec import typed_timing
from crawlbeat.domain.workflows.model import AUTOMATIC_CRAWL, JOBS_WORKFLOW
from tests.support.api import CALL
from tests.support.stock import add_items, change_price

HOURLY = typed_timing("1h")


def listed(count):
    return [Seller(f"shop {n}", f"https://market.example/{n}", {"n": str(n)}) for n in range(count)]


def crawling(name, **crawl):
    return workflow_from({"name": name, "steps": [{"name": "products", "crawl": crawl}]})


def test_importing_spreads_schedules_and_twice_adds_nothing(do, store, user, clock):
    previewed = import_sellers(store, user, listed(4), HOURLY, dry_run=True, host_rate=2)
    assert do(sellers.list_sellers)["items"] == []
    assert import_sellers(store, user, listed(4), HOURLY, host_rate=2) == previewed | {
        "dry_run": False
    }
    clock.advance(60)
    again = import_sellers(store, user, listed(4), HOURLY, host_rate=2)
    assert (again["unchanged"], again["schedules_created"], again["schedules_updated"]) == (4, 0, 0)
    firings = [each["next_crawl_at"][11:16] for each in do(sellers.list_sellers)["items"]]
    assert firings == ["12:15", "12:30", "12:45", "13:00"]


def test_cron_imports_are_spread_by_jitter(do, store, user):
    import_sellers(store, user, listed(5), typed_timing(cron="*/10 * * * *"), host_rate=2)
    found = do(schedules.list_schedules)["items"]
    assert {each["jitter_seconds"] for each in found} == {600}
    assert len({each["next_run_at"] for each in found}) > 1


def test_queries_do_not_grow_with_the_rows(do, store, user):
    statements, counts = [], []
    sa.event.listen(store.engine, "before_cursor_execute", lambda *args: statements.append(args))
    for size in (1, 2, 60):
        statements.clear()
        import_sellers(store, user, listed(size), HOURLY, host_rate=2)
        specs = [HOURLY | {"workflow_id": "crawl", "seller_id": s.name} for s in listed(size)]
        do(schedules.create_schedules, specs)
        do(sellers.list_sellers)
        do(schedules.list_schedules)
        counts.append(len(statements))
    assert counts[2] <= counts[1]


def test_an_over_full_host_is_told_the_interval_that_fits(do, store):
    seller = do(watch, "shop.example", HOURLY, host_rate=2)["seller"]
    store.write(add_items, seller["id"], *({"sku": str(n)} for n in range(100)))
    (warning,) = do(watch, "shop.example", typed_timing("10s"), host_rate=2)["warnings"]
    assert "100 pages every 50s would fit" in warning
    assert warning in do(health, host_rate=2)["problems"]
    assert do(watch, "shop.example", typed_timing("50s"), host_rate=2)["warnings"] == []
    assert len(do(schedules.list_schedules)["items"]) == 1


def test_one_catalogue_has_one_recipe(do):
    do(watch, "shop.example", HOURLY, host_rate=2)
    do(workflows.create_workflow, crawling("shallow", max_depth=1))
    do(workflows.create_workflow, crawling("same"))
    with pytest.raises(Conflict, match="another recipe"):
        do(watch, "shop.example", HOURLY, "shallow", host_rate=2)
    do(watch, "shop.example", HOURLY, "same", host_rate=2)
    with pytest.raises(Conflict, match="another recipe"):
        do(workflows.update_workflow, "same", crawling("same", max_depth=2))


def test_a_crawl_needs_a_seller_unless_it_says_where_it_starts(do):
    do(workflows.ensure_workflow)
    with pytest.raises(Invalid, match="needs a seller"):
        do(workflows.run_workflow, "crawl")
    do(workflows.create_workflow, crawling("own", start=["https://own.example/all"]))
    first, second = (do(workflows.run_workflow, "own") for _ in range(2))
    assert (first["seller"], first["seller_id"]) == ("https://own.example/all", second["seller_id"])


def test_only_registered_functions_and_not_the_librarys_workflow(do, store, user):
    with pytest.raises(Invalid, match="not registered"):
        do(workflows.create_workflow, workflow_from(CALL | {"name": "other"}), {"rest"})
    jobs = replace(AUTOMATIC_CRAWL, name=JOBS_WORKFLOW)
    with pytest.raises(Invalid, match="library"):
        do(workflows.create_workflow, jobs)
    store.write(workflows.store_workflow, user.id, jobs)
    for work in (workflows.run_workflow, workflows.delete_workflow):
        with pytest.raises(Conflict, match="library"):
            do(work, JOBS_WORKFLOW)


def test_deleting_a_seller_asks_first_and_leaves_nothing_going(do, store, user, monkeypatch):
    monkeypatch.setattr(sellers, "_ROWS_PER_PURGE", 2)
    watched = do(watch, "shop.example", HOURLY, host_rate=2)
    run = do(control.trigger_schedule, watched["schedule"]["id"])
    items = store.write(add_items, watched["seller"]["id"], *({"sku": str(n)} for n in range(5)))
    store.write(change_price, items[0], "5")
    with pytest.raises(Conflict, match="purge"):
        sellers.delete_seller(store, user, "shop.example")
    assert do(sellers.read_seller, "shop.example")["state"] == "crawling"

    sellers.delete_seller(store, user, "shop.example", purge=True)
    assert do(runs.read_run, run["id"])["status"] == "cancelled"
    assert do(sellers.list_sellers)["items"] == do(schedules.list_schedules)["items"] == []
    assert do(queries.list_changes)["items"] == []
    assert not store.read(lambda tx: tx.seller_queries.has_items(items[0].seller_id))
    with pytest.raises(Conflict, match="seller was deleted"):
        do(runs.retry_run, run["id"])


def test_a_long_import_is_foretold_exactly_and_a_late_refusal_stores_nothing(
    do, store, user, monkeypatch
):
    monkeypatch.setattr(imports, "_BATCH", 2)
    often = typed_timing("1s")
    import_sellers(store, user, listed(3), typed_timing("2s"), host_rate=2)
    previewed = import_sellers(store, user, listed(7), often, dry_run=True, host_rate=2)
    assert "need 7.00 requests a second" in previewed["warnings"][0]

    monkeypatch.setattr(schedules, "MAX_SCHEDULES", 6)
    with pytest.raises(Conflict, match="at most 6"):
        import_sellers(store, user, listed(7), often, host_rate=2)
    assert len(do(sellers.list_sellers)["items"]) == 3

    monkeypatch.setattr(schedules, "MAX_SCHEDULES", 7)
    done = import_sellers(store, user, listed(7), often, host_rate=2)
    assert done == previewed | {"dry_run": False}
    assert (done["schedules_created"], done["schedules_updated"]) == (4, 3)
