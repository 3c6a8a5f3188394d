"""Column types that mean the same on every database."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

import orjson
import sqlalchemy as sa
from sqlalchemy.dialects import mysql

Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")  # only INTEGER auto-increments there
LongText = sa.Text().with_variant(mysql.LONGTEXT(), "mysql")
Bytes = sa.LargeBinary().with_variant(mysql.LONGBLOB(), "mysql")
Uuid = sa.String(36).with_variant(sa.Uuid(as_uuid=False), "postgresql")


class Moment(sa.TypeDecorator[datetime]):
    """A UTC time with microseconds. SQLite and MySQL would drop an offset without converting."""

    impl = sa.DateTime
    cache_ok = True

    def load_dialect_impl(self, dialect: sa.Dialect) -> sa.types.TypeEngine[Any]:
        stored = mysql.DATETIME(fsp=6) if dialect.name == "mysql" else sa.DateTime(timezone=True)
        return dialect.type_descriptor(stored)

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def result_processor(self, dialect: sa.Dialect, coltype: Any) -> Callable[[Any], Any]:
        return _in_utc


@lru_cache(maxsize=1024)  # most times in a batch are the same few
def _in_utc(stored: datetime | str | None) -> datetime | None:
    moment = datetime.fromisoformat(stored) if isinstance(stored, str) else stored
    return moment and (moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC))


class Document(sa.TypeDecorator[Any]):
    """JSON kept as text, because the servers' JSON types reorder keys or refuse NUL."""

    impl = sa.Text
    cache_ok = True

    def load_dialect_impl(self, dialect: sa.Dialect) -> sa.types.TypeEngine[Any]:
        return dialect.type_descriptor(mysql.LONGTEXT() if dialect.name == "mysql" else sa.Text())

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> str | None:
        return None if value is None else orjson.dumps(value).decode()

    def result_processor(self, dialect: sa.Dialect, coltype: Any) -> Callable[[Any], Any]:
        return lambda text: text and orjson.loads(text)
