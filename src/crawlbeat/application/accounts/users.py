"""Users: the first admin, adding and disabling the others, and their passwords."""

import hashlib

from crawlbeat.application import pagination
from crawlbeat.application.accounts import access
from crawlbeat.application.accounts.views import UserView
from crawlbeat.application.engine.run_writer import RunWriter
from crawlbeat.application.engine.scheduler import skip_overdue
from crawlbeat.application.pagination import ResultPage
from crawlbeat.application.unit_of_work import Transaction
from crawlbeat.domain.accounts.scope import ALL_OWNERS, OwnerScope
from crawlbeat.domain.accounts.users import FIRST_ADMIN, User, checked_email
from crawlbeat.domain.common.errors import Conflict, Invalid
from crawlbeat.domain.common.time import iso

DISABLED = "its user was disabled"


def first_admin(tx: Transaction) -> User:
    """Returns the oldest active admin. In a new database it creates one without a password."""
    if not (admin := tx.user_queries.first_admin()):
        tx.users.add_if_missing(User(FIRST_ADMIN, True, tx.now))
        admin = tx.user_queries.matching(ALL_OWNERS, email=FIRST_ADMIN)[0]
    return admin


def check_secret_key(tx: Transaction, key: str) -> None:
    """Stores the key's fingerprint on first use, and refuses any other key afterwards."""
    # A slow hash makes it hard to guess a weak key from a copy of the database.
    fingerprint = hashlib.pbkdf2_hmac("sha256", key.encode(), b"crawlbeat key", 20_000).hex()
    if tx.metadata.set_default("secret_key", fingerprint) != fingerprint:
        raise Invalid(
            "this database was set up with another key; set the one that its other instances "
            "use, or copy secret.key from the home of the first",
            code="WRONG_SECRET_KEY",
            field="CRAWLBEAT_SECRET_KEY",
        )


def add_user(
    tx: Transaction,
    user: User,
    email: str,
    is_admin: bool = False,
    password_hash: str | None = None,
) -> UserView:
    access.require_admin(user)
    new = User(checked_email(email), is_admin, tx.now, password_hash=password_hash)
    if tx.user_queries.matching(ALL_OWNERS, email=new.email):
        raise Conflict(f"{new.email} has an account already", code="ALREADY_EXISTS", field="email")
    tx.users.add([new])
    return user_view(new)


def list_users(
    tx: Transaction, user: User, limit: int = pagination.DEFAULT_LIMIT, cursor: str | None = None
) -> ResultPage[UserView]:
    access.require_admin(user)
    return pagination.page(
        limit,
        lambda most: tx.user_queries.matching(ALL_OWNERS, most, pagination.after_id(cursor)),
        lambda found: [user_view(each) for each in found],
    )


def read_user(tx: Transaction, user: User, ref: str | None = None) -> UserView:
    return user_view(access.account(tx, user, ref))


def set_password_hash(tx: Transaction, user: User, ref: str | None, password_hash: str) -> User:
    """Ends the account's sessions, links and short-lived tokens. See `sign_in.change_password`."""
    (target,) = tx.users.lock([access.account(tx, user, ref).id])
    target.password_hash = password_hash
    target.token_epoch += 1
    tx.users.save([target])
    tx.credentials.revoke_all(target.id, ("session", "link"))
    return target


def disable_user(tx: Transaction, user: User, ref: str) -> UserView:
    """Revokes all the user's tokens and pauses their schedules."""
    access.require_admin(user)
    admins = tx.users.lock_admins()
    (target,) = tx.users.lock([access.account(tx, user, ref).id])
    if [admin.id for admin in admins] == [target.id]:
        raise Conflict("the last admin cannot be disabled; add another first", code="LAST_ADMIN")
    target.is_active = False
    target.token_epoch += 1
    tx.users.save([target])
    tx.credentials.revoke_all(target.id, ("token", "session", "link"))
    _pause_schedules(tx, OwnerScope(target.id))
    if target.is_admin:
        _pause_schedules(tx, ALL_OWNERS, creator_id=target.id)
    return user_view(target)


def enable_user(tx: Transaction, user: User, ref: str) -> UserView:
    """Their schedules stay paused until someone resumes them."""
    access.require_admin(user)
    (target,) = tx.users.lock([access.account(tx, user, ref).id])
    target.is_active = True
    tx.users.save([target])
    return user_view(target)


def user_view(user: User) -> UserView:
    return {
        "id": user.uuid,
        "email": user.email,
        "is_admin": user.is_admin,
        "is_active": user.is_active,
        "has_password": user.password_hash is not None,
        "created_at": iso(user.created_at),
    }


def _pause_schedules(tx: Transaction, scope: OwnerScope, **equal: int) -> None:
    last_id = 0
    while found := tx.schedule_queries.matching(scope, 1000, last_id, None, **equal):
        last_id = found[-1].id
        run_writer = RunWriter(tx, tx.schedules.lock([each.id for each in found if each.is_active]))
        for schedule in run_writer.schedules.values():
            skip_overdue(run_writer, schedule, DISABLED)
            schedule.pause(DISABLED)
        run_writer.save()
