"""The rules for sending tasks through a broker: how many at a time, and when to send one again."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from crawlbeat.domain.execution.task import STEP_LANE

# The roles that a process lists in its heartbeat, beside the Python functions that it can run.
RELAYS = "broker:relay"  # only while it reaches the broker
CONSUMES = "broker:worker"
SERVES_RUN = "run:"  # and the id of the one run that it works on, without the broker

COMMON_QUEUE = ""
MAX_REFUSALS = 3
_LONGEST_WAIT_IN_LEASES = 10
_PATIENCE_WITH_A_LONG_QUEUE = 10


def queue_of(lane: str) -> str:
    """A Python step has a queue of its own, which only the workers that have it read."""
    return lane if lane.startswith(STEP_LANE) else COMMON_QUEUE


@dataclass(frozen=True, slots=True)
class PublishedTask:
    """A task as the relay last read it. If its row differs later, a worker has claimed it."""

    task_id: int
    lane: str
    run_id: int | None
    status: str
    updated_at: datetime  # once it is PUBLISHED, when it was first sent
    expected_by: datetime | None

    def next_expected_by(self, now: datetime, lease: timedelta) -> datetime:
        """When to send it again. The time between copies doubles, up to a limit."""
        return now + min(max(lease, now - self.updated_at), lease * _LONGEST_WAIT_IN_LEASES)

    def is_long_overdue(self, now: datetime) -> bool:
        """Whether it counts as lost even though its queue has never been seen empty."""
        assert self.expected_by
        waited = self.expected_by - self.updated_at
        return now > self.expected_by + waited * _PATIENCE_WITH_A_LONG_QUEUE


@dataclass(slots=True)
class Load:
    """A lane's tasks that have left the outbox and have not ended."""

    published: int = 0
    running: int = 0
    since: datetime | None = None  # the latest claim or first sending among them

    @property
    def total(self) -> int:
        return self.published + self.running
