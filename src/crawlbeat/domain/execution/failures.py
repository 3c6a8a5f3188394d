"""The ways a task can stop short of a result."""

from enum import StrEnum


class ErrorClass(StrEnum):
    NETWORK = "network"
    TIMEOUT = "timeout"
    THROTTLED = "throttled"  # 429
    SERVER = "server"  # 5xx
    BLOCKED = "blocked"  # 401, 403, a captcha
    VALIDATION = "validation"  # a refused address, a body past the cap, a wrong template
    EXECUTION = "execution"  # code raised
    LEASE = "lease"  # the worker went silent


RETRIED = {ErrorClass.NETWORK, ErrorClass.TIMEOUT, ErrorClass.THROTTLED, ErrorClass.SERVER}


class TaskFailure(Exception):
    """An attempt failed. `reason` is shown to users, so it is short and holds no secret.

    With `retry_after`, even 0, it is retried whatever its kind.
    """

    def __init__(self, kind: ErrorClass, reason: str, retry_after: float | None = None) -> None:
        super().__init__(kind, reason, retry_after)
        self.kind = kind
        self.reason = reason
        self.retry_after = retry_after

    def __str__(self) -> str:
        return self.reason


class Postponed(Exception):
    """The task is not at fault and spends no retry: try it again in `seconds`."""

    def __init__(self, seconds: float, reason: str) -> None:
        super().__init__(reason)
        self.seconds = seconds
        self.reason = reason


class HostPaused(Postponed):
    """The whole host is unreachable or has asked for a pause."""


class Disallowed(Exception):
    """robots.txt forbids the page."""


class EndlessRedirects(TaskFailure):
    """A loop, or a chain past the cap."""
