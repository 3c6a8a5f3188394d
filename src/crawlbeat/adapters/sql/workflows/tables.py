"""Workflows, their frozen definitions, and exported files."""

from sqlalchemy import BigInteger, Boolean, Index, Integer, String, UniqueConstraint

from crawlbeat.adapters.sql.core.tables import optional, required, table
from crawlbeat.adapters.sql.types import Bytes, Document, Moment, Uuid

exports = table(
    "crawlbeat_exports",
    required("uuid", Uuid, unique=True),
    required("user_id", BigInteger),
    required("run_id", BigInteger),
    optional("seller_id", BigInteger),
    required("what", String(16)),
    required("format", String(16)),
    required("created_at", Moment),
    required("expires_at", Moment),
    required("is_complete", Boolean),
    required("row_count", BigInteger),
    required("size", BigInteger),
    required("chunk_count", Integer),
    Index("idx_export_user", "user_id", "id"),
    Index("idx_export_expiry", "expires_at"),
)

export_chunks = table(
    "crawlbeat_export_chunks",
    required("export_id", BigInteger),
    required("position", Integer),
    required("content", Bytes),
    UniqueConstraint("export_id", "position"),
)


# A definition is immutable. An edit adds a row, so running runs keep the old one.
definitions = table("crawlbeat_definitions", required("document", Document))

workflows = table(
    "crawlbeat_workflows",
    required("uuid", Uuid, unique=True),
    required("user_id", BigInteger),
    required("name", String(200)),
    required("definition_id", BigInteger),
    required("created_at", Moment),
    required("updated_at", Moment),
    UniqueConstraint("user_id", "name"),
)
