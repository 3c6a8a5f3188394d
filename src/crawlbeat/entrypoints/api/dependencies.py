"""What routes share: the authenticated caller, paging parameters and the base request body."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Concatenate

from fastapi import Depends, Query, Request
from fastapi.security import OAuth2PasswordBearer
from pydantic import BaseModel, ConfigDict, field_validator, model_validator
from starlette.concurrency import run_in_threadpool

from crawlbeat.application.accounts.ports import Passwords, Signer
from crawlbeat.application.accounts.tokens import authenticate
from crawlbeat.application.pagination import MAX_LIMIT
from crawlbeat.application.unit_of_work import Store, Transaction
from crawlbeat.domain.accounts.users import User
from crawlbeat.domain.common.errors import Unauthenticated
from crawlbeat.settings import Settings

PREFIX = "/api/v1"

Limit = Annotated[int, Query(ge=1, le=MAX_LIMIT)]
Cursor = Annotated[
    str | None,
    Query(description="The `next_cursor` of the page before. Even an empty page may have one."),
]

_BEARER = OAuth2PasswordBearer(f"{PREFIX}/auth/token", scheme_name="bearer", auto_error=False)


@dataclass(frozen=True, slots=True)
class Services:
    store: Store
    settings: Settings
    signer: Signer
    passwords: Passwords
    known_functions: Collection[str]
    is_alive: Callable[[], bool]


@dataclass(frozen=True, slots=True)
class Bearer:
    """Calls use cases as the token's user.

    It checks the token inside the use case's own transaction, which saves a thread switch.
    """

    services: Services
    token: str

    async def read[**P, T](
        self,
        work: Callable[Concatenate[Transaction, User, P], T],
        /,
        *args: P.args,
        **named: P.kwargs,
    ) -> T:
        return await run_in_threadpool(self.services.store.read, self._as_user(work, args, named))

    async def write[**P, T](
        self,
        work: Callable[Concatenate[Transaction, User, P], T],
        /,
        *args: P.args,
        **named: P.kwargs,
    ) -> T:
        return await run_in_threadpool(self.services.store.write, self._as_user(work, args, named))

    async def call[**P, T](
        self, work: Callable[Concatenate[Store, User, P], T], /, *args: P.args, **named: P.kwargs
    ) -> T:
        """Calls a use case that opens its own transactions."""
        user = await self.user()
        return await run_in_threadpool(lambda: work(self.services.store, user, *args, **named))

    async def user(self) -> User:
        return await self.read(lambda tx, user: user)

    def _as_user[T](
        self, work: Callable[..., T], args: Any, named: Any
    ) -> Callable[[Transaction], T]:
        signer = self.services.signer
        return lambda tx: work(tx, authenticate(tx, signer, self.token), *args, **named)


class Body(BaseModel):
    """Rejects unknown fields. It ignores read-only ones, so a client can send a response back."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)
    shown: ClassVar[Collection[str]] = ()

    @model_validator(mode="before")
    @classmethod
    def _without_read_only(cls, sent: Any) -> Any:
        if not isinstance(sent, dict):
            return sent
        return {k: v for k, v in sent.items() if k in cls.model_fields or k not in cls.shown}

    @field_validator("*", mode="before")
    @classmethod
    def _whole(cls, value: Any) -> Any:
        """Accepts 60.0 as an integer, because JSON does not tell it from 60."""
        return int(value) if isinstance(value, float) and value.is_integer() else value

    def sent(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True)


def examples(*bodies: Any) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": list(bodies)})


def services_of(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


def address_of(request: Request) -> str:
    return request.client.host if request.client else ""


async def _bearer(request: Request, token: Annotated[str | None, Depends(_BEARER)]) -> Bearer:
    services = services_of(request)
    if not token or not services.signer.claims(token):
        raise Unauthenticated("send a valid token, as in Authorization: Bearer TOKEN")
    return Bearer(services, token)


Caller = Annotated[Bearer, Depends(_bearer)]
