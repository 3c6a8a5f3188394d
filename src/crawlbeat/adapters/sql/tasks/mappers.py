from typing import Any

from crawlbeat.adapters.sql.core.mappers import columns_of
from crawlbeat.adapters.sql.core.session import Row
from crawlbeat.adapters.sql.tasks.tables import outbox, tasks
from crawlbeat.domain.execution.task import OutboxMessage, Task

TASK_COLUMNS = columns_of(
    Task, tasks, schedule_id="crawl_scheduler_id", uuid="crawl_task_id", priority="turn"
)
OUTBOX_COLUMNS = columns_of(
    OutboxMessage,
    outbox,
    uuid="crawl_task_outbox_id",
    task_id="crawl_task_id",
    payload="message_payload",
)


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
        "turn": task.priority,
        "dedupe_key": task.dedupe_key,
        "payload": task.payload,
        "max_retries": task.max_retries,
    }


def message_from(row: Row) -> OutboxMessage:
    return OutboxMessage(*row)
