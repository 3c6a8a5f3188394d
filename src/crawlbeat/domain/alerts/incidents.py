"""Decides when a seller's crawl counts as broken, and tracks what its owner has been told."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from crawlbeat.domain.alerts.messages import MOST_LINES, brief
from crawlbeat.domain.common.ids import key_of, new_uuid
from crawlbeat.domain.execution.run import Run, Status
from crawlbeat.domain.scheduling.schedule import Schedule

TOO_MANY_SKIPS = 3

# Matches URLs and numbers other than HTTP statuses, which vary between failures of one cause.
_PARTICULARS = re.compile(r"\S+[.:]\w\S*|(?<!HTTP )\b\d[\d,]*")


@dataclass(slots=True)
class Incident:
    """The health of one seller under one workflow.

    An alert is due while `is_broken` differs from `told_broken`.
    """

    user_id: int
    seller_id: int
    workflow_id: int
    reason: str = ""
    cause: int = 0  # a hash of the reason without its URLs and numbers
    is_broken: bool = False
    told_broken: bool = False
    # When the alert became due. It waits a while, to be sent together with others of its cause.
    untold_since: datetime | None = None
    told_at: datetime | None = None
    uuid: str = field(default_factory=new_uuid)
    id: int = 0

    def observe(self, reason: str | None, now: datetime) -> None:
        """Records a run's outcome; no reason means success.

        A failure that ends before its alert is sent is never reported.
        """
        self.is_broken = reason is not None
        if reason and not self.told_broken:
            self.reason, self.cause = reason, key_of(_PARTICULARS.sub("", reason))
        self.untold_since = (
            (self.untold_since or now) if self.is_broken != self.told_broken else None
        )

    def mark_told(self, now: datetime) -> None:
        self.told_broken, self.told_at, self.untold_since = self.is_broken, now, None


def why_broken(run: Run, schedule: Schedule | None) -> str | None:
    """Only scheduled runs count, since whoever starts a run by hand sees how it ends."""
    if schedule is None or schedule.deleted_at:
        return None
    if run.status == Status.FAILED:
        return run.error or "the run failed"
    if run.status == Status.MISSED and not schedule.running_count:  # nothing catches up
        return f"it missed its time: {run.error}"
    if run.status == Status.SKIPPED and keeps_skipping(schedule):
        return f"it was skipped again and again: {run.error}"
    return None


def keeps_skipping(schedule: Schedule | None) -> bool:
    return bool(schedule and schedule.is_active and schedule.skips_in_a_row >= TOO_MANY_SKIPS)


def notice(reasons: Mapping[str, str], is_broken: bool) -> tuple[str, str]:
    """A title and a body, from the reasons by the sellers' names."""
    if len(reasons) == 1:
        title = f"{brief(min(reasons))}: the crawl {'is broken' if is_broken else 'works again'}"
    else:
        state = "are broken" if is_broken else "work again"
        title = f"The crawls of {len(reasons):,} sellers {state}"
    lines = [
        f"• {brief(name)}: {'' if is_broken else 'works again. Before: '}{brief(reason, 400)}"
        for name, reason in sorted(reasons.items())[:MOST_LINES]
    ]
    if len(reasons) > MOST_LINES:
        lines.append(f"… and {len(reasons) - MOST_LINES:,} more")
    if is_broken:
        lines += ["", "Changes may go unnoticed meanwhile. You will hear when it works again."]
    return title, "\n".join(lines)
