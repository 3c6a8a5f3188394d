"""Issues and checks API tokens, browser sessions and sign-in links.

All are JWTs. Each has a row so that it can be revoked, except short-lived access tokens.
"""

from datetime import timedelta
from typing import Any

from crawlbeat.application import pagination
from crawlbeat.application.accounts import access
from crawlbeat.application.accounts.ports import Signer
from crawlbeat.application.accounts.views import NewToken, TokenView
from crawlbeat.application.pagination import ResultPage
from crawlbeat.application.unit_of_work import Transaction
from crawlbeat.domain.accounts.scope import ALL_OWNERS
from crawlbeat.domain.accounts.users import Credential, Scope, User
from crawlbeat.domain.common.errors import Conflict, Forbidden, Unauthenticated
from crawlbeat.domain.common.text import checked_choice, checked_count, checked_text, is_uuid
from crawlbeat.domain.common.time import iso, shown_time

ACCESS_LIFE = timedelta(minutes=30)
SESSION_LIFE = timedelta(days=14)
LINK_LIFE = timedelta(hours=24)


def authenticate(tx: Transaction, signer: Signer, token: str, scope: Scope = "full") -> User:
    """Returns a bearer token's user. A metrics-only token passes only if `scope` is "metrics"."""
    claims = _claims(tx, signer, token)
    if claims["kind"] == "access":
        for user in tx.user_queries.matching(ALL_OWNERS, uuid=claims["sub"]):
            if user.is_active and user.token_epoch == claims["epoch"]:
                return user
        raise _ended()
    user, credential = _holder(tx, claims, "token")
    if credential.scope not in ("full", scope):
        raise Forbidden("this token is for /metrics only")
    return user


def access_token(tx: Transaction, user: User, signer: Signer) -> str:
    expiry = int((tx.now + ACCESS_LIFE).timestamp())
    return signer.sign(
        {"sub": user.uuid, "kind": "access", "epoch": user.token_epoch, "exp": expiry}
    )


def create_token(
    tx: Transaction,
    user: User,
    signer: Signer,
    name: str = "token",
    scope: Scope = "full",
    days: int | None = None,
    for_user: str | None = None,
) -> NewToken:
    """Creates a token that lasts until it is revoked, or for `days`."""
    holder = access.account(tx, user, for_user)
    if checked_choice(scope, "scope", ("full", "metrics")) == "metrics" and not holder.is_admin:
        raise Forbidden("only an admin may hold a token for /metrics")
    life = None if days is None else timedelta(checked_count(days, "days", 1, 36_500))
    name = checked_text(name, "name", 200)
    credential, token = _issue(tx, holder, signer, "token", life, name, scope)
    return {**_token_view(credential, holder.uuid), "token": token}


def list_tokens(
    tx: Transaction, user: User, limit: int = pagination.DEFAULT_LIMIT, cursor: str | None = None
) -> ResultPage[TokenView]:
    def show(found: Any) -> list[TokenView]:
        users = tx.directory.labels(users=[each.user_id for each in found])["users"]
        return [_token_view(each, users[each.user_id].uuid) for each in found]

    after, scope = pagination.after_id(cursor), access.scope_of(user)
    return pagination.page(
        limit,
        lambda most: tx.credential_queries.matching(scope, most, after, kind="token"),
        show,
    )


def revoke_token(tx: Transaction, user: User, ref: str) -> None:
    found = (
        tx.credential_queries.matching(ALL_OWNERS, uuid=ref.lower(), kind="token")
        if is_uuid(ref)
        else []
    )
    credential = access.only(found, "token", ref)
    access.require_owner(user, credential.user_id, "token")
    tx.credentials.delete(credential.id)


def create_link(tx: Transaction, user: User, signer: Signer, for_user: str | None = None) -> str:
    """Returns the token for a sign-in link. `redeem_link` accepts it once."""
    return _issue(tx, access.account(tx, user, for_user), signer, "link", LINK_LIFE)[1]


def first_link(tx: Transaction, admin: User, signer: Signer) -> str | None:
    """Returns a sign-in link's token while no admin has a password, and None afterwards."""
    if any(each.password_hash for each in tx.users.lock_admins()):
        return None
    return create_link(tx, admin, signer)


def redeem_link(tx: Transaction, signer: Signer, token: str) -> User:
    user, credential = _holder(tx, _claims(tx, signer, token), "link")
    if not tx.credentials.delete(credential.id):  # another request redeemed it first
        raise _ended()
    return user


def start_session(tx: Transaction, user: User, signer: Signer) -> str:
    """Returns the session cookie's value. It does not work as a bearer token."""
    if tx.users.lock([user.id])[0].token_epoch != user.token_epoch:
        raise _ended()  # the password was changed while the old one was being checked
    return _issue(tx, user, signer, "session", SESSION_LIFE)[1]


def session_user(tx: Transaction, signer: Signer, cookie: str) -> User:
    return _holder(tx, _claims(tx, signer, cookie), "session")[0]


def end_session(tx: Transaction, signer: Signer, cookie: str) -> None:
    if (claims := signer.claims(cookie)) and claims.get("kind") == "session":
        for credential in tx.credential_queries.matching(ALL_OWNERS, uuid=claims["jti"]):
            tx.credentials.delete(credential.id)


def _issue(
    tx: Transaction,
    user: User,
    signer: Signer,
    kind: str,
    life: timedelta | None,
    name: str = "",
    scope: Scope = "full",
) -> tuple[Credential, str]:
    # Lock the user, so that no credential is issued while they are being disabled.
    (locked,) = tx.users.lock([user.id])
    if not locked.is_active:
        raise Conflict(f"{user.email} is disabled", code="USER_DISABLED")
    tx.credentials.delete_expired(user.id)
    credential = Credential(user.id, kind, name, scope, tx.now, tx.now + life if life else None)
    tx.credentials.add([credential])
    claims: dict[str, Any] = {"sub": user.uuid, "kind": kind, "jti": credential.uuid}
    if credential.expires_at:
        claims["exp"] = int(credential.expires_at.timestamp())
    return credential, signer.sign(claims)


def _claims(tx: Transaction, signer: Signer, token: str) -> dict[str, Any]:
    claims = signer.claims(token)
    if not claims or "kind" not in claims:
        raise Unauthenticated("the token is not valid")
    if "exp" in claims and claims["exp"] <= tx.now.timestamp():
        raise Unauthenticated("the token has expired; sign in again")
    return claims


def _holder(tx: Transaction, claims: dict[str, Any], kind: str) -> tuple[User, Credential]:
    found = tx.user_queries.with_credential(claims["jti"], kind) if claims["kind"] == kind else None
    if not found or not found[0].is_active:
        raise _ended()
    return found


def _ended() -> Unauthenticated:
    return Unauthenticated("the token is no longer valid")


def _token_view(credential: Credential, user_uuid: str) -> TokenView:
    return {
        "id": credential.uuid,
        "user_id": user_uuid,
        "name": credential.name,
        "scope": credential.scope,
        "created_at": iso(credential.created_at),
        "expires_at": shown_time(credential.expires_at),
    }
