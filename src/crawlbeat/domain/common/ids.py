"""Public ids, and short keys for values too long to index."""

from hashlib import blake2b

import orjson
from uuid_utils import uuid7


def new_uuid() -> str:
    return str(uuid7())


def key_of(text: str) -> int:
    """A signed 64-bit hash. Keys are compared within one run or catalogue, never globally."""
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)


def digest_of(value: object) -> int:
    """The key of a JSON value, whatever the order of its members."""
    return key_of(orjson.dumps(value, option=orjson.OPT_SORT_KEYS).decode())
