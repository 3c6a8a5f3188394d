"""Users, their credentials and their named secrets."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from crawlbeat.domain.common.errors import Invalid
from crawlbeat.domain.common.ids import new_uuid
from crawlbeat.domain.common.text import checked_text

FIRST_ADMIN = "admin@crawlbeat.local"
SHORTEST_PASSWORD, LONGEST_PASSWORD = 8, 1024

Scope = Literal["full", "metrics"]

_EMAIL = re.compile(r"[^@\s<>,;]+@[^@\s<>,;]+")


@dataclass(slots=True)
class User:
    email: str
    is_admin: bool
    created_at: datetime
    is_active: bool = True
    password_hash: str | None = field(default=None, repr=False)
    # Short-lived tokens are not stored. They carry this number, so raising it revokes them.
    token_epoch: int = 0
    uuid: str = field(default_factory=new_uuid)
    id: int = 0


@dataclass(slots=True)
class Credential:
    """A record of a signed token, so that it can be revoked. The token itself is never stored."""

    user_id: int
    kind: str  # token, session or link
    name: str
    scope: Scope
    created_at: datetime
    expires_at: datetime | None
    uuid: str = field(default_factory=new_uuid)
    id: int = 0


def checked_email(text: str) -> str:
    email = checked_text(text.lower(), "email", 254)
    if not _EMAIL.fullmatch(email):
        raise Invalid("write it like name@example.com", field="email")
    return email


def checked_password(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise Invalid(
            f"a password has {SHORTEST_PASSWORD} to {LONGEST_PASSWORD:,} characters",
            field="password",
        )
    return password


@dataclass(slots=True)
class Secret:
    user_id: int
    name: str
    sealed: str
    updated_at: datetime
    uuid: str = field(default_factory=new_uuid)
    id: int = 0
