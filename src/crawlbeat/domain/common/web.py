"""HTTP requests and responses as plain values."""

from collections.abc import Mapping
from dataclasses import dataclass, field

MAX_BODY_BYTES = 20 * 1024 * 1024


@dataclass(slots=True)
class WebRequest:
    url: str
    method: str = "GET"
    headers: Mapping[str, str] = field(default_factory=dict)
    body: str | None = None
    # A host (as `urls.host_of` spells it) that the operator typed: allowed even if private.
    allow_host: str | None = None
    timeout: float = 30.0
    max_bytes: int = MAX_BODY_BYTES
    render: bool = False
    cookies: str = field(default="", repr=False)  # set earlier in this chain of redirects


@dataclass(slots=True)
class WebResponse:
    url: str  # where the answer came from, after redirects
    status: int
    body: bytes = b""
    content_type: str = ""
    etag: str | None = None
    last_modified: str | None = None
    location: str | None = None  # the absolute target of a redirect that was not followed
    redirected: bool = False
    permanently: bool = False  # every redirect on the way was 301 or 308
    set_cookies: tuple[str, ...] = field(default=(), repr=False)  # of a redirect, for its next hop
