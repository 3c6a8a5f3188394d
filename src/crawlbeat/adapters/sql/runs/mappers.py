from crawlbeat.adapters.sql.core.mappers import columns_of
from crawlbeat.adapters.sql.core.session import Row
from crawlbeat.adapters.sql.runs.tables import runs
from crawlbeat.domain.execution.run import Run, StepState

RUN_COLUMNS = columns_of(Run, runs)


def run_from(row: Row) -> Run:
    run = Run(*row)
    run.steps = {name: StepState(**state) for name, state in row.steps.items()}
    return run
