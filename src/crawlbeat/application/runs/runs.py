"""Lists and reads runs, and cancels, retries or accepts one after checking permissions."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import cast

from crawlbeat.application import pagination
from crawlbeat.application.accounts import access
from crawlbeat.application.catalogue import coverage
from crawlbeat.application.pagination import ResultPage
from crawlbeat.application.ports import given
from crawlbeat.application.runs import control
from crawlbeat.application.runs.views import FailureGroup, RunView, StepView
from crawlbeat.application.unit_of_work import Transaction
from crawlbeat.domain.accounts.scope import ALL_OWNERS
from crawlbeat.domain.accounts.users import User
from crawlbeat.domain.common.errors import Conflict
from crawlbeat.domain.common.text import checked_choice
from crawlbeat.domain.common.time import iso, shown_time
from crawlbeat.domain.execution.run import OPEN, Run, Status, StepState
from crawlbeat.domain.workflows.model import Step

# Runs have no index by workflow, because it would slow every firing. A search by workflow therefore
# examines at most this many runs per call.
WINDOW = 50_000
_EPOCH, _MICROSECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)


def list_runs(
    tx: Transaction,
    user: User,
    schedule: str | None = None,
    workflow: str | None = None,
    seller: str | None = None,
    status: str | None = None,
    limit: int = pagination.DEFAULT_LIMIT,
    cursor: str | None = None,
) -> ResultPage[RunView]:
    """Lists runs, newest first. With `workflow`, a page may be short although more follow."""
    wanted = given(
        status=checked_choice(status, "status", tuple(Status)) if status else None,
        workflow_id=access.workflow(tx, user, workflow).id if workflow else None,
        seller_id=access.seller(tx, user, seller).id if seller else None,
    )
    scope = access.scope_of(user)
    if not schedule:
        before_id, from_id = pagination.after_id(cursor), 0
        if workflow and not seller and status in (None, Status.COMPLETED):
            from_id = max((before_id or tx.run_queries.last_id()) - WINDOW, 0)
        page = pagination.page(
            limit,
            lambda most: tx.run_queries.newest(scope, most, before_id, from_id, **wanted),
            lambda found: run_views(tx, found),
        )
        if from_id and not page["next_cursor"]:
            page["next_cursor"] = pagination.cursor_at(from_id)
        return page
    schedule_id = access.schedule(tx, user, schedule, even_deleted=True).id
    at, id_ = pagination.position(cursor, 2)
    before = (_EPOCH + at * _MICROSECOND, id_) if cursor else None
    return pagination.page(
        limit,
        lambda most: tx.run_queries.history(scope, schedule_id, before, most, **wanted),
        lambda found: run_views(tx, found),
        lambda run: ((run.triggered_at - _EPOCH) // _MICROSECOND, run.id),
    )


def schedule_history(
    tx: Transaction, user: User, ref: str, status: str | None, limit: int, cursor: str | None
) -> ResultPage[RunView]:
    """Lists a schedule's runs. Unlike `list_runs`, it refuses a deleted schedule."""
    schedule = access.schedule(tx, user, ref)
    return list_runs(tx, user, schedule.uuid, status=status, limit=limit, cursor=cursor)


def read_run(tx: Transaction, user: User, ref: str) -> RunView:
    return run_views(tx, [access.run(tx, user, ref)])[0]


def run_failures(tx: Transaction, user: User, ref: str) -> list[FailureGroup]:
    """Groups the run's failed tasks by reason, and returns the 100 largest groups."""
    groups = tx.task_queries.failures(access.run(tx, user, ref).id, 100)
    return [cast(FailureGroup, dict(group)) for group in groups]


def cancel_run(tx: Transaction, user: User, ref: str) -> RunView:
    return run_views(tx, [control.cancel(tx, access.run(tx, user, ref).id)])[0]


def retry_run(tx: Transaction, user: User, ref: str) -> RunView:
    return run_views(tx, [control.retry(tx, _reopenable(tx, user, ref))])[0]


def accept_run(tx: Transaction, user: User, ref: str) -> RunView:
    return run_views(tx, [control.accept(tx, _reopenable(tx, user, ref))])[0]


def run_views(tx: Transaction, found: Sequence[Run]) -> list[RunView]:
    tx.definitions.preload({run.definition_id for run in found})
    labels = tx.directory.labels(
        users=[run.user_id for run in found],
        schedules=[run.schedule_id for run in found],
        workflows=[run.workflow_id for run in found],
        sellers=[run.seller_id for run in found],
    )
    views: list[RunView] = []
    for run in found:
        definition = tx.definitions.workflow(run.definition_id)
        schedule = labels["schedules"].get(run.schedule_id)
        workflow = labels["workflows"].get(run.workflow_id)
        seller = labels["sellers"].get(run.seller_id)
        steps = [_step_view(s, run.steps[s.name]) for s in definition.steps if s.name in run.steps]
        views.append(
            {
                "id": run.uuid,
                "user_id": labels["users"][run.user_id].uuid,
                "schedule_id": schedule.uuid if schedule else None,
                "schedule": schedule.name if schedule else None,
                "workflow_id": workflow.uuid if workflow else None,
                "workflow": definition.name,
                "seller_id": seller.uuid if seller else None,
                "seller": seller.name if seller else run.seller.name if run.seller else None,
                "status": str(run.status),
                "origin": run.origin,
                "scheduled_for": iso(run.scheduled_for),
                "triggered_at": iso(run.triggered_at),
                "started_at": shown_time(run.started_at),
                "finished_at": shown_time(run.finished_at),
                "duration_ms": run.duration_ms,
                "error": run.error,
                "covers": run.covers,
                "covers_until": shown_time(run.covers_until),
                "task_count": run.task_count,
                "counts": dict(sum((Counter(step["counts"]) for step in steps), Counter())),
                "coverage": coverage.counts(coverage.of_steps(run.steps.values())),
                "suspect": any(step["suspect"] for step in steps),
                "steps": steps,
            }
        )
    return views


def _step_view(step: Step, state: StepState) -> StepView:
    ended = state.counts.get("done", 0) + state.counts.get("failed", 0)
    return {
        "name": step.name,
        "kind": step.kind,
        "status": str(state.status),
        "started_at": _time(state.started),
        "finished_at": _time(state.finished),
        "error": state.error,
        "output": state.output,
        "counts": state.counts,
        "coverage": coverage.counts(coverage.of_steps([state])),
        "open_tasks": state.open,
        "progress": round(ended / (ended + state.open or 1), 4) if state.status in OPEN else 1.0,
        "suspect": state.is_suspect,
    }


def _time(unix: float | None) -> str | None:
    return iso(datetime.fromtimestamp(unix, UTC)) if unix else None


def _reopenable(tx: Transaction, user: User, ref: str) -> int:
    run = access.run(tx, user, ref)
    tx.users.lock([run.user_id])  # deleting a seller takes the same lock
    if run.seller_id and not tx.seller_queries.matching(ALL_OWNERS, id=run.seller_id):
        raise Conflict("its seller was deleted", code="SELLER_DELETED")
    return run.id
