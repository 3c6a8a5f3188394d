import threading
import uuid

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from crawlbeat.adapters.sql import migrations, schema
from crawlbeat.adapters.sql.metadata import metadata
from crawlbeat.adapters.sql.service.tables import service_metadata
from crawlbeat.adapters.sql.store import SqlStore
from crawlbeat.adapters.sql.types import Moment
from crawlbeat.domain.common.errors import Conflict, Invalid

REQUIRED_INDEXES = {
    "crawl_tasks": {
        "idx_scheduler_status": ["crawl_scheduler_id", "status"],
        "idx_status_created_at": ["status", "created_at"],
    },
    "crawl_task_outbox": {"idx_status_retry": ["status", "retry_count"]},
    "schedules": {
        "idx_schedule_active_next_run": ["is_active", "next_run_at"],
        "idx_schedule_workflow_active": ["workflow_id", "is_active"],
    },
    "schedule_history": {"idx_schedule_history_recent": ["schedule_id", "triggered_at"]},
}


@pytest.fixture
def blank(blank_database_url):
    store = SqlStore(blank_database_url)
    yield store
    store.close()


def table_names(store):
    with store.connect() as connection:
        return set(sa.inspect(connection).get_table_names(store.dialect.schema))


@pytest.mark.filterwarnings("ignore:.*(expression-based|approximate signature)")
def test_the_migrations_equal_the_declared_schema(store):
    def is_compared(_, name, kind, *rest):
        # Alembic cannot compare an index with a direction; the next test looks at that one.
        return name not in (schema.VERSION_TABLE, "idx_schedule_history_recent")

    with store.connect() as connection:
        if store.dialect.schema:
            connection.exec_driver_sql("SET LOCAL search_path = crawlbeat")
        options = {"include_object": is_compared, "compare_type": True}
        assert (
            compare_metadata(MigrationContext.configure(connection, opts=options), metadata) == []
        )


def test_the_required_indexes_exist(store):
    with store.connect() as connection:
        for table, required in REQUIRED_INDEXES.items():
            found = sa.inspect(connection).get_indexes(table, store.dialect.schema)
            assert required.items() <= {i["name"]: i["column_names"] for i in found}.items()


@pytest.mark.parametrize("table", metadata.tables.values(), ids=str)
def test_every_table_keeps_the_rules(table):
    assert [column.name for column in table.primary_key] == ["id"]
    assert isinstance(table.c.id.type, sa.BigInteger) and table.c.id.autoincrement is True
    assert not table.foreign_keys
    assert table.name in REQUIRED_INDEXES or table.name.startswith("crawlbeat_")
    # A digest's `digest_at` is a time of day in the user's zone, and no moment.
    moments = [c for c in table.c if c.name.endswith("_at") and c.name != "digest_at"]
    assert all(isinstance(column.type, Moment) for column in moments)


def test_the_revision_is_the_newest_migration():
    assert ScriptDirectory(migrations.__path__[0]).get_current_head() == schema.REVISION


def test_instances_that_start_together_migrate_once(blank_database_url):
    stores = [SqlStore(blank_database_url) for _ in range(3)]
    migrated = []
    threads = [
        threading.Thread(target=lambda s=s: migrated.append(schema.prepare(s, migrate=True)))
        for s in stores
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    for store in stores:
        store.close()
    assert sorted(migrated) == [False, False, True]


@pytest.mark.parametrize("database_kind", ["sqlite", "mariadb"])
def test_a_name_collision_is_refused_before_any_ddl(blank):
    with blank.writing() as connection:
        connection.exec_driver_sql("CREATE TABLE schedules (id INTEGER)")
    with pytest.raises(Conflict, match="schedules"):
        schema.prepare(blank, migrate=True)
    assert table_names(blank) == {"schedules"}


def test_migration_can_be_switched_off(blank):
    with pytest.raises(Conflict, match="db upgrade"):
        schema.prepare(blank, migrate=False)
    assert table_names(blank) == set()


def test_an_older_version_runs_until_the_database_rules_it_out(store, monkeypatch):
    monkeypatch.setattr(schema, "REVISION", "0000")
    with pytest.raises(Conflict, match="too old"):
        schema.prepare(store, migrate=True)
    oldest = service_metadata.update().where(service_metadata.c.name == schema.OLDEST_READER)
    with store.writing() as connection:
        connection.execute(oldest.values(value="0000"))
    try:
        assert schema.prepare(store, migrate=True) is False
    finally:
        with store.writing() as connection:
            connection.execute(oldest.values(value="0001"))


@pytest.mark.parametrize("database_kind", ["sqlite"])
def test_sqlite_is_durable(store):
    with store.connect() as connection:
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
        assert connection.exec_driver_sql("PRAGMA synchronous").scalar() == 2


@pytest.mark.parametrize("url", ["nonsense", "oracle://h/db", "sqlite://", "postgresql://h:x/db"])
def test_a_wrong_url_names_the_setting(url):
    with pytest.raises(Invalid, match="CRAWLBEAT_DATABASE_URL"):
        SqlStore(url)


def test_a_failed_transaction_leaves_nothing(store):
    name = uuid.uuid4().hex

    def fail(tx):
        tx.hosts.lock([name])
        raise RuntimeError

    with pytest.raises(RuntimeError):
        store.write(fail)
    with store.connect() as connection:
        assert connection.execute(metadata.tables["crawlbeat_hosts"].select()).all() == []
