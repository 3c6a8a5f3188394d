"""With full tables, each hot query goes by the index that was made for it."""

import re
from contextlib import closing
from datetime import timedelta

import pytest
import sqlalchemy as sa

from benchmarks.filling import MINOR, fill
from crawlbeat.adapters.sql.store import SqlStore
from crawlbeat.adapters.sql.tasks.tables import outbox
from crawlbeat.application.catalogue.ports import ChangeFilter, ItemFilter
from crawlbeat.domain.accounts.scope import OwnerScope
from tests.support.databases import KINDS, fresh_database

ROWS, SELLER, LANE = 10_000, 50, "host:shop.example"
MINE = OwnerScope(MINOR)
BIG = "schedules schedule_history crawl_tasks crawl_task_outbox crawlbeat_items crawlbeat_changes"


def ago(tx):
    return tx.now - timedelta(days=2)


# The index's name, as a pattern, and the query.
QUERIES = {
    "due schedules": ("idx_schedule_active_next_run", lambda tx: tx.schedules.lock_due(500)),
    "next firing": ("idx_schedule_active_next_run", lambda tx: tx.schedule_queries.next_firing()),
    "lane claim": ("idx_outbox_queue", lambda tx: tx.outbox.lock_ready(LANE, 32)),
    "lanes": ("idx_outbox_queue", lambda tx: tx.outbox_queries.lanes()),
    "expired leases": ("idx_status_created_at", lambda tx: tx.task_queries.expired(500)),
    "dedupe keys": ("idx_task_dedupe", lambda tx: tx.task_queries.existing_keys([5, 700])),
    "a step's tasks": ("idx_task_run", lambda tx: tx.task_queries.of_step(7, "products", 0, 500)),
    "waiting runs": (
        "idx_schedule_history_status",
        lambda tx: tx.runs.lock_of_schedule(100, "pending", 1),
    ),
    "overdue runs": ("idx_schedule_history_deadline", lambda tx: tx.run_queries.past_deadline(20)),
    "pruning tasks": (
        "idx_schedule_history_ended",
        lambda tx: tx.history.prune_successful_tasks(ago(tx), 500),
    ),
    "pruning runs": ("idx_schedule_history_ended", lambda tx: tx.history.prune_runs(ago(tx), 500)),
    "pruning alerts": ("idx_task_run", lambda tx: tx.history.prune_runless_tasks(ago(tx), 500)),
    "pruning the outbox": (
        "crawl_task_outbox_pkey|outbox USING INTEGER PRIMARY KEY|outbox range PRIMARY",
        lambda tx: tx.history.prune_delivered(ago(tx), 100),
    ),
    "a user's items": (
        "idx_item_user",
        lambda tx: tx.item_queries.items(ItemFilter(MINE), 0, 101),
    ),
    "a seller's items": (
        "idx_item_seller",
        lambda tx: tx.item_queries.items(ItemFilter(MINE, seller_id=SELLER), 0, 101),
    ),
    "a user's changes": (
        "idx_change_user",
        lambda tx: tx.item_queries.changes(ChangeFilter(MINE), 0, 101, True),
    ),
    "a run's changes": (
        "idx_change_run",
        lambda tx: tx.item_queries.changes(ChangeFilter(MINE, run_id=7), 0, 101, True),
    ),
    "a user's runs": (
        "idx_schedule_history_user",
        lambda tx: tx.run_queries.newest(MINE, 101),
    ),
    "a seller's runs": (
        "idx_schedule_history_seller",
        lambda tx: tx.run_queries.newest(MINE, 101, seller_id=SELLER),
    ),
    "a schedule's history": (
        "idx_schedule_history_recent",
        lambda tx: tx.run_queries.history(MINE, 100, None, 11),
    ),
    "a user's tasks": (
        "idx_schedule_history_user",
        lambda tx: tx.task_queries.page(MINE, None, 101, None),
    ),
    "a user's schedules": (
        "idx_schedule_user",
        lambda tx: tx.schedule_queries.matching(OwnerScope(MINOR), 101),
    ),
}


@pytest.fixture(scope="module", params=KINDS)
def full_store(request, tmp_path_factory):
    with fresh_database(request.param, tmp_path_factory.mktemp("plans")) as url:
        fill(url, schedules=2000, sellers=100, items=ROWS, runs=ROWS)
        with closing(SqlStore(url)) as store:
            with store.writing() as connection:
                waiting = outbox.update().where(outbox.c.id % 10 == 0)
                connection.execute(waiting.values(status="PENDING", lane=LANE))
            yield store


def plan_of(tx, query):
    connection, sent = tx.sql.connection, []
    sa.event.listen(connection, "before_cursor_execute", lambda *call: sent.append(call[2:4]))
    query(tx)
    lines = []
    for statement, values in list(sent):
        if connection.dialect.name == "sqlite":
            lines += [
                r[3] for r in connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {statement}", values)
            ]
        elif connection.dialect.name == "postgresql":
            lines += connection.exec_driver_sql(f"EXPLAIN {statement}", values).scalars()
        else:
            rows = connection.exec_driver_sql(f"EXPLAIN FORMAT=TRADITIONAL {statement}", values)
            lines += [f"{row.table} {row.type} {row.key}" for row in rows]
    return "\n".join(lines)


@pytest.mark.parametrize("name", QUERIES)
def test_it_uses_its_index_and_scans_no_table(full_store, name):
    index, query = QUERIES[name]
    plan = full_store.read(plan_of, query)
    assert re.search(index, plan), plan
    tables = BIG.replace(" ", "|")
    assert not re.search(rf"(?m)SCAN (?:{tables})$|Seq Scan|^(?:{tables}) ALL", plan), plan
