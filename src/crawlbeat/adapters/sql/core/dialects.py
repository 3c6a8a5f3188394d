"""Connection settings, batch SQL and error codes for SQLite, PostgreSQL and MySQL.

Other differences live in `types`, `core.sequences`, `core.session.among` and the migrations.
"""

import socket
import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar

import sqlalchemy as sa

Columns = Sequence[sa.Column[Any]]

# The server releases a frozen process's locks after this long. Processes that wait for those locks
# can then still renew a lease of the default length.
IDLE_TRANSACTION_SECONDS = 15
# TCP keepalive drops a connection about 30 seconds after its peer disappears.
_KEEPALIVE = {"TCP_KEEPIDLE": 15, "TCP_KEEPINTVL": 5, "TCP_KEEPCNT": 3, "TCP_USER_TIMEOUT": 30_000}


class Dialect(ABC):
    """What differs between the databases.

    A batch is sent as one JSON parameter, `:rows`, which the database reads as the table `r`. One
    statement then serves a batch of any size, and Python does not have to unpack it.
    """

    driver: str
    extra = ""
    schema: str | None = None
    connect_args: ClassVar[dict[str, Any]] = {}
    on_connect: Sequence[str] = ()
    isolation = "READ COMMITTED"
    begin_write: str | None = None
    one_writer = False
    skips_in_index = False
    counts_only_inserted = True  # an insert's row count leaves out the skipped conflicts
    clock: str | None = None
    utc_suffix = ""

    def __init__(self, sql: sa.Dialect) -> None:
        self.sql = sql
        self.quote = sql.identifier_preparer.quote_identifier

    @abstractmethod
    def rows(self, columns: Columns) -> str: ...

    def value(self, column: sa.Column[Any]) -> str:
        return f"r.{self.quote(column.name)}"

    def name(self, table: sa.Table) -> str:
        return f"{self.schema}.{table.name}" if self.schema else table.name

    def insert(self, table: sa.Table, columns: Columns) -> str:
        names = ", ".join(self.quote(column.name) for column in columns)
        values = ", ".join(map(self.value, columns))
        return f"INSERT INTO {self.name(table)} ({names}) SELECT {values} FROM {self.rows(columns)}"

    def update(self, table: sa.Table, columns: Columns, key: str) -> str:
        return (
            f"UPDATE {self.name(table)} AS t SET {self._assignments(columns, key)}"
            f" FROM {self.rows(columns)} WHERE t.{self.quote(key)} = {self.value(table.c[key])}"
        )

    def on_conflict(self, table: sa.Table, key: Sequence[str], values: dict[str, str]) -> str:
        """Returns the upsert clause. Each of `values` is SQL that may use {old} and {new}."""
        target = f" WHERE true ON CONFLICT ({', '.join(map(self.quote, key))}) DO "
        if not values:
            return target + "NOTHING"
        return target + "UPDATE SET " + self._merged(table, values, "excluded.{}")

    def is_deadlock(self, error: BaseException) -> bool:
        return False

    def is_statement_at_fault(self, error: BaseException) -> bool:
        """Returns whether an error that looks like an outage would also fail on a retry."""
        return False

    def is_demoted(self, error: BaseException) -> bool:
        """Returns whether the server became read-only, so that a new connection is needed."""
        return False

    def set_up(self, connection: Any) -> None:
        cursor = connection.cursor()
        for statement in self.on_connect:
            cursor.execute(statement)
        connection.commit()

    @contextmanager
    def reading(self, connection: sa.Connection) -> Iterator[None]:
        yield

    @contextmanager
    def migrating(self, connection: sa.Connection) -> Iterator[None]:
        """Blocks other processes from migrating at the same time."""
        yield

    def _assignments(self, columns: Columns, key: str, prefix: str = "") -> str:
        return ", ".join(
            f"{prefix}{self.quote(column.name)} = {self.value(column)}"
            for column in columns
            if column.name != key
        )

    def _merged(self, table: sa.Table, values: dict[str, str], new: str) -> str:
        target = f"{table.name}." if self.sql.name == "mysql" else ""
        return ", ".join(
            f"{target}{name} = " + value.format(old=f"{table.name}.{name}", new=new.format(name))
            for name, value in ((self.quote(name), value) for name, value in values.items())
        )


class SQLite(Dialect):
    driver = "sqlite+pysqlite"
    connect_args: ClassVar = {"timeout": 30, "check_same_thread": False}
    on_connect = ("PRAGMA synchronous=FULL", "PRAGMA cache_size=-16000")
    # We send BEGIN ourselves. The driver's is deferred, and fails at once when a reader must become
    # a writer.
    isolation = "AUTOCOMMIT"
    begin_write = "BEGIN IMMEDIATE"
    one_writer = True

    def rows(self, columns: Columns) -> str:
        # LIMIT stops SQLite from flattening the subquery and parsing a row once per column.
        return "(SELECT value FROM json_each(:rows) LIMIT -1) AS r"

    def value(self, column: sa.Column[Any]) -> str:
        return f"json_extract(r.value, '$.{column.name}')"

    def is_statement_at_fault(self, error: BaseException) -> bool:
        is_generic = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_ERROR
        return is_generic and "no such table" not in str(error)


class PostgreSQL(Dialect):
    driver = "postgresql+psycopg"
    extra = "postgresql"
    schema = "crawlbeat"
    connect_args: ClassVar = {
        "connect_timeout": 10,
        "keepalives_idle": _KEEPALIVE["TCP_KEEPIDLE"],
        "keepalives_interval": _KEEPALIVE["TCP_KEEPINTVL"],
        "keepalives_count": _KEEPALIVE["TCP_KEEPCNT"],
        "tcp_user_timeout": _KEEPALIVE["TCP_USER_TIMEOUT"],
    }
    on_connect = (
        # Queue tables grow faster than their statistics, so PostgreSQL would keep a scan that it
        # planned for an empty table. Every statement here has an index to use.
        "SET enable_seqscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off;"
        " SET enable_bitmapscan = off; SET jit = off; SET timezone = 'UTC';"
        f" SET idle_in_transaction_session_timeout = '{IDLE_TRANSACTION_SECONDS}s';"
        # The idle timeout misses a process that froze while it was receiving rows.
        f" SET tcp_user_timeout = '{IDLE_TRANSACTION_SECONDS}s'",
    )
    clock = "clock_timestamp()"
    utc_suffix = "+00"

    def rows(self, columns: Columns) -> str:
        return f"json_to_recordset(CAST(:rows AS json)) AS r({', '.join(map(self._of, columns))})"

    def value(self, column: sa.Column[Any]) -> str:
        value = super().value(column)
        return f"CAST({value} AS json)" if isinstance(column.type, sa.JSON) else value

    def is_deadlock(self, error: BaseException) -> bool:
        return getattr(error, "sqlstate", None) in ("40001", "40P01")

    def is_statement_at_fault(self, error: BaseException) -> bool:
        return str(getattr(error, "sqlstate", "")).startswith("54")  # a built-in limit was exceeded

    def is_demoted(self, error: BaseException) -> bool:
        return getattr(error, "sqlstate", None) == "25006"

    @contextmanager
    def reading(self, connection: sa.Connection) -> Iterator[None]:
        # Read in autocommit mode. Each statement has its own snapshot anyway, and a rollback would
        # cost a round trip and drop the driver's prepared statements.
        driver: Any = connection.connection.dbapi_connection
        driver.autocommit = True
        try:
            yield
        finally:
            if not driver.closed:
                driver.autocommit = False

    @contextmanager
    def migrating(self, connection: sa.Connection) -> Iterator[None]:
        connection.exec_driver_sql("SELECT pg_advisory_xact_lock(hashtext('crawlbeat'))")
        if not sa.inspect(connection).has_schema("crawlbeat"):
            connection.exec_driver_sql("CREATE SCHEMA crawlbeat")
        connection.exec_driver_sql("SET LOCAL search_path = crawlbeat")
        yield

    def _of(self, column: sa.Column[Any]) -> str:
        kind = "text" if isinstance(column.type, sa.JSON) else column.type.compile(self.sql)
        return f"{self.quote(column.name)} {kind}"


class MySQL(Dialect):
    driver = "mysql+pymysql"
    extra = "mysql"
    connect_args: ClassVar = {"connect_timeout": 10, "charset": "utf8mb4"}
    on_connect = (
        "SET SESSION sql_mode = 'STRICT_ALL_TABLES', time_zone = '+00:00',"
        f" net_write_timeout = {IDLE_TRANSACTION_SECONDS}"
        # MariaDB reads the first comment and MySQL the second. MySQL can only time out every
        # idle connection, which the pool then replaces.
        f" /*M! , idle_transaction_timeout = {IDLE_TRANSACTION_SECONDS} */"
        f" /*!80000 , wait_timeout = {IDLE_TRANSACTION_SECONDS} */",
    )
    clock = "UTC_TIMESTAMP(6)"
    skips_in_index = True
    counts_only_inserted = False

    def rows(self, columns: Columns) -> str:
        return f"JSON_TABLE(:rows, '$[*]' COLUMNS ({', '.join(map(self._of, columns))})) AS r"

    def update(self, table: sa.Table, columns: Columns, key: str) -> str:
        # STRAIGHT_JOIN reads the batch first, because a table scan would lock other rows.
        return (
            f"UPDATE {self.rows(columns)} STRAIGHT_JOIN {table.name} AS t"
            f" ON t.{self.quote(key)} = {self.value(table.c[key])}"
            f" SET {self._assignments(columns, key, 't.')}"
        )

    def on_conflict(self, table: sa.Table, key: Sequence[str], values: dict[str, str]) -> str:
        merged = self._merged(table, values or {key[0]: "{old}"}, f"VALUES({table.name}.{{}})")
        return f" ON DUPLICATE KEY UPDATE {merged}"

    def is_deadlock(self, error: BaseException) -> bool:
        # MariaDB reports a deadlock on a table's auto-increment lock as 1467.
        return error.args[:1] in ((1213,), (1467,))

    def is_statement_at_fault(self, error: BaseException) -> bool:
        is_bad_value = str(getattr(error, "sqlstate", "")).startswith("22")
        return is_bad_value or error.args[:1] == (1153,)  # larger than max_allowed_packet

    def is_demoted(self, error: BaseException) -> bool:
        return error.args[:1] in ((1290,), (1792,), (1836,))

    def set_up(self, connection: Any) -> None:
        # The driver has no settings for these, and a read timeout would also end long statements.
        if connection._sock.family in (socket.AF_INET, socket.AF_INET6):
            for name, value in _KEEPALIVE.items():
                if option := getattr(socket, name, None):
                    connection._sock.setsockopt(socket.IPPROTO_TCP, option, value)
        super().set_up(connection)

    @contextmanager
    def migrating(self, connection: sa.Connection) -> Iterator[None]:
        lock = "CONCAT('crawlbeat.', CRC32(DATABASE()))"
        connection.exec_driver_sql(f"SELECT GET_LOCK({lock}, 3600)")
        try:
            yield
            connection.commit()
        finally:
            connection.exec_driver_sql(f"SELECT RELEASE_LOCK({lock})")

    def _of(self, column: sa.Column[Any]) -> str:
        kind = column.type.compile(self.sql)
        # MySQL would silently truncate a long value to fit a narrower type.
        if "CHAR" in kind or "TEXT" in kind or kind == "JSON":
            kind = "LONGTEXT CHARACTER SET utf8mb4"
        return f"{self.quote(column.name)} {kind} PATH '$.{column.name}'"


DIALECTS: dict[str, type[Dialect]] = {
    "sqlite": SQLite,
    "postgresql": PostgreSQL,
    "postgres": PostgreSQL,
    "mysql": MySQL,
    "mariadb": MySQL,
}
