"""Between rows and domain objects. Each `*_COLUMNS` is the order that its mapper reads."""

from collections.abc import Iterable
from dataclasses import fields
from typing import Any

import sqlalchemy as sa

from crawlbeat.adapters.sql.codecs import baseline_document, baseline_from
from crawlbeat.adapters.sql.session import Row
from crawlbeat.adapters.sql.tables import catalogue, engine
from crawlbeat.domain.catalogue.coverage import coverage_from
from crawlbeat.domain.catalogue.item import Catalogue, Evidence, Home, Item
from crawlbeat.domain.hosts import Host
from crawlbeat.domain.runs import Run, StepState
from crawlbeat.domain.schedules import Schedule
from crawlbeat.domain.stored import from_stored
from crawlbeat.domain.tasks import OutboxMessage, Task


def columns_of(kind: Any, table: sa.Table, **renamed: str) -> list[sa.Column[Any]]:
    """The table's columns in the order of a dataclass's fields."""
    return [table.c[renamed.get(field.name, field.name)] for field in fields(kind)]


def row_of(entity: object, names: Iterable[str]) -> dict[str, Any]:
    return {name: getattr(entity, name) for name in names}


def names_of(table: sa.Table) -> list[str]:
    return [str(column.name) for column in table.c if column.name != "id"]


SCHEDULE_COLUMNS = columns_of(Schedule, engine.schedules)
RUN_COLUMNS = columns_of(Run, engine.runs)
HOST_COLUMNS = columns_of(Host, engine.hosts)
CATALOGUE_COLUMNS = columns_of(Catalogue, catalogue.catalogues)
TASK_COLUMNS = columns_of(
    Task, engine.tasks, schedule_id="crawl_scheduler_id", uuid="crawl_task_id"
)
OUTBOX_COLUMNS = columns_of(
    OutboxMessage,
    engine.outbox,
    uuid="crawl_task_outbox_id",
    task_id="crawl_task_id",
    payload="message_payload",
)

ITEM_FIELD_COLUMNS = ("sku", "name", "price", "currency", "availability", "url")
_ITEM_STATE = [field.name for field in fields(Item) if field.name not in ("fields", "id")]
ITEM_COLUMNS = [
    *columns_of(Item, catalogue.items, fields="extra"),
    *catalogue.items.c[ITEM_FIELD_COLUMNS],
]


def schedule_from(row: Row) -> Schedule:
    return Schedule(*row)


def run_from(row: Row) -> Run:
    run = Run(*row)
    run.steps = {name: StepState(**state) for name, state in row.steps.items()}
    return run


def task_from(row: Row) -> Task:
    return Task(*row)


def task_row(task: Task) -> dict[str, Any]:
    return {
        "crawl_task_id": task.uuid,
        "crawl_scheduler_id": task.schedule_id,
        "seller_id": task.seller_id,
        "request_url": task.request_url,
        "status": task.status,
        "run_id": task.run_id,
        "user_id": task.user_id,
        "step": task.step,
        "kind": task.kind,
        "lane": task.lane,
        "turn": task.turn,
        "dedupe_key": task.dedupe_key,
        "payload": task.payload,
        "max_retries": task.max_retries,
    }


def message_from(row: Row) -> OutboxMessage:
    return OutboxMessage(*row)


def catalogue_from(row: Row) -> Catalogue:
    found = Catalogue(*row)
    found.places, found.coverage = baseline_from(row.places), coverage_from(row.coverage)
    return found


def catalogue_row(saved: Catalogue) -> dict[str, Any]:
    row = row_of(saved, ["id", *names_of(catalogue.catalogues)])
    return row | {"places": baseline_document(saved.places)}


def item_from(row: Row) -> Item:
    split = len(row) - len(ITEM_FIELD_COLUMNS)
    item = Item(*row[:split])
    read = zip(ITEM_FIELD_COLUMNS, row[split:], strict=True)
    item.fields = {name: value for name, value in read if value is not None} | item.fields
    item.home = from_stored(Home, row.home or {})
    item.evidence = from_stored(Evidence, row.evidence or {})
    return item


def item_row(item: Item) -> dict[str, Any]:
    extra = dict(item.fields)
    row = row_of(item, _ITEM_STATE) | {name: extra.pop(name, None) for name in ITEM_FIELD_COLUMNS}
    return row | {"extra": extra}
