"""Private servers on spare loopback ports, for the tests that stop one.

    with postgresql() as server:
        server.kill()
        server.start()      # on the same port and files
        server.url

To run a command against a real MySQL, which is removed afterwards:

    python -m tests.support.servers /path/to/mysqld pytest -k mysql
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import contextmanager, suppress
from glob import glob
from pathlib import Path

import psutil
import pytest
import sqlalchemy as sa

from tests.support.databases import SERVERS
from tests.support.ports import spare_port

IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
START_SECONDS = 180


def absent(what):
    """Skips the test, or fails it where every test must run."""
    if os.environ.get("CRAWLBEAT_TEST_REQUIRE_ALL"):
        pytest.fail(f"{what} is not installed")
    pytest.skip(f"install {what} to run this")


def program(name, *folders):
    """`folders` are patterns, searched before the PATH."""
    found = [folder for pattern in folders for folder in sorted(glob(pattern), reverse=True)]
    path = os.pathsep.join([*found, os.environ["PATH"], "/usr/sbin"])
    return shutil.which(name, path=path) or absent(name)


class Server:
    def __init__(self, url, command, probe, folder, **popen):
        self.url, self._command, self._probe, self._popen = url, command, probe, popen
        self._folder = folder
        self._process = None

    def start(self):
        """Returns once it answers."""
        log = self._folder / "server.log"
        with log.open("ab") as output:
            self._process = subprocess.Popen(
                self._command, stdout=output, stderr=output, cwd=self._folder, **self._popen
            )
        deadline = time.monotonic() + START_SECONDS
        while True:
            try:
                return self._probe(self.url)
            except Exception as error:
                if self._process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"it did not start:\n{log.read_text()[-3000:]}") from error
                time.sleep(0.05)

    def new_database(self):
        """Of a database server. Gives the URL."""
        name = f"test_{uuid.uuid4().hex[:12]}"
        with _connect(self.url) as connection:
            connection.exec_driver_sql(f"CREATE DATABASE {name}")
        return f"{self.url.rpartition('/')[0]}/{name}"

    def kill(self):
        """As a crash would: it and its children, with no chance to tidy up."""
        if not self._process or self._process.poll() is not None:
            return
        parent = psutil.Process(self._process.pid)
        parent.suspend()  # so that it makes no more children
        children = parent.children(recursive=True)
        for process in (*children, parent):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self._process.wait()
        while any(map(_is_running, children)):
            time.sleep(0.01)


@contextmanager
def postgresql():
    initdb, postgres = (program(n, "/usr/lib/postgresql/*/bin") for n in ("initdb", "postgres"))
    user = "nobody" if IS_ROOT else None  # it refuses to run as root
    with _folder(user) as folder:
        data, port = folder / "data", spare_port()
        options = ["--auth=trust", "--username=postgres", "--encoding=UTF8", "--locale=C"]
        _set_up([initdb, "--no-sync", *options, data], folder, user)
        command = [postgres, "-D", data, "-p", str(port), "-h", "127.0.0.1", "-k", folder]
        # A killed server cannot remove shared memory segments, so it gets files instead.
        command += ["-c", "dynamic_shared_memory_type=mmap", "-c", "fsync=off"]
        url = f"postgresql://postgres@127.0.0.1:{port}/postgres"
        yield from _serving(Server(url, command, _answers, folder, user=user))


@contextmanager
def mariadb():
    install = [program("mariadb-install-db"), "--no-defaults"]
    options = ["--auth-root-authentication-method=normal", "--skip-test-db"]
    yield from _mysql_like(program("mariadbd"), install, options, ["--innodb-log-file-size=16M"])


@contextmanager
def mysql(mysqld=None):
    """Oracle's MySQL, from the given program or the one that CRAWLBEAT_TEST_MYSQLD names."""
    mysqld = mysqld or os.environ.get("CRAWLBEAT_TEST_MYSQLD") or absent("CRAWLBEAT_TEST_MYSQLD")
    shared = ["--skip-log-bin", "--mysqlx=OFF"]
    yield from _mysql_like(mysqld, [mysqld, "--no-defaults"], ["--initialize-insecure"], shared)


@contextmanager
def redis():
    """It keeps nothing on disk, so it restarts empty."""
    from redis import Redis

    def ping(url):
        with Redis.from_url(url) as client:
            client.ping()

    with _folder() as folder:
        port = spare_port()
        command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(port)]
        yield from _serving(
            Server(f"redis://127.0.0.1:{port}/0", [*command, "--save", ""], ping, folder)
        )


@contextmanager
def rabbitmq():
    """Each start gets a new data folder, so it restarts empty. It has its own port mapper."""
    from kombu import Connection

    def connect(url):
        with Connection(url, connect_timeout=2) as connection:
            connection.connect()

    server, epmd = program("rabbitmq-server", "/usr/lib/rabbitmq/bin"), program("epmd")
    with _folder() as folder:
        port, mapper = spare_port(), str(spare_port())
        (folder / "plugins").write_text("[].")
        settings = {
            "NODENAME": "test@localhost",
            "NODE_IP_ADDRESS": "127.0.0.1",
            "NODE_PORT": port,
            "DIST_PORT": spare_port(),
            "SERVER_ADDITIONAL_ERL_ARGS": "-kernel inet_dist_use_interface {127,0,0,1}",
            "CONF_ENV_FILE": folder / "none",
            "CONFIG_FILE": folder / "none",
            "ENABLED_PLUGINS_FILE": folder / "plugins",
            "LOG_BASE": folder,
        }
        env = os.environ | {f"RABBITMQ_{name}": str(value) for name, value in settings.items()}
        env |= {"HOME": str(folder), "ERL_EPMD_PORT": mapper, "ERL_EPMD_ADDRESS": "127.0.0.1"}
        script = '"$1" & RABBITMQ_MNESIA_BASE="$PWD/data-$$" "$0"'
        url = f"amqp://guest:guest@127.0.0.1:{port}//"
        yield from _serving(
            Server(url, ["sh", "-c", script, server, epmd], connect, folder, env=env)
        )


def _mysql_like(mysqld, install, install_options, options):
    with _folder() as folder:
        port = spare_port()
        options = [f"--datadir={folder / 'data'}", *options, *(["--user=root"] if IS_ROOT else [])]
        options.append(f"--tmpdir={folder}")  # at its start it deletes any server's files there
        _set_up([*install, *install_options, *options], folder)
        where = ["--bind-address=127.0.0.1", f"--port={port}", f"--socket={folder / 'socket'}"]
        command = [mysqld, "--no-defaults", *options, *where, f"--pid-file={folder / 'pid'}"]
        url = f"mysql://root@127.0.0.1:{port}/mysql"
        yield from _serving(Server(url, command, _answers, folder))


def _is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def _serving(server):
    try:
        server.start()
        yield server
    finally:
        server.kill()


@contextmanager
def _folder(owner=None):
    # Not under pytest's folder, which other users cannot enter and is too long for a socket.
    with tempfile.TemporaryDirectory(prefix="crawlbeat-", ignore_cleanup_errors=True) as name:
        if owner:
            shutil.chown(name, owner)
        yield Path(name)


def _set_up(command, folder, user=None):
    result = subprocess.run(command, cwd=folder, user=user, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def _connect(url):
    url = sa.make_url(url)
    url = url.set(drivername=SERVERS[url.drivername][1])
    return sa.create_engine(url, isolation_level="AUTOCOMMIT", poolclass=sa.NullPool).connect()


def _answers(url):
    _connect(url).close()


def main(arguments):
    if len(arguments) < 2:
        sys.exit("usage: python -m tests.support.servers MYSQLD COMMAND [ARGUMENT ...]")
    mysqld, *command = arguments
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a cancelled job tidies up too
    with mysql(mysqld) as server:
        named = {"CRAWLBEAT_TEST_MYSQL": server.url, "CRAWLBEAT_TEST_MYSQLD": mysqld}
        return subprocess.call(command, env=os.environ | named)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
