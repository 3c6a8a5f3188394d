"""Checks and sets passwords. Hashing is slow, so it happens between transactions."""

from datetime import timedelta

from crawlbeat.application.accounts import access, users
from crawlbeat.application.accounts.ports import Passwords
from crawlbeat.application.accounts.views import UserView
from crawlbeat.application.unit_of_work import Store, Transaction
from crawlbeat.domain.accounts.scope import ALL_OWNERS
from crawlbeat.domain.accounts.users import User, checked_password
from crawlbeat.domain.common.errors import Invalid, Throttled, Unauthenticated
from crawlbeat.domain.common.ids import key_of
from crawlbeat.domain.common.text import is_storable

WINDOW = timedelta(minutes=15)
# The failures allowed in one window. A pair is one client address with one account. An address hits
# its limit before the account does, so it cannot lock the account's owner out.
MAX_FAILURES_PER_PAIR, MAX_FAILURES_PER_ADDRESS, MAX_FAILURES_PER_ACCOUNT = 5, 50, 100


def sign_in(store: Store, passwords: Passwords, email: str, password: str, address: str) -> User:
    """Returns the user with these credentials. `address` is the client's IP address."""
    email = email.strip().lower() if is_storable(email) else ""
    pair = key_of(f"pair {address} {email}")
    wider = {
        key_of(f"address {address}"): MAX_FAILURES_PER_ADDRESS,
        key_of(f"account {email}"): MAX_FAILURES_PER_ACCOUNT,
    }
    user = store.write(_begin_attempt, email, wider | {pair: MAX_FAILURES_PER_PAIR})
    matches = passwords.matches(password, user.password_hash if user else None)
    if not (user and matches and user.is_active):
        raise Unauthenticated("the e-mail address or the password is wrong")
    store.write(lambda tx: tx.credentials.clear_attempts(pair, wider))
    return user


def create_user(
    store: Store,
    user: User,
    passwords: Passwords,
    email: str,
    password: str | None = None,
    is_admin: bool = False,
) -> UserView:
    access.require_admin(user)
    hashed = None if password is None else passwords.hash(checked_password(password))
    return store.write(users.add_user, user, email, is_admin, hashed)


def change_password(
    store: Store,
    user: User,
    passwords: Passwords,
    ref: str | None,
    password: str,
    current: str | None = None,
    address: str = "",
) -> User:
    """Sets a password and returns the user. A non-admin who has one must give it as `current`."""
    store.read(access.account, user, ref)
    checked_password(password)
    if user.password_hash and not user.is_admin:
        try:
            sign_in(store, passwords, user.email, current or "", address)
        except Unauthenticated:
            raise Invalid("give your present password", field="current_password") from None
    return store.write(users.set_password_hash, user, ref, passwords.hash(password))


def _begin_attempt(tx: Transaction, email: str, limits: dict[int, int]) -> User | None:
    # Count the attempt before checking the password, so parallel guesses cannot beat the limit.
    attempts = tx.credentials.count_attempt(limits, tx.now - WINDOW)
    if any(count > limits[key] for key, count in attempts.items()):
        raise Throttled(f"too many failed sign-ins; try again in {WINDOW.seconds // 60} minutes")
    return next(iter(tx.user_queries.matching(ALL_OWNERS, email=email)), None)
