"""Operations for migrations. MySQL cannot roll DDL back, so each skips what is already there."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from crawlbeat.adapters.sql.types import Id


def create_table(name: str, *parts: sa.schema.SchemaItem) -> None:
    # The default collations would equate /a, /A and /á.
    is_mariadb = getattr(op.get_bind().dialect, "is_mariadb", False)
    op.create_table(
        name,
        sa.Column("id", Id, primary_key=True, autoincrement=True),
        *parts,
        if_not_exists=True,
        sqlite_autoincrement=True,
        mysql_charset="utf8mb4",
        mysql_collate="utf8mb4_nopad_bin" if is_mariadb else "utf8mb4_0900_bin",
    )


def create_index(name: str, table: str, columns: list[Any], where: str | None = None) -> None:
    bind = op.get_bind()
    if bind.dialect.name == "mysql" and sa.inspect(bind).has_index(table, name):
        return
    condition = sa.text(where) if where else None
    op.create_index(name, table, columns, sqlite_where=condition, postgresql_where=condition)


def has_column(table: str, name: str) -> bool:
    return any(each["name"] == name for each in sa.inspect(op.get_bind()).get_columns(table))


def add_column(table: str, column: sa.Column[Any]) -> None:
    if not has_column(table, column.name):
        op.add_column(table, column)


def drop_column(table: str, name: str) -> None:
    if has_column(table, name):
        op.drop_column(table, name)
