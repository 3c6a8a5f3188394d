"""crawlbeat's commands as processes that a test kills, freezes and moves through time.

They are forked from a process that has only loaded the code, so that one starts in a moment.
"""

import mmap
import multiprocessing
import os
import signal
import struct
import sys
import time
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    [
        "aiohttp",
        "celery.app.base",
        "celery.worker.consumer",
        "crawlbeat.extraction.plans",
        "crawlbeat.adapters.http.fetcher",
        "crawlbeat.entrypoints.api.app",
        "crawlbeat.entrypoints.celery_app",
        "crawlbeat.entrypoints.cli.commands.serve",
        "kombu.transport.redis",
        "psycopg",
        "pymysql",
        "pytest",
        "sqlalchemy.dialects.postgresql.psycopg",
        "structlog",
    ]
)
_REAL_TIME = time.time


class WallClock:
    """The real time plus an offset, which all processes read from one file."""

    def __init__(self, path):
        self.path = path
        if not path.exists():
            path.write_bytes(bytes(8))
        with path.open("r+b") as file:
            self._offset = mmap.mmap(file.fileno(), 8)

    def __call__(self):
        return datetime.fromtimestamp(self.time(), UTC)

    def time(self):
        return _REAL_TIME() + struct.unpack("q", self._offset)[0]

    def jump(self, hours):
        self._offset[:] = struct.pack("q", struct.unpack("q", self._offset)[0] + hours * 3600)


class Process:
    def __init__(self, arguments, settings, log, clock=None, sends_twice=False):
        self.log = log
        self._arguments = (arguments, settings, log, clock and clock.path, sends_twice)

    def start(self):
        self._said_before = self.log.stat().st_size
        self._process = _CONTEXT.Process(target=_run, args=self._arguments)
        self._process.start()
        self.pid = self._process.pid
        return self

    def has_spoken(self):
        return self.log.stat().st_size > self._said_before

    @property
    def is_alive(self):
        return self._process.is_alive()

    def kill(self):
        self._process.kill()
        self._process.join()

    def stop(self):
        """Gives the exit code, or None if it has not ended after a minute."""
        self._process.terminate()
        self._process.join(60)
        return self._process.exitcode

    def freeze(self):
        os.kill(self.pid, signal.SIGSTOP)

    def wake(self):
        with suppress(ProcessLookupError):
            os.kill(self.pid, signal.SIGCONT)


def _run(arguments, settings, log, clock_path, sends_twice):
    from crawlbeat import bootstrap
    from crawlbeat.adapters.broker.publisher import CeleryPublisher
    from crawlbeat.entrypoints.cli import run

    for name in [name for name in os.environ if name.startswith("CRAWLBEAT_")]:
        del os.environ[name]
    os.environ.update({f"CRAWLBEAT_{name}": str(value) for name, value in settings.items()})
    with log.open("ab") as output:
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)
    if clock_path:  # the machine's clock and the database's
        clock = WallClock(clock_path)
        time.time = clock.time
        bootstrap.open_store = partial(bootstrap.open_store, clock=clock)
    if sends_twice:
        publish = CeleryPublisher.publish
        CeleryPublisher.publish = lambda *what: [publish(*what) for _ in range(2)]
    sys.exit(run(arguments))
