from collections.abc import Iterable
from typing import Any

from crawlbeat.adapters.sql.core.mappers import columns_of, row_of
from crawlbeat.adapters.sql.core.session import Row
from crawlbeat.adapters.sql.runs.tables import runs
from crawlbeat.domain.common.codec import decode, encode
from crawlbeat.domain.execution.run import Run, RunOptions, StepState

RUN_COLUMNS = columns_of(Run, runs)


def run_from(row: Row) -> Run:
    run = Run(*row)
    run.options = decode(RunOptions, row.options)
    run.steps = {name: decode(StepState, state) for name, state in row.steps.items()}
    return run


def run_row(run: Run, names: Iterable[str]) -> dict[str, Any]:
    row = row_of(run, names)
    row["options"] = encode(run.options)
    row["steps"] = {name: encode(state) for name, state in run.steps.items()}
    return row
