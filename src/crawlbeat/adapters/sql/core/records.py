"""Base adapters for tables whose columns are exactly the fields of a dataclass."""

from collections.abc import Callable, Collection, Sequence
from functools import cache
from typing import Any

import sqlalchemy as sa

from crawlbeat.adapters.sql.core.mappers import columns_of, names_of, row_of
from crawlbeat.adapters.sql.core.session import LIMIT, Adapter, locked
from crawlbeat.domain.accounts.scope import OwnerScope


class _SqlRecords[R](Adapter):
    """A subclass names its table and the dataclass that its rows map to."""

    table: sa.Table
    record: Callable[..., R]

    def _select(self) -> sa.Select[*tuple[Any, ...]]:
        return _select(self.record, self.table)

    def _all(self, select: sa.Executable, **values: Any) -> list[R]:
        return [self.record(*row) for row in self.sql.all(select, **values)]


class SqlRecordCommands[R](_SqlRecords[R]):
    def add(self, new: Sequence[R]) -> None:
        names = names_of(self.table)
        ids = self.sql.insert_for_ids(self.table, [row_of(each, names) for each in new])
        for each, id_ in zip(new, ids, strict=True):
            each.id = id_  # type: ignore[attr-defined]

    def save(self, changed: Collection[R]) -> None:
        names = ["id", *names_of(self.table)]
        self.sql.update(self.table, [row_of(each, names) for each in changed])

    def lock(self, ids: Collection[int]) -> list[R]:
        return self._all(locked(self._select().where(self.table.c.id.in_(ids)))) if ids else []

    def delete(self, id_: int) -> bool:
        return bool(self.sql.run(self.table.delete().filter_by(id=id_)))


class SqlRecordQueries[R](_SqlRecords[R]):
    owner_column = "user_id"

    def matching(
        self, scope: OwnerScope, limit: int = 2, after_id: int = 0, **equal: Any
    ) -> list[R]:
        nulls = tuple(name for name, value in equal.items() if value is None)
        values = {name: value for name, value in equal.items() if value is not None}
        owner_column = None if scope.is_all else self.owner_column
        select = _matching(self.record, self.table, owner_column, tuple(values), nulls)
        return self._all(select, owner=scope.owner, limit=limit, after_id=after_id, **values)


@cache
def _select(record: Any, table: sa.Table) -> sa.Select[*tuple[Any, ...]]:
    return sa.select(*columns_of(record, table)).order_by(table.c.id)


@cache
def _matching(
    record: Any,
    table: sa.Table,
    owner_column: str | None,
    names: tuple[str, ...],
    nulls: tuple[str, ...],
) -> sa.Executable:
    wanted = [table.c[name] == sa.bindparam(name) for name in names]
    wanted += [table.c[name].is_(None) for name in nulls]
    if owner_column:
        wanted.append(table.c[owner_column] == sa.bindparam("owner"))
    return _select(record, table).where(table.c.id > sa.bindparam("after_id"), *wanted).limit(LIMIT)
