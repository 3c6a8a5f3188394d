"""Conveniences for the dashboard and the command line, built on the other use cases."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from crawlbeat.application.accounts import access, secrets
from crawlbeat.application.accounts.ports import Vault
from crawlbeat.application.runs.views import RunView
from crawlbeat.application.schedules import schedule_control, schedules
from crawlbeat.application.unit_of_work import Store, Transaction
from crawlbeat.application.workflows import workflows
from crawlbeat.domain.accounts.users import User
from crawlbeat.domain.common.errors import Conflict, Invalid, NotFound
from crawlbeat.domain.common.text import checked_choice
from crawlbeat.domain.execution.failures import TaskFailure
from crawlbeat.domain.workflows.model import Crawl, Workflow
from crawlbeat.domain.workflows.templates import secret_names

_ACTIONS: dict[str, Callable[[Transaction, User, str], object]] = {
    "pause": schedule_control.pause_schedule,
    "resume": schedule_control.resume_schedule,
    "run": schedule_control.trigger_schedule,
}


def crawl_now(tx: Transaction, user: User, ref: str) -> RunView:
    """Crawls a seller with its scheduled workflow, or with the automatic crawl if it has none."""
    seller = access.seller(tx, user, ref)
    its = schedules.list_schedules(tx, user, seller=seller.uuid)["items"]
    # Keep the schedules that crawl, because others may only export.
    crawling = [
        each
        for each in its
        if any(
            step.crawl for step in workflows.read_definition(tx, user, each["workflow_id"]).steps
        )
    ]
    if active := next((each for each in crawling if each["is_active"]), None):
        return schedule_control.trigger_schedule(tx, user, active["id"])
    if crawling:
        return workflows.run_workflow(tx, user, crawling[0]["workflow_id"], seller.uuid)
    (owner,) = tx.users.lock([seller.user_id])
    return workflows.run_workflow(tx, user, workflows.ensure_workflow(tx, owner)["id"], seller.uuid)


def resolve_schedule(tx: Transaction, user: User, ref: str) -> str:
    """Returns a schedule's reference. `ref` may also name a seller that has only one schedule."""
    try:
        access.schedule(tx, user, ref)
    except NotFound:
        with suppress(NotFound):
            its = schedules.list_schedules(tx, user, seller=ref, limit=2)["items"]
            return access.only(its, "schedule", ref)["id"]
    return ref


def crawl_for_preview(
    tx: Transaction, user: User, vault: Vault, draft: Workflow, ref: str | None
) -> tuple[Crawl, dict[str, str]]:
    """Returns the draft's first crawl and the secrets for its requests.

    The secrets belong to the owner of the workflow `ref`. An admin who previews another user's
    workflow must not send their own secrets to that user's URLs.
    """
    owner_id = access.workflow(tx, user, ref).user_id if ref else user.id
    step = next((step for step in draft.steps if step.crawl), None)
    if not (step and step.crawl):
        raise Invalid("this workflow has no crawl step to try", field="url")
    try:
        return step.crawl, secrets.reveal(tx, vault, owner_id, secret_names(step))
    except TaskFailure as failure:
        raise Invalid(failure.reason) from None


def matching_schedules(tx: Transaction, user: User, /, **filters: Any) -> list[str]:
    """Returns the ids of all the schedules that match these `list_schedules` filters."""
    page = schedules.list_schedules(tx, user, limit=schedules.MAX_BULK, **filters)
    if page["next_cursor"]:
        raise Invalid(f"more than {schedules.MAX_BULK:,} schedules match; narrow the search")
    return [each["id"] for each in page["items"]]


def control_schedules(
    store: Store, user: User, action: str, refs: Sequence[str]
) -> tuple[int, Counter[str]]:
    """Pauses, resumes or runs each. Returns how many succeeded, and counts the refusals."""
    act = _ACTIONS[checked_choice(action, "action", tuple(_ACTIONS))]
    if not 1 <= len(refs) <= schedules.MAX_BULK:
        raise Invalid(f"select 1 to {schedules.MAX_BULK:,} schedules first")
    refusals: Counter[str] = Counter()
    for ref in refs:
        try:
            store.write(act, user, ref)
        except (Conflict, NotFound) as refusal:
            refusals[refusal.message] += 1
    return len(refs) - refusals.total(), refusals
