from starlette.responses import Response

from crawlbeat.application.accounts import secrets
from crawlbeat.bootstrap import vault
from crawlbeat.entrypoints.dashboard.request import DashboardRequest
from crawlbeat.entrypoints.dashboard.routing import Pages

pages = Pages()


@pages.get("/secrets")
def list_secrets(visit: DashboardRequest) -> Response:
    return visit.page("secrets.html", secrets=visit.read(secrets.list_secrets, **visit.paging()))


@pages.post("/secrets", form=list_secrets)
def set_secret(visit: DashboardRequest) -> Response:
    name = visit.text("name")
    visit.write(secrets.set_secret, vault(visit.settings), name, visit.raw("value"))
    return visit.go("/secrets", f"Saved. Workflows use it as {{secrets.{name}}}.")


@pages.post("/secrets/{name}/delete")
def delete_secret(visit: DashboardRequest, name: str) -> Response:
    visit.write(secrets.delete_secret, name)
    return visit.back("The secret is deleted.")
