"""Writes users, credentials and secrets, and counts sign-in attempts."""

from collections.abc import Collection
from datetime import datetime

import sqlalchemy as sa

from crawlbeat.adapters.sql.accounts.tables import credentials, secrets, sign_ins, users
from crawlbeat.adapters.sql.core.mappers import names_of, row_of
from crawlbeat.adapters.sql.core.records import SqlRecordCommands
from crawlbeat.adapters.sql.core.session import locked
from crawlbeat.domain.accounts.users import Credential, Secret, User


class SqlUserCommands(SqlRecordCommands[User]):
    table, record = users, User

    def add_if_missing(self, user: User) -> None:
        self.sql.upsert(users, [row_of(user, names_of(users))], ["email"], {})

    def lock_admins(self) -> list[User]:
        return self._all(locked(self._select().filter_by(is_admin=True, is_active=True)))


class SqlCredentialCommands(SqlRecordCommands[Credential]):
    table, record = credentials, Credential

    def revoke_all(self, user_id: int, kinds: Collection[str]) -> None:
        theirs = credentials.delete().filter_by(user_id=user_id)
        self.sql.run(theirs.where(credentials.c.kind.in_(kinds)))

    def delete_expired(self, user_id: int) -> None:
        theirs = credentials.delete().filter_by(user_id=user_id)
        self.sql.run(theirs.where(credentials.c.expires_at < self.sql.now))

    def count_attempt(self, keys: Collection[int], since: datetime) -> dict[int, int]:
        self.sql.run(sign_ins.delete().where(sign_ins.c.first_at < since))
        rows = [{"key": key, "attempts": 1, "first_at": self.sql.now} for key in sorted(keys)]
        self.sql.upsert(sign_ins, rows, ["key"], {"attempts": "{old} + 1"})
        select = sa.select(*sign_ins.c["key", "attempts"]).where(sign_ins.c["key"].in_(keys))
        return {row.key: row.attempts for row in self.sql.all(select)}

    def clear_attempts(self, cleared: int, reduced: Collection[int]) -> None:
        self.sql.run(sign_ins.delete().filter_by(key=cleared))
        counted = sign_ins.update().where(sign_ins.c["key"].in_(reduced))
        self.sql.run(counted.values(attempts=sign_ins.c.attempts - 1))


class SqlSecretCommands(SqlRecordCommands[Secret]):
    table, record = secrets, Secret
