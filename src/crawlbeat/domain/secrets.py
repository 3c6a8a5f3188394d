"""A user's named secret."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import TypedDict

from crawlbeat.domain.keys import new_uuid
from crawlbeat.domain.views import Time


@dataclass(slots=True)
class Secret:
    user_id: int
    name: str
    sealed: str
    updated_at: datetime
    uuid: str = field(default_factory=new_uuid)
    id: int = 0


class SecretView(TypedDict):
    name: str
    updated_at: Time
