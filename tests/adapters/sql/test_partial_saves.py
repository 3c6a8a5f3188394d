"""Saving part of a row must not lose a field silently.

When a dataclass gains a field, either save it or add it to that case's `fixed` fields.
"""

from collections.abc import Callable
from dataclasses import MISSING, fields
from typing import NamedTuple
from unittest.mock import Mock

import pytest

from crawlbeat.adapters.sql.catalogue.commands import SqlCatalogueCommands
from crawlbeat.adapters.sql.catalogue.mappers import CATALOGUE_COLUMNS, ITEM_COLUMNS
from crawlbeat.adapters.sql.runs.commands import SqlRunCommands
from crawlbeat.adapters.sql.runs.mappers import RUN_COLUMNS
from crawlbeat.adapters.sql.schedules.commands import SqlScheduleCommands
from crawlbeat.adapters.sql.schedules.mappers import SCHEDULE_COLUMNS
from crawlbeat.adapters.sql.service.commands import SqlHostCommands
from crawlbeat.adapters.sql.service.tables import HOST_COLUMNS
from crawlbeat.adapters.sql.tasks.commands import SqlTaskCommands
from crawlbeat.adapters.sql.tasks.mappers import TASK_COLUMNS
from crawlbeat.domain.catalogue.item import Catalogue, Item
from crawlbeat.domain.execution.hosts import Host
from crawlbeat.domain.execution.run import Run
from crawlbeat.domain.execution.task import Task
from crawlbeat.domain.scheduling.schedule import Schedule


class Case(NamedTuple):
    kind: type
    columns: list  # in the order of the dataclass's fields
    save: Callable
    fixed: str = ""  # the fields that this save's callers never change


CASES = {
    "run": Case(
        Run,
        RUN_COLUMNS,
        lambda sql, run: SqlRunCommands(sql).save([run]),
        "uuid user_id workflow_id definition_id schedule_id seller_id run_key origin "
        "scheduled_for triggered_at covers covers_until",
    ),
    "task": Case(
        Task,
        TASK_COLUMNS,
        lambda sql, task: SqlTaskCommands(sql).save([task]),
        "uuid kind lane request_url payload dedupe_key max_retries run_id step user_id "
        "schedule_id seller_id priority",
    ),
    "schedule's progress": Case(
        Schedule,
        SCHEDULE_COLUMNS,
        lambda sql, schedule: SqlScheduleCommands(sql).save_progress([schedule]),
        "uuid workflow_id user_id creator_id seller_id job_id job name description trigger_type "
        "timezone cron_expression interval anchor_at run_date coalesce max_instances "
        "misfire_grace_time overlap jitter_seconds start_at end_at max_runs excluded_dates "
        "run_timeout_seconds pause_after_failures created_at updated_at deleted_at",
    ),
    "schedule": Case(
        Schedule, SCHEDULE_COLUMNS, lambda sql, each: SqlScheduleCommands(sql).save([each])
    ),
    "host": Case(Host, HOST_COLUMNS, lambda sql, host: SqlHostCommands(sql).save([host])),
    "catalogue": Case(
        Catalogue, CATALOGUE_COLUMNS, lambda sql, each: SqlCatalogueCommands(sql).save(each)
    ),
    "item": Case(
        Item, ITEM_COLUMNS, lambda sql, item: SqlCatalogueCommands(sql).save_items([item])
    ),
}


def stored(kind):
    """An instance with an id. Its values do not matter, because no SQL is run."""
    required = [f.name for f in fields(kind) if f.default is f.default_factory is MISSING]
    return kind(**{name: {} for name in required} | {"id": 1})


@pytest.mark.parametrize("name", CASES)
def test_every_field_is_saved_or_declared_fixed(name):
    kind, columns, save, fixed = CASES[name]
    sql = Mock(**{"insert_for_ids.return_value": []})
    save(sql, stored(kind))
    _, (row,) = sql.update.call_args.args

    pairs = zip(fields(kind), columns, strict=False)
    saved = {field.name for field, column in pairs if column.name in row}
    assert {field.name for field in fields(kind)} - saved == set(fixed.split())
