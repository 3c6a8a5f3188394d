"""Reads users, credentials and secrets."""

import sqlalchemy as sa

from crawlbeat.adapters.sql.accounts.tables import credentials, secrets, users
from crawlbeat.adapters.sql.core.mappers import columns_of
from crawlbeat.adapters.sql.core.records import SqlRecordQueries
from crawlbeat.domain.accounts.scope import ALL_OWNERS
from crawlbeat.domain.accounts.users import Credential, Secret, User

_USER = columns_of(User, users)

_WITH_CREDENTIAL = sa.select(*_USER, *columns_of(Credential, credentials)).where(
    credentials.c.uuid == sa.bindparam("uuid"),
    credentials.c.kind == sa.bindparam("kind"),
    users.c.id == credentials.c.user_id,
)


class SqlUserQueries(SqlRecordQueries[User]):
    table, record = users, User
    owner_column = "id"

    def first_admin(self) -> User | None:
        return next(iter(self.matching(ALL_OWNERS, 1, is_admin=True, is_active=True)), None)

    def with_credential(self, uuid: str, kind: str) -> tuple[User, Credential] | None:
        row = self.sql.first(_WITH_CREDENTIAL, uuid=uuid, kind=kind)
        return (User(*row[: len(_USER)]), Credential(*row[len(_USER) :])) if row else None


class SqlCredentialQueries(SqlRecordQueries[Credential]):
    table, record = credentials, Credential


class SqlSecretQueries(SqlRecordQueries[Secret]):
    table, record = secrets, Secret
