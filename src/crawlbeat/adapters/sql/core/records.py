"""What the adapters of users, credentials, workflows and sellers share."""

from collections.abc import Callable, Collection, Sequence
from functools import cache
from typing import Any

import sqlalchemy as sa

from crawlbeat.adapters.sql.core.mappers import columns_of, names_of, row_of
from crawlbeat.adapters.sql.core.session import LIMIT, Adapter, locked


class _SqlRecords[R](Adapter):
    """A table whose columns are the fields of a dataclass."""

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
    def matching(self, limit: int = 2, after_id: int = 0, **equal: Any) -> list[R]:
        equal = given(equal)
        select = _matching(self.record, self.table, tuple(equal))
        return self._all(select, limit=limit, after_id=after_id, **equal)


def given(filters: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in filters.items() if value is not None}


def containing(text: str, *columns: sa.Column[Any]) -> sa.ColumnElement[bool]:
    # SQLite folds the case of ASCII alone, so other scripts are tried in their usual cases.
    forms = {text} if text.isascii() else {text, text.lower(), text.upper(), text.title()}
    return sa.or_(*(c.icontains(form, autoescape=True) for c in columns for form in sorted(forms)))


@cache
def _select(record: Any, table: sa.Table) -> sa.Select[*tuple[Any, ...]]:
    return sa.select(*columns_of(record, table)).order_by(table.c.id)


@cache
def _matching(record: Any, table: sa.Table, names: tuple[str, ...]) -> sa.Executable:
    equal = [table.c[name] == sa.bindparam(name) for name in names]
    return _select(record, table).where(table.c.id > sa.bindparam("after_id"), *equal).limit(LIMIT)
