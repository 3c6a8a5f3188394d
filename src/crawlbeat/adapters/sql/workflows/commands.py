from collections.abc import Collection
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from crawlbeat.adapters.files.workflows.document import document_of
from crawlbeat.adapters.sql.core.records import SqlRecords, given
from crawlbeat.adapters.sql.core.session import Session
from crawlbeat.adapters.sql.workflows.queries import SqlDefinitionQueries
from crawlbeat.adapters.sql.workflows.tables import definitions, exports, workflows
from crawlbeat.adapters.sql.workflows.tables import export_chunks as chunks
from crawlbeat.domain.workflows.exports import ExportFile
from crawlbeat.domain.workflows.model import OwnedWorkflow, Workflow

_CHUNKS_A_BATCH = 40


class SqlExports(SqlRecords[ExportFile]):
    table, record = exports, ExportFile

    def available(self, limit: int, before_id: int = 0, **equal: Any) -> list[ExportFile]:
        select = self._select().filter_by(is_complete=True, **given(equal))
        select = select.where(exports.c.expires_at > self.sql.now)
        if before_id:
            select = select.where(exports.c.id < before_id)
        return self._all(select.order_by(None).order_by(exports.c.id.desc()).limit(limit))

    def add_chunk(self, export_id: int, position: int, content: bytes) -> None:
        self.sql.run(chunks.insert(), export_id=export_id, position=position, content=content)

    def chunk(self, export_id: int, position: int) -> bytes | None:
        select = sa.select(chunks.c.content).filter_by(export_id=export_id, position=position)
        content: bytes | None = self.sql.scalar(select)
        return content

    def prune(self, before: datetime) -> int:
        expired = sa.select(exports.c.id).where(exports.c.expires_at < before)
        if not (ids := self.sql.column(expired.limit(_CHUNKS_A_BATCH))):
            return 0
        theirs = sa.select(chunks.c.id).where(chunks.c.export_id.in_(ids))
        if chunk_ids := self.sql.column(theirs.limit(_CHUNKS_A_BATCH)):
            return self.sql.run(chunks.delete().where(chunks.c.id.in_(chunk_ids)))
        return self.sql.run(exports.delete().where(exports.c.id.in_(ids)))


class SqlWorkflows(SqlRecords[OwnedWorkflow]):
    table, record = workflows, OwnedWorkflow

    def __init__(self, sql: Session, queries: SqlDefinitionQueries) -> None:
        super().__init__(sql)
        self._queries = queries

    def define(self, workflow: Workflow) -> int:
        insert = definitions.insert().values(document=document_of(workflow))
        self._queries.stop_sharing()
        key: Any = self.sql.connection.execute(insert).inserted_primary_key
        return int(key[0])

    def documents(self, definition_ids: Collection[int]) -> dict[int, dict[str, Any]]:
        select = definitions.select().where(definitions.c.id.in_(definition_ids))
        return {row.id: row.document for row in self.sql.all(select)}
