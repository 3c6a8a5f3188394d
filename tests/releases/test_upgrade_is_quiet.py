"""Reading better raises no alert, and a real change across the upgrade still does."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic import command

from crawlbeat.adapters.sql import schema
from crawlbeat.adapters.sql.core.sequences import set_last_id
from crawlbeat.adapters.sql.migrations import helpers
from crawlbeat.adapters.sql.store import SqlStore
from crawlbeat.domain.crawling.recipe_digest import recipe_digest
from crawlbeat.domain.workflows.model import Crawl
from tests.releases.misread.shop import Good, answer, goods
from tests.simulation.driver import Crawler, Fetcher
from tests.simulation.shop import ORIGIN
from tests.support.world import World

DUMP = Path(__file__).parent / "misread" / "0.1.0.sql"


@pytest.fixture
def old_store(blank_database_url, clock, tmp_path, monkeypatch):
    """The dump's rows in a database of each kind, whose schema is still the first."""
    with closing(sqlite3.connect(tmp_path / "dump.db")) as connection:
        connection.executescript(DUMP.read_text("utf-8"))
    store, upgrade = SqlStore(blank_database_url, clock), command.upgrade
    with monkeypatch.context() as patch:
        patch.setattr(command, "upgrade", lambda config, _: upgrade(config, "0001"))
        schema.prepare(store, migrate=True)
    source = sa.create_engine(f"sqlite:///{tmp_path / 'dump.db'}", poolclass=sa.NullPool)
    with source.connect() as old, store.writing() as new:
        (tables := sa.MetaData()).reflect(old)
        for table in tables.tables.values():
            rows = [_in_utc(row._asdict()) for row in old.execute(table.select())]
            if rows and table.name not in (schema.VERSION_TABLE, "crawlbeat_facts"):
                target = sa.Table(table.name, sa.MetaData(store.dialect.schema), autoload_with=new)
                new.execute(target.insert(), rows)
                set_last_id(new, store.dialect, target, rows[-1]["id"])
        crawled_at = old.scalar(sa.select(tables.tables["crawlbeat_catalogues"].c.observed_at))
    clock.now = crawled_at.replace(tzinfo=UTC) + timedelta(hours=6)
    yield store
    store.close()


def _in_utc(row):
    return {n: v.replace(tzinfo=UTC) if isinstance(v, datetime) else v for n, v in row.items()}


async def crawl_twice(store, clock, shop):
    schema.prepare(store, migrate=True)
    world = World(store)
    crawler = Crawler(world, clock, Fetcher(lambda url: answer(shop, url.removeprefix(ORIGIN))))
    crawler.seller, before = 1, world.rows("items")
    for _ in range(2):
        assert (await crawler.crawl()).status == "completed"
    changes = sorted((c.kind, c.name, c.old, c.new) for c in world.rows("changes"))
    assert [item.uuid for item in world.rows("items")][: len(before)] == [i.uuid for i in before]
    return world, changes


async def test_an_unchanged_shop_is_only_corrected(old_store, clock):
    world, changes = await crawl_twice(old_store, clock, goods())
    assert changes == []
    live = world.rows("items", removed_at=None)
    assert {item.name.lower(): item.price or "" for item in live} == {
        name: good.price for name, good in goods().items()
    }
    assert sorted(item.name for item in live if item.id > 7) == ["Cap", "Clock"]
    assert not any(item.is_stale for item in live)
    assert sorted((c.field, c.old, c.new) for c in world.rows("corrections")) == [
        ("name", "Kettle (de)", "Kettle"),
        ("price", "100.00", "119.00"),
    ]


@pytest.mark.parametrize("are_tasks_pruned", [False, True])
async def test_real_changes_are_told_once(old_store, clock, are_tasks_pruned):
    if are_tasks_pruned:
        with old_store.writing() as connection:
            runs = sa.table(
                "schedule_history", sa.column("tasks_pruned"), schema=old_store.dialect.schema
            )
            connection.execute(runs.update().values(tasks_pruned=2))
    shop = goods() | {"hat": Good("15.00")}
    shop["lamp"].price, shop["kettle"].price, shop["mug"].is_in_stock = "95.20", "28.00", False
    del shop["bag"]
    assert (await crawl_twice(old_store, clock, shop))[1] == [
        ("availability", "Mug", "in_stock", "out_of_stock"),
        ("new", "Hat", None, "15.00"),
        ("price", "Kettle", "30.00", "28.00"),
        ("price", "Lamp", "119.00", "95.20"),
        ("removed", "Bag", "45.00", None),
    ]


async def test_a_migration_that_stopped_half_way_runs_again(old_store, clock, monkeypatch):
    drop_column = helpers.op.drop_column

    def fail_at_the_last(table, name):
        if name == "blind_spots":
            raise InterruptedError
        drop_column(table, name)

    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        patch.setattr(helpers.op, "drop_column", fail_at_the_last)
        schema.prepare(old_store, migrate=True)
    _, changes = await crawl_twice(old_store, clock, goods() | {"hat": Good("15.00")})
    assert changes == [("new", "Hat", None, "15.00")]


def test_a_recipes_digest_is_the_one_that_the_first_release_stored():
    assert f'"recipe":{recipe_digest(Crawl())}' in DUMP.read_text("utf-8")
