"""Explicit wiring: settings in, a store or an engine out."""

import asyncio
import sys
from collections.abc import Callable, Collection, Mapping
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from crawlbeat.adapters.broker.app import make_app
from crawlbeat.adapters.broker.publisher import CeleryPublisher
from crawlbeat.adapters.sql.schema import prepare
from crawlbeat.adapters.sql.store import SqlStore
from crawlbeat.application.accounts.ports import Vault
from crawlbeat.application.alerts.ports import ChannelKit
from crawlbeat.application.alerts.scheduler import AlertScheduler
from crawlbeat.application.engine.broker.delivery import Recall
from crawlbeat.application.engine.broker.relay import Relay
from crawlbeat.application.engine.broker.worker import ReceivingWorker
from crawlbeat.application.engine.claiming import WorkerId
from crawlbeat.application.engine.handler import Handler
from crawlbeat.application.engine.heartbeat import Heartbeat
from crawlbeat.application.engine.lanes import Lanes, host_window
from crawlbeat.application.engine.reaper import Reaper
from crawlbeat.application.engine.registry import HandlerRegistry
from crawlbeat.application.engine.retention import Retention
from crawlbeat.application.engine.scheduler import Scheduler
from crawlbeat.application.engine.service import Engine, Loop
from crawlbeat.application.engine.worker import Worker
from crawlbeat.application.unit_of_work import SCHEDULES_CHANGED
from crawlbeat.application.workflows.steps.functions import Function, load
from crawlbeat.domain.alerts.messages import Message
from crawlbeat.domain.common.errors import Invalid
from crawlbeat.domain.common.ids import new_uuid
from crawlbeat.domain.execution.broker import CONSUMES, SERVES_RUN
from crawlbeat.domain.execution.hosts import ONE_RUN, HostLimits
from crawlbeat.domain.execution.task import STEP_LANE
from crawlbeat.domain.workflows.model import JOBS_WORKFLOW
from crawlbeat.settings import Settings


def open_store(settings: Settings, clock: Callable[[], datetime] | None = None) -> SqlStore:
    """Connect, and create or upgrade the tables."""
    store = SqlStore(settings.database(), clock)
    try:
        prepare(store, migrate=settings.auto_migrate)
    except BaseException:
        store.close()
        raise
    return store


def build_engine(
    settings: Settings,
    store: SqlStore,
    roles: Collection[str] = ("scheduler", "worker"),
    *,
    only_run: int | None = None,
    registry: HandlerRegistry | None = None,
    receiving: bool = False,
) -> Engine:
    """With `only_run`, the worker takes that run's tasks and no others.

    The registry says what the worker can do. The default has everything but library jobs.
    With a broker, and neither of those two, a relay takes the worker's place. A `receiving`
    worker is the one at the broker's other end.
    """
    name = (ONE_RUN if only_run else "any-") + new_uuid()
    lease = timedelta(seconds=settings.lease_seconds)
    loops = []
    relay = None
    if settings.broker_url and {"scheduler", "worker"} & set(roles) and not (only_run or registry):
        broker = CeleryPublisher(broker_app(settings, store))
        relay = Relay(store, broker, name, lease, host_limits(settings))
        loops.append(Loop("relay", relay.step, relay.wakes_on, broker.close))
        roles = {*roles, "relay"} - {"worker"}
    if "worker" in roles and registry is None:
        registry = full_registry(settings, store, is_awaited=bool(only_run))
    shown_roles = [] if only_run else sorted(roles)
    functions = relay.functions if relay else registry.functions if registry else list
    part = [f"{SERVES_RUN}{only_run}"] if only_run else [CONSUMES] if receiving else []
    heartbeat = Heartbeat(store, name, shown_roles, lambda: [*functions(), *part])
    if "scheduler" in roles:
        scheduler = Scheduler(store, heartbeat)
        retention = Retention(
            store,
            runs=timedelta(days=settings.history_days),
            tasks=timedelta(hours=settings.task_history_hours),
            outbox=timedelta(hours=settings.outbox_history_hours),
            only=JOBS_WORKFLOW if "library" in roles else None,
        )
        loops.append(Loop("scheduler", scheduler.step, SCHEDULES_CHANGED.__eq__))
        loops.append(Loop("retention", retention.step))
    if {"scheduler", "worker", "relay"} & set(roles):
        # A library process must not apply its own patience to a service's hosts.
        patience = None if "library" in roles else settings.host_patience_seconds
        reaper = Reaper(store, heartbeat, patience, settings.unclaimed_seconds)
        loops.append(Loop("reaper", reaper.step))
        alert_scheduler = AlertScheduler(
            store, heartbeat, timedelta(seconds=settings.alert_gather_seconds)
        )
        loops.append(Loop("alerts", alert_scheduler.step))
    if registry is None:
        return Engine(store, heartbeat, loops)
    who = WorkerId(name, lease, only_run)
    lanes = Lanes(registry.window_of, host_limits(settings), registry.pool_of)
    if not receiving:
        loops.append(Loop("recall", Recall(store, only_run).step))
    worker = (ReceivingWorker if receiving else Worker)(
        store, who, registry.handlers, lanes, registry.pacer
    )
    return Engine(store, heartbeat, loops, worker, registry.closers, _new_event_loop)


def known_functions(settings: Settings) -> Mapping[str, Function]:
    """The functions that python steps may name. Imports the operator's modules."""
    return load(settings.step_modules)


def vault(settings: Settings) -> Vault:
    from crawlbeat.adapters.vault import FernetVault

    return FernetVault(settings.secret())


def channel_kit(settings: Settings) -> ChannelKit:
    from crawlbeat.adapters import notify
    from crawlbeat.adapters.notify.channels import is_webhook

    async def send(url: str, message: Message, signing_secret: str | None) -> None:
        from crawlbeat.adapters.http.client import HttpClient

        client = HttpClient(settings.allow_networks, settings.proxy_url)
        try:
            notifier = notify.Notifier(client, settings.allow_networks)
            await notifier.send(url, message, signing_secret)
        finally:
            await client.close()

    return ChannelKit(
        vault(settings),
        notify.check_channel_url,
        notify.describe_channel_url,
        is_webhook,
        notify.new_signing_secret,
        lambda *what: asyncio.run(send(*what)),
    )


def broker_app(settings: Settings, store: SqlStore) -> Any:
    """The Celery app. Its queue is named after this database, since a broker may serve several."""
    if not settings.broker_url:
        raise Invalid(
            "set it to run a Celery worker; without a broker, crawlbeat serve runs the tasks",
            field="CRAWLBEAT_BROKER_URL",
        )
    queue = settings.broker_queue or store.write(
        lambda tx: tx.metadata.set_default("broker_queue", f"crawlbeat-{new_uuid()}")
    )
    return make_app(settings.broker_url, queue)


def host_limits(settings: Settings) -> HostLimits:
    return HostLimits(settings.host_rate, settings.host_connections)


def full_registry(
    settings: Settings, store: SqlStore, *, is_awaited: bool = False
) -> HandlerRegistry:
    from crawlbeat.adapters.readers.pool import Readers

    readers = Readers()
    if is_awaited:
        readers.start()  # it loads on another core while this process does

    # Imported here, so that the Python library and light commands load no crawl library.
    from crawlbeat.adapters.files.tables import stream_table
    from crawlbeat.adapters.http.client import HttpClient
    from crawlbeat.adapters.http.fetcher import PoliteFetcher
    from crawlbeat.adapters.notify import Notifier
    from crawlbeat.application.accounts.secrets import reveal
    from crawlbeat.application.alerts.delivery import AlertSender
    from crawlbeat.application.catalogue.sync import sync_catalogue
    from crawlbeat.application.crawling.handlers import CrawlHandlers
    from crawlbeat.application.workflows.steps.export_step import ExportStep
    from crawlbeat.application.workflows.steps.http_step import HttpStep
    from crawlbeat.application.workflows.steps.notify_step import notify
    from crawlbeat.application.workflows.steps.python_step import call_step
    from crawlbeat.extraction.plans import plan_for

    functions, keys = known_functions(settings), vault(settings)

    def secrets_of(user_id: int, names: set[str]) -> dict[str, str]:
        return store.read(reveal, keys, user_id, names)

    client = HttpClient(settings.allow_networks, settings.proxy_url)
    fetcher = PoliteFetcher(client, settings.chromium)
    limits = host_limits(settings)
    crawl = CrawlHandlers(store, fetcher, plan_for, readers.reader_for, secrets_of, limits)
    handlers: dict[str, Handler] = {
        "open": crawl.open,
        "links": crawl.links,
        "page": crawl.page,
        "compare": lambda work: asyncio.to_thread(sync_catalogue, store, work),
        "http": HttpStep(client.call, secrets_of),
        "python": partial(call_step, functions),
        "export": ExportStep(store, stream_table, (settings.public_url or "").rstrip("/")),
        "notify": lambda work: asyncio.to_thread(store.read, notify, work),
        "alert": AlertSender(store, keys, Notifier(client, settings.allow_networks).send),
    }
    # How many tasks of a lane one worker holds at a time, by the lane's first word.
    windows = {"host": host_window(limits), "open": 8, "compare": 2}
    windows |= {"http": 32, "step": 16, "export": 1, "notify": 16, "alert": 2}

    def window_of(lane: str) -> int:
        kind, _, name = lane.partition(":")
        return 0 if kind == "step" and name not in functions else windows.get(kind, 0)

    return HandlerRegistry(
        handlers,
        window_of,
        lambda: [STEP_LANE + name for name in functions],
        pacer=fetcher,
        closers=[readers.close, fetcher.close, client.close],
    )


def _new_event_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.new_event_loop()
    import uvloop

    return uvloop.new_event_loop()
