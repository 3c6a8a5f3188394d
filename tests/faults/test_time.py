"""The clock jumps, or the machine sleeps."""

import pytest

from tests.faults.installation import DIALECTS, Installation

pytestmark = pytest.mark.parametrize("database_kind", DIALECTS)


@pytest.mark.sampled("mariadb")
def test_the_clock_jumps_forward_and_back(database_url, tmp_path):
    with Installation(database_url, tmp_path, has_own_clock=True) as site:
        site.watch_shops()
        site.start("scheduler")
        worker = site.start("worker")
        site.wait_for_crawls()
        site.clock.jump(hours=5)
        site.change_shops()
        with site.in_mid_request():
            worker.kill()  # its leases and its hosts' are about to lie in the future
            site.clock.jump(hours=-3)
        worker.start()
        site.wait_for(lambda: not site.count("schedule_history", finished_at=None), "runs to end")
        site.clock.jump(hours=3)  # no due time comes twice, so none comes until then
        site.change_shops()
        assert site.finish()["due_times"] > 3 * 5 * 3600


@pytest.mark.sampled("sqlite")
def test_a_laptop_sleeps_and_wakes_before_its_network(database_url, tmp_path):
    with Installation(database_url, tmp_path, has_own_clock=True) as site:
        site.watch_shops()
        laptop = site.start("both")
        site.wait_for_crawls()
        with site.in_mid_request():
            laptop.freeze()
        for shop in site.shops.values():
            shop.stop()
        site.clock.jump(hours=8)
        site.change_shops()
        laptop.wake()
        site.wait_for(
            lambda: sum(bool(host.pause_seconds) for host in site.world.rows("hosts")) == 2,
            "the shops to be found unreachable",
        )
        for shop in site.shops.values():
            shop.start()
        assert site.finish()["due_times"] > 3 * 8 * 3600
        assert site.count("schedule_history", status="missed") >= 3
