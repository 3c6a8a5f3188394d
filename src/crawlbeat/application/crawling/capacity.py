"""Warns when a host's schedules need more requests than its rate limit allows."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from functools import lru_cache

from crawlbeat.application.ports import Demand
from crawlbeat.application.unit_of_work import Transaction
from crawlbeat.domain.accounts.scope import OwnerScope
from crawlbeat.domain.execution.hosts import Host
from crawlbeat.domain.scheduling.triggers import CronTrigger

_BATCH = 2000
_SAMPLE = timedelta(weeks=4)


def capacity_warnings(
    tx: Transaction,
    host_rate: float,
    hosts: Collection[str] | OwnerScope,
    planned: Sequence[Demand] = (),
) -> dict[str, str]:
    """Returns a warning for each overloaded host, among those named or those of the scope.

    `planned` is demand that is not stored yet. It may be negative.
    """
    demands: dict[str, list[Demand]] = defaultdict(list)
    for names in [hosts] if isinstance(hosts, OwnerScope) else _batches(hosts):
        for demand in tx.status.demand(names):
            demands[demand.host].append(demand)
    for demand in planned:
        if isinstance(hosts, OwnerScope) or demand.host in hosts:
            demands[demand.host].append(demand)
    known = {
        host.name: host for names in _batches(demands) for host in tx.status.hosts_named(names)
    }
    return {
        name: warning
        for name in sorted(demands)
        if (warning := _warning(known.get(name) or Host(name), demands[name], host_rate, tx.now))
    }


def period_of(cron_expression: str, now: datetime) -> float:
    """Returns the mean seconds between firings, capped at four weeks."""
    return _period(cron_expression, now.replace(hour=0, minute=0, second=0, microsecond=0))


@lru_cache(maxsize=4096)
def _period(expression: str, day: datetime) -> float:
    try:
        firings = CronTrigger(expression, "UTC").count_between(day, day + _SAMPLE)
    except ValueError:  # the scheduler reports a broken schedule
        firings = 0
    return _SAMPLE.total_seconds() / max(firings, 1)


def _warning(host: Host, demands: Sequence[Demand], host_rate: float, now: datetime) -> str | None:
    rate = (host_rate if host.rate is None else host.rate) or math.inf
    if host.crawl_delay:
        rate = min(rate, 1 / host.crawl_delay)
    # Assume that an uncrawled seller has the host's average page count, or else one page.
    crawled = sum(each.crawled for each in demands)
    usual = sum(each.pages for each in demands) / crawled if crawled else 1
    pages = needed = 0.0
    for each in demands:
        its_pages = each.pages + (each.schedules - each.crawled) * usual
        pages += its_pages
        if each.interval:
            needed += its_pages / timedelta(**each.interval).total_seconds()
        elif each.cron_expression:
            needed += its_pages / period_of(each.cron_expression, now)
    if needed <= rate:
        return None
    return (
        f"The schedules of {host.name} need {needed:,.2f} requests a second, but it allows "
        f"{rate:.3g}. Crawling its {round(pages):,} pages every {_rounded_up(pages / rate)} "
        "would fit."
    )


def _rounded_up(seconds: float) -> str:
    for unit, length in (("d", 86_400), ("h", 3600), ("m", 60)):
        if seconds >= 3 * length:
            return f"{math.ceil(seconds / length)}{unit}"
    return f"{math.ceil(seconds)}s"


def _batches(names: Collection[str]) -> list[list[str]]:
    listed = list(names)
    return [listed[start : start + _BATCH] for start in range(0, len(listed), _BATCH)]
