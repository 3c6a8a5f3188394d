"""Ports for storing users and credentials, and for signing, hashing and encrypting."""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Any, Protocol

from crawlbeat.application.ports import RecordCommands, RecordQueries
from crawlbeat.domain.accounts.users import Credential, User


class UserQueries(RecordQueries[User], Protocol):
    def first_admin(self) -> User | None:
        """Returns the oldest active admin."""

    def with_credential(self, uuid: str, kind: str) -> tuple[User, Credential] | None: ...


class UserCommands(RecordCommands[User], Protocol):
    def add_if_missing(self, user: User) -> None: ...

    def lock_admins(self) -> list[User]: ...


class CredentialCommands(RecordCommands[Credential], Protocol):
    def revoke_all(self, user_id: int, kinds: Collection[str]) -> None: ...

    def delete_expired(self, user_id: int) -> None: ...

    def count_attempt(self, keys: Collection[int], since: datetime) -> dict[int, int]:
        """Adds one to each key's count and returns the counts. Those older than `since` restart."""

    def clear_attempts(self, cleared: int, reduced: Collection[int]) -> None:
        """Resets the count of `cleared`, and takes one off each count of `reduced`."""


class Signer(Protocol):
    def sign(self, claims: Mapping[str, Any]) -> str: ...

    def claims(self, token: str) -> dict[str, Any] | None:
        """Returns the claims, or None if the signature is wrong. The caller checks the expiry."""


class Passwords(Protocol):
    def hash(self, password: str) -> str: ...

    def matches(self, password: str, hashed: str | None) -> bool:
        """Takes the same time when there is no hash, so timing does not reveal accounts."""


class Vault(Protocol):
    def seal(self, text: str) -> str: ...

    def unseal(self, sealed: str) -> str:
        """Raises TaskFailure if another key sealed it."""

    def fingerprint(self, text: str) -> str:
        """Returns a keyed hash, so that texts can be compared without decrypting them."""
