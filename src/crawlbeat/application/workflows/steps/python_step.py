"""The `python` step: a call of a function that the operator registered."""

from collections.abc import Mapping
from copy import deepcopy

from crawlbeat.application.engine.handler import Done, LeasedTask
from crawlbeat.application.workflows.steps import attempts
from crawlbeat.application.workflows.steps.calling import JobContext, call_function
from crawlbeat.application.workflows.steps.functions import Function
from crawlbeat.domain.workflows.templates import render_json


async def call_step(functions: Mapping[str, Function], work: LeasedTask) -> Done:
    task, run, python = work.task, work.run, work.step.python
    assert python
    # A copy, since parallel steps share the run and a function may change what it is given.
    values = deepcopy(attempts.template_values(work))
    context = JobContext(
        task.step,
        run.uuid,
        run.scheduled_for,
        task.idempotency_key,
        task.retry_count + task.lost_leases + 1,
        run.seller,
        {name: step["output"] for name, step in values["steps"].items()},
    )
    async with attempts.time_limit(work):
        result = await call_function(
            functions[python.function],
            render_json(python.args, values),
            render_json(python.kwargs, values),
            context,
            retries_any_error=work.step.retries is not None,
        )
    return Done(output=attempts.checked_output(result))
