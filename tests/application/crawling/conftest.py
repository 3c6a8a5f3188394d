from contextlib import ExitStack

import pytest

from crawlbeat.adapters.sql.store import SqlStore
from tests.support.readers import reuse_readers
from tests.support.shop import Shop
from tests.support.world import CRAWL, World


@pytest.fixture
def world(database_url, monkeypatch):
    """On the real clock, since a real engine runs."""
    monkeypatch.setattr("crawlbeat.application.engine.worker.POLL_SECONDS", 0.03)
    reuse_readers(monkeypatch)
    store = SqlStore(database_url)
    yield World(store)
    store.close()


@pytest.fixture
def shop():
    with Shop(products=12, page_size=5) as shop:
        yield shop


class Watch:
    """One seller, crawled by a running engine whenever the test says."""

    def __init__(self, world, url, steps):
        self.world, self.seller, self.workflow = world, world.seller(url), world.workflow(steps)

    def crawl(self, **options):
        self.run = self.world.ended(self.world.start(self.workflow, self.seller, **options), 60)
        return self.world.changes(self.run.id)

    @property
    def catalogue(self):
        return self.world.catalogue(self.seller)

    def item(self, sku):
        return self.world.rows("items", seller_id=self.seller, sku=sku)[0]


@pytest.fixture
def watch(world, shop):
    with ExitStack() as stack:
        engines = []

        def make(steps=CRAWL, url=None, **settings):
            if not engines:
                engines.append(stack.enter_context(world.engine(**settings)))
            return Watch(world, url or shop.url, steps)

        yield make
