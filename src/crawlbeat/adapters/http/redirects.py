"""The way from one request to the next along a chain of redirects."""

from dataclasses import replace

from crawlbeat.adapters.http.cookies import ChainCookies
from crawlbeat.domain.failures import EndlessRedirects, ErrorClass, TaskFailure
from crawlbeat.domain.urls import host_of
from crawlbeat.domain.web import WebRequest, WebResponse

MAX_REDIRECTS = 10
MAX_VISITS = 3  # to one address, each with other cookies
REDIRECT_STATUSES = frozenset({301, 302, 303, 307, 308})

_CONDITIONS = ("if-none-match", "if-modified-since")


class Trail:
    """The redirects that one request has followed so far."""

    __slots__ = ("_cookies", "_is_back", "_permanent", "_visited")

    def __init__(self) -> None:
        self._visited: list[WebRequest] = []
        self._cookies: ChainCookies | None = None
        self._permanent = True
        self._is_back = False

    def follow(
        self, request: WebRequest, status: int, location: str, set_cookies: tuple[str, ...] = ()
    ) -> WebRequest:
        """The next request. Headers and bodies may hold secrets, so they stay at their origin."""
        self._visited.append(request)
        self._permanent &= status in (301, 308)
        hop = replace(unconditional(request), url=location)
        if (status == 303 and hop.method != "HEAD") or (status < 303 and hop.method == "POST"):
            hop = replace(_without(hop, "content-type"), method="GET", body=None)
        if not _same_origin(request.url, location):
            if hop.body or hop.method not in ("GET", "HEAD"):
                raise unfollowed(request, status, location)
            hop.headers = {}
        self._cookies = self._cookies or ChainCookies()
        self._cookies.take(request.url, set_cookies)
        hop.cookies = self._cookies.header_for(location)
        earlier = [
            each for each in self._visited if (each.method, each.url) == (hop.method, hop.url)
        ]
        self._is_back = bool(earlier) and earlier[0] is self._visited[0]
        if len(earlier) >= MAX_VISITS or any(each.cookies == hop.cookies for each in earlier):
            raise EndlessRedirects(ErrorClass.VALIDATION, "the redirects form a loop")
        if len(self._visited) > MAX_REDIRECTS:
            raise EndlessRedirects(ErrorClass.VALIDATION, f"more than {MAX_REDIRECTS} redirects")
        return hop

    def end(self, response: WebResponse) -> WebResponse:
        response.set_cookies = ()
        if self._visited and not self._is_back:
            response.redirected = True
            response.permanently = self._permanent
        return response


def unconditional(request: WebRequest) -> WebRequest:
    return _without(request, *_CONDITIONS)


def unfollowed(request: WebRequest, status: int, location: str) -> TaskFailure:
    return TaskFailure(
        ErrorClass.VALIDATION,
        f"the {request.method} was redirected (HTTP {status}) to a URL on {host_of(location)} "
        "and was not sent again; use the final URL",
    )


def _without(request: WebRequest, *names: str) -> WebRequest:
    kept = {name: value for name, value in request.headers.items() if name.lower() not in names}
    return replace(request, headers=kept)


def _same_origin(url: str, target: str) -> bool:
    """An upgrade to https counts as the same origin; the way back does not."""
    downgrade = url.startswith("https:") and target.startswith("http:")
    return host_of(url) == host_of(target) and not downgrade
