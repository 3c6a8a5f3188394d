"""Turns request errors into task failures.

They omit the URL and headers, which may hold secrets.
"""

import math
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http.client import responses as status_phrases

import aiohttp

from crawlbeat.domain.common.address_guard import refusal
from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure

MAX_RETRY_AFTER = 3600.0
# No system uses this number. An errno is all that survives when aiohttp merges the errors
# of a host's several addresses.
GUARD_ERRNO = 0x6A4D


class Unreachable(TaskFailure):
    """No connection could be made, so the fault is the host's and not the page's."""


class HostRefused(TaskFailure):
    """The answer was 429 or 503."""


def status_failure(status: int, retry_after: float | None) -> TaskFailure:
    kind = {408: ErrorClass.TIMEOUT, 429: ErrorClass.THROTTLED}.get(status, ErrorClass.SERVER)
    failure = HostRefused if status in (429, 503) else TaskFailure
    return failure(kind, describe_status(status), retry_after)


def describe_status(status: int) -> str:
    return f"HTTP {status} {status_phrases.get(status, '')}".rstrip()


def retry_after(response: aiohttp.ClientResponse) -> float | None:
    """The seconds that Retry-After asks for. A date counts from the server's own clock."""
    text = response.headers.get("Retry-After", "")
    try:
        seconds = float(text)
    except ValueError:
        if (until := _http_date(text)) is None:
            return None
        now = _http_date(response.headers.get("Date", "")) or datetime.now(UTC)
        seconds = (until - now).total_seconds()
    return None if math.isnan(seconds) else min(max(seconds, 0.0), MAX_RETRY_AFTER)


def _http_date(text: str) -> datetime | None:
    try:
        moment = parsedate_to_datetime(text)
    except ValueError, OverflowError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def name_not_found(name: str | None) -> TaskFailure:
    return Unreachable(ErrorClass.NETWORK, f"the name {name} was not found")


def proxy_refusal(status: int) -> TaskFailure:
    reason = f"the outbound proxy answered {describe_status(status)}"
    if status >= 500:
        return Unreachable(ErrorClass.NETWORK, reason)
    return TaskFailure(ErrorClass.VALIDATION, reason)


def transport_failure(error: Exception, host: str, timeout: float, connected: bool) -> TaskFailure:
    match error:
        case TimeoutError() if connected:
            return TaskFailure(ErrorClass.TIMEOUT, f"no complete answer within {timeout:g} s")
        case TimeoutError():
            return Unreachable(ErrorClass.TIMEOUT, f"connecting to {host} timed out")
        case aiohttp.ClientConnectorCertificateError():
            why = getattr(error.certificate_error, "verify_message", "not trusted")
            return TaskFailure(
                ErrorClass.VALIDATION, f"the certificate of {host} was refused: {why}"
            )
        case aiohttp.ClientHttpProxyError():
            return proxy_refusal(error.status)
        case aiohttp.ClientProxyConnectionError():
            return Unreachable(ErrorClass.NETWORK, "cannot connect to the outbound proxy")
        case aiohttp.ClientConnectorDNSError():
            return name_not_found(error.host)
        case aiohttp.ClientSSLError():
            return Unreachable(ErrorClass.NETWORK, f"{host} failed the HTTPS handshake")
        case aiohttp.ClientConnectorError() if error.errno == GUARD_ERRNO:
            return refusal(host)
        case aiohttp.ClientConnectorError():
            return Unreachable(ErrorClass.NETWORK, f"cannot connect to {host}")
        case aiohttp.ClientPayloadError():
            return TaskFailure(ErrorClass.NETWORK, "the answer was cut short")
        case aiohttp.ClientResponseError():
            return TaskFailure(ErrorClass.NETWORK, "the answer is not valid HTTP")
        case ValueError():
            return TaskFailure(
                ErrorClass.VALIDATION, "the request's URL, method or a header is not valid"
            )
    return TaskFailure(ErrorClass.NETWORK, "the connection was lost before the answer came")
