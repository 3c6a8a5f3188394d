"""Refusals that users see. Each has a stable code and a message that names the cause."""


class CrawlbeatError(Exception):
    code = "ERROR"

    def __init__(self, message: str, *, code: str | None = None, field: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.field = field
        if code:
            self.code = code

    def __str__(self) -> str:
        return f"{self.field}: {self.message}" if self.field else self.message


class Invalid(CrawlbeatError, ValueError):
    """The input is wrong."""

    code = "INVALID"


class Unauthenticated(CrawlbeatError):
    code = "UNAUTHENTICATED"


class Forbidden(CrawlbeatError):
    code = "FORBIDDEN"


class NotFound(CrawlbeatError):
    code = "NOT_FOUND"


class Conflict(CrawlbeatError):
    """The input is fine, but not in the present state."""

    code = "CONFLICT"


class Throttled(CrawlbeatError):
    code = "TOO_MANY_ATTEMPTS"


class Unavailable(CrawlbeatError):
    """The database or the broker cannot be used right now."""

    code = "UNAVAILABLE"


class MissingExtra(Invalid):
    code = "MISSING_EXTRA"

    def __init__(self, need: str, extra: str) -> None:
        super().__init__(
            f'{need} needs the "{extra}" extra. '
            f'In the crawlbeat checkout, run: uv pip install ".[{extra}]"'
        )
