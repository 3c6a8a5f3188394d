"""The long simulation: python -m tests.simulation [--crawls 10000] [--first-seed 0]"""

import argparse
import asyncio
import tempfile
from collections import Counter
from contextlib import closing

from crawlbeat.adapters.sql.schema import prepare
from crawlbeat.adapters.sql.store import SqlStore
from tests.simulation.history import CRAWLS, watch_shop
from tests.support.clock import Clock
from tests.support.databases import empty_tables
from tests.support.world import World


async def main(crawls, first_seed):
    total, clock = Counter(), Clock()
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(SqlStore(f"sqlite:///{folder}/simulation.db", clock)) as store,
    ):
        prepare(store, migrate=True)
        for seed in range(first_seed, first_seed + -(-crawls // CRAWLS)):
            empty_tables(store)
            counts, story = await watch_shop(World(store), clock, seed)
            total.update(counts, shops=1)
            if story:
                print(story, end="\n\n", flush=True)
    print(dict(total))
    return bool(total["wrong"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--crawls", type=int, default=10_000)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    raise SystemExit(asyncio.run(main(options.crawls, options.first_seed)))
