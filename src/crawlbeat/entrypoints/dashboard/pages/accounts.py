"""API tokens and users."""

from typing import cast
from urllib.parse import urlencode

from starlette.responses import Response

from crawlbeat.application.accounts import tokens, users
from crawlbeat.domain.accounts.users import Scope
from crawlbeat.entrypoints.dashboard.request import DashboardRequest
from crawlbeat.entrypoints.dashboard.routing import Pages

pages = Pages()


@pages.get("/tokens")
def list_tokens(visit: DashboardRequest, new_token: str | None = None) -> Response:
    found = visit.read(tokens.list_tokens, **visit.paging())
    return visit.page("tokens.html", tokens=found, new_token=new_token)


@pages.post("/tokens", form=list_tokens)
def create_token(visit: DashboardRequest) -> Response:
    scope, days = cast(Scope, visit.text("scope") or "full"), visit.whole_number("days")
    made = visit.write(tokens.create_token, visit.services.signer, visit.text("name"), scope, days)
    visit.carry_on_at("/tokens")
    return list_tokens(visit, made["token"])


@pages.post("/tokens/{ref}/revoke")
def revoke_token(visit: DashboardRequest, ref: str) -> Response:
    visit.write(tokens.revoke_token, ref)
    return visit.back("The token is revoked.")


@pages.get("/users")
def list_users(visit: DashboardRequest, invited: dict[str, str] | None = None) -> Response:
    found = visit.read(users.list_users, **visit.paging())
    return visit.page("users.html", users=found, invited=invited)


@pages.post("/users", form=list_users)
def add_user(visit: DashboardRequest) -> Response:
    added = visit.write(users.add_user, visit.text("email"), visit.text("role") == "admin")
    return create_link(visit, added["id"])


@pages.post("/users/{ref}/link")
def create_link(visit: DashboardRequest, ref: str) -> Response:
    email = visit.read(users.read_user, ref)["email"]
    token = visit.write(tokens.create_link, visit.services.signer, ref)
    base = (visit.settings.public_url or str(visit.request.base_url)).rstrip("/")
    visit.carry_on_at("/users")
    link = f"{base}/sign-in/link?{urlencode({'token': token})}"
    return list_users(visit, {"email": email, "link": link})


@pages.post("/users/{ref}/disable")
def disable_user(visit: DashboardRequest, ref: str) -> Response:
    email = visit.write(users.disable_user, ref)["email"]
    return visit.back(f"{email} is disabled, and their schedules are paused.")


@pages.post("/users/{ref}/enable")
def enable_user(visit: DashboardRequest, ref: str) -> Response:
    email = visit.write(users.enable_user, ref)["email"]
    return visit.back(f"{email} can sign in again. Their schedules stay paused until resumed.")
