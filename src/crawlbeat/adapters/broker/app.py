"""The Celery app: its queues, and the settings that each broker needs to lose nothing silently."""

import ssl
from hashlib import sha256
from importlib.util import find_spec
from typing import Any
from urllib.parse import SplitResult, urlsplit

from crawlbeat.domain.common.errors import Invalid, MissingExtra
from crawlbeat.domain.execution.broker import COMMON_QUEUE

TASK = "crawlbeat.run_batch"
TIMEOUT_SECONDS = 5
# A message is acknowledged as soon as a worker has it, so one unacknowledged this long is orphaned.
_VISIBILITY_SECONDS = 60
# The library that each scheme needs beside Celery, and the extra that brings both.
_NEEDS = {
    "redis": ("redis", "celery"),
    "rediss": ("redis", "celery"),
    "amqp": ("amqp", "celery"),
    "amqps": ("amqp", "celery"),
    "sqs": ("boto3", "sqs"),
}


def queue_name(prefix: str, queue: str) -> str:
    # Hashed, since SQS allows few characters and only 80 of them.
    return (
        prefix if queue == COMMON_QUEUE else f"{prefix}-{sha256(queue.encode()).hexdigest()[:12]}"
    )


def declared(name: str) -> Any:
    from kombu.entity import Exchange, Queue

    return Queue(name, Exchange(""), name, durable=True)  # type: ignore[no-untyped-call]


def make_app(url: str, prefix: str) -> Any:
    """`prefix` names this installation's common queue, and begins all its other names."""
    url = url.strip()
    parts = _checked(url)
    from celery import Celery

    class App(Celery):  # type: ignore[misc]
        # Celery would let another application's CELERY_BROKER_URL override the setting.
        def connection_for_read(self, _: str | None = None, **options: Any) -> Any:
            return super().connection_for_read(url, **options)

        def connection_for_write(self, _: str | None = None, **options: Any) -> Any:
            return super().connection_for_write(url, **options)

    app = App("crawlbeat", backend="disabled", set_as_current=False, fixups=[])
    app.conf.update(
        broker_url=url,
        broker_transport_options=_transport_options(parts, prefix),
        broker_use_ssl=_verified_tls(parts),
        broker_connection_timeout=TIMEOUT_SECONDS,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,
        broker_heartbeat=20,
        accept_content=["json"],
        task_serializer="json",
        task_ignore_result=True,
        task_acks_late=True,
        task_reject_on_worker_lost=True,
        task_publish_retry=False,  # the relay does that
        task_default_queue=prefix,
        task_queues=[declared(prefix)],
        worker_prefetch_multiplier=4,
        worker_enable_prefetch_count_reduction=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        # SQS has no remote control, and elsewhere other installations would share its exchange.
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
    )
    return app


def _checked(url: str) -> SplitResult:
    try:
        parts = urlsplit(url)
        library, extra = _NEEDS[parts.scheme]
        _ = parts.port
    except KeyError, ValueError:
        forms = "redis://HOST/0, amqp://USER:PASSWORD@HOST// or sqs://"
        raise Invalid(f"write it as {forms}", field="CRAWLBEAT_BROKER_URL") from None
    if not (find_spec("celery") and find_spec(library)):
        raise MissingExtra("This broker", extra)
    return parts


def _transport_options(url: SplitResult, prefix: str) -> dict[str, Any]:
    if url.scheme.startswith("amqp"):
        # Without confirms, RabbitMQ drops what it cannot store and says nothing.
        timeouts = {"read_timeout": TIMEOUT_SECONDS, "write_timeout": TIMEOUT_SECONDS}
        return {"confirm_publish": True} | timeouts
    if url.scheme == "sqs":
        return {
            "visibility_timeout": _VISIBILITY_SECONDS,
            "wait_time_seconds": 10,
            "polling_interval": 0,
            # Given a host, kombu would speak plain HTTP to it.
            "is_secure": url.hostname not in ("localhost", "127.0.0.1"),
            "client-config": {
                "connect_timeout": TIMEOUT_SECONDS,
                "read_timeout": 15,
                "retries": {"total_max_attempts": 1},
            },
        }
    return {
        "visibility_timeout": _VISIBILITY_SECONDS,
        "socket_timeout": TIMEOUT_SECONDS,
        "socket_connect_timeout": TIMEOUT_SECONDS,
        "socket_keepalive": True,
        "unacked_key": f"{prefix}.unacked",
        "unacked_index_key": f"{prefix}.unacked_index",
        "unacked_mutex_key": f"{prefix}.unacked_mutex",
    }


def _verified_tls(url: SplitResult) -> dict[str, Any] | None:
    """Turns on certificate checks, since kombu accepts any certificate by default."""
    if url.scheme == "amqps":
        return {"cert_reqs": ssl.CERT_REQUIRED, "server_hostname": url.hostname}
    return {"ssl_cert_reqs": ssl.CERT_REQUIRED} if url.scheme == "rediss" else None
