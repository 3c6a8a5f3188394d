"""Pages for signing in and out, and for setting a password."""

from starlette.responses import Response

from crawlbeat.application.accounts import tokens
from crawlbeat.application.accounts.sign_in import change_password, sign_in
from crawlbeat.domain.accounts.users import User
from crawlbeat.domain.common.errors import Invalid
from crawlbeat.entrypoints.api.dependencies import address_of
from crawlbeat.entrypoints.dashboard.request import DashboardRequest
from crawlbeat.entrypoints.dashboard.routing import Pages

pages = Pages()


@pages.get("/sign-in", public=True)
def sign_in_form(request: DashboardRequest) -> Response:
    return request.render("sign_in.html")


@pages.post("/sign-in", form=sign_in_form, public=True)
def with_password(request: DashboardRequest) -> Response:
    typed = request.text("email"), request.raw("password"), address_of(request.http)
    _start_session(request, sign_in(request.store, request.services.passwords, *typed))
    return request.redirect(request.text("next"))


@pages.get("/sign-in/link", public=True)
def link_form(request: DashboardRequest) -> Response:
    """Shows a button that redeems the link, so that a preview or a prefetch cannot use it up."""
    return request.render("sign_in_link.html")


@pages.post("/sign-in/link", form=link_form, public=True)
def with_link(request: DashboardRequest) -> Response:
    user = request.store.write(tokens.redeem_link, request.services.signer, request.text("token"))
    _start_session(request, user)
    return request.redirect("/" if user.password_hash else "/password")


@pages.post("/sign-out")
def sign_out(request: DashboardRequest) -> Response:
    request.store.write(tokens.end_session, request.services.signer, request.cookies.session)
    request.cookies.end_session()
    return request.redirect("/sign-in", "You are signed out.")


@pages.get("/password")
def password_form(request: DashboardRequest) -> Response:
    return request.render("password.html")


@pages.post("/password", form=password_form)
def set_password(request: DashboardRequest) -> Response:
    password, current = request.raw("password"), request.raw("current_password")
    if password != request.raw("again"):
        raise Invalid("the two passwords differ", field="again")
    passwords, address = request.services.passwords, address_of(request.http)
    user = change_password(request.store, request.user, passwords, None, password, current, address)
    _start_session(request, user)  # the change ended every session
    return request.redirect(
        "/", f"Your password is set. Sign in as {request.user.email} from now on."
    )


def _start_session(request: DashboardRequest, user: User) -> None:
    signer = request.services.signer
    request.store.write(tokens.end_session, signer, request.cookies.session)
    request.cookies.start_session(request.store.write(tokens.start_session, user, signer))
