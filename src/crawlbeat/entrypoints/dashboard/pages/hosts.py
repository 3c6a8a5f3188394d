from starlette.responses import Response

from crawlbeat.application.crawling import hosts
from crawlbeat.bootstrap import host_limits
from crawlbeat.entrypoints.dashboard.request import DashboardRequest
from crawlbeat.entrypoints.dashboard.routing import Pages

pages = Pages()


@pages.get("/hosts")
def list_hosts(visit: DashboardRequest) -> Response:
    default = host_limits(visit.settings)
    found = visit.read(hosts.list_hosts, default, **visit.paging())
    return visit.page("hosts.html", hosts=found, default=default)


@pages.post("/hosts", form=list_hosts)
def set_limits(visit: DashboardRequest) -> Response:
    host = visit.write(
        hosts.set_host_limits,
        host_limits(visit.settings),
        visit.text("host"),
        rate=visit.number("rate"),
        connections=visit.whole_number("connections"),
    )
    return visit.go("/hosts", f"The limits of {host['name']} are saved.")
