"""Response bodies, read whole and within a limit.

aiohttp's own decompression takes a gzip or Brotli stream that stops half way for a whole one.
Half a listing would look like removed products, so bodies are unpacked here.
"""

import aiohttp
import brotli  # type: ignore[import-untyped]
from isal import isal_zlib as zlib  # twice as fast as the standard library's

from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure

ACCEPTED_ENCODINGS = "gzip, deflate, br"

_GZIP_MAGIC = b"\x1f\x8b"
_MAX_GZIP_MEMBERS = 64


async def read_body(response: aiohttp.ClientResponse, limit: int) -> bytes:
    """The whole body, or a beginning that is longer than `limit`."""
    chunks = []
    size = 0
    stream = response.content
    while size <= limit and (chunk := await stream.readany()):
        chunks.append(chunk)
        size += len(chunk)
    body = b"".join(chunks)
    unpack = _UNPACKERS.get(response.headers.get("Content-Encoding", "").lower())
    if unpack is None or not body:
        return body
    try:
        unpacked, whole = unpack(body, limit + 1)
    except zlib.error, brotli.error:  # type: ignore[misc]  # isal types it as an instance
        raise TaskFailure(ErrorClass.NETWORK, "the compressed answer is damaged") from None
    if whole or len(unpacked) > limit:
        return unpacked
    if size > limit:
        raise too_large(limit)
    raise TaskFailure(ErrorClass.NETWORK, "the answer was cut short")


def too_large(limit: int) -> TaskFailure:
    return TaskFailure(ErrorClass.VALIDATION, f"the answer is larger than {limit:,} bytes")


def _gunzip(packed: bytes, room: int) -> tuple[bytes, bool]:
    unpacked = b""
    for _ in range(_MAX_GZIP_MEMBERS):
        member = zlib.decompressobj(zlib.MAX_WBITS | 16)
        unpacked += member.decompress(packed, room - len(unpacked))
        packed = member.unused_data
        if len(unpacked) >= room or not packed.startswith(_GZIP_MAGIC):
            return unpacked, member.eof
    return unpacked, False


def _inflate(packed: bytes, room: int) -> tuple[bytes, bool]:
    has_header = packed[0] & 0x0F == 8  # some servers leave out the zlib header
    stream = zlib.decompressobj(zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)
    return stream.decompress(packed, room), stream.eof


def _unbrotli(packed: bytes, room: int) -> tuple[bytes, bool]:
    stream = brotli.Decompressor()
    return stream.process(packed, output_buffer_limit=room), stream.is_finished()


_UNPACKERS = {"gzip": _gunzip, "x-gzip": _gunzip, "deflate": _inflate, "br": _unbrotli}
