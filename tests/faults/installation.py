"""An installation at work: shops that change, schedules that crawl them, and its processes."""

import random
import threading
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import count

import sqlalchemy as sa

from crawlbeat.adapters.sql.schema import prepare
from crawlbeat.adapters.sql.store import SqlStore
from crawlbeat.application.accounts import users
from crawlbeat.application.schedules import schedule_control
from crawlbeat.domain.common.errors import Unavailable
from tests.faults import checks
from tests.faults.launch import Process, WallClock
from tests.support.processes import wait_for
from tests.support.shop import Shop
from tests.support.world import World

# MySQL and MariaDB share all their code, so MySQL gets only the faults that test its own locking.
DIALECTS = ["sqlite", "postgresql", "mariadb"]
LEASE_SECONDS = 2
SECRET_KEY = "the secret key of the fault suite"
# With a broker, the worker role of `serve` is the relay alone.
COMMANDS = {
    "api": ["serve", "--roles", "api", "--port", "0"],
    "scheduler": ["serve", "--roles", "scheduler"],
    "relay": ["serve", "--roles", "worker"],
    "worker": ["serve", "--roles", "worker"],
    "both": ["serve", "--roles", "scheduler,worker"],
}


@dataclass
class Series:
    """A schedule's due times. It was stopped at some moment between the two of `stopped`."""

    first: datetime
    every: timedelta
    stopped: tuple[datetime, datetime] | None = None


class ChangingShop(Shop):
    """Remembers its past. No price comes twice, so a change that is stored twice shows."""

    def __init__(self):
        super().__init__(products=8, page_size=4)
        self.latency = 0.03
        self.prices = {sku: [article.price] for sku, article in self.products.items()}
        self.at_first = set(self.products)
        self._cents = count(3_001)  # above every first price, but not tenfold, which is suspect

    def change(self, chance):
        sku, luck = chance.choice(sorted(self.products)), chance.random()
        if luck < 0.15 and len(self.prices) < 12:
            article = self.add()
            self.prices[article.sku] = [article.price]
        elif luck < 0.3 and sku in self.at_first and len(self.at_first - set(self.products)) < 2:
            self.remove(sku)
        else:
            price = "{}.{:02}".format(*divmod(next(self._cents), 100))
            self.prices[sku].append(price)
            self.products[sku].price = price


class Installation:
    def __init__(self, database_url, folder, broker_url=None, *, seed=1, has_own_clock=False):
        self.folder, self.chance = folder, random.Random(seed)
        self.clock = WallClock(folder / "clock") if has_own_clock else None
        self.store = SqlStore(database_url, self.clock)
        self.settings = {
            "HOME": folder / "home",
            "DATABASE_URL": database_url,
            "BROKER_URL": broker_url or "",
            "SECRET_KEY": SECRET_KEY,
            "ALLOW_NETWORKS": "127.0.0.0/8",
            "HOST_RATE": 0,
            "LEASE_SECONDS": LEASE_SECONDS,
            "SHUTDOWN_SECONDS": 1,
            "OUTBOX_HISTORY_HOURS": 24,  # the checks need every row, though the clock jumps
        }
        self.shops = {}  # by the seller's id
        self.series = {}  # by the schedule's id
        self.processes = []
        self._stack = ExitStack()

    def __enter__(self):
        self._stack.callback(self.store.close)
        prepare(self.store, migrate=True)
        self.world = World(self.store)
        self.admin = self.store.write(users.first_admin)
        # The system that workflows call. It is slow, so that faults fall inside calls.
        self.outside = self._stack.enter_context(Shop(products=0))
        self.outside.pages["/hook"], self.outside.latency = {"ok": True}, 0.3
        url = f"{self.outside.url}hook"
        self.call = {"name": "call", "http": {"method": "POST", "url": url, "json": "{run.id}"}}
        return self

    def __exit__(self, kind, error, _):
        with self._stack:
            if error:
                with suppress(Unavailable):
                    error.add_note(self._state())
                for process in self.processes:
                    error.add_note(f"{process.log}:\n{process.log.read_text()[-1500:]}")

    def _state(self):
        tasks = Counter(
            (task.kind, task.status, task.lost_leases, task.error)
            for task in self.world.rows("crawl_tasks")
        )
        runs = Counter(
            (r.seller_id, r.status, r.error) for r in self.world.rows("schedule_history")
        )
        hosts = self.world.rows("hosts")
        return "\n".join(map(str, [self.now(), *runs.items(), *tasks.items(), *hosts]))

    def watch_shops(self, shops=2):
        """Each is crawled every second. Another schedule calls out, and may skip no due time."""
        crawl = {"name": "products", "crawl": {}, "retry_delay": 0.2}
        workflow = self.world.workflow([crawl, self.call | {"needs": ["products"]}])
        for _ in range(shops):
            shop = self._stack.enter_context(ChangingShop())
            self.shops[seller := self.world.seller(shop.url)] = shop
            self.schedule(workflow, 1, seller_id=seller)
        calls = self.world.workflow([self.call])
        self.schedule(calls, 1, coalesce=False, max_instances=8, overlap="queue")

    def schedule(self, workflow, seconds, **fields):
        timing = {"trigger_type": "interval", "cron_expression": None, "anchor_at": self.now()}
        fields = timing | {"interval": {"seconds": seconds}, "misfire_grace_time": 60} | fields
        id_ = self.world.schedule(workflow, **fields)
        [row] = self.world.rows("schedules", id=id_)
        self.series[id_] = Series(row.next_run_at, timedelta(seconds=seconds))

    def start(self, role, sends_twice=False, **settings):
        is_celery = role == "worker" and self.settings["BROKER_URL"]
        log = self.folder / f"{role}-{len(self.processes)}.log"
        log.touch()
        arguments = ["worker"] if is_celery else COMMANDS[role]
        process = Process(arguments, self.settings | settings, log, self.clock, sends_twice).start()
        self._stack.callback(process.kill)
        self.processes.append(process)
        return process

    def now(self):
        return self.store.read(lambda tx: tx.now)

    def count(self, table, **where):
        select = sa.select(sa.func.count()).select_from(self.world.table(table)).filter_by(**where)
        with self.store.connect() as connection:
            return connection.scalar(select)

    def wait_for(self, condition, what):
        return wait_for(condition, what, seconds=150)

    def wait_for_work(self, kind="page"):
        """Until a task of this kind is in a worker's hands."""
        self.wait_for(lambda: self.count("crawl_tasks", status="RUNNING", kind=kind), f"a {kind}")

    @contextmanager
    def in_mid_request(self):
        """Inside it, a product's page and a call have been asked for and are not yet answered."""
        go, asked = threading.Event(), set()

        def hold(path):
            if "SKU" in path or path == "/hook":
                asked.add(path == "/hook")
                go.wait()

        for server in (*self.shops.values(), self.outside):
            server.misbehave = hold
        try:
            self.wait_for(lambda: len(asked) == 2, "a page and a call")
            yield
        finally:
            go.set()

    def wait_for_standstill(self):
        """Until nothing has fired for longer than a lease."""
        late = timedelta(seconds=LEASE_SECONDS)
        self.wait_for(
            lambda: all(
                row.next_run_at + late < self.now() for row in self.world.rows("schedules")
            ),
            "the schedules to fall behind",
        )

    def wait_for_crawls(self):
        """Until every shop has been crawled by a run that was made from now on."""
        runs = self.world.table("schedule_history")
        with self.store.connect() as connection:
            newest = connection.scalar(sa.select(sa.func.max(runs.c.id))) or 0
        select = sa.select(runs.c.seller_id).where(runs.c.id > newest, runs.c.status == "completed")

        def all_crawled():
            with self.store.connect() as connection:
                return set(connection.scalars(select)) >= self.shops.keys()

        self.wait_for(all_crawled, "a new crawl of every shop")

    def change_shops(self, times=3):
        for shop in self.shops.values():
            for _ in range(times):
                shop.change(self.chance)

    def stop_schedules(self):
        going = [id_ for id_, series in self.series.items() if not series.stopped]

        def pause(tx):
            for schedule in tx.schedules.lock(going):
                schedule_control.pause(tx, schedule)

        before = self.now()
        self.store.write(pause)
        after = self.now()
        for id_ in going:
            self.series[id_].stopped = before, after

    def finish(self):
        """Let it catch up with the shops, stop its schedules, and check all that it has done."""
        checks.counters_match_runs(self)
        self.wait_for_crawls()
        self.stop_schedules()
        self.wait_for(lambda: not self.count("schedule_history", finished_at=None), "runs to end")
        return checks.everything(self)
