"""The handlers and listeners that features register with the engine."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass

from crawlbeat.application.engine.handler import Handler, Pacer
from crawlbeat.domain.execution.run import Run
from crawlbeat.domain.execution.task import JOB_LANE, STEP_LANE, Task
from crawlbeat.domain.workflows.model import Step


@dataclass
class HandlerRegistry:
    handlers: Mapping[str, Handler]  # by the kind of task
    window_of: Callable[[str], int]  # how many of a lane's tasks to hold; 0 leaves it to others
    functions: Callable[[], list[str]] = list  # the lanes of the Python functions it can run
    pacer: Pacer | None = None
    closers: Sequence[Callable[[], Awaitable[None]]] = ()
    pool_of: Callable[[str], str] = str  # lanes of one pool share their window


def first_tasks(run: Run, step: Step) -> list[Task]:
    """One task, but for a library job that was given many calls, which has one for each."""
    retries = step.max_retries
    if job := run.options.get("job"):
        function = job["function"]
        retries = retries if job.get("retries") is None else job["retries"]
        return [
            Task("job", JOB_LANE + function, function, call, max_retries=retries)
            for call in job.pop("calls", None) or [{}]  # the tasks keep them, not the run
        ]
    if step.python:
        function = step.python.function
        return [Task("python", STEP_LANE + function, function, max_retries=retries)]
    if step.http:
        # A lane a user, so that one user's slow endpoints hold up nobody else's.
        return [Task("http", f"http:{run.user_id}", step.http.url[:8000], max_retries=retries)]
    if step.crawl:
        return [Task("open", "open", _subject(run))]
    return [Task(step.kind, step.kind, _subject(run), max_retries=retries)]


def compare_task(run: Run) -> Task:
    return Task("compare", "compare", _subject(run))


def _subject(run: Run) -> str:
    return run.seller.url if run.seller else ""
