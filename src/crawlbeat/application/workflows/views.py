"""Workflows and exported files as the API and the commands show them."""

from typing import Any, TypedDict

from crawlbeat.domain.common.time import Time


class ExportView(TypedDict):
    id: str
    run_id: str | None
    seller_id: str | None
    seller: str | None
    what: str
    format: str
    filename: str
    rows: int
    size: int  # in bytes
    url: str  # a path on any instance
    created_at: Time
    expires_at: Time


class WorkflowView(TypedDict):
    id: str
    user_id: str
    name: str
    description: str
    steps: list[dict[str, Any]]
    needs_seller: bool
    created_at: Time
    updated_at: Time
