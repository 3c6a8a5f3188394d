"""What an ended run adds to its schedule's statistics and to the service's counters."""

from bisect import bisect_left
from collections import Counter

from crawlbeat.domain.execution.run import ENDED_WELL, Run, Status
from crawlbeat.domain.scheduling.schedule import Schedule

# Upper bounds in milliseconds. A counter named "duration:3" is the fourth bucket's, and the one
# past the last bound is for all that is larger.
BUCKETS_MS = (10, 50, 250, 1000, 5000, 30_000, 120_000, 600_000, 3_600_000, 21_600_000)


def observe(counters: Counter[str], histogram: str, milliseconds: int) -> None:
    counters[f"{histogram}:{bisect_left(BUCKETS_MS, milliseconds)}"] += 1
    counters[f"{histogram}:sum"] += milliseconds


def count_ending(
    counters: Counter[str], run: Run, schedule: Schedule | None, was_running: bool
) -> None:
    counters[f"runs:{run.status}"] += run.covers
    if run.duration_ms is not None:
        observe(counters, "duration", run.duration_ms)
    if schedule is None:
        return
    if run.status in (Status.SKIPPED, Status.MISSED):
        schedule.skips_in_a_row += 1
        return
    schedule.last_status = run.status
    if not was_running:
        schedule.waiting_count -= 1
        return
    schedule.running_count -= 1
    schedule.total_runs += 1
    schedule.total_duration_ms += run.duration_ms or 0
    if run.status in ENDED_WELL:
        schedule.successful_runs += 1
        schedule.failures_in_a_row = 0
    elif run.status == Status.FAILED:
        schedule.failed_runs += 1
        schedule.failures_in_a_row += 1
        limit = schedule.pause_after_failures
        if limit and schedule.failures_in_a_row >= limit and schedule.is_active:
            schedule.pause(f"{schedule.failures_in_a_row} runs in a row failed")


def uncount_ending(run: Run, schedule: Schedule) -> None:
    """Removes a retried run from the statistics, so that only its final ending counts."""
    schedule.running_count += 1
    if run.started_at:
        schedule.total_runs -= 1
        schedule.total_duration_ms -= run.duration_ms or 0
        schedule.successful_runs -= run.status in ENDED_WELL
        schedule.failed_runs -= run.status == Status.FAILED
