"""Opens the database for a command, and calls use cases as the first admin."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Concatenate

from crawlbeat.domain.common.errors import Conflict, Invalid, Unavailable
from crawlbeat.entrypoints.cli.terminal import warn
from crawlbeat.entrypoints.logs import configure_logging

if TYPE_CHECKING:
    from crawlbeat.adapters.credentials import JwtSigner
    from crawlbeat.adapters.sql.store import SqlStore
    from crawlbeat.application.accounts.ports import Vault
    from crawlbeat.application.alerts.ports import ChannelKit
    from crawlbeat.application.unit_of_work import Transaction
    from crawlbeat.domain.accounts.users import User
    from crawlbeat.domain.workflows.model import Workflow
    from crawlbeat.settings import Settings


_PAGE = 1000


@dataclass
class Database:
    settings: Settings
    store: SqlStore
    admin: User

    def read[**P, T](
        self,
        work: Callable[Concatenate[Transaction, User, P], T],
        /,
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        return self.store.read(work, self.admin, *args, **kwargs)

    def write[**P, T](
        self,
        work: Callable[Concatenate[Transaction, User, P], T],
        /,
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        return self.store.write(work, self.admin, *args, **kwargs)

    def listed(self, work: Callable[..., Any], *args: Any, **filters: Any) -> Iterator[Any]:
        """Yields all the rows of a paged list, reading one page at a time."""
        cursor = None
        while True:
            page = self.read(work, *args, limit=_PAGE, cursor=cursor, **filters)
            yield from page["items"]
            if not (cursor := page["next_cursor"]):
                return

    def secret(self) -> str:
        """Returns the secret key, after checking that the database was set up with it."""
        from crawlbeat.application.accounts.users import check_secret_key

        self.store.write(check_secret_key, key := self.settings.secret())
        return key

    def signer(self) -> JwtSigner:
        from crawlbeat.adapters.credentials import JwtSigner

        return JwtSigner(self.secret())

    def vault(self) -> Vault:
        from crawlbeat.bootstrap import vault

        self.secret()
        return vault(self.settings)

    def channel_kit(self) -> ChannelKit:
        from crawlbeat.bootstrap import channel_kit

        self.secret()
        return channel_kit(self.settings)

    def functions(self) -> list[str]:
        """The names that python steps may use."""
        from crawlbeat.bootstrap import known_functions

        return list(known_functions(self.settings))

    def workflow_id(self, tx: Transaction, given: Workflow | str | None) -> str:
        """Returns a workflow's reference, and stores one from a file.

        None is the automatic crawl.
        """
        from crawlbeat.application.workflows.workflows import ensure_workflow

        if isinstance(given, str):
            return given
        return ensure_workflow(tx, self.admin, given, self.functions() if given else ())["id"]

    def warn_if_no_server(self) -> None:
        from crawlbeat.application.health import missing_roles

        if self.store.read(missing_roles):
            warn(["No server is running, so nothing runs yet. Start one: crawlbeat serve"])


@contextmanager
def database(settings: Settings | None = None, *, is_server: bool = False) -> Iterator[Database]:
    """Opens the database; a failure counts as bad input. Only a server logs at the info level."""
    from crawlbeat.application.accounts.users import first_admin
    from crawlbeat.bootstrap import open_store
    from crawlbeat.settings import load_settings

    settings = settings or load_settings()
    level = settings.log_level
    configure_logging("warning" if level.lower() == "info" and not is_server else level)
    try:
        store = open_store(settings)
    except (Unavailable, Conflict) as error:
        if isinstance(error, Conflict) and error.code != "NAME_COLLISION":
            raise
        setting = "CRAWLBEAT_DATABASE_URL" if settings.database_url else "CRAWLBEAT_HOME"
        raise Invalid(error.message, field=setting) from None
    try:
        admin = store.read(lambda tx: tx.user_queries.first_admin()) or store.write(first_admin)
        yield Database(settings, store, admin)
    finally:
        store.close()
