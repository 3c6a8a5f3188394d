"""Items are known by evidence instead of one key, and `new` is judged for each place."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from crawlbeat.adapters.sql import types
from crawlbeat.adapters.sql.migrations.helpers import (
    add_column,
    create_index,
    create_table,
    drop_column,
    has_column,
)
from crawlbeat.domain.common.url_keys import page_key

revision = "0002"
down_revision = "0001"

_BATCH = 1000
_MOST_PLACES = 200_000

_catalogues = sa.table(
    "crawlbeat_catalogues",
    *map(sa.column, ("id", "seller_id", "name", "baseline")),
    sa.column("observed_at", types.Moment),
    sa.column("places", types.Document),
)
_runs = sa.table(
    "schedule_history",
    *map(sa.column, ("id", "seller_id", "tasks_pruned")),
    sa.column("steps", types.Document),
)
_tasks = sa.table(
    "crawl_tasks",
    *map(sa.column, ("id", "run_id", "step", "kind", "status", "request_url")),
    sa.column("payload", types.Document),
    sa.column("result", types.Document),
)


def upgrade() -> None:
    # Older code would look for items under keys that no longer mean anything.
    op.execute("UPDATE crawlbeat_facts SET value = '0002' WHERE name = 'oldest_reader'")
    create_table(
        "crawlbeat_corrections",
        sa.Column("item_id", sa.BigInteger, nullable=False),
        sa.Column("seller_id", sa.BigInteger, nullable=False),
        sa.Column("field", sa.String(200), nullable=False),
        sa.Column("old", sa.Text),
        sa.Column("new", sa.Text),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("at", types.Moment, nullable=False),
    )
    create_index("idx_correction_item", "crawlbeat_corrections", ["item_id", "id"])
    create_index("idx_correction_seller", "crawlbeat_corrections", ["seller_id"])

    add_column("crawlbeat_items", sa.Column("shop_id", sa.Text))
    add_column("crawlbeat_items", sa.Column("evidence", types.Document))
    add_column("crawlbeat_items", sa.Column("missed_since", types.Moment))
    add_column("crawlbeat_items", _flag("may_be_new"))
    add_column("crawlbeat_items", _flag("is_superseded"))
    op.execute(
        "UPDATE crawlbeat_items SET is_superseded = true WHERE removed_at IS NOT NULL"
        " AND NOT EXISTS (SELECT 1 FROM crawlbeat_changes AS c"
        " WHERE c.item_id = crawlbeat_items.id AND c.kind = 'removed')"
    )
    drop_column("crawlbeat_items", "place")
    drop_column("crawlbeat_items", "home_key")

    add_column("crawlbeat_catalogues", sa.Column("places", types.Document))
    add_column("crawlbeat_catalogues", sa.Column("coverage", types.Document))
    add_column("crawlbeat_catalogues", _flag("has_stuck_validators"))
    for name in ("read_count", "unread_count"):
        count = sa.Column(name, sa.Integer, nullable=False, server_default="0")
        add_column("crawlbeat_catalogues", count)
    if has_column("crawlbeat_catalogues", "baseline"):
        _keep_places()
    drop_column("crawlbeat_catalogues", "baseline")
    drop_column("crawlbeat_catalogues", "blind_spots")


def _flag(name: str) -> sa.Column[bool]:
    return sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false())


def _keep_places() -> None:
    """The last crawl's tasks say which pages were known. They are pruned within a day."""
    bind = op.get_bind()
    wanted = sa.select(*_catalogues.c["id", "seller_id", "name", "baseline"])
    crawled = wanted.where(_catalogues.c.observed_at.is_not(None))
    for id_, seller_id, step, baseline in bind.execute(crawled).all():
        places = _places_of_last_crawl(seller_id, step)
        if places or baseline is not None:
            document = {"reader": 1, "is_summary": not places, "places": places}
            bind.execute(_catalogues.update().filter_by(id=id_).values(places=document))


def _places_of_last_crawl(seller_id: int, step: str) -> list[Any]:
    runs = sa.select(*_runs.c["id", "steps"]).filter_by(seller_id=seller_id, tasks_pruned=0)
    for run_id, steps in op.get_bind().execute(runs.order_by(_runs.c.id.desc()).limit(20)).all():
        state = steps.get(step, {})
        if state.get("status") in ("completed", "partial") and "began" in state["crawl"]:
            notes = state["crawl"]
            # After the page cap, nothing says which of a page's links were left out.
            return _places(run_id, step, None if notes.get("cut_short") else notes["began"])
    return []


def _places(run_id: int, step: str, began: float | None) -> list[Any]:
    """Rows of a page's key, when it was read, whether it is new, and how often it was dead."""
    places: dict[int, Any] = {}
    select = sa.select(*_tasks.c["id", "request_url", "payload", "result", "status"])
    select = select.filter_by(run_id=run_id, step=step, kind="page").order_by(_tasks.c.id)
    after = 0
    while rows := op.get_bind().execute(select.where(_tasks.c.id > after).limit(_BATCH)).all():
        after = rows[-1].id
        for _, url, payload, result, status in rows:
            visit = result if status == "SUCCESS" else {"outcome": "failed", "is_blank": True}
            has_content = not visit["is_blank"] or visit.get("listing")
            is_read = has_content and visit["outcome"] != "gone" and not payload.get("recheck")
            for each in filter(None, (url, visit.get("url"))):
                key = page_key(each, payload.get("body"))
                if is_read or key not in places:
                    dead = int(visit["outcome"] == "gone")
                    places[key] = (key, began if is_read else None, False, dead)
        if len(places) > _MOST_PLACES:
            return []
    return list(places.values())
