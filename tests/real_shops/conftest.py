import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import httpx
import pytest

from tests.support.servers import Server, absent, spare_port

PROJECT = "tests.real_shops.oscar_shop"


class OscarShop(Server):
    """A live django-oscar shop, in a process of its own."""

    def __init__(self, folder):
        self._address = f"127.0.0.1:{spare_port()}"
        self._environment = os.environ | {
            "DJANGO_SETTINGS_MODULE": f"{PROJECT}.settings",
            "PYTHONPATH": str(Path(__file__).parents[2]),
        }
        command = [sys.executable, "-m", "django", "runserver", "--noreload", "--nostatic"]
        super().__init__(
            f"http://{self._address}/",
            [*command, self._address],
            self.get,
            folder,
            env=self._environment,
        )

    def load(self, state):
        """Edits the database, as the shop's owner would, while the shop runs."""
        done = subprocess.run(
            [sys.executable, "-m", f"{PROJECT}.load", state, self._address],
            cwd=self._folder,
            env=self._environment,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr

    def get(self, link):
        url = httpx.URL(self.url).join(link)
        # Making a TLS context for each plain request would take longer than the request.
        return httpx.get(url, follow_redirects=True, trust_env=False, verify=False, timeout=60)


@pytest.fixture
def oscar(tmp_path):
    if not find_spec("oscar"):
        absent("django-oscar (the dependency group `shops`)")
    shop = OscarShop(tmp_path)
    shop.load("before")
    try:
        shop.start()
        yield shop
    finally:
        shop.kill()
