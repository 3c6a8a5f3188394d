"""Logs on standard error: JSON lines, or readable ones on a terminal."""

import logging
import re
import sys
from collections.abc import MutableMapping
from contextlib import suppress
from functools import cached_property
from typing import Any

from crawlbeat.domain.common.errors import Invalid

LEVELS = ("debug", "info", "warning", "error")

# Escape codes, the marks that reverse the order of text, and what cannot be encoded.
_UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_CREDENTIAL = re.compile(
    r"\beyJ[\w-]+\.[\w-]+\.[\w-]*"
    r"|(?<=://)[^\s/@:]*:[^\s/]*(?=@)"
    r"|(?:(?<=token=)|(?<=key=)|(?<=secret=)|(?<=password=)|(?<=Bearer ))[^\s&\"']+",
    re.IGNORECASE,
)
# Below a warning, these log whole URLs, statements or messages, which may hold secrets.
_TALKATIVE = (
    "aiohttp", "alembic", "amqp", "apprise", "asyncio", "boto3", "botocore", "httpx", "kombu",
    "psycopg", "python_multipart", "sqlalchemy", "urllib3", "uvicorn",
)  # fmt: skip


def printable(text: str) -> str:
    """The text without anything that a terminal would obey. Line breaks stay."""
    return _UNPRINTABLE.sub("\ufffd", text.replace("\t", " ").replace("\r\n", "\n"))


def configure_logging(level: str) -> None:
    if level.lower() not in LEVELS:
        raise Invalid(f"choose one of {', '.join(LEVELS)}", field="CRAWLBEAT_LOG_LEVEL")
    root = logging.getLogger()
    if not any(isinstance(handler, _StandardError) for handler in root.handlers):
        root.addHandler(_StandardError())
    root.setLevel(level.upper())
    for name in _TALKATIVE:
        logging.getLogger(name).setLevel(max(logging.WARNING, root.level))
    logging.captureWarnings(True)


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        try:
            line = self._structured.format(record)
        except Exception:
            self.handleError(record)
            return
        with suppress(OSError):  # a closed log must not stop the work
            # Looked up each time, because a progress bar puts its own stream there.
            sys.stderr.write(f"{line}\n")
            sys.stderr.flush()

    @cached_property
    def _structured(self) -> logging.Formatter:
        import structlog  # slow to load, and most commands log nothing
        from structlog import processors, stdlib

        return stdlib.ProcessorFormatter(
            foreign_pre_chain=[
                stdlib.add_log_level,
                stdlib.add_logger_name,
                stdlib.ExtraAdder(),
                processors.TimeStamper("iso"),
                processors.format_exc_info,
            ],
            processors=[
                stdlib.ProcessorFormatter.remove_processors_meta,
                _made_safe,
                structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)
                if sys.stderr.isatty()
                else processors.JSONRenderer(),
            ],
        )


def _made_safe(_: object, __: str, event: MutableMapping[str, Any]) -> dict[str, Any]:
    return {
        name: value
        if value is None or isinstance(value, int | float)
        else printable(_CREDENTIAL.sub("***", str(value)))
        for name, value in event.items()
    }
