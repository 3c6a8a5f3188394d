"""Reads workflows, their cached definitions and exported files."""

from collections.abc import Collection
from typing import Any

import sqlalchemy as sa

from crawlbeat.adapters.files.workflows.document import load_stored
from crawlbeat.adapters.sql.catalogue.tables import sellers
from crawlbeat.adapters.sql.core.filters import in_scope
from crawlbeat.adapters.sql.core.records import SqlRecordQueries
from crawlbeat.adapters.sql.core.session import Adapter, Session, among
from crawlbeat.adapters.sql.workflows.tables import definitions, exports, workflows
from crawlbeat.adapters.sql.workflows.tables import export_chunks as chunks
from crawlbeat.domain.accounts.scope import OwnerScope
from crawlbeat.domain.crawling.pages import Seller
from crawlbeat.domain.workflows.exports import ExportFile
from crawlbeat.domain.workflows.model import OwnedWorkflow, Workflow

_CURRENT = sa.select(workflows.c.id, workflows.c.definition_id).where(among(workflows.c.id))
_SELLERS = sa.select(*sellers.c["id", "name", "url", "vars"]).where(among(sellers.c.id))
_MAX_CACHED = 2000


class SqlDefinitionQueries(Adapter):
    def __init__(self, sql: Session, cache: dict[int, Workflow]) -> None:
        super().__init__(sql)
        self._cache = cache

    def workflow(self, definition_id: int) -> Workflow:
        workflow = self._cache.get(definition_id)
        if workflow is None:
            select = sa.select(definitions.c.document).filter_by(id=definition_id)
            if len(self._cache) >= _MAX_CACHED:
                self._cache.clear()
            workflow = self._cache[definition_id] = load_stored(self.sql.scalar(select))
        return workflow

    def documents(self, definition_ids: Collection[int]) -> dict[int, dict[str, Any]]:
        select = definitions.select().where(definitions.c.id.in_(definition_ids))
        return {row.id: row.document for row in self.sql.all(select)}

    def preload(self, definition_ids: Collection[int]) -> None:
        if missing := [id_ for id_ in definition_ids if id_ not in self._cache]:
            if len(self._cache) >= _MAX_CACHED:
                self._cache.clear()
                missing = list(definition_ids)
            rows = self.sql.all(definitions.select().where(definitions.c.id.in_(missing)))
            self._cache.update((row.id, load_stored(row.document)) for row in rows)

    def stop_sharing(self) -> None:
        """Stops using the shared cache, because SQLite reuses a new id after a rollback."""
        self._cache = {}

    def current(self, workflow_ids: Collection[int]) -> dict[int, int]:
        return {row.id: row.definition_id for row in self.sql.all(_CURRENT, ids=list(workflow_ids))}

    def sellers(self, ids: Collection[int]) -> dict[int, Seller]:
        rows = self.sql.all(_SELLERS, ids=list(ids)) if ids else ()
        return {row.id: Seller(row.name, row.url, row.vars) for row in rows}


class SqlExportQueries(SqlRecordQueries[ExportFile]):
    table, record = exports, ExportFile

    def available(
        self, scope: OwnerScope, limit: int, before_id: int = 0, **equal: Any
    ) -> list[ExportFile]:
        select = self._select().filter_by(is_complete=True, **equal)
        select = select.where(exports.c.expires_at > self.sql.now)
        select = select.where(*in_scope(scope, exports.c.user_id))
        if before_id:
            select = select.where(exports.c.id < before_id)
        return self._all(select.order_by(None).order_by(exports.c.id.desc()).limit(limit))

    def chunk(self, export_id: int, position: int) -> bytes | None:
        select = sa.select(chunks.c.content).filter_by(export_id=export_id, position=position)
        content: bytes | None = self.sql.scalar(select)
        return content


class SqlWorkflowQueries(SqlRecordQueries[OwnedWorkflow]):
    table, record = workflows, OwnedWorkflow
