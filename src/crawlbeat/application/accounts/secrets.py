"""Stores a user's named secrets. Only the requests of that user's runs receive the values."""

import re
from collections.abc import Collection

from crawlbeat.application import pagination
from crawlbeat.application.accounts import access
from crawlbeat.application.accounts.ports import Vault
from crawlbeat.application.accounts.views import SecretView
from crawlbeat.application.pagination import ResultPage
from crawlbeat.application.unit_of_work import Transaction
from crawlbeat.domain.accounts.scope import OwnerScope
from crawlbeat.domain.accounts.users import Secret, User
from crawlbeat.domain.common.errors import Invalid
from crawlbeat.domain.common.text import is_storable
from crawlbeat.domain.common.time import iso
from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure

MAX_SECRET_LENGTH = 8000
_NAME = re.compile(r"[\w-]{1,64}")


def set_secret(tx: Transaction, user: User, vault: Vault, name: str, value: str) -> SecretView:
    if not _NAME.fullmatch(name):
        raise Invalid("use up to 64 letters, digits, hyphens and underscores", field="name")
    if not value.strip() or len(value) > MAX_SECRET_LENGTH or not is_storable(value):
        raise Invalid(f"a secret is text of 1 to {MAX_SECRET_LENGTH:,} characters", field="value")
    tx.users.lock([user.id])
    for old in tx.secret_queries.matching(OwnerScope(user.id), name=name):
        tx.secrets.delete(old.id)
    secret = Secret(user.id, name, vault.seal(value), tx.now)
    tx.secrets.add([secret])
    return _view(secret)


def list_secrets(
    tx: Transaction, user: User, limit: int = pagination.DEFAULT_LIMIT, cursor: str | None = None
) -> ResultPage[SecretView]:
    """Lists only the user's own secrets, even for an admin."""
    return pagination.page(
        limit,
        lambda most: tx.secret_queries.matching(
            OwnerScope(user.id), most, pagination.after_id(cursor)
        ),
        lambda found: [_view(each) for each in found],
    )


def delete_secret(tx: Transaction, user: User, name: str) -> None:
    found = (
        tx.secret_queries.matching(OwnerScope(user.id), name=name) if _NAME.fullmatch(name) else []
    )
    tx.secrets.delete(access.only(found, "secret", name).id)


def reveal(tx: Transaction, vault: Vault, user_id: int, names: Collection[str]) -> dict[str, str]:
    """Decrypts secrets for outgoing requests. Never show the result to a user."""
    values = {}
    for name in sorted(names):
        if not (found := tx.secret_queries.matching(OwnerScope(user_id), name=name)):
            raise TaskFailure(ErrorClass.VALIDATION, f'there is no secret "{name}"')
        values[name] = vault.unseal(found[0].sealed)
    return values


def _view(secret: Secret) -> SecretView:
    return {"name": secret.name, "updated_at": iso(secret.updated_at)}
