"""The `http` step: one request, with the same Idempotency-Key on every attempt."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from http.client import responses as status_phrases
from typing import Any

import orjson

from crawlbeat.application.engine.handler import Done, LeasedTask
from crawlbeat.application.workflows.steps import attempts
from crawlbeat.domain.common.web import WebRequest, WebResponse
from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure
from crawlbeat.domain.workflows import templates


@dataclass
class HttpStep:
    call: Callable[[WebRequest], Awaitable[WebResponse]]
    secrets_of: Callable[[int, set[str]], Mapping[str, str]]

    async def __call__(self, work: LeasedTask) -> Done:
        secrets: Mapping[str, str] = {}
        if names := templates.secret_names(work.step):
            secrets = await asyncio.to_thread(self.secrets_of, work.run.user_id, names)
        # A secret in a host name is lower-cased in errors, so hide that spelling too.
        hidden = {**secrets, **{f"{name}.": value.lower() for name, value in secrets.items()}}
        try:
            async with attempts.time_limit(work):
                response = await self.call(_request(work, secrets))
        except TaskFailure as failure:
            reason = templates.redact(failure.reason, hidden)
            raise TaskFailure(failure.kind, reason, failure.retry_after) from None
        if not 200 <= (status := response.status) < 300:
            kind = ErrorClass.BLOCKED if status in (401, 403) else ErrorClass.VALIDATION
            reason = f"HTTP {status} {status_phrases.get(status, '')}".rstrip()
            raise TaskFailure(kind, reason, None if work.step.retries is None else 0)
        return Done(output=_output(response, hidden))


def _request(work: LeasedTask, secrets: Mapping[str, str]) -> WebRequest:
    http, values = work.step.http, attempts.template_values(work) | {"secrets": secrets}
    assert http
    headers = {name: templates.render(v, values, "header") for name, v in http.headers.items()}
    own = {"Idempotency-Key": work.task.idempotency_key}
    body = None
    if http.json is not None:
        own["Content-Type"] = templates.JSON_TYPE
        body = orjson.dumps(templates.render_json(http.json, values)).decode()
    elif http.body is not None:
        own["Content-Type"] = templates.body_type(headers, http.body)
        body = templates.render_body(http.body, values, own["Content-Type"])
    given = {name.lower() for name in headers}
    headers |= {name: value for name, value in own.items() if name.lower() not in given}
    url = templates.render(http.url, values, "url")
    return WebRequest(url, http.method, headers, body, timeout=attempts.timeout_of(work))


def _output(response: WebResponse, secrets: Mapping[str, str]) -> Any:
    """The request has had its effect, so a body that cannot be kept is no failure."""
    if len(response.body) <= attempts.MAX_OUTPUT_BYTES:
        body: Any = response.body.decode(errors="replace")
        with suppress(ValueError):
            body = orjson.loads(body)
        with suppress(TaskFailure, RecursionError):
            body = _redacted(body, secrets)
            return attempts.checked_output({"status": response.status, "body": body})
    return {"status": response.status, "body": None}


def _redacted(value: Any, secrets: Mapping[str, str]) -> Any:
    text = templates.as_text(value)
    if (clean := templates.redact(text, secrets)) == text and not (secrets and "\\" in text):
        return value
    if isinstance(value, dict):
        return {_redacted(key, secrets): _redacted(value[key], secrets) for key in value}
    return [_redacted(child, secrets) for child in value] if isinstance(value, list) else clean
