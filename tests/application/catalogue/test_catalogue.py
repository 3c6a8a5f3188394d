import threading
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from crawlbeat.application.catalogue import queries, sellers
from tests.support.stock import add_items, change_price


@pytest.fixture
def items(do, store):
    return store.write(
        add_items,
        do(sellers.create_seller, "shop.example", "Shop")["id"],
        {"sku": "A", "name": "Чайник 100%", "price": "20", "brand": "Acme", "id": "7"},
        {"sku": "B", "name": "Red Mug", "price": "5", "availability": "in_stock"},
    )


def test_items_are_flat_and_filtered(do, store, clock, items):
    def skus(**filters):
        return "".join(item["sku"] for item in do(queries.list_items, **filters)["items"])

    first = do(queries.list_items)["items"][0]
    assert list(first)[:9] == [
        *("seller", "sku", "name", "price", "currency", "availability", "url", "brand", "item_id")
    ]
    assert [skus(search=text) for text in ("red m", "чайник", "%", "_")] == ["B", "A", "A", ""]
    assert (skus(availability="in_stock"), skus(removed=True), skus(seller="Shop")) == (
        "B",
        "",
        "AB",
    )
    clock.advance(days=1)
    store.write(change_price, items[1], "4")
    assert skus(since="1h") == "B"


def test_changes_and_an_items_history(do, store, clock, items):
    for price in ("15", "30", "3"):
        clock.advance(days=1)
        store.write(change_price, items[0], price)
    changes = do(queries.list_changes, since="1d", newest_first=True)["items"]
    assert [(each["new"], each["percent"]) for each in changes] == [("3", -90), ("30", 100)]
    points = do(queries.item_history, items[0].uuid)["points"]
    assert [(p["at"][8:10], p["price"]) for p in points] == [
        *(("07", "20"), ("08", "15"), ("09", "30"), ("10", "3"))
    ]


def test_a_poller_misses_no_change_that_commits_late(store, user, items):
    written, may_commit, seen = threading.Event(), threading.Event(), []

    def slow(tx):
        change_price(tx, items[0], "1")
        written.set()
        may_commit.wait(30)

    def poll(cursor):
        page = store.read(queries.list_changes, user, cursor=cursor)
        seen.extend(change["sku"] for change in page["items"])
        return page["resume_cursor"]

    with ThreadPoolExecutor() as pool:
        first = pool.submit(store.write, slow)
        assert written.wait(30)
        second = pool.submit(store.write, change_price, items[1], "2")
        wait([second], 0.3)  # its chance to overtake
        cursor = poll(None)
        may_commit.set()
        first.result(), second.result()
    poll(poll(cursor))
    assert seen == ["A", "B"]
