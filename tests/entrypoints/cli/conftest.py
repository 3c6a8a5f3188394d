import io
import json
import logging
import shutil
import sys
from dataclasses import dataclass

import pytest

from crawlbeat.entrypoints.cli import run
from tests.support.shop import Shop


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.code == 0, self.err
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def row(self):
        (row,) = self.rows
        return row


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path, empty_database):
    """Runs a command in this process, which is much quicker than starting one."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CRAWLBEAT_DATABASE_URL", f"sqlite:///{shutil.copy(empty_database, 'db')}")
    monkeypatch.setenv("CRAWLBEAT_HOST_RATE", "0")

    def call(*arguments, input=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(input.encode())))
        capsys.readouterr()
        return Result(run([str(each) for each in arguments]), *capsys.readouterr())

    root = logging.getLogger()
    handlers, level = root.handlers[:], root.level
    yield call
    root.handlers[:] = handlers
    root.setLevel(level)
    logging.captureWarnings(False)


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    from crawlbeat.bootstrap import open_store
    from crawlbeat.settings import Settings

    path = tmp_path_factory.mktemp("cli") / "empty.db"
    open_store(Settings.model_construct(database_url=f"sqlite:///{path}")).close()
    return path


@pytest.fixture
def shop():
    with Shop(products=5) as shop:
        yield shop
