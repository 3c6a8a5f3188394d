"""Reads and sets a table's id sequence, which is ahead of its rows after a deletion."""

import re

import sqlalchemy as sa

from crawlbeat.adapters.sql.core.dialects import Dialect

_SERIAL = "pg_get_serial_sequence(:name, 'id')"


def last_id(connection: sa.Connection, dialect: Dialect, table: sa.Table) -> int:
    name = dialect.name(table)
    match connection.dialect.name:
        case "sqlite":
            select = "SELECT seq FROM sqlite_sequence WHERE name = :name"
        case "postgresql":
            select = f"SELECT pg_sequence_last_value(CAST({_SERIAL} AS regclass))"
        case _:  # MySQL's information_schema may be a day out of date
            made = connection.exec_driver_sql(f"SHOW CREATE TABLE {name}").one()[1]
            following = re.search(r"AUTO_INCREMENT=(\d+)", made)
            return int(following[1]) - 1 if following else 0
    return int(connection.scalar(sa.text(select), {"name": name}) or 0)


def set_last_id(connection: sa.Connection, dialect: Dialect, table: sa.Table, last: int) -> None:
    """On MySQL this commits."""
    name = dialect.name(table)
    match connection.dialect.name:
        case "sqlite":
            statements = [
                "DELETE FROM sqlite_sequence WHERE name = :name",
                "INSERT INTO sqlite_sequence VALUES (:name, :last)",
            ]
        case "postgresql":
            statements = [f"SELECT setval({_SERIAL}, :last)"]
        case _:
            statements = [f"ALTER TABLE {name} AUTO_INCREMENT = {last + 1}"]
    for statement in statements:
        connection.execute(sa.text(statement), {"name": name, "last": last})
