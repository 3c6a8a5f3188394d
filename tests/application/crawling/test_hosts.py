"""One pace for each host, and no host in another's way."""

from itertools import pairwise

import pytest

from crawlbeat.application.runs import control
from tests.support.shop import Shop, Stall
from tests.support.world import CRAWL, eventually

sqlite_only = pytest.mark.parametrize("database_kind", ["sqlite"])


def test_two_engines_and_two_sellers_share_one_hosts_limits(world, shop):
    shop.latency = 0.06
    workflow = world.workflow(CRAWL)
    limits = {"host_rate": 40, "host_connections": 2}
    with world.engine(**limits), world.engine(**limits):
        runs = [world.start(workflow, world.seller(shop.url)) for _ in range(2)]
        assert [world.ended(run).status for run in runs] == ["completed"] * 2
    times = [visit.time for visit in shop.requests]
    assert shop.most_connections == 2
    assert sum(b - a for a, b in pairwise(times)) >= (len(times) - 2) / 40


@sqlite_only
def test_a_stalled_host_holds_up_no_other_and_cancel_ends_it(world, shop, watch):
    with Shop(products=300, page_size=300) as slow:
        slow.misbehave = lambda path: Stall() if "SKU" in path else None
        quick = watch()
        stuck = world.start(quick.workflow, world.seller(slow.url))
        eventually(lambda: any("SKU" in path for path in slow.paths()))
        quick.crawl()
        assert quick.catalogue == shop.truth()
        assert world.store.write(control.cancel, stuck).status == "cancelled"
        eventually(lambda: not any(host.holder for host in world.rows("hosts")))
    assert {task.status for task in world.rows("crawl_tasks", run_id=stuck)} == {
        "SUCCESS",
        "CANCELLED",
    }


@sqlite_only
def test_a_small_seller_overtakes_a_huge_one_on_the_same_host(world, watch):
    with Shop(products=1200, page_size=1200) as market:
        small = watch(url=market.url + "products/SKU-0005", host_rate=20)
        huge = world.start(small.workflow, world.seller(market.url))
        eventually(lambda: world.run(huge).steps["products"].counts.get("pages", 0) > 1200)
        small.crawl()
        assert list(small.catalogue) == ["SKU-0005"]
        assert len(market.requests) < 300


@sqlite_only
def test_an_unreachable_host_is_waited_for_without_spending_retries(world, shop, watch):
    seller = watch()
    shop.stop()
    run = world.start(seller.workflow, seller.seller)
    eventually(lambda: any(host.pause_reason for host in world.rows("hosts")))
    shop.start()
    assert world.ended(run).status == "completed"
    assert {task.retry_count for task in world.rows("crawl_tasks")} == {0}


@sqlite_only
def test_the_wait_for_a_host_is_bounded(shop, watch):
    seller = watch(host_patience_seconds=0.5)
    shop.stop()
    seller.crawl()
    assert seller.run.status == "failed" and "gave up waiting" in seller.run.error


@sqlite_only
def test_stopping_hands_the_pages_back(world, shop):
    shop.misbehave = lambda path: Stall() if "SKU" in path else None
    seller = world.seller(shop.url)
    with world.engine():
        run = world.start(world.workflow(CRAWL), seller)
        eventually(lambda: any("SKU" in path for path in shop.paths()))
    tasks = world.rows("crawl_tasks")
    assert {(task.status, task.retry_count) for task in tasks} == {("SUCCESS", 0), ("WAITING", 0)}
    shop.misbehave = lambda path: None
    with world.engine():
        assert world.ended(run).status == "completed"
    assert world.catalogue(seller) == shop.truth()


@sqlite_only
def test_a_crawl_step_times_out(shop, watch):
    shop.misbehave = lambda path: Stall()
    seller = watch([{"name": "products", "crawl": {}, "timeout": 1}])
    seller.crawl()
    assert (seller.run.status, seller.run.error) == ("failed", "timed out after 1 s")
