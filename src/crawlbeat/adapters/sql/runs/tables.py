"""The runs table."""

from sqlalchemy import BigInteger, Index, String, Text, UniqueConstraint, text

from crawlbeat.adapters.sql.core.tables import counter, optional, partial_index, required, table
from crawlbeat.adapters.sql.types import Document, Moment, Uuid

runs = table(
    "schedule_history",
    required("uuid", Uuid, unique=True),
    optional("schedule_id", BigInteger),
    required("run_key", String(64)),
    required("scheduled_for", Moment),
    required("triggered_at", Moment),
    required("origin", String(16)),
    required("user_id", BigInteger),
    required("workflow_id", BigInteger),
    required("definition_id", BigInteger),
    optional("seller_id", BigInteger),
    required("options", Document),
    required("status", String(16)),
    required("steps", Document),
    optional("started_at", Moment),
    optional("finished_at", Moment),
    optional("deadline_at", Moment),
    optional("duration_ms", BigInteger),
    optional("error", Text),
    counter("task_count"),
    required("covers", BigInteger),
    optional("covers_until", Moment),
    counter("tasks_pruned"),
    counter("reported_id", BigInteger),
    UniqueConstraint("schedule_id", "run_key", "scheduled_for"),
    Index("idx_schedule_history_recent", "schedule_id", text("triggered_at DESC")),
    Index("idx_schedule_history_status", "status", "id"),
    Index("idx_schedule_history_user", "user_id", "id"),
    partial_index("idx_schedule_history_seller", "seller_id", "id", where="seller_id IS NOT NULL"),
    partial_index("idx_schedule_history_deadline", "deadline_at", where="deadline_at IS NOT NULL"),
    partial_index(
        "idx_schedule_history_ended", "tasks_pruned", "finished_at", where="finished_at IS NOT NULL"
    ),
)
