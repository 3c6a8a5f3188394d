"""Creates, reads and edits schedules.

A spec holds the fields of `domain.scheduling.spec`, plus `workflow_id` and `seller_id`, each a name
or an id. With `is_active` false, a new schedule starts paused.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

from crawlbeat.application import pagination
from crawlbeat.application.accounts import access
from crawlbeat.application.engine.run_writer import RunWriter
from crawlbeat.application.engine.scheduler import skip_overdue
from crawlbeat.application.pagination import ResultPage
from crawlbeat.application.ports import given
from crawlbeat.application.schedules.recipe_conflicts import refuse_conflicting_recipes
from crawlbeat.application.schedules.views import Preview, ScheduleView, firings_of, schedule_views
from crawlbeat.application.unit_of_work import SCHEDULES_CHANGED, Transaction
from crawlbeat.application.workflows.workflows import lock_workflow, seller_for
from crawlbeat.domain.accounts.users import User
from crawlbeat.domain.catalogue.seller import MAX_NAME, OwnedSeller, recipes
from crawlbeat.domain.common.errors import Conflict, CrawlbeatError, Invalid
from crawlbeat.domain.common.text import checked_choice
from crawlbeat.domain.scheduling.schedule import Schedule
from crawlbeat.domain.scheduling.spec import (
    TRIGGER_FIELDS,
    Spec,
    due_times_of,
    new_schedule,
    timing_of,
    with_spec,
)
from crawlbeat.domain.workflows.model import OwnedWorkflow

MAX_BULK = 1000
MAX_SCHEDULES = 200_000  # of one user
BY_A_USER = "by a user"  # as the reason for a pause

_REFERENCES = ("workflow_id", "seller_id")


def create_schedule(tx: Transaction, user: User, spec: Spec) -> ScheduleView:
    return _add(tx, [_Drafter(tx, user)(spec)])[0]


def create_schedules(tx: Transaction, user: User, specs: Sequence[Spec]) -> list[ScheduleView]:
    """Creates all the schedules or none. An error names the position, as in `[3].timezone`."""
    if len(specs) > MAX_BULK:
        raise Invalid(f"send at most {MAX_BULK:,} schedules at once")
    draft, new = _Drafter(tx, user), []
    draft.look_up_sellers(specs)
    for index, spec in enumerate(specs):
        try:
            new.append(draft(spec))
        except CrawlbeatError as error:
            error.field = f"[{index}].{error.field}" if error.field else f"[{index}]"
            raise
    return _add(tx, new)


def list_schedules(
    tx: Transaction,
    user: User,
    workflow: str | None = None,
    seller: str | None = None,
    is_active: bool | None = None,
    trigger_type: str | None = None,
    search: str | None = None,
    limit: int = pagination.DEFAULT_LIMIT,
    cursor: str | None = None,
) -> ResultPage[ScheduleView]:
    if trigger_type is not None:
        checked_choice(trigger_type, "trigger_type", tuple(TRIGGER_FIELDS))
    wanted = given(
        workflow_id=access.workflow(tx, user, workflow).id if workflow else None,
        seller_id=access.seller(tx, user, seller).id if seller else None,
        is_active=is_active,
        trigger_type=trigger_type,
    )
    after, text = pagination.after_id(cursor), pagination.search_text(search)
    return pagination.page(
        limit,
        lambda most: tx.schedule_queries.matching(
            access.scope_of(user), most, after, text, **wanted
        ),
        lambda found: schedule_views(tx, found),
    )


def upcoming_schedules(tx: Transaction, user: User, limit: int = 10) -> list[ScheduleView]:
    return schedule_views(tx, tx.schedule_queries.upcoming(access.scope_of(user), limit))


def read_schedule(tx: Transaction, user: User, ref: str) -> ScheduleView:
    return schedule_views(tx, [access.schedule(tx, user, ref)])[0]


def preview_schedule(tx: Transaction, user: User, ref: str, count: int = 5) -> Preview:
    return firings_of(access.schedule(tx, user, ref), count)


def update_schedule(tx: Transaction, user: User, ref: str, spec: Spec) -> ScheduleView:
    """Fields that are left out stay as they are."""
    found = access.schedule(tx, user, ref)
    if found.job:
        raise Conflict(
            "this is a job of the Python library; edit it there", code="LIBRARY_WORKFLOW"
        )
    moved = None
    if spec.keys() & _REFERENCES:
        view = schedule_views(tx, [found])[0]
        workflow = lock_workflow(tx, user, spec.get("workflow_id") or view["workflow_id"])
        if workflow.user_id != found.user_id:
            raise Invalid("a schedule cannot move to another user's workflow", field="workflow_id")
        seller = seller_for(tx, user, workflow, spec.get("seller_id", view["seller_id"]))
        moved = (workflow.id, seller.id if seller else None)
    schedule = edit_schedule(tx, lock_schedule(tx, found), _own_fields(spec))
    if moved and moved != (schedule.workflow_id, schedule.seller_id):
        schedule.workflow_id, schedule.seller_id = moved
        _check_recipes(tx, [schedule])
    tx.schedules.save([schedule])
    return schedule_views(tx, [schedule])[0]


def lock_schedule(tx: Transaction, found: Schedule) -> Schedule:
    live = [each for each in tx.schedules.lock([found.id]) if not each.deleted_at]
    return access.only(live, "schedule", found.uuid)


def edit_schedule(tx: Transaction, schedule: Schedule, spec: Spec) -> Schedule:
    """Apply a spec to a locked schedule. The caller saves the result, and checks permissions."""
    edited = with_spec(schedule, spec, tx.now)
    if timing_of(edited) != timing_of(schedule):
        run_writer = RunWriter(tx, [schedule])
        skip_overdue(run_writer, schedule, "its timing was changed")
        if schedule.next_run_at and schedule.next_run_at <= tx.now:
            run_writer.save()
            edited = with_spec(schedule, spec, tx.now)
        if not edited.paused_reason:
            # Keep a due time that is only waiting for its jitter, if the new trigger has it too.
            same = edited.is_active and due_times_of(edited) == due_times_of(schedule)
            pending = schedule.next_run_at and schedule.next_run_at - schedule.jitter <= tx.now
            edited.plan_after(tx.now - edited.jitter if same and pending else tx.now)
            tx.signals.add(SCHEDULES_CHANGED)
    if edited.max_instances > schedule.max_instances and edited.waiting_count:
        run_writer = RunWriter(tx, [edited])
        run_writer.start_waiting(edited)
        run_writer.save()
    if edited != schedule:
        edited.updated_at = tx.now
    return edited


def draft_schedule(
    tx: Transaction, user: User, workflow: OwnedWorkflow, seller: OwnedSeller | None, spec: Spec
) -> Schedule:
    name = f"{workflow.name}: {seller.name}" if seller else workflow.name
    schedule = new_schedule(
        {"name": name[:MAX_NAME], **spec},
        tx.now,
        workflow_id=workflow.id,
        user_id=workflow.user_id,
        crawls=bool(recipes(tx.definitions.workflow(workflow.definition_id))),
    )
    schedule.seller_id = seller.id if seller else None
    schedule.creator_id = user.id if user.id != workflow.user_id else None
    return schedule


def store_schedules(tx: Transaction, new: Sequence[Schedule]) -> None:
    """Checks the quota and recipe conflicts, and stores drafts. The caller checks permissions."""
    for user_id, count in Counter(each.user_id for each in new).items():
        reserve_quota(tx, user_id, count)
    _check_recipes(tx, new)
    tx.schedules.add(new)
    tx.signals.add(SCHEDULES_CHANGED)


def refuse_disabled_owner(tx: Transaction, user_id: int) -> None:
    if not tx.users.lock([user_id])[0].is_active:
        raise Conflict("the workflow's owner is disabled", code="USER_DISABLED")


class _Drafter:
    """Turns specs into schedules, looking up each workflow and seller once."""

    def __init__(self, tx: Transaction, user: User) -> None:
        self._tx, self._user = tx, user
        self._workflows: dict[str, OwnedWorkflow] = {}
        self._sellers: dict[tuple[int, str | None], OwnedSeller | None] = {}
        self._own: dict[str, OwnedSeller] = {}

    def look_up_sellers(self, specs: Sequence[Spec]) -> None:
        if refs := {spec["seller_id"] for spec in specs if spec.get("seller_id")}:
            self._tx.users.lock([self._user.id])
            self._own = self._tx.seller_queries.with_refs(self._user.id, refs)

    def __call__(self, spec: Spec) -> Schedule:
        tx, user = self._tx, self._user
        if not (ref := spec.get("workflow_id")):
            raise Invalid("say which workflow the schedule runs", field="workflow_id")
        if ref not in self._workflows:
            self._workflows[ref] = lock_workflow(tx, user, ref)
            refuse_disabled_owner(tx, self._workflows[ref].user_id)
        workflow, seller_ref = self._workflows[ref], spec.get("seller_id")
        if (key := (workflow.id, seller_ref)) not in self._sellers:
            own = self._own.get(seller_ref or "") if workflow.user_id == user.id else None
            self._sellers[key] = own or seller_for(tx, user, workflow, seller_ref)
        schedule = draft_schedule(tx, user, workflow, self._sellers[key], _own_fields(spec))
        if spec.get("is_active") is False:
            schedule.pause(BY_A_USER)
        return schedule


def _own_fields(spec: Spec) -> Spec:
    return {name: value for name, value in spec.items() if name not in (*_REFERENCES, "is_active")}


def _add(tx: Transaction, new: Sequence[Schedule]) -> list[ScheduleView]:
    store_schedules(tx, new)
    return schedule_views(tx, new)


def reserve_quota(tx: Transaction, user_id: int, count: int) -> None:
    """Raises Conflict if the user would have too many schedules.

    A cheap counter gives an upper bound, since it ignores deletions. The rows are counted only when
    that bound passes the limit.
    """
    name = f"schedules_of:{user_id}"
    if tx.status.counter(name) + tx.counters[name] + count > MAX_SCHEDULES:
        tx.users.lock([user_id])
        held = tx.schedule_queries.count(user_id)
        if held + count > MAX_SCHEDULES:
            raise Conflict(
                f"a user may have at most {MAX_SCHEDULES:,} schedules; delete some first",
                code="TOO_MANY_SCHEDULES",
            )
        tx.counters[name] = held - tx.status.counter(name)
    tx.counters[name] += count


def _check_recipes(tx: Transaction, changed: Sequence[Schedule]) -> None:
    stored = tx.schedule_queries.of_sellers({s.seller_id for s in changed if s.seller_id})
    feeding: dict[int | None, set[int]] = defaultdict(set)
    for each in {each.uuid: each for each in (*stored, *changed)}.values():
        feeding[each.seller_id].add(each.workflow_id)
    others_of: dict[int, set[int]] = defaultdict(set)
    for each in changed:
        if each.seller_id and (others := feeding[each.seller_id] - {each.workflow_id}):
            others_of[each.workflow_id] |= others
    for id_, definition_id in tx.definitions.current(others_of).items() if others_of else ():
        refuse_conflicting_recipes(tx, tx.definitions.workflow(definition_id), others_of[id_])
