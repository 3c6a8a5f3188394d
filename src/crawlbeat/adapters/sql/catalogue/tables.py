"""Sellers, their catalogues, items and history, and the page cache."""

from sqlalchemy import BigInteger, Boolean, Index, String, Text, UniqueConstraint

from crawlbeat.adapters.sql.core.tables import counter, flag, optional, required, table
from crawlbeat.adapters.sql.types import Document, Moment, Uuid

catalogues = table(
    "crawlbeat_catalogues",
    required("seller_id", BigInteger),
    required("name", String(64)),
    optional("places", Document),
    optional("coverage", Document),
    flag("has_stuck_validators"),
    optional("comparing_run_id", BigInteger),
    optional("observed_at", Moment),
    counter("item_count"),
    counter("page_count"),
    counter("read_count"),
    counter("unread_count"),
    UniqueConstraint("seller_id", "name"),
)

items = table(
    "crawlbeat_items",
    required("uuid", Uuid, unique=True),
    required("catalogue_id", BigInteger),
    required("seller_id", BigInteger),
    required("user_id", BigInteger),
    required("key", BigInteger),
    optional("shop_id", Text),
    optional("sku", Text),
    optional("name", Text),
    optional("price", String(64)),
    optional("currency", String(3)),
    optional("availability", String(16)),
    required("url", Text),
    required("extra", Document),
    required("sources", Document),
    required("digest", BigInteger),
    optional("home", Document),
    optional("evidence", Document),
    required("listed", Boolean),
    counter("misses"),
    optional("missed_run_id", BigInteger),
    optional("missed_since", Moment),
    required("is_stale", Boolean),
    flag("may_be_new"),
    required("first_seen_at", Moment),
    required("seen_at", Moment),
    optional("removed_at", Moment),
    flag("is_superseded"),
    UniqueConstraint("catalogue_id", "key"),
    Index("idx_item_seller", "seller_id", "id"),
    Index("idx_item_user", "user_id", "id"),
)

changes = table(
    "crawlbeat_changes",
    required("uuid", Uuid, unique=True),
    required("item_id", BigInteger),
    required("seller_id", BigInteger),
    required("user_id", BigInteger),
    required("run_id", BigInteger),
    required("kind", String(16)),
    optional("field", String(200)),
    optional("old", Text),
    optional("new", Text),
    required("at", Moment),
    # These columns copy the item as it was at the time of the change.
    optional("sku", Text),
    optional("name", Text),
    optional("price", String(64)),
    optional("currency", String(3)),
    required("url", Text),
    Index("idx_change_item", "item_id", "id"),
    Index("idx_change_seller", "seller_id", "id"),
    Index("idx_change_user", "user_id", "id"),
    Index("idx_change_run", "run_id", "id"),
    Index("idx_change_at", "at"),
)

corrections = table(
    "crawlbeat_corrections",
    required("item_id", BigInteger),
    required("seller_id", BigInteger),
    required("field", String(200)),
    optional("old", Text),
    optional("new", Text),
    required("reason", Text),
    required("at", Moment),
    Index("idx_correction_item", "item_id", "id"),
    Index("idx_correction_seller", "seller_id"),
)

pages = table(
    "crawlbeat_pages",
    required("key", BigInteger, unique=True),
    required("catalogue_id", BigInteger),
    required("version", BigInteger),
    optional("etag", Text),
    optional("last_modified", Text),
    required("reading", Document),
    required("fetched_at", Moment),
    Index("idx_page_catalogue", "catalogue_id", "fetched_at"),
)


sellers = table(
    "crawlbeat_sellers",
    required("uuid", Uuid, unique=True),
    required("user_id", BigInteger),
    required("name", String(200)),
    required("url", Text),
    required("host", String(300)),
    required("vars", Document),
    required("created_at", Moment),
    required("updated_at", Moment),
    UniqueConstraint("user_id", "name"),
    Index("idx_seller_host", "host"),
    Index("idx_seller_user", "user_id", "id"),
)
