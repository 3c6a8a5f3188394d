import random
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest
import sqlalchemy as sa

from crawlbeat.application.alerts.scheduler import queue_digests
from crawlbeat.application.runs import control
from crawlbeat.domain.alerts.channels import Criteria


def names(message):
    return [change["name"] for change in message["data"]["changes"]]


def test_one_message_a_run_with_the_biggest_news_first(desk):
    desk.rule()
    desk.rule(min_drop_percent=5)
    run_id = desk.start(desk.workflow(), seller := desk.shop("acme"))
    rises = {f"rise{n}": (1000, 1001 + n) for n in range(1200)}
    desk.reprice(seller, run_id, small=(10, 9), **rises, big=(10, 5))
    assert not desk.deliveries()
    desk.finish()
    assert len(str(desk.deliveries()[0].payload)) < 500
    (message,) = desk.hear()
    assert message["id"] == desk.deliveries()[0].crawl_task_id
    assert message["title"] == "acme: 2 price drops, 1,200 price rises"
    assert names(message)[:3] == ["big", "small", "rise1199"]
    assert message["body"].startswith("Price drops\n• big: 10 → 5 (-50%)\n  https://acme.example/")
    assert message["body"].endswith("… and 1,182 more")


def test_nothing_is_sent_unless_a_change_passes_a_rule_of_its_owner(desk):
    acme, other, workflow = desk.shop("acme"), desk.shop("other"), desk.workflow()
    desk.rule(seller="acme", min_drop_percent=20)
    stranger = type(desk)(desk.store, desk.clock)
    stranger.channel(type("Hook", (), {"url": "https://hooks.example/"}))
    stranger.rule()
    desk.reprice(acme, desk.start(workflow, acme), slight=(10, 9))
    desk.reprice(other, desk.start(workflow, other), steep=(10, 1))
    desk.start(workflow, acme)
    desk.finish()
    assert desk.hear() == []


def test_each_ending_of_a_run_reports_only_what_is_new(desk):
    desk.rule()
    run_id = desk.start(desk.workflow(), seller := desk.shop("acme"))
    desk.reprice(seller, run_id, first=(10, 9))
    desk.store.write(control.cancel, run_id)
    desk.store.write(control.retry, run_id)
    desk.reprice(seller, run_id, second=(10, 8))
    desk.store.write(control.cancel, run_id)
    desk.store.write(control.retry, run_id)
    desk.store.write(control.cancel, run_id)
    assert sorted(map(names, desk.hear())) == [["first"], ["second"]]


def test_runs_without_a_seller_cost_no_query(desk):
    desk.rule()
    desk.start(desk.workflow())
    statements = []
    sa.event.listen(desk.store.engine, "before_cursor_execute", lambda *a: statements.append(a[2]))
    desk.finish()
    assert statements and not [s for s in statements if "rules" in s or "troubles" in s]


def test_a_digest_goes_once_at_its_local_time_and_once_after_downtime(desk):
    acme, other = desk.shop("acme"), desk.shop("other")
    desk.reprice(acme, 1, earlier=(10, 9))
    rule = desk.rule(digest_at="8:30", timezone="Asia/Seoul")
    assert rule["next_digest_at"] == "2030-01-07T23:30:00Z"
    desk.reprice(acme, desk.start(desk.workflow(), acme), a=(10, 9))
    desk.reprice(other, 2, b=(10, 5))
    desk.finish()
    assert desk.hear(11.5 * 3600 - 1) == []
    (digest,) = desk.hear(1)
    assert digest["title"] == "Daily digest of 2 sellers: 2 price drops"
    assert "• b (other): 10 → 5" in digest["body"] and names(digest) == ["b", "a"]
    assert desk.hear(24 * 3600) == []

    desk.reprice(acme, 3, c=(10, 9))
    desk.clock.advance(days=5)
    due = desk.store.read(lambda tx: tx.rule_queries.due(10))
    with ThreadPoolExecutor(4) as schedulers:
        list(schedulers.map(lambda _: desk.store.write(queue_digests, due), range(4)))
    assert list(map(names, desk.hear())) == [["c"]]


@pytest.mark.parametrize(
    ("criteria", "passing"),
    [
        (Criteria(), "drop rise new gone"),
        (Criteria(["new", "removed"]), "new gone"),
        (Criteria(min_drop_percent=0), "drop"),
        (Criteria(["price", "new"], 10), "drop new"),
        (Criteria(price_below=11), "drop new"),
        (Criteria(min_drop_percent=5, price_below=9), ""),
    ],
)
def test_criteria(criteria, passing):
    changes = {
        "drop": ("price", "10", "9", "9"),
        "rise": ("price", "10", "11", "11"),
        "new": ("new", None, "5", "5"),
        "gone": ("removed", "5", None, "5"),
    }
    keys = ("kind", "old", "new", "price")
    found = [n for n, c in changes.items() if criteria.passes(dict(zip(keys, c, strict=True)))]
    assert found == passing.split()


def test_a_drop_of_exactly_the_percentage_passes():
    rng = random.Random(5)
    for _ in range(500):
        old, percent = Decimal(rng.randint(1, 10**6)) / 100, Decimal(rng.randint(1, 999)) / 10
        new = old - old * percent / 100
        for price, passes in ((new, True), (new + Decimal("0.00001"), False)):
            change = {"kind": "price", "old": str(old), "new": str(price)}
            assert Criteria(min_drop_percent=float(percent)).passes(change) is passes
