"""Routes for signing in, users and tokens."""

from typing import Annotated, TypedDict

from fastapi import APIRouter, Form, Request, Response

from crawlbeat.application.accounts import sign_in, tokens, users
from crawlbeat.application.accounts.views import NewToken, TokenView, UserView
from crawlbeat.application.pagination import DEFAULT_LIMIT, ResultPage
from crawlbeat.domain.accounts.users import Scope
from crawlbeat.entrypoints.api.dependencies import (
    Body,
    Caller,
    Cursor,
    Limit,
    address_of,
    examples,
    services_of,
)

router = APIRouter(tags=["accounts"])


class AccessToken(TypedDict):
    access_token: str
    token_type: str
    expires_in: int


class NewUser(Body):
    model_config = examples({"email": "analyst@example.com"})

    email: str
    password: str | None = None
    is_admin: bool = False


class NewPassword(Body):
    """Whoever has a password and is no admin must give it."""

    password: str
    current_password: str | None = None


class TokenRequest(Body):
    """Without `days` it lasts until it is revoked. Only admins may name another user."""

    model_config = examples({"name": "nightly export", "days": 90})

    name: str = "token"
    scope: Scope = "full"
    days: int | None = None
    user_id: str | None = None


@router.post("/auth/token", name="sign_in", max_body_size=16 * 1024)
def sign_in_with_password(
    request: Request,
    response: Response,
    username: Annotated[str, Form(description="The e-mail address.")],
    password: Annotated[str, Form()],
) -> AccessToken:
    """The OAuth2 password form. Gives a short-lived token."""
    services = services_of(request)
    store = services.store
    user = sign_in.sign_in(store, services.passwords, username, password, address_of(request))
    response.headers["Cache-Control"] = "no-store"
    return {
        "access_token": store.read(tokens.access_token, user, services.signer),
        "token_type": "bearer",
        "expires_in": tokens.ACCESS_LIFE.seconds,
    }


@router.post("/users", status_code=201)
async def create_user(caller: Caller, body: NewUser) -> UserView:
    return await caller.call(sign_in.create_user, caller.services.passwords, **body.model_dump())


@router.get("/users")
async def list_users(
    caller: Caller, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None
) -> ResultPage[UserView]:
    return await caller.read(users.list_users, limit, cursor)


@router.get("/users/{id}")
async def read_user(caller: Caller, id: str) -> UserView:
    """By id, by e-mail address, or `me`."""
    return await caller.read(users.read_user, id)


@router.put("/users/{id}/password", status_code=204)
async def set_password(caller: Caller, id: str, body: NewPassword, request: Request) -> None:
    """Ends the user's sessions and short-lived tokens."""
    given = (body.password, body.current_password, address_of(request))
    await caller.call(sign_in.change_password, caller.services.passwords, id, *given)


@router.post("/users/{id}/disable")
async def disable_user(caller: Caller, id: str) -> UserView:
    """Ends all their tokens and pauses their schedules."""
    return await caller.write(users.disable_user, id)


@router.post("/users/{id}/enable")
async def enable_user(caller: Caller, id: str) -> UserView:
    return await caller.write(users.enable_user, id)


@router.post("/tokens", status_code=201)
async def create_token(caller: Caller, body: TokenRequest, response: Response) -> NewToken:
    """A long-lived token for scripts. It is shown this once."""
    response.headers["Cache-Control"] = "no-store"
    wanted = (body.name, body.scope, body.days, body.user_id)
    return await caller.write(tokens.create_token, caller.services.signer, *wanted)


@router.get("/tokens")
async def list_tokens(
    caller: Caller, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None
) -> ResultPage[TokenView]:
    return await caller.read(tokens.list_tokens, limit, cursor)


@router.delete("/tokens/{id}", status_code=204)
async def revoke_token(caller: Caller, id: str) -> None:
    await caller.write(tokens.revoke_token, id)
