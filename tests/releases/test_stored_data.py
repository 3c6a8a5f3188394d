"""What a released version stored opens whole in this one."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from crawlbeat import bootstrap
from crawlbeat.application.accounts.secrets import reveal
from crawlbeat.application.engine.claiming import claim
from crawlbeat.settings import Settings
from tests.releases.record import KEY, SECRET, listed
from tests.support.world import WORKER

DUMPS = sorted(Path(__file__).parent.glob("*.sql"))


@pytest.fixture(params=DUMPS, ids=lambda dump: dump.stem)
def dump(request):
    return request.param


@pytest.fixture
def database(dump, tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.db")) as connection:
        connection.executescript(dump.read_text("utf-8"))
    return tmp_path / "old.db"


def without_additions(new, old):
    """A later version may show more fields, at any depth."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: without_additions(new.get(name), old[name]) for name in old}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(without_additions, new, old, strict=True))
    return new


def test_the_first_release_is_kept():
    assert DUMPS[0].name == "0.1.0.sql"


def test_the_commands_show_all_that_they_showed(dump, database):
    then, now = json.loads(dump.with_suffix(".json").read_text("utf-8")), listed(database)
    for command, rows in then.items():
        assert rows, command
        for old, new in zip(rows, now[command], strict=True):
            assert old == without_additions(new, old)


def test_secrets_open_and_unfinished_work_goes_on(database):
    settings = Settings(database_url=f"sqlite:///{database}", secret_key=KEY)
    store = bootstrap.open_store(settings)
    try:
        assert store.read(reveal, bootstrap.vault(settings), 1, ["ERP"]) == {"ERP": SECRET}
        [work] = store.write(claim, WORKER, {"open": 10}, {}).leased_tasks
        assert work.step.crawl and work.run.seller.url == work.task.request_url
    finally:
        store.close()
