"""Calls users' functions, so that one that blocks, raises or exits stalls nothing else."""

import asyncio
import inspect
import logging
import threading
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from contextvars import Context, ContextVar
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

from crawlbeat.application.engine.handler import LeaseLost
from crawlbeat.application.workflows.steps.loop_bridge import send
from crawlbeat.domain.crawling.pages import Seller
from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure

log = logging.getLogger(__name__)

_IDLE_SECONDS = 30

Ending = tuple[Any, BaseException | None]


@dataclass(frozen=True, slots=True)
class JobContext:
    job_id: str  # for a workflow's step, the step's name
    run_id: str
    scheduled_for: datetime
    idempotency_key: str  # the same on every attempt
    attempt: int  # from 1
    seller: Seller | None = None
    outputs: Mapping[str, Any] = field(default_factory=dict)  # of earlier steps, by their names


_current: ContextVar[JobContext | None] = ContextVar("crawlbeat_job", default=None)


def current_job() -> JobContext:
    """The job or step that the calling function runs for."""
    if (context := _current.get()) is None:
        raise RuntimeError("current_job() works only inside a function that crawlbeat called")
    return context


async def call_function(
    function: Callable[..., Any],
    args: Sequence[Any],
    kwargs: Mapping[str, Any],
    context: JobContext,
    *,
    retries_any_error: bool,
    loop: asyncio.AbstractEventLoop | None = None,
) -> Any:
    """The function's result, or TaskFailure.

    An async function runs on `loop`, or else on a loop of its own, and is cancelled with this
    call. A sync function runs in a daemon thread, which nothing can interrupt.
    """
    call = partial(function, *args, **kwargs)
    if inspect.iscoroutinefunction(function):
        result, error = await _on_loop(call, context, loop or _loop_of(function))
    else:
        result, error = await _in_thread(call, context)
        if inspect.isawaitable(result):  # an async function behind a plain decorator
            pending = result
            result, error = await _on_loop(lambda: pending, context, loop or _loop_of(function))
    if error is None:
        return result
    ids = {"job": context.job_id, "run": context.run_id}
    log.error("the function of %s raised", context.job_id, exc_info=error, extra=ids)
    raise _failure(error, retries_any_error)


def _in_thread(call: Callable[[], Any], context: JobContext) -> asyncio.Future[Ending]:
    home = asyncio.get_running_loop()
    future: asyncio.Future[Ending] = home.create_future()

    def hand_over(ending: Ending) -> None:
        if not future.cancelled():
            future.set_result(ending)

    def run() -> None:
        _current.set(context)
        ending: Ending
        try:
            ending = call(), None
        except BaseException as error:
            ending = None, error
        with suppress(RuntimeError):  # the engine has stopped
            home.call_soon_threadsafe(hand_over, ending)

    _threads.submit(run)
    return future


def _on_loop(
    call: Callable[[], Awaitable[Any]], context: JobContext, loop: asyncio.AbstractEventLoop
) -> asyncio.Future[Ending]:
    if loop.is_closed():
        raise LeaseLost
    home = asyncio.get_running_loop()
    future: asyncio.Future[Ending] = home.create_future()
    started: list[asyncio.Task[Ending]] = []

    async def run() -> Ending:
        if future.cancelled():  # given up while the loop was blocked
            return None, None
        _current.set(context)
        try:
            return await call(), None
        except BaseException as error:  # SystemExit would stop the loop
            is_main = threading.current_thread() is threading.main_thread()
            is_cancelled = isinstance(error, asyncio.CancelledError) and started[0].cancelling()
            if is_cancelled or (is_main and isinstance(error, KeyboardInterrupt)):
                raise
            return None, error

    def start() -> None:
        started.append(loop.create_task(run()))
        started[0].add_done_callback(lambda task: send(loop, home, partial(hand_over, task)))

    def hand_over(task: asyncio.Task[Ending]) -> None:
        if future.cancelled():
            return
        if task.cancelled() or task.exception():
            # The loop's owner is closing it. That is a crash, and no fault of the function.
            future.set_exception(LeaseLost())
        else:
            future.set_result(task.result())

    def cancel_too(_: object) -> None:
        if future.cancelled():
            send(home, loop, lambda: started[0].cancel())

    future.add_done_callback(cancel_too)
    send(home, loop, start)
    return future


def _failure(error: BaseException, retries_any_error: bool) -> TaskFailure:
    if isinstance(error, TaskFailure):
        return error
    reason = f"{type(error).__name__}: {error}".removesuffix(": ")
    if isinstance(error, ConnectionError):
        return TaskFailure(ErrorClass.NETWORK, reason)
    if isinstance(error, TimeoutError):
        return TaskFailure(ErrorClass.TIMEOUT, reason)
    return TaskFailure(ErrorClass.EXECUTION, reason, 0 if retries_any_error else None)


class _Threads:
    """Daemon threads, made on demand. An executor would queue calls and delay the exit."""

    def __init__(self) -> None:
        self._calls: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._idle = threading.Semaphore(0)

    def submit(self, call: Callable[[], None]) -> None:
        if not self._idle.acquire(blocking=False):
            threading.Thread(target=self._serve, name="crawlbeat-call", daemon=True).start()
        self._calls.put(call)

    def _serve(self) -> None:
        while True:
            try:
                Context().run(self._calls.get(timeout=_IDLE_SECONDS))
            except Empty:
                if self._idle.acquire(blocking=False):  # else a call is on its way
                    return
            else:
                self._idle.release()


_threads = _Threads()
_loops: dict[Callable[..., Any], asyncio.AbstractEventLoop] = {}


def _loop_of(function: Callable[..., Any]) -> asyncio.AbstractEventLoop:
    """A function always gets the same loop, so that it can keep connections between calls."""
    if function not in _loops:
        _loops[function] = loop = asyncio.new_event_loop()
        threading.Thread(target=_run_for_good, args=(loop,), daemon=True).start()
    return _loops[function]


def _run_for_good(loop: asyncio.AbstractEventLoop) -> None:
    while True:
        with suppress(SystemExit, KeyboardInterrupt):  # from a task that the function started
            loop.run_forever()
