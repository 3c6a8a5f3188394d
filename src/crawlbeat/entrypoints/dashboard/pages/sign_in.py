from starlette.responses import Response

from crawlbeat.application.accounts import tokens
from crawlbeat.application.accounts.sign_in import change_password, sign_in
from crawlbeat.domain.accounts.users import User
from crawlbeat.domain.common.errors import Invalid
from crawlbeat.entrypoints.api.calling import address_of
from crawlbeat.entrypoints.dashboard.request import DashboardRequest
from crawlbeat.entrypoints.dashboard.routing import Pages

pages = Pages()


@pages.get("/sign-in", public=True)
def sign_in_form(visit: DashboardRequest) -> Response:
    return visit.page("sign_in.html")


@pages.post("/sign-in", form=sign_in_form, public=True)
def with_password(visit: DashboardRequest) -> Response:
    typed = visit.text("email"), visit.raw("password"), address_of(visit.request)
    _start_session(visit, sign_in(visit.store, visit.services.passwords, *typed))
    return visit.go(visit.text("next"))


@pages.get("/sign-in/link", public=True)
def link_form(visit: DashboardRequest) -> Response:
    """Only its button uses the link up, so that a preview or a prefetch does not."""
    return visit.page("sign_in_link.html")


@pages.post("/sign-in/link", form=link_form, public=True)
def with_link(visit: DashboardRequest) -> Response:
    user = visit.store.write(tokens.redeem_link, visit.services.signer, visit.text("token"))
    _start_session(visit, user)
    return visit.go("/" if user.password_hash else "/password")


@pages.post("/sign-out")
def sign_out(visit: DashboardRequest) -> Response:
    visit.store.write(tokens.end_session, visit.services.signer, visit.cookies.session)
    visit.cookies.end_session()
    return visit.go("/sign-in", "You are signed out.")


@pages.get("/password")
def password_form(visit: DashboardRequest) -> Response:
    return visit.page("password.html")


@pages.post("/password", form=password_form)
def set_password(visit: DashboardRequest) -> Response:
    password, current = visit.raw("password"), visit.raw("current_password")
    if password != visit.raw("again"):
        raise Invalid("the two passwords differ", field="again")
    passwords, address = visit.services.passwords, address_of(visit.request)
    user = change_password(visit.store, visit.user, passwords, None, password, current, address)
    _start_session(visit, user)  # the change ended every session
    return visit.go("/", f"Your password is set. Sign in as {visit.user.email} from now on.")


def _start_session(visit: DashboardRequest, user: User) -> None:
    signer = visit.services.signer
    visit.store.write(tokens.end_session, signer, visit.cookies.session)
    visit.cookies.start_session(visit.store.write(tokens.start_session, user, signer))
