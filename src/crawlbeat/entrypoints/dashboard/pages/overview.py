from starlette.responses import Response

from crawlbeat.application import health
from crawlbeat.application.catalogue import queries, sellers
from crawlbeat.application.schedules import schedules
from crawlbeat.entrypoints.dashboard.request import DashboardRequest
from crawlbeat.entrypoints.dashboard.routing import Pages

pages = Pages()


@pages.get("/")
def overview(visit: DashboardRequest) -> Response:
    midnight = visit.now.astimezone(visit.zone).replace(hour=0, minute=0, second=0, microsecond=0)
    tally, is_more = visit.read(queries.tally_changes, midnight)
    return visit.page(
        "overview.html",
        health=visit.read(health.health, host_rate=visit.settings.host_rate),
        has_sellers=bool(visit.read(sellers.list_sellers, limit=1)["items"]),
        troubled=visit.read(sellers.list_sellers, limit=5, troubled=True),
        tally=tally,
        is_more=is_more,
        changes=visit.read(queries.list_changes, 8, newest_first=True)["items"],
        upcoming=visit.read(schedules.upcoming_schedules, 6),
        today=midnight.isoformat(),
    )
