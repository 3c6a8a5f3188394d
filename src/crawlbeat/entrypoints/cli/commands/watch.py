"""The `watch` command, which adds a seller and its schedule."""

import socket
import threading
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urlsplit

from crawlbeat.entrypoints.cli.commands.channels import checked_channel_url, tell_signing_secret
from crawlbeat.entrypoints.cli.database import database
from crawlbeat.entrypoints.cli.options import (
    Cron,
    Every,
    ShopUrl,
    Timezone,
    WorkflowFile,
    checked_timing,
    text_option,
    workflow_or_name,
)
from crawlbeat.entrypoints.cli.output import File, Format, Output
from crawlbeat.entrypoints.cli.terminal import say, warn

if TYPE_CHECKING:
    from crawlbeat.application.alerts.views import ChannelAndRule
    from crawlbeat.application.catalogue.views import Watched
    from crawlbeat.application.unit_of_work import Transaction
    from crawlbeat.domain.accounts.users import User
    from crawlbeat.domain.common.address_guard import Networks

_LOOK_UP_SECONDS = 2


def watch(
    url: ShopUrl,
    every: Every = None,
    cron: Cron = None,
    timezone: Timezone = None,
    workflow: WorkflowFile = None,
    name: Annotated[str | None, text_option("TEXT", "The seller's name; else its URL.")] = None,
    notify: Annotated[
        list[str] | None,
        text_option("URL", "Send alerts to this webhook or Apprise URL. May be repeated."),
    ] = None,
    format: Format = None,
    output: File = None,
) -> None:
    """Crawl a shop on a schedule, which `crawlbeat serve` runs.

    With --every the first crawl is due at once. Watching a shop again changes its timing.

    \b
    Examples:
      crawlbeat watch https://shop.example --every 6h --notify https://erp.example/hooks/prices
      crawlbeat watch https://shop.example --cron "0 9 * * 1-5" --timezone Asia/Seoul
    """
    from crawlbeat.application.alerts.alert_rules import notify_for
    from crawlbeat.application.catalogue import imports
    from crawlbeat.domain.catalogue.seller import checked_seller

    url, timing = checked_seller(url, name).url, checked_timing(every, cron, timezone)
    out, recipe = Output(format, output), workflow_or_name(workflow)
    targets = [checked_channel_url(each) for each in notify or ()]
    with database() as db:
        kit = db.channel_kit() if targets else None

        def store(tx: Transaction, admin: User) -> tuple[Watched, list[ChannelAndRule]]:
            workflow_id, rate = db.workflow_id(tx, recipe), db.settings.host_rate
            watched = imports.watch(
                tx, admin, url, timing, workflow_id, name, host_rate=rate, at_once=True
            )
            seller = watched["seller"]["id"]
            return watched, [notify_for(tx, admin, kit, seller, each) for each in targets if kit]

        watched, told = db.write(store)
        schedule = watched["schedule"]
        when = schedule["trigger_description"] + (f" ({schedule['timezone']})" if cron else "")
        out.done(f"Watching {schedule['seller']}: {when[0].lower()}{when[1:]}.", schedule)
        for each in told:
            say(f"Alerts go to {each['channel']['name']}.")
            tell_signing_secret(each["channel"])
        warn(watched["warnings"])
        if not schedule["is_active"]:
            warn([f"It is {schedule['state']}. See: crawlbeat schedules show {schedule['id']}"])
        _warn_if_refused(url, db.settings.allow_networks)
        db.warn_if_no_server()


def _warn_if_refused(url: str, allowed: Networks) -> None:
    """Warns about a private address. It is no error, because the server's settings may allow it."""
    from crawlbeat.domain.common.address_guard import may_connect

    host = urlsplit(url).hostname
    addresses: list[str] = []

    def look_up() -> None:
        with suppress(OSError):
            addresses.extend(str(found[4][0]) for found in socket.getaddrinfo(host, None))

    thread = threading.Thread(target=look_up, daemon=True)
    thread.start()
    thread.join(_LOOK_UP_SECONDS)
    if addresses and not any(may_connect(address, allowed) for address in addresses):
        warn(
            [
                f"{host} is not a public address, so its crawls fail unless the server runs with "
                f"CRAWLBEAT_ALLOW_NETWORKS={addresses[0]}"
            ]
        )
