"""Real reader processes that outlive a test's engine: starting one takes longer than most tests."""

import atexit
import threading

from crawlbeat.adapters.readers import pool

_START = pool._ReaderProcess
_spare = []


class _Lent:
    def __init__(self, seconds):
        assert seconds == pool.MAX_SECONDS
        self._reader = _spare.pop() if _spare else _START(seconds)
        self._in_use = threading.Lock()

    def read(self, batch):
        with self._in_use:
            return reader.read(batch) if (reader := self._reader) else []

    def stop(self):
        reader, self._reader = self._reader, None
        if reader and self._in_use.locked():
            reader.stop()
        elif reader:
            _spare.append(reader)


def reuse_readers(monkeypatch):
    monkeypatch.setattr(pool, "_ReaderProcess", _Lent)


@atexit.register
def _stop_all():
    while _spare:
        _spare.pop().stop()
