"""Opens the database, runs transactions on it, and translates driver errors."""

import random
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import datetime
from pathlib import Path
from typing import Any, Concatenate

import sqlalchemy as sa

from crawlbeat.adapters.sql.core.dialects import DIALECTS, Dialect
from crawlbeat.adapters.sql.core.pooling import replace_dead_connections
from crawlbeat.adapters.sql.core.session import Session
from crawlbeat.adapters.sql.transaction import SqlTransaction
from crawlbeat.application.engine.registry import Hooks
from crawlbeat.application.features import HOOKS
from crawlbeat.application.unit_of_work import Transaction
from crawlbeat.domain.common.errors import Conflict, Invalid, MissingExtra, Unavailable
from crawlbeat.domain.workflows.model import Workflow

DEADLOCK_ATTEMPTS = 8
# MySQL reports trouble with its own files, a full disk included, as an internal error.
_TRANSIENT = (sa.exc.OperationalError, sa.exc.InterfaceError, sa.exc.InternalError)
_SETTING = "CRAWLBEAT_DATABASE_URL"


class _Deadlock(Unavailable):
    pass


class SqlStore:
    def __init__(
        self, url: str, clock: Callable[[], datetime] | None = None, hooks: Hooks = HOOKS
    ) -> None:
        self.engine, self.dialect = _engine(url)
        self.clock, self._hooks = clock, hooks
        self.listeners: list[Callable[[str], None]] = []
        self._definitions: dict[int, Workflow] = {}
        # SQLite polls for its write lock. A lock of our own passes between threads at once.
        self._writer: AbstractContextManager[Any] = (
            threading.Lock() if self.dialect.one_writer else nullcontext()
        )

    def read[**P, T](
        self, work: Callable[Concatenate[Transaction, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        with self.connect() as connection, self.dialect.reading(connection):
            return work(self._transaction(connection), *args, **kwargs)

    def write[**P, T](
        self, work: Callable[Concatenate[Transaction, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        attempt = 0
        while True:
            try:
                with self.writing() as connection:
                    tx = self._transaction(connection)
                    result = work(tx, *args, **kwargs)
                    tx.flush()
                break
            except _Deadlock:
                if (attempt := attempt + 1) == DEADLOCK_ATTEMPTS:
                    raise
                time.sleep(random.uniform(0, 0.02 * attempt))
        for signal in tx.signals:
            for listener in self.listeners:
                listener(signal)
        return result

    def yield_write_lock(self) -> None:
        # Other processes poll for SQLite's write lock, at most 100 ms apart.
        if self.dialect.one_writer:
            time.sleep(0.11)

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        with self._writer, self.connect() as connection:
            if self.dialect.begin_write:
                connection.exec_driver_sql(self.dialect.begin_write)
            yield connection
            connection.commit()

    @contextmanager
    def connect(self) -> Iterator[sa.Connection]:
        """Opens a connection that rolls back unless committed, and raises the domain's errors."""
        try:
            with self.engine.connect() as connection:
                yield connection
        except sa.exc.IntegrityError as error:
            raise Conflict("it exists already", code="ALREADY_EXISTS") from error
        except sa.exc.TimeoutError as error:
            raise Unavailable("every database connection is in use") from error
        except sa.exc.DBAPIError as error:
            cause = error.orig or error
            reason = str(cause).partition("\n")[0]
            if self.dialect.is_deadlock(cause):
                raise _Deadlock(reason) from error
            if self.dialect.is_statement_at_fault(cause):
                raise
            transient = isinstance(error, _TRANSIENT)
            if transient or error.connection_invalidated or type(error) is sa.exc.DatabaseError:
                raise Unavailable(f"the database cannot be used: {reason}") from error
            raise

    def _transaction(self, connection: sa.Connection) -> SqlTransaction:
        return SqlTransaction(
            Session(connection, self.dialect, self.clock), self._definitions, self._hooks
        )


def _engine(text: str) -> tuple[sa.Engine, Dialect]:
    try:
        url = sa.make_url(text.strip())
        kind = DIALECTS[url.get_backend_name()]
    except sa.exc.ArgumentError, KeyError, ValueError:
        forms = "sqlite:///FILE, postgresql://USER@HOST/NAME or mysql://USER@HOST/NAME"
        raise Invalid(f"write it as {forms}", field=_SETTING) from None
    if kind.one_writer:
        if url.database in (None, "", ":memory:"):
            raise Invalid("SQLite needs a file, as in sqlite:///crawlbeat.db", field=_SETTING)
        url = url.set(database=str(Path(url.database or "").expanduser().absolute()))
    if "ssl" in url.query and kind.schema:  # asyncpg's spelling
        url = url.difference_update_query(["ssl"]).update_query_dict(
            {"sslmode": str(url.query["ssl"])}
        )
    try:
        engine = sa.create_engine(
            url.set(drivername=kind.driver),
            connect_args={k: v for k, v in kind.connect_args.items() if k not in url.query},
            isolation_level=kind.isolation,
            pool_size=8,
            max_overflow=8,
            pool_use_lifo=True,
            pool_recycle=1800,
            hide_parameters=True,
            execution_options={"schema_translate_map": {None: kind.schema}} if kind.schema else {},
        )
    except ImportError:
        raise MissingExtra("This database", kind.extra) from None
    except (sa.exc.ArgumentError, ValueError) as error:
        raise Invalid(str(error).partition("\n")[0], field=_SETTING) from None

    dialect = kind(engine.dialect)
    sa.event.listen(engine, "connect", lambda connection, _: dialect.set_up(connection))
    if not kind.one_writer:
        replace_dead_connections(engine, dialect)
    return engine, dialect
