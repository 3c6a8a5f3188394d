"""Creates, edits, runs and deletes workflows.

`known_functions` names the functions that the operator registered for Python steps.
"""

from collections.abc import Collection, Sequence

from crawlbeat.application import pagination
from crawlbeat.application.accounts import access
from crawlbeat.application.catalogue import sellers
from crawlbeat.application.pagination import ResultPage
from crawlbeat.application.runs import control, runs
from crawlbeat.application.runs.views import RunView
from crawlbeat.application.schedules.deletion import cancel_open_runs
from crawlbeat.application.schedules.recipe_conflicts import refuse_conflicting_recipes
from crawlbeat.application.unit_of_work import Transaction
from crawlbeat.application.workflows.views import WorkflowView
from crawlbeat.domain.accounts.scope import ALL_OWNERS, OwnerScope
from crawlbeat.domain.accounts.users import User
from crawlbeat.domain.catalogue.seller import OwnedSeller, needs_seller, own_start_url
from crawlbeat.domain.common.errors import Conflict, Invalid
from crawlbeat.domain.common.text import checked_text
from crawlbeat.domain.common.time import iso
from crawlbeat.domain.workflows.model import AUTOMATIC_CRAWL, JOBS_WORKFLOW, OwnedWorkflow, Workflow
from crawlbeat.domain.workflows.validation.mistakes import InvalidWorkflow, problem_at, shown


def create_workflow(
    tx: Transaction, user: User, workflow: Workflow, known_functions: Collection[str] = ()
) -> WorkflowView:
    check_workflow(workflow, known_functions)
    _refuse_taken_name(tx, user.id, workflow.name)
    return _views(tx, [store_workflow(tx, user.id, workflow)])[0]


def ensure_workflow(
    tx: Transaction,
    user: User,
    workflow: Workflow | None = None,
    known_functions: Collection[str] = (),
) -> WorkflowView:
    """Create it, or update the user's workflow of that name. None is the automatic crawl."""
    wanted = workflow or AUTOMATIC_CRAWL
    tx.users.lock([user.id])
    for found in tx.workflow_queries.matching(OwnerScope(user.id), name=wanted.name):
        if workflow is None:  # keep it as it is, because its owner may have edited it
            return _views(tx, [found])[0]
        return update_workflow(tx, user, found.uuid, workflow, known_functions)
    return create_workflow(tx, user, wanted, known_functions)


def list_workflows(
    tx: Transaction, user: User, limit: int = pagination.DEFAULT_LIMIT, cursor: str | None = None
) -> ResultPage[WorkflowView]:
    after, scope = pagination.after_id(cursor), access.scope_of(user)
    return pagination.page(
        limit,
        lambda most: tx.workflow_queries.matching(scope, most, after),
        lambda found: _views(tx, found),
    )


def read_workflow(tx: Transaction, user: User, ref: str) -> WorkflowView:
    return _views(tx, [access.workflow(tx, user, ref)])[0]


def read_definition(tx: Transaction, user: User, ref: str) -> Workflow:
    return tx.definitions.workflow(access.workflow(tx, user, ref).definition_id)


def update_workflow(
    tx: Transaction, user: User, ref: str, workflow: Workflow, known_functions: Collection[str] = ()
) -> WorkflowView:
    """Runs under way keep the definition that they began with."""
    owned = lock_workflow(tx, user, ref)
    check_workflow(workflow, known_functions)
    before = tx.definitions.workflow(owned.definition_id)
    if workflow != before:
        if workflow.name != owned.name:
            _refuse_taken_name(tx, owned.user_id, workflow.name)
        if needs_seller(workflow) and not needs_seller(before):
            _refuse_schedules_without_seller(tx, owned)
        refuse_conflicting_recipes(tx, workflow, tx.schedule_queries.sharing_a_seller(owned.id))
        owned.name, owned.updated_at = workflow.name, tx.now
        owned.definition_id = tx.workflows.define(workflow)
        tx.workflows.save([owned])
    return _views(tx, [owned])[0]


def update_if_unchanged(
    tx: Transaction,
    user: User,
    seen: WorkflowView,
    workflow: Workflow,
    known_functions: Collection[str] = (),
) -> WorkflowView | None:
    """Updates the workflow only if it still equals `seen`. Otherwise it returns None."""
    if _views(tx, [lock_workflow(tx, user, seen["id"])]) != [seen]:
        return None
    return update_workflow(tx, user, seen["id"], workflow, known_functions)


def delete_workflow(tx: Transaction, user: User, ref: str) -> None:
    """Deletes a workflow that has no schedules, and cancels its runs. Catalogues stay."""
    owned = lock_workflow(tx, user, ref)
    for schedule in tx.schedule_queries.matching(ALL_OWNERS, 1, workflow_id=owned.id):
        raise Conflict(
            f'delete its schedules first, such as "{schedule.name}"', code="WORKFLOW_IN_USE"
        )
    cancel_open_runs(
        tx, OwnerScope(owned.user_id), "its workflow was deleted", workflow_id=owned.id
    )
    tx.workflows.delete(owned.id)


def run_workflow(tx: Transaction, user: User, ref: str, seller: str | None = None) -> RunView:
    owned = lock_workflow(tx, user, ref)
    subject = seller_for(tx, user, owned, seller)
    run = control.start(tx, owned.user_id, owned.id, subject.id if subject else None)
    return runs.run_views(tx, [run])[0]


def store_workflow(tx: Transaction, user_id: int, workflow: Workflow) -> OwnedWorkflow:
    """Stores a workflow without validating it or checking permissions."""
    owned = OwnedWorkflow(user_id, workflow.name, tx.workflows.define(workflow), tx.now, tx.now)
    tx.workflows.add([owned])
    return owned


def lock_workflow(tx: Transaction, user: User, ref: str) -> OwnedWorkflow:
    """Locks a workflow for editing, running or scheduling.

    It locks the owner too. That serialises the changes to one user's workflows, sellers and
    schedules, which must stay consistent with each other.
    """
    found = access.workflow(tx, user, ref)
    if found.name == JOBS_WORKFLOW:
        raise Conflict("this workflow belongs to the Python library", code="LIBRARY_WORKFLOW")
    tx.users.lock([found.user_id])
    return access.only(tx.workflows.lock([found.id]), "workflow", ref)


def seller_for(
    tx: Transaction, user: User, owned: OwnedWorkflow, ref: str | None
) -> OwnedSeller | None:
    """Returns the seller for a run or a schedule of a locked workflow, if it needs one."""
    if ref is not None:
        seller = access.seller_of(tx, user, owned.user_id, ref)
        if seller.user_id != owned.user_id:
            raise Invalid("the seller and the workflow must have one owner", field="seller_id")
        return seller
    workflow = tx.definitions.workflow(owned.definition_id)
    if url := own_start_url(workflow):
        return sellers.seller_at(tx, owned.user_id, url)
    if needs_seller(workflow):
        raise Invalid("this workflow crawls or exports, so it needs a seller", field="seller_id")
    return None


def check_workflow(workflow: Workflow, known_functions: Collection[str]) -> None:
    if checked_text(workflow.name, "name", 200) == JOBS_WORKFLOW:
        raise Invalid("this name belongs to the Python library; choose another", field="name")
    problems = [
        problem_at(
            ("steps", index, "python", "function"),
            f'"{shown(step.python.function)}" is not registered; the operator registers functions '
            "through CRAWLBEAT_STEP_MODULES",
        )
        for index, step in enumerate(workflow.steps)
        if step.python and step.python.function not in known_functions
    ]
    if problems:
        raise InvalidWorkflow(problems)


def _refuse_taken_name(tx: Transaction, user_id: int, name: str) -> None:
    if tx.workflow_queries.matching(OwnerScope(user_id), name=name):
        raise Conflict(f'a workflow is named "{name}" already', code="ALREADY_EXISTS", field="name")


def _refuse_schedules_without_seller(tx: Transaction, owned: OwnedWorkflow) -> None:
    last_id = 0
    while found := tx.schedule_queries.matching(ALL_OWNERS, 1000, last_id, workflow_id=owned.id):
        last_id = found[-1].id
        if bare := next((each for each in found if not each.seller_id), None):
            raise Conflict(
                f'it would need a seller, and its schedule "{bare.name}" has none',
                code="SELLER_REQUIRED",
            )


def _views(tx: Transaction, found: Sequence[OwnedWorkflow]) -> list[WorkflowView]:
    documents = tx.definitions.documents([each.definition_id for each in found])
    tx.definitions.preload(documents)
    users = tx.directory.labels(users=[each.user_id for each in found])["users"]
    views: list[WorkflowView] = []
    for each in found:
        workflow = tx.definitions.workflow(each.definition_id)
        views.append(
            {
                "id": each.uuid,
                "user_id": users[each.user_id].uuid,
                "name": each.name,
                "description": workflow.description,
                "steps": documents[each.definition_id]["steps"],
                "needs_seller": needs_seller(workflow) and not own_start_url(workflow),
                "created_at": iso(each.created_at),
                "updated_at": iso(each.updated_at),
            }
        )
    return views
