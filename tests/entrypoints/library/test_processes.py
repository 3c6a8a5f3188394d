"""The library as programs use it: in scripts that die, and in a web application."""

import asyncio
import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import sqlalchemy as sa

from crawlbeat import PersistentScheduler
from tests.support.jobs import lines, python, until, write

sqlite_only = pytest.mark.parametrize("database_kind", ["sqlite"])
DOCS = Path(__file__).parents[3] / "docs"

DYING = """
    import asyncio, os, signal, sys, time
    from crawlbeat import PersistentScheduler, current_job

    def pay(name):
        with open("log", "a") as log:
            print(name, current_job().idempotency_key, file=log)
        if sys.argv[2] == "first":
            while len(open("log").readlines()) < 2:
                time.sleep(0.01)
            os.kill(os.getpid(), signal.SIGKILL)

    async def main():
        scheduler = PersistentScheduler(sys.argv[1])
        if sys.argv[2] == "first":
            for name, retries in (("once", 0), ("again", None)):
                await scheduler.add_interval_job(pay, 3600, name, args=[name], retries=retries)
                await scheduler.trigger_job(name)
        async with scheduler:
            for name in ("once", "again"):
                (run,) = await scheduler.wait(run.id for run in await scheduler.get_runs(name))
                print(run.status, run.error)

    asyncio.run(main())
"""

SCRIPT = """
    import asyncio, sys
    from crawlbeat import PersistentScheduler

    async def work():
        print("ran in", __file__)

    async def main():
        scheduler = PersistentScheduler(sys.argv[1])
        if sys.argv[2] == "enqueue":
            print(await scheduler.enqueue(work))
            return await scheduler.shutdown()
        async with scheduler:
            await scheduler.wait(sys.argv[3:] or await scheduler.enqueue(work))

    asyncio.run(main())
"""

GUEST = """
    import asyncio, logging, signal, sys
    import crawlbeat
    assert [name for name in sys.modules if name.startswith("crawlbeat")] == ["crawlbeat"]

    def host():
        signals = [signal.getsignal(each) for each in (signal.SIGINT, signal.SIGTERM)]
        logs = logging.root.level, logging.root.handlers[:]
        return logs, signals, asyncio.get_event_loop_policy()

    async def main():
        before = host()
        async with crawlbeat.PersistentScheduler(sys.argv[1]) as scheduler:
            await scheduler.add_cron_job(dict, "0 9 * * *", "job")
            (run,) = await scheduler.wait(await scheduler.trigger_job("job"))
            assert run.status == "completed" and host() == before
        print(*{name.partition(".")[0] for name in sys.modules})

    asyncio.run(main())
"""

APP = """
    import os
    from contextlib import asynccontextmanager
    from fastapi import FastAPI
    from crawlbeat import PersistentScheduler, current_job

    def note(file, *words):
        with open(file, "a") as log:
            log.write(" ".join(map(str, words)) + "\\n")

    async def job():
        note("ran", current_job().job_id, current_job().scheduled_for)

    @asynccontextmanager
    async def lifespan(app):
        async with PersistentScheduler(os.environ["URL"]) as scheduler:
            await scheduler.add_interval_job(job, 1, "tick", max_runs=3)
            for number in range(20):
                await scheduler.add_interval_job(job, 2, f"job{number}", max_runs=1)
            note("started", os.getpid())
            yield

    app = FastAPI(lifespan=lifespan)
"""


def test_after_a_kill_a_job_runs_again_unless_retries_is_0(database_url, tmp_path, monkeypatch):
    monkeypatch.setenv("CRAWLBEAT_LEASE_SECONDS", "2")
    script = write(tmp_path / "dying.py", DYING)
    first = [sys.executable, script, database_url, "first"]
    assert subprocess.run(first, cwd=tmp_path, timeout=90, check=False).returncode == -9
    assert python(script, database_url, "second", cwd=tmp_path).splitlines() == [
        "failed its worker stopped, and it may run only once",
        "completed None",
    ]
    again, repeated, once = sorted(lines(tmp_path / "log"))
    assert again == repeated
    assert once.startswith("once")


@sqlite_only
def test_a_scripts_function_is_run_by_that_script_alone(database_url, tmp_path):
    ours, theirs = (write(tmp_path / name / "main.py", SCRIPT) for name in ("ours", "theirs"))
    run_id = python("main.py", database_url, "enqueue", cwd=ours.parent).strip()
    assert python(theirs, database_url, "run") == f"ran in {theirs}\n"
    assert python(ours, database_url, "run", run_id) == f"ran in {ours}\n"


def test_it_is_a_quiet_guest(blank_database_url, tmp_path, monkeypatch):
    monkeypatch.setenv("CRAWLBEAT_BROKER_URL", "no-such-broker://")
    loaded = set(python("-c", write(tmp_path / "g", GUEST).read_text(), blank_database_url).split())
    assert not loaded & {
        *("aiohttp", "apprise", "celery", "fastapi", "httpx", "jinja2", "kombu", "playwright"),
        *("protego", "price_parser", "selectolax", "starlette", "typer", "uvicorn", "w3lib"),
    }
    assert not (tmp_path / "home").exists()


async def test_four_web_workers_beside_the_apps_own_tables_run_each_job_once(
    blank_database_url, tmp_path
):
    from alembic.migration import MigrationContext
    from alembic.operations import Operations

    url = blank_database_url.replace("mysql:", "mysql+pymysql:")
    engine = sa.create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    with engine.begin() as connection:
        operations = Operations(MigrationContext.configure(connection))
        for table, column in (("users", "nickname"), ("alembic_version", "version_num")):
            made = operations.create_table(table, sa.Column(column, sa.String(32)))
            operations.bulk_insert(made, [{column: "theirs"}])

    write(tmp_path / "app.py", APP)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    server = subprocess.Popen(
        [sys.executable, "-m", "uvicorn", "app:app", "--workers=4", f"--port={port}"],
        cwd=tmp_path,
        env=os.environ | {"URL": blank_database_url},
    )
    try:
        await until(lambda: len(lines(tmp_path / "started")) >= 4, 120)
        await until(lambda: len(lines(tmp_path / "ran")) >= 23)
    finally:
        server.terminate()
        await asyncio.to_thread(server.wait)

    ran = lines(tmp_path / "ran")
    assert len(ran) == len(set(ran)) == 23
    async with PersistentScheduler(blank_database_url) as scheduler:
        ends = [(job.state, job.last_status) for job in await scheduler.get_jobs()]
    assert ends == [("finished", "completed")] * 21
    with engine.connect() as connection:
        assert MigrationContext.configure(connection).get_current_revision() == "theirs"
        assert connection.exec_driver_sql("SELECT * FROM users").all() == [("theirs",)]
    engine.dispose()


def examples():
    for page in ("python.md", "from-apscheduler.md"):
        blocks = re.findall(r"```python\n(.*?)```", (DOCS / page).read_text(), re.S)
        yield from (pytest.param(block, id=f"{page}-{n}") for n, block in enumerate(blocks))


@pytest.mark.parametrize("example", list(examples()))
def test_the_examples_in_the_docs_run(example, tmp_path):
    if "FastAPI(" in example:
        example += "from fastapi.testclient import TestClient\nwith TestClient(app): pass\n"
    printed = python(write(tmp_path / "example.py", example), cwd=tmp_path)
    assert printed.splitlines() == re.findall(r"# prints: (.*)", example)
