"""A scheduled crawl → export → notify in a real `crawlbeat serve`, which is killed midway."""

import os
import subprocess
import sys
from contextlib import contextmanager

import pytest

from crawlbeat.adapters.sql.store import SqlStore
from crawlbeat.application.workflows import exports
from tests.support.office import Office
from tests.support.receivers import SmtpReceiver
from tests.support.shop import Shop
from tests.support.world import CRAWL, eventually

# The first process that gets here is killed: the crawl is committed, and nothing after it.
FUSE = """
import os, pathlib, signal
from crawlbeat import step

@step
def fuse():
    if not (blown := pathlib.Path(__file__).with_name("blown")).exists():
        blown.touch()
        os.kill(os.getpid(), signal.SIGKILL)
"""
STEPS = [
    *CRAWL,
    {"name": "fuse", "needs": "products", "if_changes": True, "python": {"function": "fuse"}},
    {"name": "sheet", "needs": "fuse", "export": {"what": "changes"}},
    *({"name": name, "needs": "sheet", "notify": {"channel": name}} for name in ("mail", "hook")),
]


@contextmanager
def service(database_url, folder):
    env = os.environ | {
        "PYTHONPATH": str(folder),
        "CRAWLBEAT_STEP_MODULES": "fuse",
        "CRAWLBEAT_DATABASE_URL": database_url,
        "CRAWLBEAT_ALLOW_NETWORKS": "127.0.0.0/8",
        "CRAWLBEAT_HOST_RATE": "0",
        "CRAWLBEAT_LEASE_SECONDS": "3",
    }
    command = [sys.executable, "-m", "crawlbeat", "serve", "--roles", "scheduler,worker"]
    with subprocess.Popen(command, env=env) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_price_drop_arrives_although_the_service_is_killed_twice(database_url, tmp_path, hook):
    (tmp_path / "fuse.py").write_text(FUSE)
    office = Office(store := SqlStore(database_url))
    with Shop(products=3) as shop, SmtpReceiver() as smtp:
        office.channel(smtp, "mail")
        office.channel(hook, "hook")
        often = {"interval": {"seconds": 1}, "anchor_at": store.read(lambda tx: tx.now)}
        seller, workflow = office.seller(shop.url), office.workflow(STEPS)
        office.schedule(workflow, seller_id=seller, trigger_type="interval", **often)
        with service(database_url, tmp_path) as process:
            eventually(lambda: office.rows("schedule_history", status="completed"), 90)
            shop.products["SKU-0002"].price = "6.50"
            assert process.wait(90) == -9
        assert office.rows("changes") and not office.deliveries()

        hook.status, smtp.reply = 503, "451 Try later"
        with service(database_url, tmp_path):  # killed while both deliveries are outstanding
            eventually(lambda: hook.refused and len(office.deliveries()) == 2, 90)

        hook.status, smtp.reply = 200, "250 OK"
        with service(database_url, tmp_path):
            eventually(lambda: {task.status for task in office.deliveries()} == {"SUCCESS"}, 90)

    line = "Product 2: 12.99 → 6.50 USD (-50%)"
    assert line in smtp.received[0].get_body(("plain",)).get_content()
    (delivered,) = hook.received
    assert line in delivered.verify(hook.secret)["data"]["body"]
    assert delivered.headers["webhook-id"] == hook.refused[0].headers["webhook-id"]
    assert [file["rows"] for file in office.do(exports.list_exports)["items"]] == [1]
    assert len(office.deliveries()) == 2
    store.close()
