"""The page for hosts and their limits."""

from starlette.responses import Response

from crawlbeat.application.crawling import hosts
from crawlbeat.bootstrap import host_limits
from crawlbeat.entrypoints.dashboard.request import DashboardRequest
from crawlbeat.entrypoints.dashboard.routing import Pages

pages = Pages()


@pages.get("/hosts")
def list_hosts(request: DashboardRequest) -> Response:
    default = host_limits(request.settings)
    found = request.read(hosts.list_hosts, default, **request.paging())
    return request.render("hosts.html", hosts=found, default=default)


@pages.post("/hosts", form=list_hosts)
def set_limits(request: DashboardRequest) -> Response:
    host = request.write(
        hosts.set_host_limits,
        host_limits(request.settings),
        request.text("host"),
        rate=request.number("rate"),
        connections=request.whole_number("connections"),
    )
    return request.redirect("/hosts", f"The limits of {host['name']} are saved.")
