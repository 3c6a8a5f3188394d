"""Users and their credentials."""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Any, Protocol

from crawlbeat.application.ports import RecordCommands, RecordQueries
from crawlbeat.domain.accounts.users import Credential, User


class UserQueries(RecordQueries[User], Protocol):
    def first_admin(self) -> User | None:
        """The oldest that is active."""

    def with_credential(self, uuid: str, kind: str) -> tuple[User, Credential] | None: ...


class UserCommands(RecordCommands[User], Protocol):
    def add_if_missing(self, user: User) -> None: ...

    def lock_admins(self) -> list[User]: ...


class CredentialCommands(RecordCommands[Credential], Protocol):
    def revoke_all(self, user_id: int, kinds: Collection[str]) -> None: ...

    def delete_expired(self, user_id: int) -> None: ...

    def count_attempt(self, keys: Collection[int], since: datetime) -> dict[int, int]:
        """Add one to each key's count, which starts again if it began before `since`."""

    def clear_attempts(self, cleared: int, reduced: Collection[int]) -> None: ...


class Signer(Protocol):
    def sign(self, claims: Mapping[str, Any]) -> str: ...

    def claims(self, token: str) -> dict[str, Any] | None:
        """None unless it was signed here. The caller checks its expiry."""


class Passwords(Protocol):
    def hash(self, password: str) -> str: ...

    def matches(self, password: str, hashed: str | None) -> bool:
        """Takes as long without a hash as with one."""


class Vault(Protocol):
    def seal(self, text: str) -> str: ...

    def unseal(self, sealed: str) -> str:
        """Raises TaskFailure if another key sealed it."""

    def fingerprint(self, text: str) -> str:
        """Equal for equal texts, and of no use without the key."""
