"""One dashboard request: its user, its form and query values, and helpers for responding."""

import re
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any, Concatenate
from urllib.parse import unquote, urlencode
from zoneinfo import ZoneInfo

from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from crawlbeat.application.accounts.tokens import session_user
from crawlbeat.application.crawling.preview import Sampler
from crawlbeat.application.unit_of_work import Transaction
from crawlbeat.domain.accounts.users import User
from crawlbeat.domain.common.errors import CrawlbeatError, Invalid
from crawlbeat.domain.scheduling.zones import zone
from crawlbeat.entrypoints.api.dependencies import services_of
from crawlbeat.entrypoints.dashboard.cookies import Cookies
from crawlbeat.entrypoints.dashboard.rendering import templates

type UseCase[**P, T] = Callable[Concatenate[Transaction, User, P], T]

PAGE_SIZE = 50
# Browsers read //host and /\host as other sites, and drop tabs and line breaks first.
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")


class DashboardRequest:
    user: User  # set by `authenticate`

    def __init__(self, request: Request) -> None:
        self.http = request
        self.services = services_of(request)
        self.store, self.settings = self.services.store, self.services.settings
        self.sampler: Sampler = request.app.state.sampler
        self.cookies = Cookies(request, self.services)
        self.zone = _viewers_zone(request)
        self.now = datetime.now(UTC)
        self.form = FormData()
        self.error: CrawlbeatError | None = None  # why the form is shown again
        self._is_error_shown = False
        self._here = ""
        # True when the page's script sent the request, to swap parts of the response in.
        self.is_scripted = "x-crawlbeat-script" in request.headers

    @property
    def is_from_here(self) -> bool:
        """False if the browser says that another site led to this request."""
        return self.http.headers.get("sec-fetch-site", "none") in ("same-origin", "none")

    def authenticate(self) -> None:
        signer, session = self.services.signer, self.cookies.session
        self.user, self.now = self.store.read(
            lambda tx: (session_user(tx, signer, session), tx.now)
        )

    def read[**P, T](self, work: UseCase[P, T], *args: P.args, **named: P.kwargs) -> T:
        return self.store.read(work, self.user, *args, **named)

    def write[**P, T](self, work: UseCase[P, T], *args: P.args, **named: P.kwargs) -> T:
        return self.store.write(work, self.user, *args, **named)

    def query(self, name: str) -> str | None:
        return self.http.query_params.get(name, "").strip() or None

    def paging(self) -> dict[str, Any]:
        return {"limit": PAGE_SIZE, "cursor": self.query("cursor")}

    def raw(self, name: str) -> str:
        value = self.form.get(name)
        return value if isinstance(value, str) else ""

    def text(self, name: str) -> str:
        return self.raw(name).strip()

    def whole_number(self, name: str) -> int | None:
        try:
            return int(self.text(name)) if self.text(name) else None
        except ValueError:
            raise Invalid("write a whole number", field=name) from None

    def number(self, name: str) -> float | None:
        try:
            return float(self.text(name)) if self.text(name) else None
        except ValueError:
            raise Invalid("write a number, such as 2.5", field=name) from None

    def value(self, name: str, stored: object = None) -> str:
        """Returns a field's value: what the user submitted, or else what is stored."""
        if self.form:
            return self.raw(name)
        return "" if stored is None else str(stored)

    def render_as(self, path: str) -> None:
        """Renders as the page at `path`. A response that shows a secret once cannot redirect."""
        self.form, self._here = FormData(), path

    def error_at(self, name: str) -> str | None:
        if not self.error or self.error.field != name:
            return None
        self._is_error_shown = True
        return self.error.message

    def other_error(self) -> str | None:
        """Returns the error message, unless a field has shown it already."""
        return self.error.message if self.error and not self._is_error_shown else None

    def link(self, path: str | None = None, **changed: object) -> str:
        """Returns a link that keeps this page's filters and drops its cursor."""
        wanted = {**self.http.query_params, "cursor": None, **changed}
        query = urlencode({name: value for name, value in wanted.items() if value})
        return (path or self.http.url.path) + (f"?{query}" if query else "")

    def render(self, template: str, status: int = 200, /, **context: Any) -> Response:
        notice = None if self.is_scripted else self.cookies.take_notice()
        html = templates().get_template(template).render(context, request=self, notice=notice)
        return HTMLResponse(html.encode(errors="replace"), status)

    def redirect(self, path: str, notice: str | None = None, tone: str = "good") -> Response:
        """Redirects to `path`, or to the home page if `path` would leave this site."""
        if notice:
            self.cookies.leave_notice(notice, tone)
        path = path if _OWN_PATH.fullmatch(path) else "/"
        if self.is_scripted:
            return Response(status_code=204, headers={"Location": path})
        return RedirectResponse(path, 303)

    def redirect_back(self, notice: str, tone: str = "good") -> Response:
        """Redirects to the page that submitted the form."""
        return self.redirect(self.text("back"), notice, tone)

    @property
    def here(self) -> str:
        """This page's path. After a POST, it is the path of the page that holds the form."""
        if self.http.method == "POST":
            return self._here or self.text("back")
        url = self.http.url
        return url.path + (f"?{url.query}" if url.query else "")

    @property
    def filters(self) -> Mapping[str, str]:
        return {k: v for k, v in self.http.query_params.items() if v and k != "cursor"}


def _viewers_zone(request: Request) -> ZoneInfo:
    """Returns the viewer's time zone, which the page's script stores in a cookie."""
    try:
        return zone(unquote(request.cookies.get("crawlbeat_zone", "UTC"))[:64])
    except Invalid:
        return zone("UTC")
