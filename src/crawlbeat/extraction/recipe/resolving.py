"""`urls.absolute` for pages of hundreds of links, most of which need no work."""

import re
from functools import lru_cache

from crawlbeat.domain.common.urls import absolute

# From the site's root, with nothing to escape and no dot segment, empty segment or empty query.
_READY = re.compile(r"(?!.*(?:/\.|//))/[\w%/:?&=@!$'()*+,~.-]{0,2000}(?<!\?)", re.ASCII)

_absolute = lru_cache(maxsize=4096)(absolute)


def resolve(link: str, base: str, encoding: str = "utf-8") -> str | None:
    origin = _origin(base)
    if origin and _READY.fullmatch(path := link.removeprefix(origin)):
        return origin + path
    link = link.strip()
    if not link or link.startswith("#") or len(link) > 8000:
        return None
    return _absolute(link, base, encoding)


@lru_cache(maxsize=64)
def _origin(base: str) -> str | None:
    root = _absolute("/".join(base.split("/", 3)[:3]).partition("?")[0].partition("#")[0])
    return root[:-1] if root else None
