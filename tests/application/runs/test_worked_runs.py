"""What users see of runs that the engine really worked."""

import pytest

from crawlbeat.application.catalogue import queries, sellers
from crawlbeat.application.health import health
from crawlbeat.application.runs import runs, tasks
from crawlbeat.application.workflows import workflows
from tests.support.shop import Shop
from tests.support.world import World, eventually


@pytest.fixture
def clock():
    return None  # the real one


def crawled(do, url):
    do(workflows.ensure_workflow)
    run = do(workflows.run_workflow, "crawl", do(sellers.create_seller, url, "Shop")["id"])
    eventually(lambda: do(runs.read_run, run["id"])["finished_at"])
    return do(runs.read_run, run["id"])


def test_a_crawl_shows_in_its_run_its_seller_and_the_health(do, store):
    assert len(do(health, host_rate=0)["problems"]) == 2  # no scheduler, no worker
    with Shop(products=12, page_size=5) as shop, World(store).engine():
        run = crawled(do, shop.url)
        assert do(health, host_rate=0)["ok"]
    (step,) = run["steps"]
    assert (step["status"], step["progress"], run["counts"]["items"]) == ("completed", 1, 12)
    assert do(sellers.read_seller, "Shop")["status"] == "12 items, 0 changes in the last run."
    assert len(do(queries.list_items, seller="Shop")["items"]) == 12

    seen, cursor = [], None
    while not seen or cursor:
        page = do(tasks.list_tasks, seller="Shop", status="SUCCESS", limit=2, cursor=cursor)
        seen, cursor = seen + page["items"], page["next_cursor"]
    assert seen == do(tasks.list_tasks, run=run["id"], status="SUCCESS")["items"]


def test_failures_are_grouped_by_reason(do, store):
    run = do(workflows.run_workflow, "call")
    world = World(store)
    ids = [task.id for task in world.rows("crawl_tasks")]
    store.write(lambda tx: tx.tasks.end_all(ids, "FAILED", "network", "it timed out"))
    (group,) = do(runs.run_failures, run["id"])
    assert (group["step"], group["error"], group["count"]) == ("call", "it timed out", 1)
