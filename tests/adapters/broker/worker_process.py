"""A Celery worker that also has the Python steps named on its command line."""

import logging
import os
import signal
import sys
import threading
from dataclasses import replace

from crawlbeat.application.engine.handler import Done
from crawlbeat.bootstrap import full_registry, open_store
from crawlbeat.entrypoints.celery_app import CeleryWorker
from crawlbeat.settings import Settings


async def tell_process(work):
    return Done(result=os.getpid())


if __name__ == "__main__":
    logging.basicConfig(level="INFO")
    settings = Settings()
    store = open_store(settings)
    lanes = [f"step:{name}" for name in sys.argv[1:]]
    usual = full_registry(settings, store)
    registry = replace(
        usual,
        handlers={**usual.handlers, "python": tell_process},
        window_of=lambda lane: 4 if lane in lanes else usual.window_of(lane),
        functions=lambda: lanes,
    )
    worker, stopped = CeleryWorker(settings, store, registry), threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stopped.set())
    worker.start()
    stopped.wait()
    worker.stop(1)
