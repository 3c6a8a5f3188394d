"""Follows a chain of redirects, with the cookies that it sets."""

import re
import time
from dataclasses import replace
from email.utils import mktime_tz, parsedate_tz
from typing import NamedTuple

from crawlbeat.domain.common.urls import host_of, path_of
from crawlbeat.domain.common.web import WebRequest, WebResponse
from crawlbeat.domain.execution.failures import EndlessRedirects, ErrorClass, TaskFailure

MAX_COOKIES = 20
MAX_COOKIE_BYTES = 4096

_PAIR = re.compile(r"[!-<>-~]+=[ -~]*")


class _Scope(NamedTuple):
    host: str
    path: str
    name: str


class ChainCookies:
    """A cookie goes back only to the host that set it, whatever its Domain says."""

    def __init__(self) -> None:
        self._pairs: dict[_Scope, tuple[str, bool]] = {}  # each with whether it needs https

    def take(self, url: str, headers: tuple[str, ...]) -> None:
        for header in headers:
            pair, *rest = (part.strip() for part in header[:MAX_COOKIE_BYTES].split(";"))
            if len(pair) >= MAX_COOKIE_BYTES or not _PAIR.fullmatch(pair):
                continue
            attributes = {k.lower(): v for k, _, v in (part.partition("=") for part in rest)}
            path = attributes.get("path", "")
            if not path.startswith("/"):
                path = path_of(url).rpartition("/")[0]
            scope = _Scope(host_of(url), path.rstrip("/"), pair.partition("=")[0])
            if _has_expired(attributes):
                self._pairs.pop(scope, None)
            elif scope in self._pairs or len(self._pairs) < MAX_COOKIES:
                self._pairs[scope] = pair, "secure" in attributes

    def header_for(self, url: str) -> str:
        return "; ".join(
            pair
            for scope, (pair, is_secure) in self._pairs.items()
            if scope.host == host_of(url)
            and f"{path_of(url)}/".startswith(f"{scope.path}/")
            and (not is_secure or url.startswith("https:"))
        )


def _has_expired(attributes: dict[str, str]) -> bool:
    try:
        if "max-age" in attributes:
            return int(attributes["max-age"]) <= 0
        date = parsedate_tz(attributes.get("expires", ""))
        return date is not None and mktime_tz(date) < time.time()
    except ValueError, OverflowError:
        return False


MAX_REDIRECTS = 10
MAX_VISITS = 3  # to one address, each with other cookies
REDIRECT_STATUSES = frozenset({301, 302, 303, 307, 308})

_CONDITIONS = ("if-none-match", "if-modified-since")


class RedirectChain:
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
