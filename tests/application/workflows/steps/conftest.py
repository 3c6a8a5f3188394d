import pytest

from crawlbeat.adapters.sql.store import SqlStore
from crawlbeat.application.workflows.steps import functions
from tests.support.office import Office
from tests.support.shop import Shop


@pytest.fixture
def office(database_url, monkeypatch):
    """With a running engine, on the real clock, and no function registered."""
    monkeypatch.setattr("crawlbeat.application.engine.worker.POLL_SECONDS", 0.03)
    monkeypatch.setattr(functions, "functions", {})
    store = SqlStore(database_url)
    office = Office(store)
    with office.engine():
        yield office
    store.close()


@pytest.fixture
def shop():
    with Shop(products=4) as shop:
        yield shop
