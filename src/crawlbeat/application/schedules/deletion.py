"""Stops the runs of a deleted schedule, seller or workflow. Callers check permissions first."""

from crawlbeat.application.engine.run_writer import RunWriter
from crawlbeat.application.engine.scheduler import skip_overdue
from crawlbeat.application.unit_of_work import Transaction
from crawlbeat.domain.accounts.scope import OwnerScope
from crawlbeat.domain.execution.run import OPEN, Status
from crawlbeat.domain.scheduling.schedule import Schedule

_DELETED = "its schedule was deleted"


def mark_deleted(tx: Transaction, schedule: Schedule, *, stop_running: bool = False) -> None:
    """Soft-delete a locked schedule, and cancel its waiting runs."""
    run_writer = RunWriter(tx, [schedule])
    skip_overdue(run_writer, schedule, _DELETED)
    open_runs = schedule.waiting_count + schedule.running_count
    for status in OPEN if stop_running else (Status.PENDING,):
        for run in run_writer.lock_of_schedule(schedule, status, open_runs) if open_runs else ():
            run_writer.stop(run, Status.CANCELLED, _DELETED)
    schedule.pause("it was deleted")
    run_writer.save()
    schedule.deleted_at = schedule.deleted_at or tx.now
    schedule.job_id = schedule.uuid  # frees the job id for the library to reuse
    tx.schedules.save([schedule])


def cancel_open_runs(tx: Transaction, scope: OwnerScope, reason: str, **of: int) -> None:
    for status in OPEN:  # cancel waiting runs first, so that none of them starts
        while found := tx.run_queries.newest(scope, 500, 0, status=status, **of):
            run_writer = RunWriter(tx)
            for run in run_writer.lock([run.id for run in found]):
                if run.status in OPEN:
                    run_writer.stop(run, Status.CANCELLED, reason)
            run_writer.save()
