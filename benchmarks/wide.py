"""The long jobs at two sizes, beside a server with a schedule that fires every second.

Commands are timed whole, start-up included, and their memory is their own. For jobs that the server
does, the memory is the server's.
"""

import json
import re
import sys
import threading
import time
from contextlib import closing, contextmanager, suppress
from urllib.parse import parse_qs, urlsplit

import psutil
import sqlalchemy as sa

from benchmarks.filling import ADMIN, DAY, fill
from benchmarks.harness import CRAWLBEAT, measure, print_table, until
from benchmarks.serving import SHRINK, answering, require, served
from crawlbeat.adapters.sql.runs.tables import runs
from crawlbeat.adapters.sql.schedules.tables import schedules
from crawlbeat.adapters.sql.store import SqlStore

SIZES = (10_000 // SHRINK, 100_000 // SHRINK)
PAGE = 500
NO_PRUNING = {"history_days": 9999, "task_history_hours": 9999, "outbox_history_hours": 9999}
IN_HALF_A_YEAR = f"0 0 1 {(time.gmtime().tm_mon + 5) % 12 + 1} *"
LISTING = {
    "paginate": {"param": "page", "total": "$.total", "size": PAGE},
    "items": {
        "each": "$.items[*]",
        "fields": {name: f"$.{name}" for name in ("sku", "name", "price", "currency", "url")},
    },
}
RECIPE = {"name": "json", "steps": [{"name": "products", "crawl": {"pages": {"list": LISTING}}}]}


def run(bench):
    with answering(listing) as url:
        for kind in bench.databases("sqlite", "postgresql"):
            if re.search(bench.options.only, kind):
                rows = {}
                for size in SIZES:
                    rows |= jobs(bench, kind, url, size)
                print_table(f"Long jobs on {kind}", dict(sorted(rows.items(), key=job_name)))


def job_name(row):
    return row[0].rpartition(", ")[0]


def listing(path):
    address = urlsplit(path)
    if not address.path[1:].isdigit():
        return b"{}"
    total, page = int(address.path[1:]), int(parse_qs(address.query).get("page", ["1"])[0])
    items = [
        {"sku": f"S{n}", "name": f"Mug {n}", "price": "5.00", "currency": "EUR", "url": f"/p/{n}"}
        for n in range((page - 1) * PAGE, min(page * PAGE, total))
    ]
    return json.dumps({"total": total, "items": items}).encode()


def jobs(bench, kind, url, size):
    with bench.database(kind) as database, closing(SqlStore(database)) as store:
        fill(database, schedules=10, sellers=10, runs=size // 5, age=40 * DAY)
        with served(bench, database, host_rate=0, **NO_PRUNING) as server:
            watch = Watch(server, url)
            catalogue(watch, url, size)
            # Schedules and sellers are heavier rows, of which users have fewer.
            create_schedules(watch, size // 5)
            import_sellers(watch, bench.folder, size // 5)
            require(count(store, schedules) == 11 + 2 * (size // 5), "the schedules")
            watch.note_lateness()
        if kind == "sqlite" and bench.options.postgresql:
            copy(bench, watch, database)
        with served(bench, database) as server:
            watch.server = server
            prune(watch, store)
            watch.note_lateness()
    return watch.rows


class Watch:
    def __init__(self, server, url):
        self.server, self.rows, self.spans = server, {}, {}
        self.caller = server.caller(url)
        self.ticker = server.schedule(self.caller, 1)

    def note(self, name, rows, began, seconds, megabytes):
        name = f"{name}, {rows:,}"
        figures = {"seconds": round(seconds, 2), "µs a row": round(seconds / rows * 1e6)}
        self.rows[name], self.spans[name] = figures | {"MB": megabytes}, (began, time.time())
        print(f"  {name}: {self.rows[name]}", file=sys.stderr, flush=True)

    def command(self, name, rows, *arguments):
        began = time.time()
        output, seconds, megabytes = measure([*CRAWLBEAT, *arguments], self.server.environment)
        self.note(name, rows, began, seconds, megabytes)
        return output

    @contextmanager
    def in_server(self, name, rows):
        began, peak, ended = time.time(), [self.server.megabytes()], threading.Event()

        def watch():
            while not ended.wait(0.25):
                with suppress(psutil.Error):
                    peak.append(self.server.megabytes())

        threading.Thread(target=watch, daemon=True).start()
        yield
        ended.set()
        self.note(name, rows, began, time.time() - began, max(peak))

    def note_lateness(self):
        """A job too short to meet a firing has no figure."""
        now = time.time()
        until(lambda: max(self.server.firings(self.ticker), default=[0])[0] > now, 30, 0.3)
        firings = self.server.firings(self.ticker)
        for name, (began, ended) in self.spans.items():
            if late := [ms for due, ms in firings if began <= due <= ended]:
                self.rows[name]["worst ms late"] = round(max(late))
        self.spans.clear()


def catalogue(watch, url, size):
    server = watch.server
    seller = server.post("/sellers", {"name": "big", "url": f"{url}{size}"})["id"]
    workflow = server.post("/workflows", RECIPE)["id"]
    yearly = {"name": "big", "trigger_type": "interval", "interval_days": 365}
    schedule = server.post("/schedules", yearly | {"workflow_id": workflow, "seller_id": seller})
    for name in ("crawl and compare, first", "crawl and compare, unchanged"):
        with watch.in_server(name, size):
            run = finished(server, server.post(f"/schedules/{schedule['id']}/trigger")["id"])
        require(run["status"] == "completed" and not run["counts"].get("changes"), run)
        require(server.get(f"/sellers/{seller}")["item_count"] == size, "the catalogue")
    table = watch.command("export as CSV", size, "items", "--seller", "big", "--format", "csv")
    require(len(table.splitlines()) == size + 1, "the export")
    watch.command("delete a seller", size, "sellers", "delete", "big", "--purge")
    require(not server.get("/items", removed="include")["items"], "the deletion")
    server.api.delete(f"/schedules/{schedule['id']}?hard_delete=true").raise_for_status()


def finished(server, run_id):
    def ended():
        run = server.get(f"/runs/{run_id}")
        return run["finished_at"] and run

    return until(ended, every=0.1)


def create_schedules(watch, size):
    spec = {"workflow_id": watch.caller, "name": "yearly", "trigger_type": "cron"}
    spec["cron_expression"] = IN_HALF_A_YEAR
    with watch.in_server("create schedules", size):
        for start in range(0, size, 1000):
            watch.server.post("/schedules/bulk", [spec] * min(1000, size - start))


def import_sellers(watch, folder, size):
    """Their schedules begin in half a year, so that none of these addresses is ever asked."""
    file = folder / "sellers.csv"
    lines = (f"Shop {n},https://shop{n // 10}.example/{n}\n" for n in range(size))
    file.write_text("name,url\n" + "".join(lines))
    watch.command("import sellers", size, "sellers", "import", str(file), "--cron", IN_HALF_A_YEAR)


def copy(bench, watch, database):
    """With the server stopped, as the command requires."""
    with bench.database("postgresql") as target, closing(SqlStore(database)) as store:
        rows = sum(count(store, table) for table in runs.metadata.tables.values())
        watch.command("db copy to PostgreSQL", rows, "db", "copy", target)
        watch.spans.clear()
        with closing(SqlStore(target)) as copied:
            require(count(copied, schedules) == count(store, schedules), "the copy")


def prune(watch, store):
    """A server with the default settings begins as it starts; this is what is left by then."""
    old = runs.c.user_id != ADMIN
    if left := count(store, runs, old):
        with watch.in_server("prune runs", left):
            until(lambda: not count(store, runs, old), every=0.2)


def count(store, table, *wanted):
    with store.connect() as connection:
        return connection.scalar(sa.select(sa.func.count()).select_from(table).where(*wanted))
