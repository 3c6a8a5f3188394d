"""Routes for workflows."""

from typing import Any

import orjson
from fastapi import APIRouter, Request
from starlette.concurrency import run_in_threadpool

from crawlbeat.adapters.files.workflows.document import parse_workflow, workflow_from
from crawlbeat.application.pagination import DEFAULT_LIMIT, ResultPage
from crawlbeat.application.runs.views import RunView
from crawlbeat.application.workflows import workflows
from crawlbeat.application.workflows.views import WorkflowView
from crawlbeat.domain.workflows.model import Workflow
from crawlbeat.entrypoints.api.dependencies import Body, Caller, Cursor, Limit, examples

router = APIRouter(prefix="/workflows", tags=["workflows"])

_EDITABLE = ("name", "description", "steps")
_READ_ONLY = WorkflowView.__annotations__.keys() - _EDITABLE
_MAX_JSON_BYTES = 256 * 1024


def _takes_document(required: list[str]) -> dict[str, Any]:
    schema = {
        "type": "object",
        "required": required,
        "properties": {
            "name": {"type": "string"},
            "description": {"type": "string"},
            "steps": {"type": "array", "items": {"type": "object"}},
        },
    }
    example = {"name": "crawl", "steps": [{"name": "products", "crawl": {}}]}
    content = {"application/json": {"schema": schema, "example": example}}
    description = "A workflow file, as JSON or as YAML."
    return {"requestBody": {"required": True, "description": description, "content": content}}


class RunRequest(Body):
    model_config = examples({"seller_id": "Acme"})

    seller_id: str | None = None


@router.post("", status_code=201, openapi_extra=_takes_document(["name", "steps"]))
async def create_workflow(caller: Caller, request: Request) -> WorkflowView:
    await caller.user()
    workflow = await run_in_threadpool(_workflow, await request.body(), {})
    return await caller.write(workflows.create_workflow, workflow, caller.services.known_functions)


@router.get("")
async def list_workflows(
    caller: Caller, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None
) -> ResultPage[WorkflowView]:
    return await caller.read(workflows.list_workflows, limit, cursor)


@router.get("/{id}")
async def read_workflow(caller: Caller, id: str) -> WorkflowView:
    return await caller.read(workflows.read_workflow, id)


@router.put("/{id}", openapi_extra=_takes_document([]))
async def update_workflow(caller: Caller, id: str, request: Request) -> WorkflowView:
    """In JSON, fields that are left out stay as they are. Runs under way keep their version."""
    known = caller.services.known_functions
    while True:  # checking a large workflow is slow, so it is done between transactions
        seen: Any = await caller.read(workflows.read_workflow, id)
        id, kept = seen["id"], {name: seen[name] for name in _EDITABLE if seen[name]}
        workflow = await run_in_threadpool(_workflow, await request.body(), kept)
        if saved := await caller.write(workflows.update_if_unchanged, seen, workflow, known):
            return saved


@router.delete("/{id}", status_code=204)
async def delete_workflow(caller: Caller, id: str) -> None:
    """Refused while it has schedules."""
    await caller.write(workflows.delete_workflow, id)


@router.post("/{id}/run", status_code=201)
async def run_workflow(caller: Caller, id: str, body: RunRequest | None = None) -> RunView:
    return await caller.write(workflows.run_workflow, id, body.seller_id if body else None)


def _workflow(body: bytes, kept: dict[str, Any]) -> Workflow:
    try:
        sent = orjson.loads(body) if len(body) <= _MAX_JSON_BYTES else None
    except orjson.JSONDecodeError:
        sent = None
    if isinstance(sent, dict) and (sent.keys() & _READ_ONLY or kept.keys() - sent.keys()):
        return workflow_from(kept | {k: v for k, v in sent.items() if k not in _READ_ONLY})
    return parse_workflow(body)  # this parser gives line numbers in its errors
