"""Creates and upgrades the tables. Only one process migrates, even if many start together."""

import threading
import time
from pathlib import Path

import sqlalchemy as sa

from crawlbeat.adapters.sql.metadata import metadata
from crawlbeat.adapters.sql.service.tables import service_metadata
from crawlbeat.adapters.sql.store import SqlStore
from crawlbeat.domain.common.errors import Conflict, Unavailable

# The newest migration. Revisions are numbered, so that a version can tell newer from older.
REVISION = "0002"
VERSION_TABLE = "crawlbeat_alembic_version"
# This metadata entry names the oldest revision whose code can use the database. It rises only when
# a migration cannot be additive.
OLDEST_READER = "oldest_reader"

# Alembic keeps its connection in a global, so two databases must not be migrated at once.
_ALEMBIC = threading.Lock()
_version = sa.Table(VERSION_TABLE, sa.MetaData(), sa.Column("version_num", sa.String))


def prepare(store: SqlStore, *, migrate: bool) -> bool:
    """Migrates the database if needed, or raises why it is unusable.

    Returns whether it migrated.
    """
    with store.connect() as connection:
        if _is_current(connection, store.dialect.schema):
            return False
    if not migrate:
        raise Conflict(
            "the database needs an upgrade and CRAWLBEAT_AUTO_MIGRATE is off;"
            " run: crawlbeat db upgrade",
            code="UPGRADE_NEEDED",
        )
    if store.dialect.one_writer:
        _use_write_ahead_log(store)
    with store.writing() as connection, store.dialect.migrating(connection):
        if _is_current(connection, store.dialect.schema):
            return False
        _refuse_collisions(connection, store.dialect.schema)
        _upgrade(connection)
    return True


def stored_revision(connection: sa.Connection, schema: str | None) -> str:
    """Returns the database's revision, or "" before the first migration."""
    if not sa.inspect(connection).has_table(VERSION_TABLE, schema):
        return ""
    return str(connection.scalar(sa.select(_version.c.version_num)) or "")


def _is_current(connection: sa.Connection, schema: str | None) -> bool:
    revision = stored_revision(connection, schema)
    if revision > REVISION:
        oldest = connection.scalar(
            sa.select(service_metadata.c.value).where(service_metadata.c.name == OLDEST_READER)
        )
        if oldest and oldest > REVISION:
            raise Conflict(
                f"this crawlbeat is too old for the database, which needs schema {oldest} or"
                f" later (this one has {REVISION}); upgrade crawlbeat",
                code="VERSION_TOO_OLD",
            )
    return revision >= REVISION


def _use_write_ahead_log(store: SqlStore) -> None:
    # This switch ignores the busy timeout, so processes that start together must take turns.
    for attempts_left in range(100, -1, -1):
        try:
            with store.connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")
            return
        except Unavailable as error:
            if not attempts_left or "locked" not in error.message:
                raise
            time.sleep(0.05)


def _refuse_collisions(connection: sa.Connection, schema: str | None) -> None:
    present = set(sa.inspect(connection).get_table_names(schema))
    # Alembic creates its version table first. If that exists, the other tables are ours.
    if VERSION_TABLE not in present and (taken := sorted(present & set(metadata.tables))):
        raise Conflict(
            f"the database has tables named {', '.join(taken)} that are not crawlbeat's;"
            " give crawlbeat a database of its own",
            code="NAME_COLLISION",
        )


def _upgrade(connection: sa.Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    scripts = str(Path(__file__).parent / "migrations")
    config.set_main_option("script_location", scripts.replace("%", "%%"))
    with _ALEMBIC:
        command.upgrade(config, "head")
