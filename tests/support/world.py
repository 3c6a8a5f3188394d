"""Rows put straight into a store, and an engine on it, for tests of the engine itself."""

import time
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta

import sqlalchemy as sa

from crawlbeat.adapters.files.workflows.document import document_of, workflow_from
from crawlbeat.adapters.sql.metadata import metadata
from crawlbeat.application.engine.claiming import WorkerId, claim
from crawlbeat.application.engine.completion import complete_tasks
from crawlbeat.application.engine.handler import Done
from crawlbeat.application.runs import control
from crawlbeat.bootstrap import build_engine
from crawlbeat.domain.common.ids import new_uuid
from crawlbeat.domain.common.urls import host_of
from crawlbeat.domain.execution.run import OPEN, RunOptions
from crawlbeat.domain.scheduling.schedule import Schedule
from crawlbeat.settings import Settings

CRAWL = [{"name": "products", "crawl": {}, "retry_delay": 0.01}]
CALL = [{"name": "call", "python": {"function": "work"}}]
WORKER = WorkerId("any-test", timedelta(seconds=30))


def eventually(check, seconds=120):
    """The first true value of `check`."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.01)
    return value


class World:
    def __init__(self, store):
        self.store = store
        self.user = self.insert(
            "users", email=f"{new_uuid()}@example.local", is_admin=True, is_active=True
        )

    def table(self, name):
        return metadata.tables.get(name, metadata.tables.get(f"crawlbeat_{name}"))

    def insert(self, table, /, **values):
        table = self.table(table)
        now = self.store.read(lambda tx: tx.now)
        usual = {"uuid": new_uuid(), "created_at": now, "updated_at": now}
        values = {name: value for name, value in usual.items() if name in table.c} | values
        with self.store.writing() as connection:
            return connection.execute(table.insert(), values).inserted_primary_key[0]

    def rows(self, table, /, **where):
        table = self.table(table)
        with self.store.connect() as connection:
            return connection.execute(sa.select(table).filter_by(**where).order_by("id")).all()

    def workflow(self, steps=CALL):
        name = new_uuid()
        document = document_of(workflow_from({"name": name, "steps": steps}))
        definition = self.insert("definitions", document=document)
        return self.insert("workflows", user_id=self.user, name=name, definition_id=definition)

    def seller(self, url, **variables):
        values = {"name": new_uuid(), "url": url, "host": host_of(url), "vars": variables}
        return self.insert("sellers", user_id=self.user, **values)

    def schedule(self, workflow=None, **fields):
        """Every minute, unless the fields say otherwise."""
        now = self.store.read(lambda tx: tx.now)
        workflow = workflow or self.workflow()
        schedule = Schedule(workflow, self.user, "test", new_uuid(), "cron", now, now)
        schedule = replace(schedule, **{"cron_expression": "* * * * *"} | fields)
        schedule.plan_after(now)
        self.store.write(lambda tx: tx.schedules.add([schedule]))
        return schedule.id

    def start(self, workflow, seller=None, **options):
        return self.store.write(
            control.start, self.user, workflow, seller, RunOptions(**options)
        ).id

    def run(self, run_id):
        return self.store.read(lambda tx: tx.run_queries.find([run_id]))[0]

    def ended(self, run_id, seconds=120):
        eventually(lambda: self.run(run_id).status not in OPEN, seconds)
        return self.run(run_id)

    def claim(self, who=WORKER, limit=100):
        """Whatever is ready, as a worker would take it."""
        lanes = self.store.read(lambda tx: tx.outbox_queries.lanes())
        return self.store.write(claim, who, dict.fromkeys(lanes, limit), {}).leased_tasks

    def complete_tasks(self, leased_tasks, outcome=None):
        return self.store.write(
            complete_tasks, [(each, outcome or Done()) for each in leased_tasks]
        )

    @contextmanager
    def engine(self, **settings):
        settings = Settings(**{"allow_networks": "127.0.0.0/8", "host_rate": 0} | settings)
        engine = build_engine(settings, self.store)
        engine.start()
        try:
            yield engine
        finally:
            engine.stop(1)

    def catalogue(self, seller):
        items = self.rows("items", seller_id=seller, removed_at=None)
        return {item.sku: (item.name, item.price, item.availability) for item in items}

    def changes(self, run_id):
        rows = self.rows("changes", run_id=run_id)
        return sorted(((row.kind, row.sku, row.old, row.new) for row in rows), key=str)
