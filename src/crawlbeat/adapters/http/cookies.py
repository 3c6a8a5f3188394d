"""The cookies of one chain of redirects."""

import re
import time
from email.utils import mktime_tz, parsedate_tz
from typing import NamedTuple

from crawlbeat.domain.urls import host_of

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
                path = _path(url).rpartition("/")[0]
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
            and f"{_path(url)}/".startswith(f"{scope.path}/")
            and (not is_secure or url.startswith("https:"))
        )


def _path(url: str) -> str:
    return url[url.index("/", 8) :].partition("?")[0]


def _has_expired(attributes: dict[str, str]) -> bool:
    try:
        if "max-age" in attributes:
            return int(attributes["max-age"]) <= 0
        date = parsedate_tz(attributes.get("expires", ""))
        return date is not None and mktime_tz(date) < time.time()
    except ValueError, OverflowError:
        return False
