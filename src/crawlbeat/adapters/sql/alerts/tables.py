"""Channels, their rules, and incidents."""

from sqlalchemy import BigInteger, Boolean, Double, Index, String, Text, UniqueConstraint

from crawlbeat.adapters.sql.core.tables import optional, partial_index, required, table
from crawlbeat.adapters.sql.types import Document, Moment, Uuid

channels = table(
    "crawlbeat_channels",
    required("uuid", Uuid, unique=True),
    required("user_id", BigInteger),
    required("name", String(200)),
    required("description", Text),
    required("fingerprint", String(64)),
    required("sealed_url", Text),
    optional("sealed_signing_secret", Text),
    required("created_at", Moment),
    optional("last_success_at", Moment),
    optional("last_failure_at", Moment),
    optional("error", Text),
    UniqueConstraint("user_id", "name"),
)

rules = table(
    "crawlbeat_alert_rules",
    required("uuid", Uuid, unique=True),
    required("user_id", BigInteger),
    required("channel_id", BigInteger),
    optional("seller_id", BigInteger),
    required("on_changes", Boolean),
    required("on_broken", Boolean),
    required("kinds", Document),
    optional("min_drop_percent", Double),
    optional("price_below", Double),
    optional("digest_at", String(5)),
    required("timezone", String(64)),
    optional("next_digest_at", Moment),
    required("digested_id", BigInteger),
    required("created_at", Moment),
    Index("idx_rule_user", "user_id", "seller_id"),
    partial_index("idx_rule_digest", "next_digest_at", where="next_digest_at IS NOT NULL"),
)

incidents = table(
    "crawlbeat_troubles",
    required("uuid", Uuid, unique=True),
    required("user_id", BigInteger),
    required("seller_id", BigInteger),
    required("workflow_id", BigInteger),
    required("reason", Text),
    required("cause", BigInteger),
    required("is_broken", Boolean),
    required("told_broken", Boolean),
    optional("untold_since", Moment),
    optional("told_at", Moment),
    UniqueConstraint("seller_id", "workflow_id"),
    Index("idx_trouble_cause", "user_id", "cause"),
    partial_index("idx_trouble_untold", "untold_since", where="untold_since IS NOT NULL"),
)
