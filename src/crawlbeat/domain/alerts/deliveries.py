"""The payload of an alert's task."""

from dataclasses import dataclass, field
from typing import Any

from crawlbeat.domain.alerts.channels import Criteria


@dataclass(frozen=True, slots=True)
class MessageText:
    event: str
    title: str
    body: str
    data: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class ChangeSource:
    """With neither id, the changes of all the owner's sellers count."""

    seller_id: int | None = None
    run_id: int | None = None


@dataclass(frozen=True, slots=True)
class ChangeRange:
    """The changes in a range of ids that pass any of the criteria."""

    after: int
    last: int
    criteria: list[Criteria]
    of: ChangeSource


@dataclass(frozen=True, slots=True)
class Delivery:
    """Holds a finished message, or else the changes from which its first attempt composes one."""

    channel: int  # its id
    message: MessageText | None = None
    changes: ChangeRange | None = None
    digest: bool = False
    title: str = ""  # replaces the composed one
    body: str = ""  # likewise
    footer: str = ""
    data: dict[str, Any] = field(default_factory=dict)
