"""The `db` commands: upgrade, backup and copy. Unlike others, they never create the first admin."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crawlbeat.domain.common.errors import Invalid, Unavailable
from crawlbeat.entrypoints.cli.app import group
from crawlbeat.entrypoints.cli.terminal import progress, say

if TYPE_CHECKING:
    from crawlbeat.adapters.sql.store import SqlStore

db = group("Upgrade, back up or move the database.")


@db.command()
def upgrade() -> None:
    """Create or upgrade the tables. Running instances of the version before carry on."""
    from crawlbeat.adapters.sql.schema import prepare

    with _opened(must_exist=False) as store:
        was_upgraded = prepare(store, migrate=True)
    say("The database was upgraded." if was_upgraded else "The database is up to date.")


@db.command()
def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="An earlier backup is replaced.")],
) -> None:
    """Copy the SQLite database to a file, safely even while a server runs."""
    from crawlbeat.adapters.sql.backup import back_up

    with _opened() as store:
        back_up(store, file)
    say(f"Backed up to {file}.")
    say(f"Keep the secret key too ({_where_the_key_is()}): the backup is unusable without it.")


@db.command()
def copy(
    url: Annotated[str, typer.Argument(metavar="URL", help="postgresql://… or mysql://…")],
) -> None:
    """Copy everything into an empty database, and verify it. Stop all instances first."""
    from crawlbeat.adapters.sql.copying import copy_database
    from crawlbeat.domain.common.text import counted

    done = 0
    with _opened() as source, _connected(url, "URL") as target, progress("Copying") as report:

        def on_rows(table: str, count: int) -> None:
            nonlocal done
            done += count
            report(done, None, table)

        counts = copy_database(source, target, on_rows)
    say(f"Copied and verified {counted(done, 'row')} in {counted(len(counts), 'table')}.")
    say(f"Set CRAWLBEAT_DATABASE_URL to it, and keep the same secret key ({_where_the_key_is()}).")


@contextmanager
def _opened(*, must_exist: bool = True) -> Iterator[SqlStore]:
    """Opens the database without migrating it, so that a backup can precede an upgrade."""
    from crawlbeat.settings import load_settings

    with _connected(load_settings().database(), "CRAWLBEAT_DATABASE_URL", must_exist) as store:
        yield store


@contextmanager
def _connected(url: str, field: str, must_exist: bool = False) -> Iterator[SqlStore]:
    from crawlbeat.adapters.sql.store import SqlStore

    try:
        store = SqlStore(url)
        file = store.engine.url.database
        if must_exist and store.dialect.one_writer and not Path(file or "").is_file():
            raise Invalid(f"there is no database at {file}")
        with store.connect():
            pass
    except (Invalid, Unavailable) as error:
        raise Invalid(error.message, field=field) from None
    with closing(store):
        yield store


def _where_the_key_is() -> str:
    from crawlbeat.settings import load_settings

    settings = load_settings()
    return "CRAWLBEAT_SECRET_KEY" if settings.secret_key else str(settings.home / "secret.key")
