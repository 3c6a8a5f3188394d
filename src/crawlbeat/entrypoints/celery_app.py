"""The Celery worker. Its one task hands a batch over to the engine's event loop and returns."""

import logging
import threading
import time
from typing import Any

from crawlbeat.adapters.broker.app import TASK, declared, queue_name
from crawlbeat.adapters.sql.store import SqlStore
from crawlbeat.application.engine.broker.worker import ReceivingWorker
from crawlbeat.application.engine.lanes import MAX_PER_CLAIM
from crawlbeat.application.engine.registry import HandlerRegistry
from crawlbeat.bootstrap import broker_app, build_engine, full_registry
from crawlbeat.domain.execution.broker import COMMON_QUEUE, queue_of
from crawlbeat.settings import Settings

log = logging.getLogger(__name__)


class CeleryWorker:
    """Starts and stops as an Engine does. Celery's state is global: one of these a process."""

    def __init__(
        self, settings: Settings, store: SqlStore, registry: HandlerRegistry | None = None
    ) -> None:
        self._app = broker_app(settings, store)
        registry = registry or full_registry(settings, store)
        self._engine = build_engine(settings, store, ["worker"], registry=registry, receiving=True)
        assert isinstance(self._engine.worker, ReceivingWorker)
        self._worker = self._engine.worker
        self.queue: str = self._app.conf.task_default_queue
        queues = {COMMON_QUEUE, *map(queue_of, registry.functions())}
        self._app.conf.task_queues = [declared(queue_name(self.queue, each)) for each in queues]
        self._consuming = threading.Thread(target=self._consume, name="celery", daemon=True)

        def run_batch(lane: Any, task_ids: Any) -> None:
            if not _is_a_batch(lane, task_ids):
                log.warning("dropped a message that is not a batch of tasks")
            elif task_ids:
                self._worker.deliver(lane, task_ids)

        self._app.task(name=TASK, shared=False)(run_batch)

    def start(self) -> None:
        for name in ("celery.worker.strategy", "celery.app.trace"):  # two lines for each message
            logging.getLogger(name).setLevel(logging.WARNING)
        self._engine.start()
        self._consuming.start()

    def stop(self, grace: float) -> None:
        from celery.worker import state

        state.should_stop = 0
        self._engine.stop(grace)
        # A broker that hangs must not hold up the exit. The relay sends again what is left.
        self._consuming.join(3)

    @property
    def is_alive(self) -> bool:
        return self._engine.is_alive and self._consuming.is_alive()

    def _consume(self) -> None:
        while not self._worker.is_receiving and self._engine.is_alive:
            time.sleep(0.01)
        self._app.set_current()
        self._app.WorkController(
            pool_cls="solo",
            concurrency=1,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        ).start()


def _is_a_batch(lane: Any, task_ids: Any) -> bool:
    return (
        isinstance(lane, str)
        and len(lane) <= 300
        and lane.isprintable()
        and isinstance(task_ids, list)
        and len(task_ids) <= MAX_PER_CLAIM
        and all(type(id_) is int and 0 < id_ < 2**63 for id_ in task_ids)
    )
