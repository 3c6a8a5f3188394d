"""The schedules table."""

from sqlalchemy import BigInteger, Boolean, Index, Integer, String, Text, and_, true

from crawlbeat.adapters.sql.core.tables import counter, optional, partial_index, required, table
from crawlbeat.adapters.sql.types import Document, Moment, Uuid

schedules = table(
    "schedules",
    required("uuid", Uuid, unique=True),
    required("workflow_id", BigInteger),
    required("user_id", BigInteger),
    optional("creator_id", BigInteger),
    required("job_id", String(200), unique=True),
    required("name", String(200)),
    optional("description", Text),
    optional("seller_id", BigInteger),
    required("trigger_type", String(16)),
    required("timezone", String(64)),
    optional("cron_expression", String(200)),
    optional("interval", Document),
    optional("anchor_at", Moment),
    optional("run_date", Moment),
    required("coalesce", Boolean),
    required("max_instances", Integer),
    optional("misfire_grace_time", Integer),
    required("overlap", String(16)),
    counter("jitter_seconds"),
    optional("start_at", Moment),
    optional("end_at", Moment),
    optional("max_runs", Integer),
    optional("excluded_dates", Document),
    optional("run_timeout_seconds", Integer),
    optional("pause_after_failures", Integer),
    optional("job", Document),
    required("is_active", Boolean),
    optional("paused_reason", Text),
    optional("error", Text),
    optional("next_run_at", Moment),
    optional("last_run_at", Moment),
    optional("last_due_at", Moment),
    counter("run_count", BigInteger),
    counter("fired_count", BigInteger),
    counter("running_count"),
    counter("waiting_count"),
    counter("total_runs", BigInteger),
    counter("successful_runs", BigInteger),
    counter("failed_runs", BigInteger),
    counter("total_duration_ms", BigInteger),
    optional("last_status", String(16)),
    counter("failures_in_a_row"),
    counter("skips_in_a_row"),
    required("created_at", Moment),
    required("updated_at", Moment),
    optional("deleted_at", Moment),
    partial_index(
        "idx_schedule_active_next_run", "is_active", "next_run_at", where="deleted_at IS NULL"
    ),
    partial_index(
        "idx_schedule_workflow_active", "workflow_id", "is_active", where="deleted_at IS NULL"
    ),
    Index("idx_schedule_user", "user_id", "id"),
    partial_index("idx_schedule_seller", "seller_id", where="seller_id IS NOT NULL"),
)


IS_LIVE = schedules.c.deleted_at.is_(None)
IS_PLANNED = and_(schedules.c.is_active == true(), IS_LIVE)
