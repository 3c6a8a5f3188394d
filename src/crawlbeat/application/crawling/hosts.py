"""Lists crawled hosts and sets their limits. `default` holds the limits from the settings."""

from collections.abc import Sequence
from typing import TypedDict

from crawlbeat.application import pagination
from crawlbeat.application.accounts import access
from crawlbeat.application.crawling.capacity import capacity_warnings
from crawlbeat.application.pagination import ResultPage
from crawlbeat.application.unit_of_work import Transaction
from crawlbeat.domain.accounts.users import User
from crawlbeat.domain.common.errors import Invalid
from crawlbeat.domain.common.text import checked_count, checked_text
from crawlbeat.domain.common.time import Time, shown_time
from crawlbeat.domain.common.urls import host_of, typed_url
from crawlbeat.domain.execution.hosts import Host, HostLimits

SLOWEST_RATE, FASTEST_RATE = 0.001, 100_000


def list_hosts(
    tx: Transaction,
    user: User,
    default: HostLimits,
    limit: int = pagination.DEFAULT_LIMIT,
    cursor: str | None = None,
) -> ResultPage[HostView]:
    """Lists hosts that were crawled or given limits. A user sees only their sellers' hosts."""
    return pagination.page(
        limit,
        lambda most: tx.status.hosts(access.scope_of(user), pagination.after_id(cursor), most),
        lambda found: _views(tx, found, default),
    )


def set_host_limits(
    tx: Transaction, user: User, /, default: HostLimits, name: str, **limits: float | None
) -> HostView:
    """Set `rate`, `connections` or both. None follows the settings; a rate of 0 is no limit."""
    access.require_admin(user)
    (host,) = tx.hosts.lock([host_of(typed_url(checked_text(name, "host", 2000), "host"))])
    host.rate = limits.get("rate", host.rate)
    if host.rate and not SLOWEST_RATE <= host.rate <= FASTEST_RATE:
        raise Invalid(f"give 0 for no limit, or {SLOWEST_RATE} to {FASTEST_RATE:,}", field="rate")
    count = limits.get("connections", host.connections)
    host.connections = None if count is None else checked_count(count, "connections", 1, 1000)
    tx.hosts.save([host])
    return _views(tx, [host], default)[0]


def _views(tx: Transaction, found: Sequence[Host], default: HostLimits) -> list[HostView]:
    warnings = capacity_warnings(tx, default.rate, [host.name for host in found])
    return [
        {
            "name": host.name,
            "rate": host.limits(default).rate,
            "connections": host.limits(default).connections,
            "is_default": host.rate is None and host.connections is None,
            "crawl_delay": host.crawl_delay,
            "paused_until": shown_time(host.ready_at) if host.is_paused(tx.now) else None,
            "pause_reason": host.pause_reason if host.is_paused(tx.now) else None,
            "warning": warnings.get(host.name),
        }
        for host in found
    ]


class HostView(TypedDict):
    name: str
    rate: float  # the limit that applies, before any Crawl-delay
    connections: int
    is_default: bool
    crawl_delay: float
    paused_until: Time | None
    pause_reason: str | None
    warning: str | None
