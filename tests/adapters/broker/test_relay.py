"""The relay's rules, stepped by hand against a broker that is a list."""

import random
from datetime import timedelta

import pytest

from crawlbeat.application.accounts.users import first_admin
from crawlbeat.application.engine.broker import delivery
from crawlbeat.application.engine.broker.dispatch import MAX_PER_LANE
from crawlbeat.application.engine.broker.relay import Relay
from crawlbeat.application.engine.claiming import WorkerId, release_hosts
from crawlbeat.application.engine.handler import Done
from crawlbeat.application.health import health
from crawlbeat.application.runs import control
from crawlbeat.application.runs.tasks import resend_undeliverable
from crawlbeat.domain.common.errors import Unavailable
from crawlbeat.domain.execution.broker import CONSUMES, RELAYS, queue_of
from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure
from crawlbeat.domain.execution.heartbeat import Instance
from crawlbeat.domain.execution.hosts import HostLimits, HostPace
from crawlbeat.domain.execution.task import Task
from tests.support.world import CRAWL, WORKER, World

LEASE = timedelta(seconds=30)
LANE, WINDOW = "host:shop.example", 6
OTHER = WorkerId("any-other", LEASE)
on_sqlite = pytest.mark.parametrize("database_kind", ["sqlite"])


class ListBroker:
    def __init__(self):
        self.messages = []
        self.refuses = lambda ids: False
        self.meanwhile = lambda lane, ids: None

    def publish(self, lane, ids):
        if self.refuses(ids):
            raise Unavailable("refused")
        if ids:
            self.messages.append((lane, list(ids)))
            self.meanwhile(lane, ids)

    def backlog(self, queue):
        return sum(queue_of(lane) == queue for lane, _ in self.messages)


class Rig(World):
    def __init__(self, store, clock):
        super().__init__(store)
        self.clock, self.broker = clock, ListBroker()
        self.relay = self.new_relay("relay-a")
        self.others = {"any-test": [CONSUMES, "step:work"]}

    def new_relay(self, name):
        return Relay(self.store, self.broker, name, LEASE, HostLimits(2, 8))

    def step(self, after=0):
        self.clock.advance(after)
        for name, functions in self.others.items():
            instance = Instance(name, ["worker"], functions, self.clock(), self.clock())
            self.store.write(lambda tx, instance=instance: tx.instances.save(instance))
        return self.relay.step()

    def add(self, lane, count=1):
        def save(tx):
            tasks = [Task("alert", lane, "", priority=priority) for priority in range(count)]
            tx.tasks.save(tasks)
            tx.outbox.save(tasks)
            return [task.id for task in tasks]

        return self.store.write(save)

    def pages(self, count, **options):
        run = self.start(self.workflow(CRAWL), self.seller("https://shop.example/"), **options)
        pages = [
            Task("page", LANE, f"https://shop.example/{n}", {"page": "p"}) for n in range(count)
        ]
        self.complete_tasks(self.claim(), Done(follow=pages))
        return run

    def receive(self, message=None, who=WORKER):
        lane, ids = message or self.broker.messages.pop(0)
        return self.store.write(delivery.claim_delivered, who, {lane: ids}, {}).leased_tasks

    def release(self, who=WORKER):
        self.store.write(release_hosts, who, {"shop.example": HostPace(0, 0, 0)})

    def states(self, lane=None):
        messages = {row.crawl_task_id: row for row in self.rows("crawl_task_outbox")}
        return {
            (
                task.status,
                messages[task.id].status,
                task.retry_count + messages[task.id].retry_count,
            )
            for task in self.rows("crawl_tasks")
            if lane in (None, task.lane)
        }

    def sent(self):
        return sorted(id_ for _, ids in self.broker.messages for id_ in ids)


@pytest.fixture
def rig(store, clock):
    return Rig(store, clock)


def test_rows_change_only_after_the_confirmation_and_no_lock_is_held_meanwhile(rig):
    rig.add("alert")
    seen = []
    rig.broker.meanwhile = lambda *_: seen.append((rig.states(), rig.add("job:elsewhere")))
    rig.step()
    rig.step(1)
    assert [states for states, _ in seen] == [{("WAITING", "PENDING", 0)}]
    assert rig.states("alert") == {("PUBLISHED", "COMPLETED", 0)}
    assert rig.states("job:elsewhere") == {("WAITING", "PENDING", 0)}


@pytest.mark.parametrize(
    ("outcome", "state"),
    [
        (None, ("RUNNING", "COMPLETED", 0)),
        (Done(), ("SUCCESS", "COMPLETED", 0)),
        (TaskFailure(ErrorClass.NETWORK, "no"), ("RETRY", "PENDING", 1)),
    ],
)
def test_a_worker_that_was_quicker_than_the_relay_is_not_overwritten(rig, outcome, state):
    def work(*_):
        taken = rig.receive()
        return outcome and rig.complete_tasks(taken, outcome)

    ids = rig.add("alert")
    rig.broker.meanwhile = work
    rig.step()
    assert rig.states() == {state}
    assert rig.receive(("alert", ids), OTHER) == []  # a copy neither doubles it nor cuts its delay
    assert rig.states() == {state}


def test_a_host_gets_one_batch_at_a_time_and_passes_between_workers(rig):
    rig.pages(20)
    rig.step()
    rig.step(5)
    assert len(rig.sent()) == WINDOW
    taken = rig.receive()
    rig.step(1)
    assert not rig.sent()
    rig.complete_tasks(taken)
    rig.release()
    rig.step()
    assert len(rig.receive(who=OTHER)) == WINDOW


def test_a_stalled_page_does_not_idle_its_host_and_a_rival_gives_the_batch_back(rig):
    rig.pages(20)
    rig.step()
    rig.complete_tasks(rig.receive()[1:])
    rig.step(5)
    assert rig.receive(who=OTHER) == []
    assert ("PUBLISHED", "COMPLETED", 0) not in rig.states(LANE)
    assert {spent for *_, spent in rig.states(LANE)} == {0}
    rig.step()
    assert not rig.sent()
    rig.step(0.5)
    assert len(rig.receive()) == WINDOW - 1


@on_sqlite
def test_a_paused_host_gets_nothing_and_a_runs_own_rate_sizes_its_batches(rig, clock):
    rig.pages(40, rate=10)
    until = clock() + timedelta(seconds=60)
    rig.insert("hosts", name="shop.example", pause_reason="429", ready_at=until)
    rig.step()
    assert not rig.sent()
    rig.step(61)
    assert len(rig.sent()) == 30


@on_sqlite
def test_a_long_lane_holds_up_no_other(rig):
    rig.add("http:1", 500)
    rig.step()
    [late] = rig.add("http:2")
    rig.step(1)
    assert len(rig.sent()) == MAX_PER_LANE + 1
    assert late in rig.sent()


def test_a_lost_message_is_sent_again_after_a_lease_and_then_ever_more_rarely(rig):
    rig.add("alert")
    rig.step()
    copies = []
    for seconds in range(11, 300, 11):
        rig.broker.messages.clear()
        rig.step(11)
        copies += [seconds] * len(rig.sent())
    assert copies == [33, 77, 165]
    assert rig.states() == {("PUBLISHED", "COMPLETED", 0)}


@on_sqlite
@pytest.mark.parametrize(("has_worker", "copies"), [(True, 2), (False, 1)])
def test_a_queue_that_is_long_or_has_no_worker_is_not_flooded(rig, has_worker, copies):
    rig.others = rig.others if has_worker else {}
    rig.add("alert")
    for _ in range(120):
        rig.step(60)
    assert len(rig.sent()) == copies


@on_sqlite
def test_a_message_lost_before_the_clock_was_set_back_is_sent_again_once(rig):
    ids = rig.add("alert")
    rig.step()
    for expected in (ids, []):
        rig.broker.messages.clear()
        rig.step(-3600 if expected else 1)
        assert rig.sent() == expected


def test_an_outage_backs_off_spends_nothing_and_drains(rig):
    ids = rig.add("alert", 40)
    rig.broker.refuses = lambda ids: True
    waits = [rig.step(1) for _ in range(10)]
    assert waits[0] < waits[2] < waits[-1] == 5
    assert rig.states() == {("WAITING", "PENDING", 0)}
    assert rig.relay.functions() == []
    rig.broker.refuses = lambda ids: False
    rig.step(1)
    assert (rig.sent(), rig.relay.functions()) == (sorted(ids), [RELAYS])


def test_a_refused_message_fails_alone_ends_its_run_and_can_be_sent_again(rig):
    workflow = rig.workflow()
    runs = [rig.start(workflow) for _ in range(5)]
    ids = [task.id for task in rig.rows("crawl_tasks")]
    [runless] = rig.add("alert")
    rig.broker.refuses = lambda sent: bool({ids[2], runless} & set(sent))
    rig.step()
    assert rig.sent() == ids[:2] + ids[3:]
    rig.step(2)
    rig.step(2)
    assert rig.run(runs[2]).status == "failed"
    failed = rig.rows("crawl_task_outbox", status="FAILED")
    assert [(row.crawl_task_id, row.error) for row in failed] == [
        (ids[2], "refused"),
        (runless, "refused"),
    ]
    assert any(
        "2 tasks could not" in each
        for each in rig.store.read(health, rig.store.write(first_admin), host_rate=2)["problems"]
    )

    rig.broker.refuses = lambda ids: False
    admin = rig.store.read(lambda tx: tx.user_queries.first_admin())
    assert resend_undeliverable(rig.store, admin).count == 2
    rig.step(1)
    while rig.broker.messages:
        rig.complete_tasks(rig.receive())
    assert rig.states() == {("SUCCESS", "COMPLETED", 0)}
    assert {rig.run(run).status for run in runs} == {"completed"}


@on_sqlite
def test_a_step_waits_in_the_outbox_while_no_worker_has_it(rig):
    rig.add("step:unknown")
    known = rig.add("step:work")
    rig.step()
    assert rig.sent() == known
    rig.others = {"any-test": [CONSUMES]}
    rig.step(31)
    assert rig.states() == {("WAITING", "PENDING", 0)}


@on_sqlite
def test_relays_share_the_lanes_and_take_over_from_one_that_stops(rig):
    ids = [id_ for n in range(20) for id_ in rig.add(f"http:{n}")]
    rig.others["relay-b"] = [RELAYS]
    rig.step()
    assert 0 < len(rig.sent()) < len(ids)
    del rig.others["relay-b"]
    rig.step(5)
    assert rig.sent() == ids


@on_sqlite
def test_what_was_published_is_not_stranded_when_the_broker_is_given_up(rig, clock):
    rig.add("alert")
    rig.step()
    clock.advance(31)
    delivery.Recall(rig.store, None).step()
    assert len(rig.claim()) == 1


@on_sqlite
def test_a_cancelled_runs_message_is_harmless(rig):
    run = rig.start(rig.workflow())
    rig.step()
    rig.store.write(control.cancel, run)
    assert rig.receive() == []
    assert rig.states() == {("CANCELLED", "COMPLETED", 0)}


@on_sqlite
@pytest.mark.parametrize("seed", range(4))
def test_each_task_runs_once_whatever_the_broker_loses_repeats_or_reorders(rig, seed):
    chance = random.Random(seed)
    rig.pages(25)
    ids = [task.id for task in rig.rows("crawl_tasks", lane=LANE)] + rig.add("alert", 90)
    ran, history = [], []
    for _ in range(400):
        rig.broker.refuses = (lambda ids: True) if chance.random() < 0.2 else (lambda ids: False)
        rig.step(chance.choice([0.1, 1, 40]))
        arrived, rig.broker.messages = rig.broker.messages, []
        history += arrived
        arrived = [each for each in arrived if chance.random() < 0.7]
        for message in arrived + chance.sample(history, min(2, len(history))):
            who = chance.choice([WORKER, OTHER])
            taken = [each for each in rig.receive(message, who) if each.task.id in ids]
            ran += [each.task.id for each in taken]
            rig.complete_tasks(taken)
            rig.release(who)
        if len(ran) >= len(ids):
            break
    assert sorted(ran) == sorted(ids)


@on_sqlite
def test_status_names_a_missing_worker_and_a_broker_out_of_reach(rig, clock):
    instance = Instance("relay-a", ["relay", "scheduler"], [], clock(), clock())
    rig.store.write(lambda tx: tx.instances.save(instance))
    assert rig.store.read(health, rig.store.write(first_admin), host_rate=2)["problems"] == [
        "No worker is running, so tasks wait. Start crawlbeat worker.",
        "The broker cannot be reached, so tasks wait in the outbox.",
    ]
