"""Routes for secrets."""

from fastapi import APIRouter

from crawlbeat.application.accounts import secrets
from crawlbeat.application.accounts.views import SecretView
from crawlbeat.application.pagination import DEFAULT_LIMIT, ResultPage
from crawlbeat.bootstrap import vault
from crawlbeat.entrypoints.api.dependencies import Body, Caller, Cursor, Limit

router = APIRouter(prefix="/secrets", tags=["secrets"])


class SecretValue(Body):
    value: str


@router.put("/{name}")
async def set_secret(caller: Caller, name: str, body: SecretValue) -> SecretView:
    """Workflows use it as `{secrets.NAME}`. No response ever holds its value."""
    return await caller.write(secrets.set_secret, vault(caller.services.settings), name, body.value)


@router.get("")
async def list_secrets(
    caller: Caller, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None
) -> ResultPage[SecretView]:
    return await caller.read(secrets.list_secrets, limit, cursor)


@router.delete("/{name}", status_code=204)
async def delete_secret(caller: Caller, name: str) -> None:
    await caller.write(secrets.delete_secret, name)
