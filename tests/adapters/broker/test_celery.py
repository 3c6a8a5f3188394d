"""The relay and real Celery workers, on real brokers."""

import itertools

import pytest

from crawlbeat.adapters.broker.app import TASK, declared
from crawlbeat.adapters.broker.publisher import CeleryPublisher
from crawlbeat.bootstrap import build_engine
from crawlbeat.settings import Settings
from tests.support.shop import Shop, Stall
from tests.support.world import CRAWL, eventually

on_sqlite = pytest.mark.parametrize("database_kind", ["sqlite"])
on_redis = pytest.mark.parametrize("broker_kind", ["redis"])


def start_crawl(world, shop):
    seller = world.seller(shop.url)
    return seller, world.start(world.workflow(CRAWL), seller)


@pytest.mark.parametrize(
    ("database_kind", "broker_kind"),
    [("postgresql", "redis"), ("mariadb", "rabbitmq"), ("sqlite", "sqs")],
)
def test_two_workers_crawl_a_shop_within_its_limits(cluster):
    world, rate = cluster.world, 20
    cluster.settings |= {"host_rate": rate, "host_connections": 2}
    cluster.serve()
    cluster.serve()
    cluster.workers([], [])
    with Shop(products=130, page_size=65) as shop:
        shop.latency = 0.03
        seller, run = start_crawl(world, shop)
        assert world.ended(run).status == "completed"

    assert world.catalogue(seller).keys() == shop.truth().keys()
    products = [path for path in shop.paths() if "/SKU-" in path]
    assert len(products) == len(set(products))
    times = [visit.time for visit in shop.requests]
    assert max(sum(at <= other < at + 2 for other in times) for at in times) <= 2 * rate + 1
    assert shop.most_connections <= 2
    assert {(row.status, row.retry_count) for row in world.rows("crawl_task_outbox")} == {
        ("COMPLETED", 0)
    }
    assert {(row.status, row.retry_count) for row in world.rows("crawl_tasks")} == {("SUCCESS", 0)}
    roles = sorted(row.roles for row in world.rows("instances"))
    assert roles == [["relay", "scheduler"]] * 2 + [["worker"]] * 2


@on_sqlite
def test_a_lost_message_is_sent_again_and_a_step_finds_the_worker_that_has_it(cluster):
    world = cluster.world
    cluster.settings["lease_seconds"] = 2
    cluster.serve()
    with Shop(products=3) as shop:
        _, run = start_crawl(world, shop)
        eventually(lambda: world.rows("crawl_tasks", status="PUBLISHED"))
        assert cluster.purge() == 1
        calls = [world.start(world.workflow()) for _ in range(6)]
        able, _ = cluster.workers(["work"], [])
        assert {world.ended(each).status for each in [run, *calls]} == {"completed"}
    assert {row.result for row in world.rows("crawl_tasks", kind="python")} == {able.pid}


@on_sqlite
@on_redis
def test_sigterm_hands_work_back(cluster):
    world = cluster.world
    cluster.serve()
    [worker] = cluster.workers([])
    with Shop(products=5) as shop:
        shop.misbehave = lambda path: Stall() if "/SKU-" in path else None
        _, run = start_crawl(world, shop)
        eventually(lambda: any("/SKU-" in path for path in shop.paths()))
        worker.terminate()
        assert worker.wait(60) == 0
        assert not world.rows("crawl_tasks", status="RUNNING")
        assert [host.holder for host in world.rows("hosts")] == [None]
        shop.misbehave = lambda path: None
        cluster.workers([])
        assert world.ended(run).status == "completed"
    assert {(row.retry_count, row.lost_leases) for row in world.rows("crawl_tasks")} == {(0, 0)}


@on_sqlite
@on_redis
def test_a_crawl_command_beside_a_relay_needs_no_worker(cluster):
    world = cluster.world
    cluster.serve()
    with Shop(products=12) as shop:
        _, run = start_crawl(world, shop)
        eventually(lambda: world.rows("crawl_tasks", status="PUBLISHED"))  # before it could say so
        engine = build_engine(Settings(**cluster.settings), world.store, ["worker"], only_run=run)
        engine.start()
        try:
            assert world.ended(run).status == "completed"
        finally:
            engine.stop(1)
    assert cluster.purge() == 1


@on_sqlite
@on_redis
def test_a_worker_outlives_messages_that_are_not_ours(cluster):
    cluster.serve()
    send = {"queue": declared(cluster.queue), "ignore_result": True}
    with cluster.app.connection_for_write() as connection:
        send["producer"] = cluster.app.amqp.Producer(connection)
        for args in itertools.product(["open", 7], [["x"], [2**70], [10**9], None]):
            cluster.app.send_task(TASK, args, **send)
        cluster.app.send_task("another.task", **send)
        cluster.app.send_task(TASK, ("open", [1]), serializer="pickle", **send)
    cluster.workers(["work"])
    with Shop(products=1) as shop:
        assert cluster.world.ended(start_crawl(cluster.world, shop)[1]).status == "completed"


@on_sqlite
def test_a_message_is_json_in_celerys_protocol(cluster):
    publisher = CeleryPublisher(cluster.app)
    publisher.publish("host:shop.example", [3, 4])
    assert publisher.backlog("") == 1
    publisher.close()
    with cluster.app.connection_for_read() as connection:
        message = declared(cluster.queue)(connection.default_channel).get(no_ack=True)
    assert (message.content_type, message.headers["task"]) == ("application/json", TASK)
    assert message.decode()[0] == ["host:shop.example", [3, 4]]


@on_sqlite
@on_redis
def test_a_crawl_command_and_a_worker_take_turns_at_one_host(cluster):
    world, rate = cluster.world, 10
    cluster.settings["host_rate"] = rate
    cluster.workers([])
    with Shop(products=200, page_size=200) as shop:
        _, long_run = start_crawl(world, shop)
        engine = build_engine(
            Settings(**cluster.settings), world.store, ["worker"], only_run=long_run
        )
        engine.start()
        try:
            cluster.serve()
            eventually(lambda: any("/SKU-" in path for path in shop.paths()))
            one_page = world.seller(f"{shop.url}products/SKU-0001")
            steps = [{"name": "products", "crawl": {"pages": {"product": {"items": "auto"}}}}]
            assert world.ended(world.start(world.workflow(steps), one_page)).status == "completed"
            assert world.run(long_run).status == "running"
        finally:
            engine.stop(1)
    times = [visit.time for visit in shop.requests]
    assert max(sum(at <= other < at + 2 for other in times) for at in times) <= 2 * rate + 1


@on_sqlite
@pytest.mark.parametrize("broker_kind", ["rabbitmq"])
def test_a_queue_that_was_deleted_comes_back(cluster):
    world = cluster.world
    cluster.settings["lease_seconds"] = 2
    cluster.serve()
    cluster.workers([])
    with Shop(products=2) as shop:
        for _ in range(2):
            assert world.ended(start_crawl(world, shop)[1]).status == "completed"
            with cluster.app.connection_for_write() as connection:
                connection.default_channel.queue_delete(cluster.queue)
