"""Writes workflows, their definitions and exported files."""

from datetime import datetime
from typing import Any

import sqlalchemy as sa

from crawlbeat.adapters.files.workflows.document import document_of
from crawlbeat.adapters.sql.core.records import SqlRecordCommands
from crawlbeat.adapters.sql.core.session import Session
from crawlbeat.adapters.sql.workflows.queries import SqlDefinitionQueries
from crawlbeat.adapters.sql.workflows.tables import definitions, exports, workflows
from crawlbeat.adapters.sql.workflows.tables import export_chunks as chunks
from crawlbeat.domain.workflows.exports import ExportFile
from crawlbeat.domain.workflows.model import OwnedWorkflow, Workflow

_CHUNKS_PER_BATCH = 40


class SqlExportCommands(SqlRecordCommands[ExportFile]):
    table, record = exports, ExportFile

    def add_chunk(self, export_id: int, position: int, content: bytes) -> None:
        self.sql.run(chunks.insert(), export_id=export_id, position=position, content=content)

    def prune(self, before: datetime) -> int:
        expired = sa.select(exports.c.id).where(exports.c.expires_at < before)
        if not (ids := self.sql.column(expired.limit(_CHUNKS_PER_BATCH))):
            return 0
        theirs = sa.select(chunks.c.id).where(chunks.c.export_id.in_(ids))
        if chunk_ids := self.sql.column(theirs.limit(_CHUNKS_PER_BATCH)):
            return self.sql.run(chunks.delete().where(chunks.c.id.in_(chunk_ids)))
        return self.sql.run(exports.delete().where(exports.c.id.in_(ids)))


class SqlWorkflowCommands(SqlRecordCommands[OwnedWorkflow]):
    table, record = workflows, OwnedWorkflow

    def __init__(self, sql: Session, queries: SqlDefinitionQueries) -> None:
        super().__init__(sql)
        self._queries = queries

    def define(self, workflow: Workflow) -> int:
        insert = definitions.insert().values(document=document_of(workflow))
        self._queries.stop_sharing()
        key: Any = self.sql.connection.execute(insert).inserted_primary_key
        return int(key[0])
