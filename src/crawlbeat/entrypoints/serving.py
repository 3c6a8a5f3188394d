"""A server process: the engine in its threads, and HTTP in the main one."""

import asyncio
import json
import logging
import os
import signal
import socket
import time
from collections.abc import Awaitable, Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from crawlbeat.domain.common.errors import Invalid, Unavailable

if TYPE_CHECKING:
    from crawlbeat.adapters.sql.store import SqlStore
    from crawlbeat.application.engine.service import Engine
    from crawlbeat.settings import Settings

log = logging.getLogger(__name__)

App = Callable[[Any, Any, Any], Awaitable[None]]

ROLES = ("api", "scheduler", "worker")
DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8000


@dataclass
class Stop:
    """A plain flag, because a signal handler must take no lock."""

    is_asked: bool = False


@contextmanager
def stop_on_signals() -> Iterator[Stop]:
    """Inside it, Ctrl-C and SIGTERM only raise the flag."""
    stop = Stop()

    def ask(*_: object) -> None:
        stop.is_asked = True

    before = {each: signal.signal(each, ask) for each in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)


@contextmanager
def running(engine: Engine, grace: float) -> Iterator[None]:
    engine.start()
    try:
        yield
    finally:
        engine.stop(grace)


def listen(host: str, port: int) -> socket.socket:
    """Taken before anything else starts, so that a port in use changes nothing."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, TypeError) as error:
        number = getattr(error, "errno", None) or 0
        reason = os.strerror(number).lower() if number > 0 else "no such host"
        raise Invalid(
            f"cannot listen on {host}:{port}: {reason}; choose another --port or --host"
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": DEFAULT_HOST, "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def sign_in_link(address: str, token: str) -> str:
    return f"{address.rstrip('/')}/sign-in/link?token={token}"


def serve(
    settings: Settings,
    store: SqlStore,
    roles: Collection[str],
    listener: socket.socket | None,
    stop: Stop,
    on_ready: Callable[[], None],
) -> None:
    """Until `stop` is asked or a thread dies. Work in hand is then finished or handed back."""
    from crawlbeat.bootstrap import build_engine, known_functions

    # Only for the links in messages. The cookies still go by the setting alone.
    address = settings.public_url or (address_of(listener) if listener and "api" in roles else None)
    engine = build_engine(settings.model_copy(update={"public_url": address}), store, roles)
    app = _probes(engine, store)
    if "api" in roles:
        from crawlbeat.entrypoints.api.app import create_app
        from crawlbeat.entrypoints.dashboard import add_dashboard

        app = create_app(store, settings, known_functions(settings), lambda: engine.is_alive)
        add_dashboard(app)

    def is_over() -> bool:
        return stop.is_asked or not engine.is_alive

    with running(engine, settings.shutdown_seconds):
        log.info("started", extra={"roles": ",".join(roles)})
        on_ready()
        if listener:
            _answer_http(app, listener, settings, is_over)
        while not is_over():
            time.sleep(0.1)
        if not stop.is_asked:  # a thread died; exit, so that the heartbeat stops too
            raise Unavailable("a part of the engine has stopped; the log says why")
    log.info("stopped")


def _answer_http(
    app: App, listener: socket.socket, settings: Settings, is_over: Callable[[], bool]
) -> None:
    import uvicorn

    class Server(uvicorn.Server):
        def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
            return nullcontext()  # its own handlers would end the process before the engine

        async def on_tick(self, counter: int) -> bool:
            return await super().on_tick(counter) or is_over()

    config = uvicorn.Config(
        app,
        ws="none",
        log_config=None,
        access_log=False,  # a sign-in link's token is in its URL
        server_header=False,
        proxy_headers=False,  # the app knows which proxies to trust
        timeout_graceful_shutdown=max(1, round(settings.shutdown_seconds)),
    )
    Server(config).run([listener])
    if not is_over():
        raise Unavailable("the HTTP server could not start; the log says why")


def _probes(engine: Engine, store: SqlStore) -> App:
    """All that an instance without the api role answers. It loads no web framework."""

    async def app(scope: Any, receive: Any, send: Any) -> None:
        if scope["type"] != "http":
            return
        status, words = 200, "ok"
        if scope["path"] not in ("/healthz", "/readyz"):
            status, words = 404, "this instance has no api role"
        elif not engine.is_alive:
            status, words = 503, "a part of the engine has stopped"
        elif scope["path"] == "/readyz":
            try:
                await asyncio.to_thread(store.read, lambda tx: tx.user_queries.first_admin())
            except Unavailable:
                status, words = 503, "the database cannot be used"
        headers = [(b"content-type", b"application/json")]
        await send({"type": "http.response.start", "status": status, "headers": headers})
        await send({"type": "http.response.body", "body": json.dumps({"status": words}).encode()})

    return app
