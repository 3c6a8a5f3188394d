"""Passes callbacks from one event loop to another, with one wake-up for a whole burst."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

Loop = asyncio.AbstractEventLoop
Burst = list[Callable[[], object]]

# An entry is touched only by the thread of its first loop, and lasts one turn of that loop.
_bursts: dict[tuple[Loop, Loop], Burst] = {}


def send(source: Loop, target: Loop, callback: Callable[[], object]) -> None:
    """Called on `source`. Waking a loop costs several times as much as a short job does."""
    if (burst := _bursts.get((source, target))) is None:
        burst = _bursts[source, target] = []
        source.call_soon(_flush, source, target)
    burst.append(callback)


def _flush(source: Loop, target: Loop) -> None:
    with suppress(RuntimeError):  # it has closed
        target.call_soon_threadsafe(_call_all, _bursts.pop((source, target)))


def _call_all(burst: Burst) -> None:
    for callback in burst:
        callback()
