"""A query that was given no owner fails. It never returns everybody's rows."""

import pytest
from sqlalchemy.exc import ArgumentError

from crawlbeat.application.catalogue import imports
from crawlbeat.application.catalogue.ports import ChangeFilter, ItemFilter
from crawlbeat.application.health import health
from crawlbeat.application.schedules import shortcuts
from crawlbeat.domain.accounts.scope import ALL_OWNERS, OwnerScope
from crawlbeat.domain.scheduling.spec import typed_timing
from tests.support.api import user_named
from tests.support.stock import add_items, change_price

QUERIES = {
    "users": lambda tx, scope: tx.user_queries.matching(scope, email="owner@crawlbeat.local"),
    "workflows": lambda tx, scope: tx.workflow_queries.matching(scope),
    "sellers": lambda tx, scope: tx.seller_queries.page(scope, None, 0, 10, False),
    "schedules": lambda tx, scope: tx.schedule_queries.matching(scope),
    "upcoming schedules": lambda tx, scope: tx.schedule_queries.upcoming(scope, 10),
    "runs": lambda tx, scope: tx.run_queries.newest(scope, 10),
    "tasks": lambda tx, scope: tx.task_queries.page(scope, None, 10, None),
    "items": lambda tx, scope: tx.item_queries.items(ItemFilter(scope), 0, 10),
    "changes": lambda tx, scope: tx.item_queries.changes(ChangeFilter(scope), 0, 10, True),
    "hosts": lambda tx, scope: tx.status.hosts(scope, 0, 10),
    "demand": lambda tx, scope: tx.status.demand(scope),
}


@pytest.fixture
def seller(store, do):
    """Belongs to `user`, and has a schedule, a run, a task, an item, a change and a host."""
    seller = do(imports.watch, "https://shop.example", typed_timing("1h"), host_rate=0)["seller"]
    do(shortcuts.crawl_now, seller["id"])
    (item,) = store.write(add_items, seller["id"], {"price": "2"})
    store.write(change_price, item, "1")
    store.write(lambda tx: tx.hosts.lock(["shop.example"]))
    return store.read(lambda tx: tx.seller_queries.matching(ALL_OWNERS))[0]


def test_a_query_returns_only_the_rows_in_its_scope(store, user, seller):
    stranger = user_named(store, "stranger")
    for name, query in QUERIES.items():
        assert store.read(query, OwnerScope(user.id)), name
        assert store.read(query, ALL_OWNERS), name
        assert not store.read(query, OwnerScope(stranger.id)), name
        assert not store.read(query, OwnerScope(0)), name  # the id of a user who was never stored


def test_a_query_without_a_scope_fails(store, user, seller):
    for query in (*QUERIES.values(), lambda tx, scope: health(tx, scope, host_rate=0)):
        for mistake in (None, user.id):
            with pytest.raises((AttributeError, TypeError, ArgumentError)):
                store.read(query, mistake)


def test_another_filter_does_not_widen_the_scope(store, seller):
    stranger, its = OwnerScope(user_named(store, "stranger").id), {"seller_id": seller.id}

    def found(tx):
        (schedule,) = tx.schedule_queries.matching(ALL_OWNERS, **its)
        return [
            *tx.schedule_queries.matching(stranger, **its),
            *tx.run_queries.newest(stranger, 10, **its),
            *tx.run_queries.history(stranger, schedule.id, None, 10),
            *tx.task_queries.page(stranger, None, 10, None, **its),
            *tx.item_queries.items(ItemFilter(stranger, **its), 0, 10),
            *tx.item_queries.changes(ChangeFilter(stranger, **its), 0, 10, True),
        ]

    assert store.read(found) == []


def test_a_filter_that_is_none_matches_null(store, seller):
    def found(tx):
        return [
            *tx.user_queries.matching(ALL_OWNERS, email=None),
            *tx.seller_queries.matching(ALL_OWNERS, user_id=None),
            *tx.schedule_queries.matching(ALL_OWNERS, user_id=None),
            *tx.run_queries.newest(ALL_OWNERS, 10, user_id=None),
            *tx.task_queries.page(ALL_OWNERS, None, 10, None, user_id=None),
        ]

    assert store.read(found) == []
    assert store.read(lambda tx: tx.user_queries.matching(ALL_OWNERS, password_hash=None))


@pytest.mark.parametrize("owner", [None, "", "7", True])
def test_a_scope_needs_an_id(owner):
    with pytest.raises(TypeError):
        OwnerScope(owner)


@pytest.mark.parametrize("kind", [ItemFilter, ChangeFilter])
def test_a_filter_needs_a_scope(kind):
    with pytest.raises(TypeError):
        kind(seller_id=1)
