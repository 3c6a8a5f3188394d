"""What gaps and jumps in time do to leases, waits and firings, stepped by hand."""

from dataclasses import replace
from datetime import timedelta

import pytest

from crawlbeat.application.engine.completion import rescue_expired
from crawlbeat.application.engine.heartbeat import Heartbeat
from crawlbeat.application.engine.leases import Leases
from crawlbeat.application.engine.reaper import Reaper
from crawlbeat.application.engine.scheduler import fire_due
from crawlbeat.domain.execution.failures import Postponed
from crawlbeat.domain.execution.hosts import HostPace
from tests.support.world import WORKER, World


@pytest.fixture
def world(store):
    return World(store)


def test_a_dead_workers_lease_does_not_outlast_a_clock_set_back(world, store, clock):
    world.start(world.workflow())
    world.claim()
    clock.advance(days=-1)
    assert store.write(rescue_expired, 10) == 1
    assert len(world.claim()) == 1


@pytest.mark.parametrize("hours", [8, -8])
def test_a_live_worker_renews_as_soon_as_the_clock_has_jumped(world, store, clock, hours):
    world.start(world.workflow())
    leases = Leases(store, WORKER, on_lost=pytest.fail)
    leases.add(*world.claim(), asked_at=0)
    leases.check()
    clock.advance(hours=hours)
    leases.check()
    assert store.write(rescue_expired, 10) == 0


def test_a_host_keeps_its_waits_as_long_as_they_were(store, clock):
    def take(tx, who):
        [host] = tx.hosts.lock(["shop.example"])
        if is_taken := host.take(who.name, tx.now, who.lease, 0):
            tx.hosts.save([host])
        return is_taken and host.pace(tx.now)

    def wait(tx):
        [host] = tx.hosts.lock(["shop.example"])
        host.wait(40, tx.now)
        tx.hosts.save([host])

    other = replace(WORKER, name="any-other")
    store.write(take, WORKER)
    store.write(wait)
    clock.advance(days=-1)
    assert not store.write(take, other)
    clock.advance(31)
    assert store.write(take, other) == HostPace(9, 0, 0)


def test_only_a_delay_from_before_the_clock_was_set_back_is_ended(world, store, clock):
    workflow = world.workflow()
    before = world.start(workflow)
    world.complete_tasks(world.claim(), Postponed(5, "later"))
    clock.advance(days=-1)
    world.start(workflow)
    world.complete_tasks(world.claim(), Postponed(3600, "much later"))
    reaper = Reaper(store, Heartbeat(store, "one", []), 60, 100)
    clock.advance(3)
    reaper.step()
    assert [work.run.id for work in world.claim()] == [before]


def test_a_paused_host_comes_back_with_the_clock_though_no_worker_asks(world, store, clock):
    def pause(tx):
        [host] = tx.hosts.lock(["shop.example"])
        host.pause(10, "it is down", tx.now)
        tx.hosts.save([host])

    store.write(pause)
    clock.advance(days=-1)
    reaper = Reaper(store, Heartbeat(store, "one", []), 60, 100)
    clock.advance(3)
    reaper.step()
    assert world.rows("hosts")[0].ready_at == clock.now + timedelta(seconds=10)


def test_a_scheduler_that_keeps_restarting_piles_up_no_runs(world, store, clock):
    world.schedule(misfire_grace_time=None)
    for _ in range(5):
        clock.advance(90)
        store.write(fire_due, clock.now, 10, [])
    runs = world.rows("schedule_history")
    assert [run.status for run in runs if not run.finished_at] == ["running", "pending"]
    assert sum(run.covers for run in runs) == 7


def test_a_dead_process_does_not_come_back_with_the_clock(store, clock):
    Heartbeat(store, "dead", ["worker"]).beat()
    clock.advance(days=-1)
    assert store.read(lambda tx: tx.instance_queries.seen_since(tx.now)) == []
