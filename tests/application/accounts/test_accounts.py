from concurrent.futures import ThreadPoolExecutor

import pytest

from crawlbeat.adapters.credentials import JwtSigner
from crawlbeat.application.accounts import sign_in, tokens, users
from crawlbeat.application.schedules import schedule_control as control
from crawlbeat.application.schedules import schedules
from crawlbeat.domain.common.errors import Conflict, Invalid, Throttled, Unauthenticated
from tests.support.api import SIGNER, user_named


class QuickPasswords:
    def hash(self, password):
        return password[::-1]

    def matches(self, password, hashed):
        return self.hash(password) == hashed


def test_processes_that_race_make_one_admin(store):
    with ThreadPoolExecutor(6) as pool:
        admins = list(pool.map(lambda _: store.write(users.first_admin), range(6)))
    assert len({admin.uuid for admin in admins}) == 1
    with pytest.raises(Conflict, match="last admin"):
        store.write(users.disable_user, admins[0], "me")


def test_another_key_is_refused(store):
    for _ in range(2):
        store.write(users.check_secret_key, "one")
    with pytest.raises(Invalid, match="CRAWLBEAT_SECRET_KEY"):
        store.write(users.check_secret_key, "two")


def test_failed_sign_ins_are_throttled_without_locking_the_owner_out(store, user, clock):
    def attempt(password, address):
        return sign_in.sign_in(store, QuickPasswords(), "Owner@crawlbeat.local", password, address)

    sign_in.change_password(store, user, QuickPasswords(), None, "the right one")
    for _ in range(5):
        with pytest.raises(Unauthenticated):
            attempt("a guess", "there")
    with pytest.raises(Throttled):
        attempt("the right one", "there")
    assert [attempt("the right one", "here").id for _ in range(7)] == [user.id] * 7
    clock.advance(minutes=16)
    assert attempt("the right one", "there").id == user.id


def test_a_password_that_was_changed_meanwhile_starts_no_session(store, user):
    sign_in.change_password(store, user, QuickPasswords(), None, "the old one")
    thief = sign_in.sign_in(store, QuickPasswords(), user.email, "the old one", "there")
    sign_in.change_password(store, thief, QuickPasswords(), None, "the new one", "the old one")
    with pytest.raises(Unauthenticated):
        store.write(tokens.start_session, thief, SIGNER)


def test_each_kind_of_token_serves_its_purpose_alone(do, store, user, clock):
    short, link = do(tokens.access_token, SIGNER), do(tokens.create_link, SIGNER)
    session, long = do(tokens.start_session, SIGNER), do(tokens.create_token, SIGNER)
    assert store.read(tokens.authenticate, SIGNER, short) == user
    for token in (link, session, do(tokens.access_token, JwtSigner("another key"))):
        with pytest.raises(Unauthenticated):
            store.read(tokens.authenticate, SIGNER, token)
    clock.advance(hours=1)
    assert store.write(tokens.redeem_link, SIGNER, link) == user
    assert store.read(tokens.session_user, SIGNER, session) == user
    assert store.read(tokens.authenticate, SIGNER, long["token"]) == user

    store.write(tokens.end_session, SIGNER, session)
    do(tokens.revoke_token, long["id"])
    for check, token in (
        (tokens.authenticate, short),
        (tokens.authenticate, long["token"]),
        (tokens.redeem_link, link),
        (tokens.session_user, session),
    ):
        with pytest.raises(Unauthenticated):
            store.write(check, SIGNER, token)


def test_disabling_ends_tokens_for_good_and_pauses_schedules(do, store, user):
    admin = user_named(store, "admin")
    held = [do(tokens.access_token, SIGNER), do(tokens.create_token, SIGNER)["token"]]
    schedule = do(schedules.create_schedule, {"workflow_id": "call", "interval_hours": 1})["id"]
    store.write(users.disable_user, admin, user.email)
    with pytest.raises(Conflict, match="disabled"):
        store.write(control.resume_schedule, admin, schedule)
    store.write(users.enable_user, admin, user.email)
    assert do(schedules.read_schedule, schedule)["state"] == "paused"
    for token in held:
        with pytest.raises(Unauthenticated):
            store.read(tokens.authenticate, SIGNER, token)
