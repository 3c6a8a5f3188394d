import pytest

from crawlbeat import PersistentScheduler
from tests.support import jobs


@pytest.fixture
async def scheduler(database_url):
    """Not started."""
    jobs.calls.clear()
    scheduler = PersistentScheduler(database_url)
    yield scheduler
    await scheduler.shutdown(wait=False)
