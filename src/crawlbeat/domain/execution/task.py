"""A task, its outbox message, and the rules for trying it again."""

import random
from dataclasses import dataclass, field, fields
from datetime import datetime
from enum import StrEnum
from operator import attrgetter
from typing import Any

from crawlbeat.domain.common.codec import Stored
from crawlbeat.domain.common.ids import new_uuid

MAX_RETRIES = 3
MAX_LOST_LEASES = 10
MAX_BACKOFF_SECONDS = 3600


class TaskStatus(StrEnum):
    WAITING = "WAITING"
    PUBLISHED = "PUBLISHED"
    RUNNING = "RUNNING"
    SUCCESS = "SUCCESS"
    FAILED = "FAILED"
    RETRY = "RETRY"
    TIMEOUT = "TIMEOUT"
    CANCELLED = "CANCELLED"


QUEUED = (TaskStatus.WAITING, TaskStatus.RETRY, TaskStatus.TIMEOUT)
CLAIMABLE = (*QUEUED, TaskStatus.PUBLISHED)
UNFINISHED = (*CLAIMABLE, TaskStatus.RUNNING)


class OutboxStatus(StrEnum):
    PENDING = "PENDING"
    COMPLETED = "COMPLETED"
    FAILED = "FAILED"


# A lane is a queue with a limit of its own, so that no lane can hold up another.
HOST_LANE = "host:"  # the pages of one host; worked by one process at a time
JOB_LANE = "job:"  # one function of the Python library; never sent to a broker
STEP_LANE = "step:"  # one registered function


@dataclass(slots=True)
class Task:
    kind: str  # chooses the handler
    lane: str
    request_url: str
    payload: Stored = field(default_factory=dict)  # a dataclass that its handler decodes
    dedupe_key: int | None = None  # unique within the run
    max_retries: int = MAX_RETRIES
    # The rest is filled in as the task joins its run. An alert's delivery has no run.
    run_id: int | None = None
    step: str = ""
    user_id: int = 0
    schedule_id: int | None = None
    seller_id: int | None = None
    priority: int = 0  # the lowest in a lane goes first
    status: str = TaskStatus.WAITING
    retry_count: int = 0
    lost_leases: int = 0
    lease_token: str | None = None
    error_class: str | None = None
    error: str | None = None
    result: Any = None
    uuid: str = field(default_factory=new_uuid)
    id: int = 0

    def copy(self) -> Task:
        return Task(*_fields_of(self))  # several times as fast as dataclasses.replace

    @property
    def idempotency_key(self) -> str:
        return self.uuid

    @property
    def runs_at_most_once(self) -> bool:
        # Only these act on the outside; fetching or exporting again is harmless.
        return self.max_retries == 0 and self.kind in ("job", "python", "http")

    def delay_after_lost_lease(self) -> float:
        """Random delays split up a batch that keeps crashing, so that only the culprit fails."""
        return random.uniform(0, 20 * (self.lost_leases - 4)) if self.lost_leases > 4 else 0.0


_fields_of = attrgetter(*(each.name for each in fields(Task)))


@dataclass(slots=True)
class OutboxMessage:
    id: int
    uuid: str
    task_id: int
    idempotency_key: str
    payload: dict[str, Any]
    status: str
    retry_count: int
    created_at: datetime
    processed_at: datetime | None


def backoff(retry: int, first_delay: float) -> float:
    """Seconds to wait before the given retry (from 1): doubling, with a quarter of jitter."""
    delay = min(first_delay * 2.0 ** min(retry - 1, 32), MAX_BACKOFF_SECONDS)
    return delay * random.uniform(0.75, 1.25)
