"""Routes for the service's status and its hosts."""

from fastapi import APIRouter

from crawlbeat.application.crawling import hosts
from crawlbeat.application.crawling.hosts import HostView
from crawlbeat.application.health import Health, health
from crawlbeat.application.pagination import DEFAULT_LIMIT, ResultPage
from crawlbeat.bootstrap import host_limits
from crawlbeat.entrypoints.api.dependencies import Body, Caller, Cursor, Limit, examples

router = APIRouter(tags=["service"])


class HostEdit(Body):
    """Null follows the settings again. A rate is in requests a second, and 0 is no limit."""

    model_config = examples({"rate": 5, "connections": 4})

    rate: float | None = None
    connections: int | None = None


@router.get("/status")
async def read_status(caller: Caller) -> Health:
    """What is wrong, in sentences."""
    return await caller.read(health, host_rate=caller.services.settings.host_rate)


@router.get("/hosts")
async def list_hosts(
    caller: Caller, limit: Limit = DEFAULT_LIMIT, cursor: Cursor = None
) -> ResultPage[HostView]:
    return await caller.read(hosts.list_hosts, host_limits(caller.services.settings), limit, cursor)


@router.put("/hosts/{name}")
async def set_host_limits(caller: Caller, name: str, body: HostEdit) -> HostView:
    """For admins."""
    default = host_limits(caller.services.settings)
    return await caller.write(hosts.set_host_limits, default, name, **body.sent())
