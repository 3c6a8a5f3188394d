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
@pytest.mark.parametrize(
    "seed",
    [
        pytest.param(1271, id="shifted, with link tokens"),
        pytest.param(1324, id="shifted, and its last page comes back"),
        pytest.param(2291, id="shifted twice"),
        pytest.param(2467, id="a closed feed and a forbidden category"),
    ],
)
async def test_what_is_new_after_a_faulty_first_crawl(store, clock, seed):
    _, story = await watch_shop(World(store), clock, seed)
    assert story is None, story


async def test_on_every_database(store, clock):
    _, story = await watch_shop(World(store), clock, 100)
    assert story is None, story
