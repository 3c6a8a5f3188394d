import json
import logging

import pytest
import sqlalchemy as sa

from crawlbeat.adapters.sql.metadata import metadata
from tests.support.office import Office
from tests.support.shop import Shop, Stall, redirect
from tests.support.world import CRAWL

pytestmark = pytest.mark.parametrize("database_kind", ["sqlite"])

SECRET = 'tops3cret/"é&'


def request(url, retries=None, timeout=None, **http):
    step = {"name": "call", "retry_delay": 0, "retries": retries, "timeout": timeout}
    return [step | {"http": {"url": url} | http}]


def test_passing_faults_are_retried_under_one_key(office, shop):
    answers = [500, 503, {"ticket": 7}]
    shop.pages["/hook"] = lambda _: answers.pop(0)
    seller = office.seller(shop.url, code='a/"b')
    steps = request(shop.url + "hook?c={seller.code}", method="PUT", json={"c": "{seller.code}"})
    run = office.perform(steps, seller)
    assert run.steps["call"].output == {"status": 200, "body": {"ticket": 7}}
    assert shop.paths() == ["/hook?c=a%2F%22b"] * 3
    assert json.loads(shop.requests[0].body) == {"c": 'a/"b'}
    (task,) = office.rows("crawl_tasks")
    assert {visit.headers["Idempotency-Key"] for visit in shop.requests} == {task.crawl_task_id}


@pytest.mark.parametrize(("retries", "sent"), [(None, 1), (2, 3)])
def test_a_refusal_is_retried_only_if_the_step_says_so(office, shop, retries, sent):
    shop.pages["/hook"] = 409
    assert office.perform(request(shop.url + "hook", retries)).error == "HTTP 409 Conflict"
    assert len(shop.requests) == sent


def test_a_silent_server_times_out(office, shop):
    shop.pages["/hook"] = Stall()
    assert "0.2 s" in office.perform(request(shop.url + "hook", 0, 0.2)).error


def test_a_large_answer_is_no_failure(office, shop):
    shop.pages["/hook"] = "x" * 100_000
    run = office.perform(request(shop.url + "hook"))
    assert run.steps["call"].output == {"status": 200, "body": None}


def test_the_address_guard_applies(store, shop):
    office = Office(store)
    with office.engine(allow_networks=""):
        assert office.perform(request(shop.url)).status == "failed"
    assert not shop.requests


def test_an_echoed_secret_is_kept_nowhere(office, shop, caplog):
    caplog.set_level(logging.INFO)
    office.secret("key", SECRET)
    shop.pages["/echo"] = lambda r: {"path": r.path, SECRET: [json.loads(r.body), r.body.decode()]}
    url = shop.url + "echo?k={secrets.key}"
    run = office.perform(request(url, method="POST", json={"k": "{secrets.key}"}))
    assert json.loads(shop.requests[0].body) == {"k": SECRET}
    echo = {"path": "/echo?k=***", "***": [{"k": "***"}, '{"k":"***"}']}
    assert run.steps["call"].output["body"] == echo
    with office.store.connect() as connection:
        everything = [connection.execute(sa.select(t)).all() for t in metadata.tables.values()]
        assert (
            "tops3cret" not in str([[tuple(r) for r in rows] for rows in everything]) + caplog.text
        )


def test_a_secret_does_not_follow_a_redirect_to_another_host(office, shop):
    office.secret("key", "abc123")
    with Shop(products=1) as other:
        shop.pages["/hook"] = redirect(other.url, 307)
        run = office.perform(request(shop.url + "hook", headers={"X-Key": "{secrets.key}"}))
    assert run.status == "completed"
    assert [s.requests[0].headers["X-Key"] for s in (shop, other)] == ["abc123", None]


def test_secrets_are_their_owners_alone(office, shop):
    Office(office.store).secret("key", "abc123")
    run = office.perform(request(shop.url + "?k={secrets.key}"))
    assert (run.error, shop.requests) == ('there is no secret "key"', [])


def test_a_crawl_sends_its_secrets(office, shop):
    office.secret("key", "abc123")
    steps = [CRAWL[0] | {"crawl": {"headers": {"X-Key": "{secrets.key}"}}}]
    assert office.perform(steps, office.seller(shop.url)).status == "completed"
    assert shop.requests[-1].headers["X-Key"] == "abc123"
