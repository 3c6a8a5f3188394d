"""Exported values as JSON and as text."""

import json
import re
from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal

import orjson

from crawlbeat.domain.common.time import iso

# JSON allows these raw, but terminals obey DEL and C1, and some readers split lines at the rest.
_UNSAFE_UTF8 = re.compile(rb"\x7f|\xc2[\x80-\x9f]|\xe2\x80[\xa8\xa9]")


def as_json(value: object) -> bytes:
    try:
        data = orjson.dumps(value, _plain, orjson.OPT_PASSTHROUGH_DATETIME)
    except orjson.JSONEncodeError:
        # Half a surrogate pair or a huge integer in one crawled value must not end an export.
        return json.dumps(value, default=_plain, separators=(",", ":")).encode()
    return _UNSAFE_UTF8.sub(lambda found: b"\\u%04x" % ord(found[0].decode()), data)


def as_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, datetime):
        return iso(value)
    if isinstance(value, bool | list | tuple | Mapping):
        return as_json(value).decode()
    return str(value)


def _plain(value: object) -> object:
    return as_text(value) if not isinstance(value, Mapping) else dict(value)
