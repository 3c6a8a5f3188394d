"""Helpers for declaring tables.

The database may be shared with an application, so our tables have a prefix unless their names are
fixed. References are plain id columns.
"""

from typing import Any

import sqlalchemy as sa

from crawlbeat.adapters.sql.types import Id

metadata = sa.MetaData(naming_convention={"uq": "uq_%(table_name)s_%(column_0_name)s"})


def table(name: str, *parts: sa.schema.SchemaItem) -> sa.Table:
    key = sa.Column("id", Id, primary_key=True, autoincrement=True)
    return sa.Table(name, metadata, key, *parts, sqlite_autoincrement=True)


def required(name: str, kind: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, **options)


def optional(name: str, kind: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=True, **options)


def counter(name: str, kind: Any = sa.Integer) -> sa.Column[int]:
    return required(name, kind, server_default="0")


def flag(name: str) -> sa.Column[bool]:
    return required(name, sa.Boolean, server_default=sa.false())


def partial_index(name: str, *columns: str, where: str) -> sa.Index:
    """MySQL has no partial indexes and makes a full one, so none of these may be unique."""
    return sa.Index(name, *columns, sqlite_where=sa.text(where), postgresql_where=sa.text(where))
