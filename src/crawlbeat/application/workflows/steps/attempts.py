"""What the kinds of step share: their templates' values, their time limits and their outputs."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import orjson

from crawlbeat.application.engine.handler import LeasedTask
from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure
from crawlbeat.domain.execution.run import Status, StepState
from crawlbeat.domain.workflows.templates import seller_values

DEFAULT_TIMEOUTS = {"http": 30.0, "python": 600.0, "export": 3600.0}
# Outputs live in the run's row, which is written whenever one of its tasks ends.
MAX_OUTPUT_BYTES = 64 * 1024


def timeout_of(work: LeasedTask) -> float:
    return work.step.timeout or DEFAULT_TIMEOUTS[work.step.kind]


@asynccontextmanager
async def time_limit(work: LeasedTask) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(timeout_of(work)):
            yield
    except TimeoutError:
        raise TaskFailure(ErrorClass.TIMEOUT, f"timed out after {timeout_of(work):g} s") from None


def earlier_steps(work: LeasedTask) -> dict[str, StepState]:
    names = work.workflow.upstream(work.step)
    return {s.name: work.run.steps[s.name] for s in work.workflow.steps if s.name in names}


def template_values(work: LeasedTask) -> dict[str, Any]:
    run, earlier = work.run, earlier_steps(work)
    statuses = {state.status for state in earlier.values()}
    so_far = next((s for s in (Status.FAILED, Status.PARTIAL) if s in statuses), Status.COMPLETED)
    return {
        "seller": seller_values(run.seller) if run.seller else {},
        "run": {"id": run.uuid, "scheduled_for": run.scheduled_for, "status": so_far.value},
        "workflow": {"name": work.workflow.name},
        "steps": {
            name: {"output": state.output, "status": state.status, "error": state.error}
            for name, state in earlier.items()
        },
    }


def checked_output(value: Any) -> Any:
    """The value as later steps will read it."""
    try:
        encoded = orjson.dumps(value, option=orjson.OPT_NON_STR_KEYS)
    except TypeError as error:
        raise TaskFailure(ErrorClass.VALIDATION, f"its output is not JSON: {error}") from None
    if len(encoded) > MAX_OUTPUT_BYTES:
        reason = f"its output has {len(encoded):,} bytes of JSON; the limit is {MAX_OUTPUT_BYTES:,}"
        raise TaskFailure(ErrorClass.VALIDATION, reason)
    return orjson.loads(encoded)
