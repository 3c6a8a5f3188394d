import pytest

from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure


@pytest.fixture
def watch(desk):
    desk.rule()
    workflow = desk.workflow()
    return lambda name, **fields: desk.schedule(workflow, seller_id=desk.shop(name), **fields)


def titles(messages):
    return sorted(message["title"] for message in messages)


def test_it_is_told_once_with_its_reason_and_again_on_recovery(desk, watch):
    watch("acme")
    heard = []
    for error in (None, "HTTP 403", "HTTP 403", "another fault", None, None):
        desk.fire()
        desk.finish(error)
        heard.append([(m["event"], m["body"].splitlines()[0]) for m in desk.hear()])
        desk.clock.advance(-15)
    broken = ("crawl.broken", "• acme: HTTP 403")
    recovered = ("crawl.recovered", "• acme: works again. Before: HTTP 403")
    assert heard == [[], [broken], [], [], [recovered], []]


def test_sellers_with_the_same_cause_share_a_message(desk, watch):
    reasons = {
        "a": "12 pages failed: cannot connect to a.example",
        "b": "3 pages failed: cannot connect to b.example:8080",
        "c": "HTTP 403",
        "d": "HTTP 500",
    }
    for name in reasons:
        watch(name)
    desk.fire()
    for work in desk.claim():
        desk.complete_tasks(
            [work], TaskFailure(ErrorClass.EXECUTION, reasons[work.run.seller.name])
        )
        assert desk.alert_scheduler.step() and not desk.deliveries()
        desk.clock.advance(2)
    assert titles(desk.hear()) == [
        "The crawls of 2 sellers are broken",
        "c: the crawl is broken",
        "d: the crawl is broken",
    ]


def test_sellers_that_fail_one_by_one_are_told_of_together(desk, watch):
    for minute in (1, 2, 3):
        watch(f"s{minute}", cron_expression=f"{minute} * * * *")
    heard = []
    for _ in range(3):
        desk.fire()
        desk.finish("HTTP 403")
        heard += desk.hear()
    assert titles(heard) == ["s1: the crawl is broken"]
    assert titles(desk.hear(600)) == ["The crawls of 2 sellers are broken"]


def sleep(desk, **time):
    desk.clock.advance(**time)
    desk.started = desk.clock.now
    desk.fire(0)
    assert desk.rows("schedule_history", status="missed")


def test_a_night_asleep_that_is_caught_up_pages_nobody(desk, watch):
    watch("acme", cron_expression="0 * * * *", misfire_grace_time=None)
    sleep(desk, hours=8, minutes=30)
    assert desk.hear(600) == []
    desk.complete_tasks([desk.in_flight])
    assert desk.hear() == []


def test_a_missed_time_that_nothing_catches_up_is_told(desk, watch):
    for name in "ab":
        watch(name, cron_expression="0 * * * *")
    sleep(desk, hours=8, minutes=30)
    (message,) = desk.hear()
    assert "• b: it missed its time: no scheduler was running" in message["body"]
    desk.fire(30)
    desk.finish()
    assert titles(desk.hear()) == ["The crawls of 2 sellers work again"]


def test_a_crawl_that_keeps_overrunning_is_told_once(desk, watch):
    watch("slow")
    heard = []
    for _ in range(2):
        for _ in range(4):
            desk.fire()
        heard += desk.hear()
        desk.complete_tasks([desk.in_flight])
        heard += desk.hear()
        desk.clock.advance(-30)
    assert ["skipped again and again" in message["body"] for message in heard] == [True]
    desk.fire()
    desk.finish()
    assert titles(desk.hear()) == ["slow: the crawl works again"]


def test_a_schedule_that_no_scheduler_fires_is_late(desk, watch):
    watch("acme")
    assert desk.hear(300) + desk.hear(120) == []
    (message,) = desk.hear()
    assert "it is late" in message["body"]
    assert desk.hear(600) + desk.hear() == []


def test_neither_a_run_by_hand_nor_a_rule_that_opts_out_raises_it(desk):
    workflow, quiet = desk.workflow(), desk.shop("quiet")
    desk.start(workflow, desk.shop("acme"))
    desk.schedule(workflow, seller_id=quiet)
    desk.rule(seller="acme")
    desk.rule(seller="quiet", on_broken=False)
    desk.fire()
    desk.finish("HTTP 403")
    assert desk.hear() == []
