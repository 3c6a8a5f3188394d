"""The database crashes, its connections are cut, or its disk is full."""

import os
import resource
import subprocess
from contextlib import contextmanager, suppress

import pytest

from tests.faults.cable import Cable
from tests.faults.installation import Installation
from tests.support import servers
from tests.support.databases import SERVERS


@pytest.mark.sampled("postgresql")
@pytest.mark.parametrize("kind", SERVERS)
def test_the_server_crashes_and_comes_back(kind, tmp_path):
    with getattr(servers, kind)() as server, Installation(server.new_database(), tmp_path) as site:
        site.watch_shops()
        staying, leaving = site.start("both"), site.start("both")
        site.wait_for_crawls()
        site.change_shops()
        with site.in_mid_request():
            server.kill()
        site.wait_for(lambda: "cannot be used" in staying.log.read_text(), "it to notice")
        assert leaving.stop() == 0  # a shutdown does not wait for the database
        server.start()
        site.store.close()  # the test's own connections are dead too
        site.finish()


@pytest.mark.sampled("postgresql", "mariadb")
@pytest.mark.parametrize("database_kind", SERVERS)
def test_connections_are_cut_and_commits_go_unanswered(database_url, tmp_path):
    with Cable(database_url) as cable, Installation(database_url, tmp_path) as site:
        site.watch_shops()
        site.start("both", DATABASE_URL=cable.url)
        site.wait_for_crawls()
        for _ in range(3):
            site.change_shops()
            site.wait_for_work()
            cable.cut()
        site.wait_for_work()
        cable.lose_answers_to_commits(8)
        site.wait_for(lambda: not cable.has_answers_to_lose, "commits")
        site.finish()


def test_sqlites_disk_fills_up(tmp_path):
    disk = tmp_path / "disk"
    with small_disk(disk) as full, Installation(f"sqlite:///{disk}/test.db", tmp_path) as site:
        site.watch_shops()
        process = site.start("both")
        site.wait_for_crawls()
        site.change_shops()
        site.wait_for_work()
        with full(process):
            site.wait_for_standstill()
        site.finish()
        with site.store.connect() as connection:
            assert connection.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"


@contextmanager
def small_disk(folder):
    """Gives a way to fill it. Where nothing may be mounted, the process may write no file."""

    @contextmanager
    def filled(process):
        with (folder / "ballast").open("wb", buffering=0) as ballast, suppress(OSError):
            while True:
                ballast.write(bytes(1 << 16))
        yield
        os.remove(ballast.name)

    @contextmanager
    def limited(process):
        before = resource.prlimit(process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (1, before[1]))
        yield
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, before)

    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", folder]
    if servers.IS_ROOT and subprocess.run(mount, capture_output=True).returncode == 0:
        try:
            yield filled
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)
    else:
        yield limited if hasattr(resource, "prlimit") else servers.absent("Linux's prlimit")
