"""Pages for API tokens, users and secrets."""

from typing import cast
from urllib.parse import urlencode

from starlette.responses import Response

from crawlbeat.application.accounts import secrets, tokens, users
from crawlbeat.bootstrap import vault
from crawlbeat.domain.accounts.users import Scope
from crawlbeat.entrypoints.dashboard.request import DashboardRequest
from crawlbeat.entrypoints.dashboard.routing import Pages

pages = Pages()


@pages.get("/tokens")
def list_tokens(request: DashboardRequest, new_token: str | None = None) -> Response:
    found = request.read(tokens.list_tokens, **request.paging())
    return request.render("tokens.html", tokens=found, new_token=new_token)


@pages.post("/tokens", form=list_tokens)
def create_token(request: DashboardRequest) -> Response:
    scope, days = cast(Scope, request.text("scope") or "full"), request.whole_number("days")
    made = request.write(
        tokens.create_token, request.services.signer, request.text("name"), scope, days
    )
    request.render_as("/tokens")
    return list_tokens(request, made["token"])


@pages.post("/tokens/{ref}/revoke")
def revoke_token(request: DashboardRequest, ref: str) -> Response:
    request.write(tokens.revoke_token, ref)
    return request.redirect_back("The token is revoked.")


@pages.get("/users")
def list_users(request: DashboardRequest, invited: dict[str, str] | None = None) -> Response:
    found = request.read(users.list_users, **request.paging())
    return request.render("users.html", users=found, invited=invited)


@pages.post("/users", form=list_users)
def add_user(request: DashboardRequest) -> Response:
    added = request.write(users.add_user, request.text("email"), request.text("role") == "admin")
    return create_link(request, added["id"])


@pages.post("/users/{ref}/link")
def create_link(request: DashboardRequest, ref: str) -> Response:
    email = request.read(users.read_user, ref)["email"]
    token = request.write(tokens.create_link, request.services.signer, ref)
    base = (request.settings.public_url or str(request.http.base_url)).rstrip("/")
    request.render_as("/users")
    link = f"{base}/sign-in/link?{urlencode({'token': token})}"
    return list_users(request, {"email": email, "link": link})


@pages.post("/users/{ref}/disable")
def disable_user(request: DashboardRequest, ref: str) -> Response:
    email = request.write(users.disable_user, ref)["email"]
    return request.redirect_back(f"{email} is disabled, and their schedules are paused.")


@pages.post("/users/{ref}/enable")
def enable_user(request: DashboardRequest, ref: str) -> Response:
    email = request.write(users.enable_user, ref)["email"]
    return request.redirect_back(
        f"{email} can sign in again. Their schedules stay paused until resumed."
    )


@pages.get("/secrets")
def list_secrets(request: DashboardRequest) -> Response:
    return request.render(
        "secrets.html", secrets=request.read(secrets.list_secrets, **request.paging())
    )


@pages.post("/secrets", form=list_secrets)
def set_secret(request: DashboardRequest) -> Response:
    name = request.text("name")
    request.write(secrets.set_secret, vault(request.settings), name, request.raw("value"))
    return request.redirect("/secrets", f"Saved. Workflows use it as {{secrets.{name}}}.")


@pages.post("/secrets/{name}/delete")
def delete_secret(request: DashboardRequest, name: str) -> Response:
    request.write(secrets.delete_secret, name)
    return request.redirect_back("The secret is deleted.")
