"""Keeps dead connections out of the pool, without a ping before every transaction."""

import time
from typing import Any

import sqlalchemy as sa

from crawlbeat.adapters.sql.core.dialects import Dialect

TRUSTED_SECONDS = 1.0


def replace_dead_connections(engine: sa.Engine, dialect: Dialect) -> None:
    @sa.event.listens_for(engine, "checkin")
    def note_use(connection: Any, record: Any) -> None:
        record.info["used_at"] = time.time()  # the wall clock also runs while the machine sleeps

    @sa.event.listens_for(engine, "checkout")
    def ping_if_idle(connection: Any, record: Any, _: object) -> None:
        now = time.time()
        if abs(now - record.info.get("used_at", now)) > TRUSTED_SECONDS:
            try:
                engine.dialect.do_ping(connection)
            except engine.dialect.loaded_dbapi.Error as error:
                raise sa.exc.DisconnectionError from error  # the pool then opens another

    @sa.event.listens_for(engine, "handle_error")
    def leave_a_demoted_server(context: Any) -> None:
        if dialect.is_demoted(context.original_exception):
            context.is_disconnect = True
