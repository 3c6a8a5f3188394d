"""The relay's connection to the broker. One thread uses it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from crawlbeat.adapters.broker.app import TASK, TIMEOUT_SECONDS, declared, queue_name
from crawlbeat.domain.common.errors import Unavailable
from crawlbeat.domain.execution.broker import queue_of


class CeleryPublisher:
    def __init__(self, app: Any) -> None:
        self._app = app
        self._connection: Any = None

    def publish(self, lane: str, task_ids: Sequence[int]) -> None:
        with self._channel() as channel:
            self._app.send_task(
                TASK,
                (lane, list(task_ids)),
                queue=self._queue(queue_of(lane)),
                producer=self._app.amqp.Producer(channel, auto_declare=False),
                ignore_result=True,
                timeout=TIMEOUT_SECONDS,
                confirm_timeout=TIMEOUT_SECONDS,
            )

    def backlog(self, queue: str) -> int:
        with self._channel() as channel:
            # Declaring also brings back a queue that was deleted.
            return int(self._queue(queue)(channel).queue_declare().message_count)

    def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            with suppress(Exception):  # it may be broken already
                connection.collect(socket_timeout=1)

    def _queue(self, queue: str) -> Any:
        return declared(queue_name(self._app.conf.task_default_queue, queue))

    @contextmanager
    def _channel(self) -> Iterator[Any]:
        try:
            if not self._connection:
                # No heartbeats, which nobody would send while the relay is idle.
                self._connection = self._app.connection_for_write(
                    heartbeat=0, transport_options={"max_retries": 0}
                )
            yield self._connection.default_channel
        except Exception as error:  # each transport has errors of its own
            self.close()
            reason = str(error).partition("\n")[0][:300] or type(error).__name__
            raise Unavailable(f"the broker cannot be used: {reason}") from error
