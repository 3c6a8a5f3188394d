"""Processes that are killed or frozen."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from tests.faults import checks
from tests.faults.installation import Installation
from tests.faults.killing import kill_at_random


@pytest.mark.sampled("sqlite", "mysql")
def test_scheduler_relay_and_worker_are_killed_at_random(database_url, redis, tmp_path):
    with Installation(database_url, tmp_path, redis.url) as site:
        kill_at_random(site, kills=6, mean_seconds=0.4)
        assert site.finish()["changes"]


@pytest.mark.parametrize("database_kind", ["sqlite"])
def test_a_lone_process_is_killed_in_a_page_and_in_a_call(database_url, tmp_path):
    with Installation(database_url, tmp_path) as site:
        site.watch_shops()
        process = site.start("both")
        site.wait_for_crawls()
        site.change_shops()
        with site.in_mid_request():
            process.kill()
        process.start()
        counts = site.finish()
        assert counts["leases_lost"] >= 2 and counts["calls_repeated"]
        assert_the_checks_would_notice(site)


@pytest.mark.sampled("mysql")
def test_a_frozen_worker_wakes_with_old_pages_in_hand(database_url, tmp_path):
    with Installation(database_url, tmp_path) as site:
        site.watch_shops()
        site.start("scheduler")
        frozen = site.start("worker")
        site.wait_for_crawls()
        site.change_shops()
        with site.in_mid_request():
            frozen.freeze()
            # On SQLite, one that is frozen in a write holds up all others until it wakes.
            while database_url.startswith("sqlite") and is_locked(site.store.engine.url.database):
                frozen.wake()
                frozen.freeze()
        other = site.start("worker")
        site.wait_for_crawls()  # by now the frozen one has been sent its answers
        site.change_shops(8)
        site.wait_for_crawls()
        frozen.wake()
        assert other.stop() == 0  # so the woken one has to carry on
        counts = site.finish()
        assert counts["leases_lost"] >= 2 and counts["calls_repeated"]


@pytest.mark.parametrize("database_kind", ["sqlite"])
def test_sqlite_carries_on_after_a_writer_held_it_past_every_lease(database_url, tmp_path):
    with Installation(database_url, tmp_path) as site:
        site.watch_shops()
        site.start("both")
        site.wait_for_crawls()
        site.change_shops()
        site.wait_for_work()
        with site.store.writing():
            site.wait_for_standstill()
        site.finish()


def is_locked(path):
    with closing(sqlite3.connect(path, timeout=1)) as connection:
        try:
            connection.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError:
            return True
    return False


def assert_the_checks_would_notice(site):
    """A check that cannot fail proves nothing."""
    runs, calls = site.world.rows("schedule_history"), site.outside.requests
    for wrong in (runs[1:], [*runs, runs[0]]):
        with pytest.raises(AssertionError):
            checks.due_times_are_accounted_for_once(site, wrong)
    seller, shop = next(iter(site.shops.items()))
    changes = site.world.rows("changes", seller_id=seller)
    for wrong in (changes[:-1], [*changes, changes[0]]):
        with pytest.raises(AssertionError):
            checks.each_change_is_stored_once(shop, wrong)
    with pytest.raises(AssertionError):
        rekeyed = replace(calls[-1], headers={"Idempotency-Key": "another"})
        checks.calls_keep_their_keys([*calls, rekeyed], runs)
