"""Storage for workflows, their definitions and exported files."""

from collections.abc import Collection
from datetime import datetime
from typing import Any, Protocol

from crawlbeat.application.ports import RecordCommands, RecordQueries
from crawlbeat.domain.accounts.scope import OwnerScope
from crawlbeat.domain.crawling.pages import Seller
from crawlbeat.domain.workflows.exports import ExportFile
from crawlbeat.domain.workflows.model import OwnedWorkflow, Workflow


class ExportQueries(RecordQueries[ExportFile], Protocol):
    def available(
        self, scope: OwnerScope, limit: int, before_id: int = 0, **equal: Any
    ) -> list[ExportFile]:
        """Lists complete, unexpired files, newest first. A filter that is None matches NULL."""

    def chunk(self, export_id: int, position: int) -> bytes | None: ...


class ExportCommands(RecordCommands[ExportFile], Protocol):
    def add_chunk(self, export_id: int, position: int, content: bytes) -> None: ...

    def prune(self, before: datetime) -> int:
        """Deletes one batch of the files that expired before then."""


class DefinitionQueries(Protocol):
    """Reads the workflow definitions and sellers that new runs need."""

    def workflow(self, definition_id: int) -> Workflow:
        """Returns a definition. Definitions never change, so each process caches them."""

    def documents(self, definition_ids: Collection[int]) -> dict[int, dict[str, Any]]: ...

    def preload(self, definition_ids: Collection[int]) -> None:
        """Loads several definitions into the cache with one query."""

    def current(self, workflow_ids: Collection[int]) -> dict[int, int]:
        """Returns each workflow's current definition id."""

    def sellers(self, ids: Collection[int]) -> dict[int, Seller]: ...


class WorkflowCommands(RecordCommands[OwnedWorkflow], Protocol):
    def define(self, workflow: Workflow) -> int:
        """Store a definition and give its id."""
