"""Tasks and their outbox."""

from sqlalchemy import JSON, BigInteger, Index, Integer, String, Text

from crawlbeat.adapters.sql.core.tables import counter, optional, partial_index, required, table
from crawlbeat.adapters.sql.types import Document, Moment, Uuid

tasks = table(
    "crawl_tasks",
    required("crawl_task_id", Uuid, unique=True),
    optional("crawl_scheduler_id", BigInteger),
    optional("seller_id", BigInteger),
    required("request_url", Text),
    required("status", String(16)),
    counter("retry_count"),
    required("created_at", Moment),
    required("updated_at", Moment),
    optional("run_id", BigInteger),
    required("user_id", BigInteger),
    required("step", String(64)),
    required("kind", String(16)),
    required("lane", String(300)),
    required("turn", BigInteger),
    optional("dedupe_key", BigInteger),
    required("payload", Document),
    required("max_retries", Integer),
    counter("lost_leases"),
    optional("lease_token", String(36)),
    optional("lease_expires_at", Moment),
    optional("error_class", String(16)),
    optional("error", Text),
    optional("result", Document),
    Index("idx_scheduler_status", "crawl_scheduler_id", "status"),
    Index("idx_status_created_at", "status", "created_at"),
    Index("idx_task_run", "run_id", "id"),
    partial_index("idx_task_dedupe", "dedupe_key", where="dedupe_key IS NOT NULL"),
)

outbox = table(
    "crawl_task_outbox",
    required("crawl_task_outbox_id", Uuid, unique=True),
    required("crawl_task_id", BigInteger, unique=True),
    required("idempotency_key", String(100), unique=True),
    required("message_payload", JSON),
    required("status", String(16)),
    counter("retry_count"),
    required("created_at", Moment),
    optional("processed_at", Moment),
    optional("run_id", BigInteger),
    # The lane is set only while the row is PENDING, which keeps the queue's index small.
    optional("lane", String(300)),
    required("turn", BigInteger),
    optional("available_at", Moment),
    optional("error", Text),
    Index("idx_status_retry", "status", "retry_count"),
    partial_index("idx_outbox_queue", "lane", "turn", where="lane IS NOT NULL"),
)
