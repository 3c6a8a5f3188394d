"""Users, tokens and secrets as the API and the commands show them."""

from typing import TypedDict

from crawlbeat.domain.common.time import Time


class SecretView(TypedDict):
    name: str
    updated_at: Time


class UserView(TypedDict):
    id: str
    email: str
    is_admin: bool
    is_active: bool
    has_password: bool
    created_at: Time


class TokenView(TypedDict):
    id: str
    user_id: str
    name: str
    scope: str
    created_at: Time
    expires_at: Time | None


class NewToken(TokenView):
    token: str  # shown this once
