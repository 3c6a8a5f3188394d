"""The broker stops, restarts empty, or delivers everything twice."""

import pytest

from tests.faults.installation import DIALECTS, Installation
from tests.support import servers


@pytest.mark.sampled("postgresql-redis")
@pytest.mark.parametrize(
    ("database_kind", "kind"), [*((each, "redis") for each in DIALECTS), ("sqlite", "rabbitmq")]
)
def test_the_broker_stops_and_restarts_empty(database_url, kind, tmp_path):
    with (
        getattr(servers, kind)() as broker,
        Installation(database_url, tmp_path, broker.url) as site,
    ):
        site.watch_shops()
        relay = site.start("scheduler")
        worker = site.start("worker")
        site.wait_for_crawls()
        site.change_shops()
        assert worker.stop() == 0
        site.wait_for(lambda: site.count("crawl_tasks", status="PUBLISHED"), "a message to lose")
        broker.kill()
        worker.start()
        site.wait_for(lambda: "wait in the outbox" in relay.log.read_text(), "it to notice")
        broker.start()
        site.finish()
        assert site.count("crawl_task_outbox") == site.count("crawl_task_outbox", retry_count=0)


@pytest.mark.sampled("mariadb")
@pytest.mark.parametrize("database_kind", DIALECTS)
def test_every_message_comes_twice_and_connections_drop(database_url, redis, tmp_path):
    with Installation(database_url, tmp_path, redis.url) as site:
        site.watch_shops()
        site.start("scheduler", sends_twice=True)
        site.start("worker")
        site.start("worker")
        site.wait_for_crawls()
        site.change_shops()
        site.wait_for_work()
        redis.kill()  # under workers that are listening
        redis.start()
        counts = site.finish()
        assert counts["calls_repeated"] <= counts["leases_lost"], "a copy was run"
