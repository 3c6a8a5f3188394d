"""How the store tells an outage from a mistake, and what it does with dead connections."""

import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
import sqlalchemy as sa

from crawlbeat.adapters.sql.core import dialects, pooling
from crawlbeat.adapters.sql.schema import prepare
from crawlbeat.adapters.sql.store import SqlStore
from crawlbeat.application.engine.committer import Committer
from crawlbeat.application.engine.handler import Done
from crawlbeat.domain.common.errors import Unavailable
from tests.faults.cable import Cable
from tests.support.databases import SERVERS
from tests.support.world import World

on_servers = pytest.mark.parametrize("database_kind", SERVERS)


def lanes(tx):
    return tx.outbox_queries.lanes()


def execute(store, statement):
    with store.writing() as connection:
        connection.exec_driver_sql(statement)


@on_servers
def test_a_connection_that_died_in_the_pool_fails_no_request(database_url, monkeypatch):
    monkeypatch.setattr(pooling, "TRUSTED_SECONDS", 0)
    with Cable(database_url) as cable:
        store = SqlStore(cable.url)
        store.read(lanes)
        cable.cut()
        assert store.read(lanes) == []
        store.close()


@on_servers
@pytest.mark.skipif(not hasattr(socket, "TCP_USER_TIMEOUT"), reason="Linux has this option")
def test_a_vanished_server_is_given_up_within_half_a_minute(store, database_kind):
    with store.connect() as connection:
        driver = connection.connection.driver_connection
        number = driver.fileno() if database_kind == "postgresql" else driver._sock.fileno()
        with socket.fromfd(number, socket.AF_INET, socket.SOCK_STREAM) as line:
            assert line.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)
            assert line.getsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE) == 15
            assert line.getsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT) == 30_000


@on_servers
def test_a_connection_that_takes_no_more_writes_is_replaced(store, database_kind):
    scope = "CHARACTERISTICS AS " if database_kind == "postgresql" else ""
    execute(store, f"SET SESSION {scope}TRANSACTION READ ONLY")
    with pytest.raises(Unavailable):
        store.write(lambda tx: tx.hosts.lock(["shop.example"]))
    assert store.write(lambda tx: tx.hosts.lock(["shop.example"]))


@on_servers
def test_a_frozen_process_loses_its_locks(database_url, database_kind, monkeypatch):
    dialect = dialects.PostgreSQL if database_kind == "postgresql" else dialects.MySQL
    limit = str(dialects.IDLE_TRANSACTION_SECONDS)
    monkeypatch.setattr(dialect, "on_connect", [s.replace(limit, "1") for s in dialect.on_connect])
    store = SqlStore(database_url)

    def lock(tx):
        return tx.hosts.lock(["shop.example"])

    def freeze(tx):
        lock(tx)
        assert store.write(lock)  # waits until the server has ended this transaction

    with pytest.raises(Unavailable) as lost:
        store.write(freeze)
    assert "Lock wait" not in lost.value.message
    store.close()


@pytest.mark.parametrize("database_kind", ["sqlite"])
async def test_a_result_that_finds_no_room_is_tried_again(store):
    world = World(store)
    world.start(world.workflow())
    [work], leases = world.claim(), SimpleNamespace(renewals=0)

    def too_large(tx):
        leases.renewals += 3  # small writes go on succeeding
        raise Unavailable("database or disk is full")

    committed = asyncio.Event()
    committer = Committer(store, leases, lambda _: committed.set())
    running = asyncio.create_task(committer.run())
    committer.add((work, Done(effect=too_large)), is_last=True)
    await committed.wait()
    committer.close()
    await running
    assert [task.status for task in world.rows("crawl_tasks")] == ["RETRY"]


@pytest.mark.parametrize("database_kind", ["mariadb", "mysql"])
def test_a_servers_trouble_with_its_files_is_an_outage(store):
    with pytest.raises(Unavailable, match="writing"):
        execute(store, "SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 3, MESSAGE_TEXT = 'writing'")


def test_threads_may_migrate_several_databases_at_once(tmp_path):
    stores = [SqlStore(f"sqlite:///{tmp_path}/{number}.db") for number in range(3)]
    with ThreadPoolExecutor(3) as threads:
        assert all(threads.map(lambda store: prepare(store, migrate=True), stores))
    for store in stores:
        assert store.read(lanes) == []
        store.close()


def test_a_statement_that_can_never_work_is_not_waited_out(store, database_kind):
    hopeless = {
        "sqlite": "SELECT json_extract('{', '$')",
        "postgresql": "SELECT array_fill(0, ARRAY[2000000000])",
    }.get(database_kind, "SELECT 9223372036854775807 + 1")
    with pytest.raises(sa.exc.DBAPIError):
        execute(store, hopeless)
