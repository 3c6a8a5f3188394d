"""The tasks that each kind of step starts with."""

from dataclasses import replace

from crawlbeat.domain.common.codec import encode
from crawlbeat.domain.execution.run import JobSpec, Run
from crawlbeat.domain.execution.task import JOB_LANE, STEP_LANE, Task
from crawlbeat.domain.workflows.model import Step


def single(run: Run, step: Step) -> list[Task]:
    url = run.seller.url if run.seller else ""
    return [Task(step.kind, step.kind, url, max_retries=step.max_retries)]


def of_http(run: Run, step: Step) -> list[Task]:
    assert step.http
    # Each user has a lane, so that one user's slow endpoints hold up nobody else's.
    return [Task("http", f"http:{run.user_id}", step.http.url[:8000], max_retries=step.max_retries)]


def of_python(run: Run, step: Step) -> list[Task]:
    if job := run.options.job:
        return _of_job(run, job, step.max_retries if job.retries is None else job.retries)
    assert step.python
    function = step.python.function
    return [Task("python", STEP_LANE + function, function, max_retries=step.max_retries)]


def _of_job(run: Run, job: JobSpec, retries: int) -> list[Task]:
    """An enqueued job has a task for each call. A scheduled job's one task has no payload."""
    payloads = [encode(call) for call in job.calls] if job.calls else [{}]
    if job.calls:  # the tasks keep them, so the run need not
        run.options = replace(run.options, job=replace(job, calls=None))
    lane = JOB_LANE + job.function
    return [Task("job", lane, job.function, each, max_retries=retries) for each in payloads]
