"""A running process, as its heartbeat shows it to the others."""

from dataclasses import dataclass
from datetime import datetime, timedelta

HEARTBEAT = timedelta(seconds=2)
# A process that was silent for longer was down, asleep or cut off, not merely busy.
SILENCE = timedelta(seconds=15)
# A stored time that lies further ahead than this shows that the clock was set back.
# A transaction that waited for a lock sees a smaller gap, and a smaller step is just waited out.
SET_BACK = timedelta(seconds=60)


@dataclass(slots=True)
class Instance:
    name: str
    roles: list[str]
    functions: list[str]  # the lanes of the Python functions that it can run
    up_since: datetime
    seen_at: datetime

    def beat(self, now: datetime) -> None:
        if not self.was_watching(now):
            self.up_since = now
        self.seen_at = now

    def was_watching(self, now: datetime) -> bool:
        return -HEARTBEAT <= now - self.seen_at <= SILENCE
