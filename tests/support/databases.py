"""A fresh database for each test, on SQLite and on the servers that the environment names."""

import os
import uuid
from contextlib import contextmanager

import pytest
import sqlalchemy as sa

SERVERS = {
    "postgresql": ("CRAWLBEAT_TEST_POSTGRESQL", "postgresql+psycopg"),
    "mariadb": ("CRAWLBEAT_TEST_MARIADB", "mysql+pymysql"),
    "mysql": ("CRAWLBEAT_TEST_MYSQL", "mysql+pymysql"),
}
KINDS = ["sqlite", *SERVERS]


def server_url(variable):
    """The server's URL. CI sets CRAWLBEAT_TEST_REQUIRE_ALL, which turns a skip into a failure."""
    if url := os.environ.get(variable):
        return url
    if os.environ.get("CRAWLBEAT_TEST_REQUIRE_ALL"):
        pytest.fail(f"{variable} is not set")
    pytest.skip(f"set {variable} to run this")


@contextmanager
def fresh_database(kind, folder):
    if kind == "sqlite":
        yield f"sqlite:///{folder / 'test.db'}"
        return
    variable, driver = SERVERS[kind]
    url = sa.make_url(server_url(variable))
    name = f"crawlbeat_test_{uuid.uuid4().hex[:12]}"
    admin = sa.create_engine(
        url.set(drivername=driver), isolation_level="AUTOCOMMIT", poolclass=sa.NullPool
    )
    with admin.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
    try:
        yield url.set(database=name).render_as_string(hide_password=False)
    finally:
        with admin.connect() as connection:
            force = " WITH (FORCE)" if kind == "postgresql" else ""
            connection.exec_driver_sql(f"DROP DATABASE {name}{force}")


def empty_tables(store):
    from crawlbeat.adapters.sql.metadata import metadata

    with store.writing() as connection:
        for table in metadata.tables.values():
            keep = [table.c.name != "oldest_reader"] if table.name == "crawlbeat_facts" else []
            connection.execute(table.delete().where(*keep))
