"""db upgrade, backup and copy, as an operator runs them."""

import random
import sqlite3
import threading
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
import sqlalchemy as sa

from crawlbeat.adapters.sql import copying
from crawlbeat.adapters.sql.metadata import metadata
from crawlbeat.adapters.sql.schema import prepare
from crawlbeat.adapters.sql.store import SqlStore
from crawlbeat.adapters.sql.types import Document, Moment, Uuid
from crawlbeat.domain.common.ids import new_uuid
from crawlbeat.entrypoints.cli import run
from tests.support.world import World


@pytest.fixture
def source(tmp_path, monkeypatch):
    url = f"sqlite:///{tmp_path / 'source.db'}"
    monkeypatch.setenv("CRAWLBEAT_DATABASE_URL", url)
    with closing(SqlStore(url)) as store:
        prepare(store, migrate=True)
        yield store


def any_value(column, chance):
    kind = column.type
    if column.nullable and chance.random() < 0.3:
        return None
    if kind is Uuid:
        return new_uuid()
    if isinstance(kind, Moment):
        return datetime(2020, 1, 1, tzinfo=UTC) + timedelta(seconds=chance.random() * 1e7)
    if isinstance(kind, Document | sa.JSON):
        return {"zz": [chance.random(), None, "가😀"], "a": {}}
    return {
        bytes: lambda: chance.randbytes(70_000),
        bool: lambda: chance.random() < 0.5,
        float: chance.random,
        int: lambda: chance.getrandbits(62 if isinstance(kind, sa.BigInteger) else 30),
        str: lambda: f"😀'\\{chance.getrandbits(40):x} "[: getattr(kind, "length", None)],
    }[kind.python_type]()


def fill(store, count=12):
    """Every column of every table, and a last row that is gone again."""
    chance = random.Random(1)
    with store.writing() as connection:
        for table in metadata.tables.values():
            for _ in range(count):
                row = {c.name: any_value(c, chance) for c in table.c if c.name != "id"}
                last = connection.execute(table.insert(), row).inserted_primary_key[0]
            connection.execute(table.delete().filter_by(id=last))


def contents(store):
    with store.connect() as connection:
        return {
            name: connection.execute(table.select().order_by("id")).all()
            for name, table in metadata.tables.items()
        }


def test_a_copy_keeps_every_value_and_id_there_and_back(
    source, blank_database_url, tmp_path, monkeypatch
):
    monkeypatch.setattr(copying, "ROWS_PER_PAGE", 5)
    fill(source)
    assert run(["db", "copy", blank_database_url]) == 0
    monkeypatch.setenv("CRAWLBEAT_DATABASE_URL", blank_database_url)
    back = f"sqlite:///{tmp_path / 'back.db'}"
    assert run(["db", "copy", back]) == 0
    for url in (blank_database_url, back):
        with closing(SqlStore(url)) as copy:
            assert contents(copy) == contents(source)
            assert World(copy).user == 13


@pytest.mark.parametrize("database_kind", ["postgresql", "mariadb"])
def test_a_failed_copy_leaves_nothing_and_can_be_repeated(source, blank_database_url, capsys):
    fill(source, 3)
    sellers = metadata.tables["crawlbeat_sellers"]
    for name, code in (("x" * 5000, 1), ("short", 0)):
        with source.writing() as connection:
            connection.execute(sellers.update().filter_by(id=1).values(name=name))
        assert run(["db", "copy", blank_database_url]) == code
    assert "refused a row of crawlbeat_sellers, ids 1 to 2" in capsys.readouterr().err
    assert run(["db", "copy", blank_database_url]) == 1
    assert "the target is not empty" in capsys.readouterr().err


def test_a_value_that_the_target_changes_fails_the_copy(source, tmp_path, capsys):
    World(source)
    with closing(SqlStore(url := f"sqlite:///{tmp_path / 'new.db'}")) as target:
        prepare(target, migrate=True)
        with target.writing() as connection:
            connection.exec_driver_sql(
                "CREATE TRIGGER shout AFTER INSERT ON crawlbeat_users"
                " BEGIN UPDATE crawlbeat_users SET email = upper(email); END"
            )
    assert run(["db", "copy", url]) == 1
    assert "changed a value of crawlbeat_users" in capsys.readouterr().err


def test_a_copy_is_of_one_moment(source, tmp_path):
    fill(source, 3)
    before = contents(source)
    with closing(SqlStore(f"sqlite:///{tmp_path / 'new.db'}")) as target:
        world = []
        copying.copy_database(source, target, lambda *_: world.append(World(source).workflow()))
        assert world
        assert contents(target) == before


def test_a_source_in_use_is_refused(source, tmp_path, capsys):
    with World(source).engine():
        assert run(["db", "copy", f"sqlite:///{tmp_path / 'new.db'}"]) == 1
    assert "stop them first" in capsys.readouterr().err


def test_a_backup_under_writes_is_consistent_and_private(source, tmp_path, capsys):
    world, stop, file = World(source), threading.Event(), tmp_path / "backup.db"
    workflow = world.workflow()
    world.start(workflow)

    def write():
        while not stop.is_set():
            world.start(workflow)

    writer = threading.Thread(target=write)
    writer.start()
    try:
        assert [run(["db", "backup", str(file)]) for _ in range(3)] == [0, 0, 0]
    finally:
        stop.set()
        writer.join()
    assert "secret.key" in capsys.readouterr().err
    assert [path.name for path in tmp_path.glob("*backup*")] == ["backup.db"]
    assert file.stat().st_mode & 0o777 == 0o600
    with closing(sqlite3.connect(file)) as copy:
        tables = ("schedule_history", "crawl_tasks", "crawl_task_outbox")
        counts = {copy.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in tables}
        assert len(counts) == 1 and counts != {0}
        assert copy.execute("PRAGMA journal_mode").fetchone() == ("wal",)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("source.db", "the database itself"),
        ("source.db-wal", "the database itself"),
        ("notes.txt", "not an earlier backup"),
        (".", "is not a file"),
        ("absent/backup.db", "No such file or directory"),
    ],
)
def test_a_backup_destroys_nothing(source, tmp_path, capsys, name, words):
    (tmp_path / "notes.txt").write_text("mine")
    assert run(["db", "backup", str(tmp_path / name)]) == 2
    assert words in capsys.readouterr().err
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("command", [["backup", "b.db"], ["copy", "sqlite:///b.db"]])
def test_a_database_that_does_not_exist_is_not_made_up(tmp_path, monkeypatch, capsys, command):
    monkeypatch.chdir(tmp_path)
    assert run(["db", *command]) == 2
    assert "there is no database at" in capsys.readouterr().err
    assert not list(tmp_path.rglob("*.db"))


def test_upgrade_works_where_automatic_migration_is_off(monkeypatch, capsys):
    monkeypatch.setenv("CRAWLBEAT_AUTO_MIGRATE", "false")
    assert [run(command.split()) for command in ("token", "db upgrade", "db upgrade", "token")] == [
        1,
        0,
        0,
        0,
    ]
    said = capsys.readouterr().err
    assert all(words in said for words in ("db upgrade", "was upgraded", "up to date"))
