"""The installed `crawlbeat` command, run as users run it.

    done = crawlbeat("crawl", shop.url, "--rate", 0, DATABASE_URL=url)
    items = rows("items", DATABASE_URL=url)
    with Server(DATABASE_URL=url) as server:
        server.url, server.kill(), server.start(), server.stop()

Keywords in capitals are settings without their CRAWLBEAT_ prefix.
"""

import json
import os
import re
import signal
import subprocess
import sysconfig
import tempfile
import time
from pathlib import Path

COMMAND = str(Path(sysconfig.get_path("scripts")) / "crawlbeat")


def environment(settings):
    return os.environ | {f"CRAWLBEAT_{name}": str(value) for name, value in settings.items()}


def crawlbeat(*arguments, input="", timeout=120, **settings):
    return subprocess.run(
        [COMMAND, *map(str, arguments)],
        input=input,
        env=environment(settings),
        capture_output=True,
        encoding="utf-8",
        timeout=timeout,
    )


def rows(*arguments, **settings):
    """The JSON lines of a command that must succeed."""
    done = crawlbeat(*arguments, **settings)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def wait_for(condition, what="the condition", seconds=90, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(pause)
    return result


class Background:
    """A command that runs beside the test. Its output goes to files, so it never blocks."""

    def __init__(self, *arguments, **settings):
        self.arguments, self.settings = arguments, settings

    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory()
        self._out, self._err = (Path(self._folder.name, name) for name in ("out", "err"))
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.kill()
        self._folder.cleanup()

    def start(self):
        with self._out.open("w") as out, self._err.open("w") as err:
            self.process = subprocess.Popen(
                [COMMAND, *map(str, self.arguments)],
                env=environment(self.settings),
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
            )

    def stop(self, with_signal=signal.SIGTERM):
        """Gives the exit code."""
        self.process.send_signal(with_signal)
        return self.process.wait(60)

    def kill(self):
        self.stop(signal.SIGKILL)

    def wait_for_output(self, pattern):
        def found():
            has_ended = self.process.poll() is not None
            match = re.search(pattern, self.stdout + self.stderr)
            assert match or not has_ended, self.stderr
            return match

        return wait_for(found, pattern)

    @property
    def stdout(self):
        return self._out.read_text()

    @property
    def stderr(self):
        return self._err.read_text()


class Server(Background):
    """`serve` on a spare port. Each start takes a new one, so read `url` again."""

    def __init__(self, *arguments, **settings):
        super().__init__("serve", "--port", 0, *arguments, **settings)

    def start(self):
        super().start()
        self.url = self.wait_for_output(r"Listening on (\S+)\n")[1]
