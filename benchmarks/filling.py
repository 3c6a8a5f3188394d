"""Fills a migrated database by SQL, as a month of heavy use would have left it.

Row n of each table has the id n and the UUID `uuid(n)`. The oldest hundredth of everything is the
minor user's, and the rest the major user's. The last seller has a tenth of them.
"""

import time
from contextlib import closing
from datetime import UTC, datetime

import sqlalchemy as sa

from crawlbeat.adapters.files.workflows.document import workflow_from
from crawlbeat.adapters.sql.catalogue import tables
from crawlbeat.adapters.sql.catalogue.tables import sellers
from crawlbeat.adapters.sql.core.sequences import set_last_id
from crawlbeat.adapters.sql.runs.tables import runs
from crawlbeat.adapters.sql.schedules.tables import schedules
from crawlbeat.adapters.sql.schema import prepare
from crawlbeat.adapters.sql.service.tables import hosts
from crawlbeat.adapters.sql.store import SqlStore
from crawlbeat.adapters.sql.tasks.tables import outbox, tasks
from crawlbeat.application.accounts.users import first_admin
from crawlbeat.application.workflows.workflows import store_workflow
from crawlbeat.domain.accounts.users import User
from crawlbeat.domain.workflows.model import AUTOMATIC_CRAWL

ADMIN, MINOR, MAJOR = 1, 2, 3
DAY = 86_400
N = sa.literal_column("n", sa.BigInteger)

_NUMBERS = {
    "sqlite": "(WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < {})"
    " SELECT n FROM c) AS numbers",
    "postgresql": "generate_series(CAST(1 AS bigint), {}) AS n",
    "mysql": "(SELECT CAST(i AS SIGNED) AS n"
    " FROM JSON_TABLE(CONCAT('[0', REPEAT(',0', {} - 1), ']'), '$[*]'"
    " COLUMNS (i FOR ORDINALITY)) AS counted) AS numbers",
}
_TIMES = {
    "sqlite": lambda unix: sa.func.datetime(unix, "unixepoch", type_=sa.Text) + ".000000",
    "postgresql": sa.func.to_timestamp,
    "mysql": sa.func.from_unixtime,
}
_UUID, _FIRST = "00000000-0000-7000-8000-", 10**11
_CALL = {"name": "call", "steps": [{"name": "call", "http": {"url": "https://shop.example/"}}]}


def uuid(number):
    return f"{_UUID}{_FIRST + number}"


def text(prefix, number=N):
    return sa.literal(prefix) + sa.cast(number, sa.String)


def either(condition, value, otherwise):
    return sa.case((condition, value), else_=otherwise)


def fill(url, schedules=0, sellers=0, items=0, runs=0, age=0):
    """Each item has a change and each run a task. The newest are `age` seconds old."""
    with closing(SqlStore(url)) as store:
        prepare(store, migrate=True)
        store.write(_owners)
        filler = _Filler(store, sellers, age)
        filler.sellers()
        filler.schedules(schedules)
        filler.items(items, runs)
        filler.runs(runs)


def _owners(tx):
    """Workflows 1 and 2 are the minor and major users' crawls, and 3 and 4 their HTTP calls."""
    first_admin(tx)
    tx.users.add([User(f"{name}@example.com", False, tx.now) for name in ("minor", "major")])
    for workflow in (AUTOMATIC_CRAWL, workflow_from(_CALL)):
        for user_id in (MINOR, MAJOR):
            store_workflow(tx, user_id, workflow)


class _Filler:
    def __init__(self, store, sellers, age):
        self.store, self.kind = store, store.engine.dialect.name
        self.seller_count, self.minors = sellers, max(sellers // 100, 1)
        self.age, self.now = age, int(time.time()) - age
        self.long_ago = datetime.fromtimestamp(self.now - 29 * DAY, UTC)
        self.made = {"created_at": self.long_ago, "updated_at": self.long_ago}
        self.uuid = text(_UUID, N + _FIRST)
        if self.kind == "postgresql":
            self.uuid = sa.cast(self.uuid, sa.Uuid)

    def insert(self, table, count, /, **values):
        if not count:
            return
        values = {"id": N} | values | ({"uuid": self.uuid} if "uuid" in table.c else {})
        columns = [
            value if isinstance(value, sa.ColumnElement) else sa.literal(value, table.c[name].type)
            for name, value in values.items()
        ]
        select = sa.select(*columns).select_from(sa.text(_NUMBERS[self.kind].format(count)))
        with self.store.writing() as connection:
            connection.execute(table.insert().from_select(list(values), select))
            set_last_id(connection, self.store.dialect, table, count)
        # As the servers soon would by themselves. Nothing gathers statistics on SQLite.
        reaper = {"postgresql": "VACUUM ANALYZE", "mysql": "ANALYZE TABLE"}.get(self.kind)
        if reaper:
            with self.store.connect() as connection:
                connection.execution_options(isolation_level="AUTOCOMMIT")
                connection.exec_driver_sql(f"{reaper} {self.store.dialect.name(table)}")

    def time(self, seconds):
        return _TIMES[self.kind](seconds + self.now)

    def spread(self, count, seconds):
        return self.time((N - count) * seconds // max(count, 1))

    def owner(self, count):
        return either(count // 100 >= N, MINOR, MAJOR)

    def seller(self, count):
        majors = max(self.seller_count - self.minors, 1)
        return sa.case(
            (count // 100 >= N, N % self.minors + 1),
            (N % 10 == 0, self.seller_count),
            else_=N // 10 % majors + self.minors + 1,
        )

    def sellers(self):
        count = self.seller_count
        host = text("shop", (N + 9) // 10) + ".example"
        self.insert(
            sellers, count, user_id=either(self.minors >= N, MINOR, MAJOR),
            name=text("Seller "), url="https://" + host + text("/"), host=host, vars={},
            **self.made,
        )  # fmt: skip
        self.insert(hosts, count // 10, name=text("shop") + ".example")
        self.insert(
            tables.catalogues, count, seller_id=N, name="products", item_count=100,
            page_count=100, observed_at=self.long_ago,
        )  # fmt: skip

    def schedules(self, count):
        """One for each seller, and HTTP calls for the rest. None is due within the hour."""
        is_minor, crawls = self.minors >= N, self.seller_count >= N
        due = self.time(self.age + 3600 + N % 80_000)
        self.insert(
            schedules, count, user_id=either(is_minor, MINOR, MAJOR),
            workflow_id=either(is_minor, 1, 2) + either(crawls, 0, 2),
            seller_id=either(crawls, N, None), job_id=text("job-"), name=text("Schedule "),
            trigger_type="interval", interval={"days": 1}, timezone="UTC",
            anchor_at=due, next_run_at=due,
            coalesce=True, max_instances=1, overlap="skip", is_active=True, **self.made,
        )  # fmt: skip

    def items(self, count, runs):
        shared = {
            "seller_id": self.seller(count), "user_id": self.owner(count), "sku": text("SKU-"),
            "name": text("Stoneware mug, number "), "price": "12.50", "currency": "EUR",
            "url": text("https://shop.example/products/"),
        }  # fmt: skip
        self.insert(
            tables.items, count, catalogue_id=self.seller(count), key=N, digest=N,
            availability=either(N % 20 == 1, "out_of_stock", "in_stock"), extra={}, sources={},
            listed=False, is_stale=False, first_seen_at=self.long_ago, seen_at=self.long_ago,
            **shared,
        )  # fmt: skip
        self.insert(
            tables.changes, count, item_id=N, run_id=(N - 1) * runs // max(count, 1) + 1,
            kind="price", old="13.00", new="12.50", at=self.spread(count, 28 * DAY), **shared,
        )  # fmt: skip

    def runs(self, count):
        """One in a hundred failed. All are within a day, before which tasks are pruned."""
        at, has_failed = self.spread(count, DAY - 3600), N % 100 == 1
        seller, owner = self.seller(count), self.owner(count)
        step = {"products": {"status": "completed", "counts": {"done": 1}}}
        self.insert(
            runs, count, schedule_id=seller, seller_id=seller, user_id=owner,
            workflow_id=owner - 1, definition_id=owner - 1, run_key=text("", N + _FIRST),
            scheduled_for=at, triggered_at=at, started_at=at, finished_at=at, origin="schedule",
            options={}, status=either(has_failed, "failed", "completed"), steps=step,
            duration_ms=900, task_count=1, covers=1,
        )  # fmt: skip
        self.insert(
            tasks, count, crawl_task_id=self.uuid, run_id=N, crawl_scheduler_id=seller,
            seller_id=seller, user_id=owner, request_url=text("https://shop.example/products/"),
            status=either(has_failed, "FAILED", "SUCCESS"), created_at=at, updated_at=at,
            step="products", kind="page", lane="host:shop.example", turn=N, dedupe_key=N,
            payload={}, max_retries=3,
        )  # fmt: skip
        recent = count // 24  # the outbox keeps an hour's
        sent = self.spread(recent, 1800)
        self.insert(
            outbox, recent, crawl_task_outbox_id=self.uuid, idempotency_key=text("key-"),
            crawl_task_id=N + count - recent, run_id=N + count - recent, message_payload={},
            status="COMPLETED", created_at=sent, processed_at=sent, turn=N,
        )  # fmt: skip
