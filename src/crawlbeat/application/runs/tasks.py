"""Reads tasks and their outbox rows, and resends tasks whose message the broker refused."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from crawlbeat.application import pagination
from crawlbeat.application.accounts import access
from crawlbeat.application.pagination import ResultPage
from crawlbeat.application.ports import Projection, given
from crawlbeat.application.runs import control
from crawlbeat.application.runs.views import OutboxView, TaskView
from crawlbeat.application.unit_of_work import Store, Transaction
from crawlbeat.domain.accounts.users import User
from crawlbeat.domain.common.errors import Conflict, NotFound
from crawlbeat.domain.common.text import checked_choice
from crawlbeat.domain.common.time import iso, shown_time
from crawlbeat.domain.execution.broker import MAX_REFUSALS
from crawlbeat.domain.execution.run import OPEN
from crawlbeat.domain.execution.task import UNFINISHED, OutboxMessage, TaskStatus

WINDOW = 5000  # one call searches at most this many runs


def list_tasks(
    tx: Transaction,
    user: User,
    schedule: str | None = None,
    run: str | None = None,
    seller: str | None = None,
    status: str | None = None,
    limit: int = pagination.DEFAULT_LIMIT,
    cursor: str | None = None,
) -> ResultPage[TaskView]:
    """Lists tasks by run, newest first. A page may be short although more follow."""
    status = checked_choice(status.upper(), "status", tuple(TaskStatus)) if status else None
    of_schedule = access.schedule(tx, user, schedule, even_deleted=True) if schedule else None
    of_runs = given(
        id=access.run(tx, user, run).id if run else None,
        schedule_id=of_schedule.id if of_schedule else None,
        seller_id=access.seller(tx, user, seller).id if seller else None,
    )
    scope = access.scope_of(user)
    run_id, task_id = pagination.position(cursor, 2)
    before = (run_id, task_id) if cursor else None
    # Limit the search. Successful tasks are pruned early, so most runs may have none to show.
    horizon = tx.task_queries.horizon(scope, run_id, WINDOW, status, **of_runs)
    page = pagination.page(
        limit,
        lambda most: tx.task_queries.page(scope, before, most, status, horizon or 0, **of_runs),
        lambda found: _views(tx, found),
        lambda task: (task["run_id"], task["id"]),
    )
    if horizon and not page["next_cursor"]:
        page["next_cursor"] = pagination.cursor_at(horizon, 0)
    return page


def read_task(tx: Transaction, user: User, ref: str) -> TaskView:
    return _views(tx, [access.task(tx, user, ref)])[0]


def read_outbox_message(tx: Transaction, user: User, ref: str) -> OutboxView | None:
    """Returns the task's outbox row, or None once it has been pruned."""
    found = tx.outbox_queries.find_by_task([access.task(tx, user, ref)["id"]])
    return next(map(_outbox_view, found), None)


def list_pending_messages(tx: Transaction, user: User, limit: int) -> list[OutboxView]:
    """Lists the oldest outbox rows that wait for a worker or for the broker."""
    access.require_admin(user)
    return [_outbox_view(each) for each in tx.outbox_queries.pending(MAX_REFUSALS, limit)]


def has_unfinished_tasks(tx: Transaction, user: User, schedule: str) -> bool:
    schedule_id = access.schedule(tx, user, schedule).id
    return bool(tx.task_queries.schedules_with_status([schedule_id], UNFINISHED))


def _outbox_view(message: OutboxMessage) -> OutboxView:
    return {
        "id": message.uuid,
        "task_id": message.payload["crawl_task_id"],
        "idempotency_key": message.idempotency_key,
        "status": message.status,
        "retry_count": message.retry_count,
        "created_at": iso(message.created_at),
        "processed_at": shown_time(message.processed_at),
    }


def _views(tx: Transaction, found: Sequence[Projection]) -> list[TaskView]:
    labels = tx.directory.labels(
        runs=[task["run_id"] for task in found],
        schedules=[task["crawl_scheduler_id"] for task in found],
        sellers=[task["seller_id"] for task in found],
    )
    uuids = {kind: {id_: each.uuid for id_, each in labels[kind].items()} for kind in labels}
    return [
        {
            "id": task["crawl_task_id"],
            "run_id": uuids["runs"].get(task["run_id"]),
            "schedule_id": uuids["schedules"].get(task["crawl_scheduler_id"]),
            "seller_id": uuids["sellers"].get(task["seller_id"]),
            "step": task["step"],
            "kind": task["kind"],
            "request_url": task["request_url"],
            "status": task["status"],
            "retry_count": task["retry_count"],
            "error_class": task["error_class"],
            "error": task["error"],
            "idempotency_key": task["crawl_task_id"],
            "created_at": iso(task["created_at"]),
            "updated_at": iso(task["updated_at"]),
        }
        for task in found
    ]


@dataclass
class Resent:
    count: int = 0
    left: list[str] = field(default_factory=list)  # a reason for each run that stays ended


def resend_undeliverable(store: Store, user: User) -> Resent:
    """Resends the tasks that failed because the broker refused them, by retrying their runs."""
    access.require_admin(user)
    by_run: dict[int | None, list[int]] = {}
    for task in store.read(lambda tx: tx.broker_queries.undeliverable()):
        by_run.setdefault(task.run_id, []).append(task.task_id)
    result = Resent()
    for run_id, ids in by_run.items():
        try:
            store.write(_retry_run, run_id) if run_id else store.write(_retry_runless, ids)
        except (Conflict, NotFound) as refusal:
            result.left.append(refusal.message)
        else:
            result.count += len(ids)
    return result


def _retry_run(tx: Transaction, run_id: int) -> None:
    for run in tx.runs.lock([run_id]):
        if run.status in OPEN:
            raise Conflict(f"run {run.uuid} is still under way; try again once it has ended")
        try:
            control.retry(tx, run_id)
        except Conflict as refusal:
            raise Conflict(f"run {run.uuid}: {refusal.message}") from None


def _retry_runless(tx: Transaction, ids: list[int]) -> None:
    tasks = [task for task in tx.tasks.lock(ids) if task.status == TaskStatus.FAILED]
    for task in tasks:
        task.status, task.error_class, task.error = TaskStatus.WAITING, None, None
    tx.tasks.save(tasks)
    tx.outbox.arm([(task, None) for task in tasks])
