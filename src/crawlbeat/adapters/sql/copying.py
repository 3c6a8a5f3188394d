"""Copies all data to another database from one snapshot, in one transaction, and verifies it."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate

import orjson
import sqlalchemy as sa

from crawlbeat.adapters.sql.core.sequences import last_id, set_last_id
from crawlbeat.adapters.sql.core.session import Row
from crawlbeat.adapters.sql.metadata import metadata
from crawlbeat.adapters.sql.schema import OLDEST_READER, REVISION, prepare, stored_revision
from crawlbeat.adapters.sql.service.tables import service_metadata
from crawlbeat.adapters.sql.store import SqlStore
from crawlbeat.adapters.sql.types import Document
from crawlbeat.domain.common.errors import Conflict
from crawlbeat.domain.execution.heartbeat import SILENCE

ROWS_PER_PAGE = 500
BYTES_PER_PAGE = 4_000_000


def copy_database(
    source: SqlStore, target: SqlStore, on_rows: Callable[[str, int], None] = lambda *_: None
) -> dict[str, int]:
    """Returns each table's row count. After a failure the target has tables but no rows."""
    _refuse_if_unfit(source)
    prepare(target, migrate=True)
    with _snapshot(source) as old:
        with target.writing() as new:
            _refuse_unless_empty(new)
            for table in metadata.tables.values():
                if last := last_id(old, source.dialect, table):
                    set_last_id(new, target.dialect, table, last)
        with target.writing() as new:
            _refuse_unless_empty(new)
            new.execute(service_metadata.delete())
            counts = {name: _copy(old, new, name, on_rows) for name in metadata.tables}
            _refuse_if_unfit(source)  # a process that started meanwhile may have written more
    return counts


def _copy(
    old: sa.Connection, new: sa.Connection, name: str, on_rows: Callable[[str, int], None]
) -> int:
    table, count = metadata.tables[name], 0
    for after, rows in _pages(old, table):
        where = f"{name}, ids {rows[0].id} to {rows[-1].id}"
        try:
            new.execute(table.insert(), [row._asdict() for row in rows])
        except sa.exc.DBAPIError as error:
            reason = str(error.orig).partition("\n")[0]
            raise _failed(f"the target refused a row of {where}: {reason}") from error
        # Verify each page at once, because a server ends a transaction that is left idle.
        if _checksum(_page(new, table, after, len(rows))) != _checksum(rows):
            raise _failed(f"the target changed a value of {where}")
        count += len(rows)
        on_rows(name, len(rows))
    if (found := new.scalar(sa.select(sa.func.count()).select_from(table))) != count:
        raise _failed(f"{name} has {found} rows in the target and {count} in the source")
    return count


def _pages(connection: sa.Connection, table: sa.Table) -> Iterator[tuple[int, Sequence[Row]]]:
    after = -1
    while rows := _page(connection, table, after, _fitting(connection, table, after)):
        yield after, rows
        after = rows[-1].id


def _fitting(connection: sa.Connection, table: sa.Table, after: int) -> int:
    """Returns how many rows fit in the next page. One task's result can hold thousands of items."""
    long = [column for column in table.c if isinstance(column.type, Document | sa.LargeBinary)]
    lengths = sa.select(sa.literal(0), *(sa.func.coalesce(sa.func.length(c), 0) for c in long))
    select = lengths.where(table.c.id > after).order_by(table.c.id).limit(ROWS_PER_PAGE)
    totals = accumulate(sum(row) for row in connection.execute(select).all())
    return sum(total <= BYTES_PER_PAGE for total in totals) or 1


def _page(connection: sa.Connection, table: sa.Table, after: int, count: int) -> Sequence[Row]:
    select = table.select().where(table.c.id > after).order_by(table.c.id)
    return connection.execute(select.limit(count)).all()


def _checksum(rows: Sequence[Row]) -> bytes:
    # Keys are sorted, because MySQL's JSON type reorders them.
    text = orjson.dumps([tuple(row) for row in rows], _digest, orjson.OPT_SORT_KEYS)
    return hashlib.sha256(text).digest()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@contextmanager
def _snapshot(store: SqlStore) -> Iterator[sa.Connection]:
    with store.connect() as connection:
        if store.dialect.one_writer:
            connection.exec_driver_sql("BEGIN")
        else:
            connection.execution_options(isolation_level="REPEATABLE READ")
        yield connection


def _refuse_if_unfit(source: SqlStore) -> None:
    with source.connect() as connection:
        revision = stored_revision(connection, source.dialect.schema)
    if revision != REVISION:
        remedy = "upgrade crawlbeat" if revision > REVISION else "run: crawlbeat db upgrade"
        raise Conflict(f"the source's schema is not this version's; {remedy}")
    if live := source.read(lambda tx: tx.instance_queries.seen_since(tx.now - SILENCE)):
        raise Conflict(
            f"the source is in use by {len(live)} crawlbeat process(es); stop them first"
            f" (one that was killed counts for {SILENCE.seconds} seconds)",
            code="SOURCE_IN_USE",
        )


def _refuse_unless_empty(connection: sa.Connection) -> None:
    for table in metadata.tables.values():
        others = [service_metadata.c.name != OLDEST_READER] if table is service_metadata else []
        if connection.execute(sa.select(table.c.id).where(*others).limit(1)).first():
            raise Conflict(
                f"the target is not empty: {table.name} has rows", code="TARGET_NOT_EMPTY"
            )


def _failed(reason: str) -> Conflict:
    return Conflict(f"nothing was copied: {reason}", code="COPY_FAILED")
