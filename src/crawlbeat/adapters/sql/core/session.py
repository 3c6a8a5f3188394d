"""One connection inside one transaction, with the batch statements that the adapters share."""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

import orjson
import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

from crawlbeat.adapters.sql.core.dialects import Dialect
from crawlbeat.adapters.sql.types import Document

Rows = Sequence[dict[str, Any]]
Row = sa.Row[*tuple[Any, ...]]


class Session:
    def __init__(
        self, connection: sa.Connection, dialect: Dialect, clock: Callable[[], datetime] | None
    ) -> None:
        self.connection = connection
        self.dialect = dialect
        self.signals: set[str] = set()
        self._clock = clock
        self._now: datetime | None = None

    @property
    def now(self) -> datetime:
        """The database's time, read once per transaction, so that all machines use one clock."""
        if self._now is None:
            if self._clock:
                self._now = self._clock()
            elif self.dialect.clock:
                now = self.connection.exec_driver_sql(f"SELECT {self.dialect.clock}").scalar_one()
                self._now = now.astimezone(UTC) if now.tzinfo else now.replace(tzinfo=UTC)
            else:
                self._now = datetime.now(UTC)
        return self._now

    def all(self, statement: sa.Executable, **values: Any) -> Sequence[Row]:
        return self.connection.execute(statement, values).all()

    def first(self, statement: sa.Executable, **values: Any) -> Row | None:
        return self.connection.execute(statement, values).first()

    def column(self, statement: sa.Executable, **values: Any) -> list[Any]:
        return list(self.connection.execute(statement, values).scalars().all())

    def scalar(self, statement: sa.Executable, **values: Any) -> Any:
        return self.connection.execute(statement, values).scalar()

    def run(self, statement: sa.Executable, **values: Any) -> int:
        """Returns how many rows matched."""
        return self.connection.execute(statement, values).rowcount

    def insert(self, table: sa.Table, rows: Rows) -> None:
        """Inserts rows that all have the same keys. It encodes their JSON values in place."""
        if rows:
            self._send(_insert(self.dialect, table, tuple(rows[0]), ""), table, rows)

    def insert_for_ids(self, table: sa.Table, rows: Rows, uuid: str = "uuid") -> list[int]:
        """Inserts the rows and returns their new ids in the same order."""
        if not rows:
            return []
        if self.dialect.sql.insert_returning:
            returning = f" RETURNING id, CAST({uuid} AS char(36))"
            statement = _insert(self.dialect, table, tuple(rows[0]), returning)
            found: Sequence[Row] = self._send(statement, table, rows).all()
        else:
            self.insert(table, rows)
            wanted = table.c[uuid].in_([row[uuid] for row in rows])
            found = self.all(sa.select(table.c.id, table.c[uuid]).where(wanted))
        ids = {key: id_ for id_, key in found}
        return [ids[row[uuid]] for row in rows]

    def upsert(
        self, table: sa.Table, rows: Rows, key: Sequence[str], merge: Mapping[str, str]
    ) -> None:
        """Inserts the rows.

        On a conflict, it sets each column in `merge` to the SQL given there.
        """
        if rows:
            conflict = self.dialect.on_conflict(table, key, dict(merge))
            self._send(_insert(self.dialect, table, tuple(rows[0]), conflict), table, rows)

    def insert_missing(self, table: sa.Table, rows: Rows, key: Sequence[str]) -> bool:
        """Inserts the rows whose key is free. Returns True only if all are known to be new."""
        conflict = self.dialect.on_conflict(table, key, {})
        sent: Any = self._send(_insert(self.dialect, table, tuple(rows[0]), conflict), table, rows)
        return self.dialect.counts_only_inserted and bool(sent.rowcount == len(rows))

    def update(self, table: sa.Table, rows: Rows, key: str = "id") -> None:
        if rows:
            self._send(_update(self.dialect, table, tuple(rows[0]), key), table, rows)

    def _send(self, statement: sa.TextClause, table: sa.Table, rows: Rows) -> sa.Result[Any]:
        for name in _documents(table):
            if name in rows[0]:
                for row in rows:
                    if row[name] is not None:
                        row[name] = orjson.dumps(row[name]).decode()
        format_time = _time_formatter(self.dialect.utc_suffix)
        batch = orjson.dumps(rows, default=format_time, option=orjson.OPT_PASSTHROUGH_DATETIME)
        return self.connection.execute(statement, {"rows": batch.decode()})


@lru_cache
def _time_formatter(suffix: str) -> Callable[[datetime], str]:
    @lru_cache(maxsize=256)  # most times in a batch are the same few
    def format_time(moment: datetime) -> str:
        return moment.astimezone(UTC).isoformat(" ", "microseconds")[:-6] + suffix

    return format_time


@lru_cache
def _documents(table: sa.Table) -> list[str]:
    return [column.name for column in table.c if isinstance(column.type, Document | sa.JSON)]


@lru_cache(maxsize=512)
def _insert(dialect: Dialect, table: sa.Table, names: tuple[str, ...], tail: str) -> sa.TextClause:
    return sa.text(dialect.insert(table, [table.c[name] for name in names]) + tail)


@lru_cache(maxsize=512)
def _update(dialect: Dialect, table: sa.Table, names: tuple[str, ...], key: str) -> sa.TextClause:
    return sa.text(dialect.update(table, [table.c[name] for name in names], key))


class Adapter:
    def __init__(self, sql: Session) -> None:
        self.sql = sql


def among(column: sa.Column[Any], name: str = "ids") -> sa.ColumnElement[bool]:
    """Builds `column IN :name`.

    Except on MySQL, the list is one parameter, so the SQL text is the same for any length.
    """
    expanded = column.in_(sa.bindparam(name, expanding=True))
    return _Among(column, sa.bindparam(name, type_=Document()), expanded)


class _Among(FunctionElement[bool]):
    inherit_cache = True


@compiles(_Among)
def _write_among(among: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, values, expanded = among.clauses
    if compiler.dialect.name == "mysql":
        return compiler.process(expanded, **options)
    name, json = compiler.process(column, **options), compiler.process(values, **options)
    if compiler.dialect.name == "sqlite":
        return f"{name} IN (SELECT value FROM json_each({json}))"
    texts = f"ARRAY(SELECT json_array_elements_text(CAST({json} AS json)))"
    return f"{name} = ANY(CAST({texts} AS {column.type.compile(compiler.dialect)}[]))"


def locked(
    select: sa.Select[*tuple[Any, ...]], *, skip: bool = False
) -> sa.Select[*tuple[Any, ...]]:
    """Adds a row lock. SQLite ignores it, because its writer locks the whole database."""
    return select.with_for_update(key_share=True, skip_locked=skip)


LIMIT = sa.bindparam("limit", type_=sa.Integer)
