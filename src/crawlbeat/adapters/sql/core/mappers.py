"""Helpers for mapping between rows and dataclasses."""

from collections.abc import Iterable
from dataclasses import fields
from typing import Any

import sqlalchemy as sa


def columns_of(kind: Any, table: sa.Table, **renamed: str) -> list[sa.Column[Any]]:
    """Returns the table's columns in the order of a dataclass's fields."""
    return [table.c[renamed.get(field.name, field.name)] for field in fields(kind)]


def row_of(entity: object, names: Iterable[str]) -> dict[str, Any]:
    return {name: getattr(entity, name) for name in names}


def names_of(table: sa.Table) -> list[str]:
    return [str(column.name) for column in table.c if column.name != "id"]
