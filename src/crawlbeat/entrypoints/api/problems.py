"""Turns every error into RFC 9457 problem details."""

import json
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any, NotRequired, TypedDict

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from crawlbeat.adapters.files.sellers.reader import BadRows
from crawlbeat.application.accounts.sign_in import WINDOW
from crawlbeat.domain.common import errors
from crawlbeat.domain.workflows.validation.mistakes import InvalidWorkflow
from crawlbeat.entrypoints.api.dependencies import PREFIX

MEDIA_TYPE = "application/problem+json"
SCHEMA_REF = "#/components/schemas/{model}"

_STATUSES: dict[type[Exception], int] = {
    errors.Unauthenticated: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.Invalid: 422,
    errors.Throttled: 429,
    errors.Unavailable: 503,
}
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": str(WINDOW.seconds)},
    503: {"Retry-After": "5"},
}
_MAX_LISTED = 100


class Fault(TypedDict):
    message: str
    field: NotRequired[str]
    line: NotRequired[int]


class Problem(TypedDict):
    type: str
    title: str
    status: int
    code: str
    detail: str
    field: NotRequired[str]
    errors: NotRequired[list[Fault]]


RESPONSES: dict[int | str, dict[str, Any]] = {
    status: {
        "description": description,
        "content": {MEDIA_TYPE: {"schema": {"$ref": SCHEMA_REF.format(model="Problem")}}},
    }
    for status, description in {
        400: "The body cannot be read.",
        401: "No valid token.",
        403: "Not yours.",
        404: "Unknown.",
        409: "Not possible in the present state.",
        413: "The body is too large.",
        422: "Invalid.",
        429: "Too many failed sign-ins.",
        503: "The database cannot be used right now.",
    }.items()
}


def install(app: FastAPI) -> None:
    for kind in (errors.CrawlbeatError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, _answer)


def too_large_as_problem(app: ASGIApp) -> ASGIApp:
    """Rewrites Starlette's plain-text 413 response, which bypasses the exception handlers."""

    async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
        replaced = False

        async def sending(message: Message) -> None:
            nonlocal replaced
            if message.get("status") == 413 and scope["path"].startswith(PREFIX):
                replaced = True
                await _problem(413, "TOO_LARGE", "the body is too large")(scope, receive, send)
            elif not replaced:
                await send(message)

        await app(scope, receive, sending)

    return wrapped


def status_of(error: errors.CrawlbeatError) -> int:
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)


async def _answer(request: Request, error: Exception) -> Response:
    if isinstance(error, errors.Unavailable):
        # A driver's message can name hosts and accounts.
        return _problem(503, error.code, "the service cannot be used right now; try again")
    if isinstance(error, errors.CrawlbeatError):
        return _problem(status_of(error), error.code, str(error), error.field, _faults(error))
    if isinstance(error, RequestValidationError):
        faults = [_fault(each) for each in error.errors()[:_MAX_LISTED]]
        detail = "; ".join(f"{each['field']}: {each['message']}" for each in faults[:5])
        return _problem(422, errors.Invalid.code, detail, faults[0]["field"], faults)
    if isinstance(error, HTTPException):
        code = HTTPStatus(error.status_code).name
        return _problem(error.status_code, code, error.detail, headers=error.headers)
    return _problem(500, "INTERNAL_ERROR", "something went wrong; the server's log says what")


def _faults(error: errors.CrawlbeatError) -> list[Fault]:
    if isinstance(error, BadRows):
        return [{"message": message, "line": line} for line, message in error.problems]
    faults: list[Fault] = []
    for line, path, message in error.problems if isinstance(error, InvalidWorkflow) else ():
        faults.append({"message": message, "field": path})
        if line:
            faults[-1]["line"] = line
    return faults


def _fault(error: Mapping[str, Any]) -> Fault:
    where, *path = error["loc"]
    if error["type"] == "json_invalid":
        return {"field": where, "message": f"this is not JSON: {error['ctx']['error']}"}
    field = "".join(f"[{key}]" if isinstance(key, int) else f".{key[:80]}" for key in path)
    return {"field": field.removeprefix(".") or where, "message": error["msg"]}


def _problem(
    status: int,
    code: str,
    detail: str,
    field: str | None = None,
    faults: list[Fault] | None = None,
    headers: Mapping[str, str] | None = None,
) -> Response:
    title = HTTPStatus(status).phrase
    problem = Problem(type="about:blank", title=title, status=status, code=code, detail=detail)
    if field:
        problem["field"] = field
    if faults:
        problem["errors"] = faults
    # json.dumps escapes to ASCII, which matters when a message quotes a lone surrogate.
    return Response(json.dumps(problem), status, headers or _HEADERS.get(status), MEDIA_TYPE)
