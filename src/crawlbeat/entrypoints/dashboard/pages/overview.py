"""The home page: problems, recent changes and upcoming runs."""

from starlette.responses import Response

from crawlbeat.application import health
from crawlbeat.application.catalogue import queries, sellers
from crawlbeat.application.schedules import schedules
from crawlbeat.entrypoints.dashboard.request import DashboardRequest
from crawlbeat.entrypoints.dashboard.routing import Pages

pages = Pages()


@pages.get("/")
def overview(request: DashboardRequest) -> Response:
    midnight = request.now.astimezone(request.zone).replace(
        hour=0, minute=0, second=0, microsecond=0
    )
    tally, is_more = request.read(queries.count_changes_since, midnight)
    return request.render(
        "overview.html",
        health=request.read(health.health, host_rate=request.settings.host_rate),
        has_sellers=bool(request.read(sellers.list_sellers, limit=1)["items"]),
        failing=request.read(sellers.list_sellers, limit=5, only_failing=True),
        tally=tally,
        is_more=is_more,
        changes=request.read(queries.list_changes, 8, newest_first=True)["items"],
        upcoming=request.read(schedules.upcoming_schedules, 6),
        today=midnight.isoformat(),
    )
