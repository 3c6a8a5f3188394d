"""Wraps every page with the session check, the CSRF check, error pages and security headers."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import urlencode

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from crawlbeat.domain.common import errors
from crawlbeat.entrypoints.api.problems import status_of
from crawlbeat.entrypoints.dashboard.formatting import sentence
from crawlbeat.entrypoints.dashboard.request import DashboardRequest

Handler = Callable[..., Response]  # takes the request and the path's parameters; may block

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_MAX_FIELDS = 1200
_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Endpoint:
    handler: Handler
    is_public: bool = False
    form: Handler | None = None  # shows the form again, with what was typed and the refusal

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        http = Request(scope, receive)
        request = DashboardRequest(http)
        try:
            # Check the session first, so that an anonymous upload is never read.
            response = await run_in_threadpool(self._guarded, self._admit, request)
            if not response:
                if http.method == "POST":
                    request.form = await http.form(max_files=1, max_fields=_MAX_FIELDS)
                response = await run_in_threadpool(self._guarded, self._answer, request)
        finally:
            await http.close()
        assert response
        response.headers.update(HEADERS)
        request.cookies.write_to(response)
        await response(scope, receive, send)

    def _admit(self, request: DashboardRequest) -> Response | None:
        try:
            if not self.is_public:
                request.authenticate()
        except errors.Unauthenticated:
            wanted = request.here if request.http.method == "GET" and request.here != "/" else None
            return request.redirect(
                "/sign-in" + (f"?{urlencode({'next': wanted})}" if wanted else "")
            )
        return None

    def _answer(self, request: DashboardRequest) -> Response:
        is_post, parameters = request.http.method == "POST", request.http.path_params
        if is_post and not (
            request.is_from_here and request.cookies.is_csrf_token(request.text("csrf"))
        ):
            raise errors.Forbidden("this form is out of date; reload its page and send it again")
        try:
            return self.handler(request, **parameters)
        except errors.Forbidden, errors.Unavailable:
            raise
        except errors.CrawlbeatError as error:
            if self.form:
                request.error = error
                response = self.form(request, **parameters)
                # The script validates as the user types, so it gets 200 even when the form has
                # errors.
                response.status_code = 200 if request.is_scripted else status_of(error)
                return response
            if is_post and not isinstance(error, errors.NotFound):
                return request.redirect_back(sentence(error.message), "bad")
            raise

    def _guarded(
        self, step: Callable[[DashboardRequest], Response | None], request: DashboardRequest
    ) -> Response | None:
        try:
            return step(request)
        except errors.Unavailable:  # a driver's message can name hosts and accounts
            status, message = 503, "the database cannot be reached right now; try again shortly"
        except errors.CrawlbeatError as error:
            status, message = status_of(error), error.message
        except Exception:
            _log.exception("a page of the dashboard failed")
            status, message = 500, "something went wrong; the server's log says what"
        return request.render("error.html", status, status=status, message=message)


class Pages:
    def __init__(self) -> None:
        self.routes: list[Route] = []

    def get(self, path: str, *, public: bool = False) -> Callable[[Handler], Handler]:
        return self._adding("GET", path, public, None, None)

    def post(
        self,
        path: str,
        *,
        form: Handler | None = None,
        public: bool = False,
        max_bytes: int | None = None,
    ) -> Callable[[Handler], Handler]:
        """Adds a POST route. Without `form`, an error becomes a notice on the previous page."""
        return self._adding("POST", path, public, form, max_bytes)

    def _adding(
        self, method: str, path: str, public: bool, form: Handler | None, max_bytes: int | None
    ) -> Callable[[Handler], Handler]:
        def add(handler: Handler) -> Handler:
            endpoint = Endpoint(handler, public, form)
            self.routes.append(Route(path, endpoint, methods=[method], max_body_size=max_bytes))
            return handler

        return add


def _no_such_page(request: DashboardRequest) -> Response:
    return request.render("error.html", 404, status=404, message="there is no page at this address")


NO_SUCH_PAGE = Endpoint(_no_such_page)
