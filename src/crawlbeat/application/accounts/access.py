"""Resolves a UUID or a name to a record, and checks that the user may use it."""

from collections.abc import Callable, Sequence

from crawlbeat.application.ports import Projection
from crawlbeat.application.unit_of_work import Transaction
from crawlbeat.domain.accounts.scope import ALL_OWNERS, OwnerScope
from crawlbeat.domain.accounts.users import User
from crawlbeat.domain.alerts.channels import Channel
from crawlbeat.domain.catalogue.seller import OwnedSeller
from crawlbeat.domain.common.errors import Forbidden, Invalid, NotFound
from crawlbeat.domain.common.text import is_storable, is_uuid
from crawlbeat.domain.common.urls import absolute
from crawlbeat.domain.execution.run import Run
from crawlbeat.domain.scheduling.schedule import Schedule
from crawlbeat.domain.workflows.model import OwnedWorkflow
from crawlbeat.domain.workflows.validation.mistakes import shown


def require_admin(user: User) -> None:
    if not user.is_admin:
        raise Forbidden("only an admin may do this")


def require_owner(user: User, owner_id: int, noun: str) -> None:
    if user.id != owner_id and not user.is_admin:
        raise Forbidden(f"this {noun} is not yours")


def scope_of(user: User) -> OwnerScope:
    """An admin's lists hold everybody's rows. Any other user's hold only their own."""
    return ALL_OWNERS if user.is_admin else OwnerScope(user.id)


def missing(noun: str, ref: str) -> NotFound:
    return NotFound(f'there is no {noun} "{shown(ref)}"')


def only[T](found: Sequence[T], noun: str, ref: str) -> T:
    if len(found) > 1:
        raise Invalid(f'more than one {noun} goes by "{shown(ref)}"; give its id')
    if not found:
        raise missing(noun, ref)
    return found[0]


def account(tx: Transaction, user: User, ref: str | None) -> User:
    """Finds a user by id or e-mail address. None and "me" mean the caller."""
    if ref is None or ref.strip().lower() in ("me", user.uuid, user.email):
        return user
    require_admin(user)  # check first, so that nobody learns who has an account
    key = {"uuid" if is_uuid(ref) else "email": ref.strip().lower()}
    return only(
        tx.user_queries.matching(ALL_OWNERS, 2, 0, **key) if is_storable(ref) else [], "user", ref
    )


def workflow(tx: Transaction, user: User, ref: str) -> OwnedWorkflow:
    return _owned(tx.workflow_queries.matching, user, "workflow", ref)


def channel(tx: Transaction, user: User, ref: str) -> Channel:
    return _owned(tx.channel_queries.matching, user, "channel", ref)


def seller(tx: Transaction, user: User, ref: str) -> OwnedSeller:
    """Finds a seller by id, name or URL."""
    try:
        return _owned(tx.seller_queries.matching, user, "seller", ref)
    except NotFound:
        url = is_storable(ref) and absolute(ref if "//" in ref else f"https://{ref}")
        return only(tx.seller_queries.with_urls(user.id, [url] if url else []), "seller", ref)


def seller_of(tx: Transaction, user: User, owner_id: int, ref: str) -> OwnedSeller:
    """Finds a seller for `owner_id`. For an admin, a name means that owner's seller first."""
    if user.is_admin and user.id != owner_id and is_storable(ref):
        for found in tx.seller_queries.named(owner_id, [ref]):
            return found
    return seller(tx, user, ref)


def schedule(tx: Transaction, user: User, ref: str, *, even_deleted: bool = False) -> Schedule:
    if not is_uuid(ref):
        return _owned(tx.schedule_queries.matching, user, "schedule", ref)
    found = tx.schedule_queries.with_uuid(ref.lower())
    if not found or (found.deleted_at and not even_deleted):
        raise missing("schedule", ref)
    # The creator needs no check of their own: only an admin can create one for another user.
    require_owner(user, found.user_id, "schedule")
    return found


def run(tx: Transaction, user: User, ref: str) -> Run:
    found = _by_uuid(tx.run_queries.with_uuid, "run", ref)
    require_owner(user, found.user_id, "run")
    return found


def task(tx: Transaction, user: User, ref: str) -> Projection:
    found = _by_uuid(tx.task_queries.with_uuid, "task", ref)
    require_owner(user, found["user_id"], "task")
    return found


def item(tx: Transaction, user: User, ref: str) -> Projection:
    found = _by_uuid(tx.item_queries.item, "item", ref)
    require_owner(user, found["user_id"], "item")
    return found


def _by_uuid[T](find: Callable[[str], T | None], noun: str, ref: str) -> T:
    if is_uuid(ref) and (found := find(ref.lower())):
        return found
    raise missing(noun, ref)


def _owned[Owned: (OwnedWorkflow, OwnedSeller, Schedule, Channel)](
    matching: Callable[..., list[Owned]], user: User, noun: str, ref: str
) -> Owned:
    """Looks a name up among the user's own records first. An admin then searches everybody's."""
    found = matching(ALL_OWNERS, uuid=ref.lower()) if is_uuid(ref) else []
    if not found and is_storable(ref):
        found = matching(OwnerScope(user.id), name=ref)
        if not found and user.is_admin:
            found = matching(ALL_OWNERS, name=ref)
    one = only(found, noun, ref)
    require_owner(user, one.user_id, noun)
    return one
