import pytest

from crawlbeat.adapters.http.client import HttpClient
from crawlbeat.adapters.http.fetcher import PoliteFetcher
from tests.support.wire import LOOPBACK, WireServer


@pytest.fixture
async def server():
    async with WireServer() as server:
        yield server


@pytest.fixture
async def other():
    async with WireServer() as server:
        yield server


@pytest.fixture
async def client():
    client = HttpClient(LOOPBACK)
    yield client
    await client.close()


@pytest.fixture
async def strict_client():
    """With the default guard, which refuses the tests' servers."""
    client = HttpClient()
    yield client
    await client.close()


@pytest.fixture
async def fetcher(client):
    fetcher = PoliteFetcher(client)
    yield fetcher
    await fetcher.close()
