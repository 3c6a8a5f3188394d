"""Backs up a SQLite database while it is in use."""

import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from crawlbeat.adapters.sql.store import SqlStore
from crawlbeat.domain.common.errors import Invalid, Unavailable

_HEADER = b"SQLite format 3\0"


def back_up(store: SqlStore, target: Path) -> None:
    """Writes `target` atomically, readable only by its owner."""
    if not store.dialect.one_writer:
        raise Invalid("this backs up SQLite; for a server database use pg_dump or mysqldump")
    source = Path(store.engine.url.database or "")
    target = target.expanduser().resolve()
    try:
        _refuse_to_destroy(source.resolve(), target)
        handle, draft = tempfile.mkstemp(".partial", f".{target.name}.", target.parent)
    except OSError as error:
        raise Invalid(f"cannot write {target}: {error.strerror}") from None
    try:
        _write(source, draft)
        os.fsync(handle)
    except BaseException:
        os.close(handle)
        os.unlink(draft)
        raise
    os.close(handle)
    os.replace(draft, target)
    if os.name == "posix":  # a rename is durable only after its folder is synced
        folder = os.open(target.parent, os.O_RDONLY)
        os.fsync(folder)
        os.close(folder)


def _write(source: Path, draft: str) -> None:
    try:
        with (
            closing(sqlite3.connect(source, timeout=30)) as live,
            closing(sqlite3.connect(draft)) as copy,
        ):
            # Copy in one step to get one snapshot. The write-ahead log lets writers continue.
            live.backup(copy)
            verdict = copy.execute("PRAGMA quick_check(1)").fetchone()[0]
    except sqlite3.Error as error:
        raise Unavailable(f"the backup failed: {error}") from error
    if verdict != "ok":
        raise Unavailable(f"the database is damaged, so no backup was kept: {verdict}")


def _refuse_to_destroy(source: Path, target: Path) -> None:
    if str(target) in (f"{source}{ending}" for ending in ("", "-wal", "-shm", "-journal")):
        raise Invalid(f"{target} is the database itself; choose another name")
    if not target.exists():
        return
    if not target.is_file():
        raise Invalid(f"{target} is not a file; name one, as in backups/crawlbeat.db")
    with target.open("rb") as file:
        if file.read(len(_HEADER)) not in (_HEADER, b""):
            raise Invalid(f"{target} exists and is not an earlier backup; choose another name")
    if Path(f"{target}-wal").exists():
        raise Invalid(f"{target} is a database in use; choose another name")
