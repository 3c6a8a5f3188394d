import asyncio
from dataclasses import asdict
from datetime import timedelta

import pytest

from crawlbeat.application.alerts.delivery import AlertSender
from crawlbeat.application.alerts.scheduler import AlertScheduler
from crawlbeat.application.engine.handler import Done
from crawlbeat.application.engine.scheduler import fire_due
from crawlbeat.domain.catalogue.item import Change
from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure
from tests.support.office import Office
from tests.support.receivers import WebhookReceiver
from tests.support.stock import add_items


class Desk(Office):
    """Steps the scheduler, the herald and the worker by hand, on a clock that the test moves."""

    def __init__(self, store, clock):
        super().__init__(store)
        self.clock, self.started = clock, clock.now
        self.alert_scheduler = AlertScheduler(store, self, timedelta(seconds=15))

    def up_since(self, now):
        return self.started

    def shop(self, name):
        values = {"name": name, "url": f"https://{name}.example/", "host": name, "vars": {}}
        return self.insert("sellers", user_id=self.user, **values)

    def reprice(self, seller, run_id, **prices):
        """Stores a change for each new item, given as its name=(old, new)."""
        (row,) = self.rows("sellers", id=seller)
        fields = [{"sku": n, "name": n, "price": str(new)} for n, (_, new) in prices.items()]
        items = self.store.write(add_items, row.uuid, *fields)
        changes = [Change(i, "price", *map(str, prices[i.fields["sku"]])) for i in items]
        self.store.write(lambda tx: tx.catalogues.add_changes(run_id, changes))

    def fire(self, minutes=1):
        self.clock.advance(minutes=minutes)
        self.store.write(fire_due, self.started, 500, [])

    def finish(self, error=None):
        """End the runs under way."""
        ready = self.claim()
        self.complete_tasks(ready, TaskFailure(ErrorClass.EXECUTION, error) if error else Done())

    def hear(self, seconds=15):
        """The messages that go out by then."""
        self.clock.advance(seconds)
        while self.alert_scheduler.step() < 1:
            pass
        sent = []

        async def send(url, message, secret):
            sent.append(asdict(message))

        sender = AlertSender(self.store, self.kit.vault, send)
        for work in self.claim():
            if work.task.kind == "alert":
                self.complete_tasks([work], asyncio.run(sender(work)))
            else:
                self.in_flight = work
        return sent


@pytest.fixture
def hook():
    with WebhookReceiver() as hook:
        yield hook


@pytest.fixture
def desk(store, clock, hook):
    """Has a channel named team."""
    desk = Desk(store, clock)
    desk.channel(hook)
    return desk
