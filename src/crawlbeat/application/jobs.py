"""The Python library's jobs: schedules that carry a call, on one workflow of the first admin."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from crawlbeat.application.accounts.users import first_admin
from crawlbeat.application.engine.scheduler import POLL_SECONDS
from crawlbeat.application.runs import control as run_control
from crawlbeat.application.schedules.schedules import edit_schedule
from crawlbeat.application.unit_of_work import SCHEDULES_CHANGED, Transaction
from crawlbeat.application.workflows.workflows import store_workflow
from crawlbeat.domain.accounts.scope import OwnerScope
from crawlbeat.domain.common.errors import Conflict, Invalid, NotFound
from crawlbeat.domain.common.ids import digest_of
from crawlbeat.domain.common.text import is_storable, is_uuid
from crawlbeat.domain.execution.run import Call, JobSpec, Run, RunOptions
from crawlbeat.domain.scheduling.schedule import Schedule
from crawlbeat.domain.scheduling.spec import Spec, new_schedule, with_spec
from crawlbeat.domain.workflows.model import JOBS_WORKFLOW, OwnedWorkflow, Python, Step, Workflow

_DEFINITION = Workflow(JOBS_WORKFLOW, (Step("job", python=Python("job")),))
# The scheduler's next poll finds a later firing, so it is woken only for one this soon.
_SOON = timedelta(seconds=POLL_SECONDS * 4)
_A_STATEMENT = 200


class Wanted(NamedTuple):
    job_id: str
    job: dict[str, Any]  # function, args, kwargs and retries
    spec: Spec  # every field, so that one which is left out goes back to its default


class Draft(NamedTuple):
    wanted: Wanted
    # A refusal counts only for a new job: a stored one may keep a date that has passed.
    new: Schedule | Invalid


class Refused(Exception):
    """Says which of several jobs was wrong."""

    def __init__(self, job_id: str, error: Invalid) -> None:
        self.job_id, self.error = job_id, error


def jobs_workflow(tx: Transaction) -> OwnedWorkflow:
    (admin,) = tx.users.lock([first_admin(tx).id])
    found = tx.workflow_queries.matching(OwnerScope(admin.id), name=JOBS_WORKFLOW)
    return found[0] if found else store_workflow(tx, admin.id, _DEFINITION)


def not_yet_stored(tx: Transaction, wanted: Sequence[Wanted]) -> list[Wanted]:
    """Those that are new or differ. It locks nothing, so jobs go on firing meanwhile."""
    left = {each.job_id: each for each in wanted}
    for start in range(0, len(wanted), _A_STATEMENT):
        job_ids = [each.job_id for each in wanted[start : start + _A_STATEMENT]]
        for stored in tx.schedule_queries.with_job_ids(job_ids):
            each = left[stored.job_id]
            with suppress(Invalid):  # `put` reports it
                if _is_same(replace(with_spec(stored, each.spec, tx.now), job=each.job), stored):
                    del left[each.job_id]
    return list(left.values())


def draft(wanted: Wanted, workflow: OwnedWorkflow, now: datetime) -> Draft:
    """Needs no transaction, so that many jobs hold the database only to be written."""
    try:
        new = new_schedule(wanted.spec, now, workflow_id=workflow.id, user_id=workflow.user_id)
    except Invalid as error:
        return Draft(wanted, error)
    new.job_id, new.job = wanted.job_id, wanted.job
    return Draft(wanted, new)


def put(tx: Transaction, drafts: Sequence[Draft]) -> None:
    """Add the jobs that are new, and change those that differ from what is stored."""
    if len(drafts) > 1:  # processes that add the same list at once take turns
        tx.users.lock([first_admin(tx).id])
    for start in range(0, len(drafts), _A_STATEMENT):
        left = drafts[start : start + _A_STATEMENT]
        while left:
            left = _put(tx, left)


def find(tx: Transaction, job_id: str) -> Schedule | None:
    found = tx.schedule_queries.with_job_ids([job_id]) if _is_id(job_id) else []
    return next((each for each in found if each.job), None)


def control(tx: Transaction, job_id: str, act: Callable[[Transaction, Schedule], None]) -> bool:
    """Pause, resume or delete the job. False if there is none."""
    for schedule in tx.schedules.lock_jobs([job_id]) if _is_id(job_id) else ():
        if schedule.job and not schedule.deleted_at:
            act(tx, schedule)
            return True
    return False


def trigger(tx: Transaction, job_id: str) -> Run:
    return run_control.trigger(tx, _existing(tx, job_id).id)


def history(tx: Transaction, job_id: str, limit: int) -> list[Run]:
    job = _existing(tx, job_id)
    return tx.run_queries.history(OwnerScope(job.user_id), job.id, None, limit)


def enqueue(tx: Transaction, workflow: OwnedWorkflow, job: JobSpec, calls: list[Call]) -> Run:
    options = RunOptions(job=replace(job, calls=calls))
    return run_control.start(tx, workflow.user_id, workflow.id, options=options)


def read_run(tx: Transaction, run_id: str) -> Run:
    run = tx.run_queries.with_uuid(run_id) if is_uuid(run_id) else None
    if not run or not run.options.job:
        raise NotFound(f"no job has a run with the id {run_id[:60]!r}")
    return run


def _put(tx: Transaction, drafts: Sequence[Draft]) -> Sequence[Draft]:
    """Returns the drafts to try again, whose stored job was removed before it was locked."""
    new = [each.new for each in drafts if isinstance(each.new, Schedule)]
    if any(s.next_run_at and s.next_run_at - s.created_at < _SOON for s in new):
        tx.signals.add(SCHEDULES_CHANGED)
    if new and tx.schedules.add_missing(new) and len(new) == len(drafts):
        return []
    stored = {s.job_id: s for s in tx.schedules.lock_jobs([d.wanted.job_id for d in drafts])}
    changed, vanished = [], []
    for each in drafts:
        found = stored.get(each.wanted.job_id)
        if found is None:
            if isinstance(each.new, Invalid):
                raise Refused(each.wanted.job_id, each.new)
            vanished.append(each)
        elif isinstance(each.new, Invalid) or found.uuid != each.new.uuid:
            edited = _edited(tx, found, each.wanted)
            if not _is_same(edited, found):
                edited.updated_at = tx.now
                changed.append(edited)
    tx.schedules.save(changed)
    return vanished


def _edited(tx: Transaction, stored: Schedule, wanted: Wanted) -> Schedule:
    if not stored.job or stored.deleted_at:
        raise Conflict("another schedule has this id", code="ALREADY_EXISTS", field="job_id")
    try:
        edited = edit_schedule(tx, stored, wanted.spec)
    except Invalid as error:
        raise Refused(wanted.job_id, error) from None
    edited.job = wanted.job
    return edited


def _is_same(one: Schedule, other: Schedule) -> bool:
    # As JSON too, because 1, 1.0 and True are equal in Python.
    return one == other and digest_of(one.job) == digest_of(other.job)


def _existing(tx: Transaction, job_id: str) -> Schedule:
    if schedule := find(tx, job_id):
        return schedule
    raise NotFound(f"there is no job {job_id!r}")


def _is_id(job_id: object) -> bool:
    return isinstance(job_id, str) and is_storable(job_id)
