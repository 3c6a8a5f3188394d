"""No false change, and none missed after two healthy crawls, on generated shops."""

import pytest

from tests.simulation.history import CRAWLS, watch_shop
from tests.support.world import World


@pytest.mark.parametrize("database_kind", ["sqlite"])
@pytest.mark.parametrize("seed", range(16))
async def test_a_generated_shop(store, clock, seed):
    counts, story = await watch_shop(World(store), clock, seed)
    assert story is None, story
    assert counts["crawls"] == CRAWLS and counts["changes"] and counts["faulty"]


@pytest.mark.parametrize("database_kind", ["sqlite"])
@pytest.mark.parametrize("seed", [1271, 1324], ids=["link tokens", "its last page comes back"])
async def test_what_is_new_after_a_shifted_first_crawl(store, clock, seed):
    _, story = await watch_shop(World(store), clock, seed)
    assert story is None, story


async def test_on_every_database(store, clock):
    _, story = await watch_shop(World(store), clock, 100)
    assert story is None, story
