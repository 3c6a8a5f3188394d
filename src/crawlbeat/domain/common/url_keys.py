"""When two URLs count as the same. Each key ignores more than the one before it.

    canonical          tracking parameters and parameter order; a crawl fetches each once
    address_of         also the scheme, `www.` and a closing slash; it lasts between crawls
    caseless_address   also the path's case, which shops vary in their own markup
    product_key        also the host, and every parameter that does not name the product

All take a URL that `urls.absolute` gave. Keys are compared, never fetched. Hashes of the first two
are stored, so neither may change.
"""

import re
from functools import lru_cache

from crawlbeat.domain.common.ids import key_of
from crawlbeat.domain.common.urls import lowered_parts

_TRACKING_NAMES = r"utm_\w+|gclid|fbclid|msclkid|srsltid|mc_[ce]id|_ga|phpsessid|jsessionid"
_TRACKING = re.compile(rf"({_TRACKING_NAMES})(=|$)", re.I)
# What the automatic crawl drops from links. Add new names here, where they change no stored key.
VISITOR_PARAMETER = re.compile(
    rf"({_TRACKING_NAMES}|_gl|_pos|_sid|_ss|_fid|spm|ref_"
    r"|\w*sess(ion)?_?(id)?|oscsid|zenid|cfid|cftoken)=.*|(sid|s)=[\w-]{16,}"
)
NAMING_KEY = re.compile(
    r"\w*(id|no|idx|code|sku|slug)|id_\w+|route|controller|main_page|dispatch|option|view|c?path"
    r"|p|products?|item|article|cat|category|product_cat|collection|seller|vendor|shop|store"
)
_ESCAPE = re.compile(r"%[0-9a-f]{2}", re.I)


@lru_cache(maxsize=4096)
def canonical(url: str) -> str:
    if "%" in url:
        url = _ESCAPE.sub(lambda escape: escape[0].upper(), url)
    path, _, query = url.partition("?")
    if not query:
        return path
    pairs = sorted(pair for pair in query.split("&") if pair and not _TRACKING.match(pair))
    return f"{path}?{'&'.join(pairs)}" if pairs else path


@lru_cache(maxsize=64)  # an item's URL and its own page are mostly the same
def address_of(url: str, body: str | None = None) -> str:
    """POSTs to one URL differ by their bodies."""
    path, mark, query = site_of(canonical(url).partition("//")[2]).partition("?")
    address = path.rstrip("/") + mark + query
    return f"{address} {key_of(body):x}" if body else address


@lru_cache(maxsize=4096)  # most of a page's links are those of every other page
def page_key(url: str, body: str | None = None) -> int:
    """The address as a number, under which a page is stored."""
    return key_of(address_of(url, body))


def caseless_address(url: str) -> str:
    path, mark, query = address_of(url).partition("?")
    return path.lower() + mark + query


def product_key(url: str) -> tuple[str, frozenset[str]]:
    """Equal for two URLs of one site that show one product, even in different variants."""
    path, query = lowered_parts(url)
    naming = (pair for pair in query if NAMING_KEY.fullmatch(pair.partition("=")[0]))
    return path.rstrip("/"), frozenset(pair for pair in naming if not pair.startswith("varia"))


def site_of(host: str) -> str:
    return host.removeprefix("www.")


def same_site(host: str, other: str) -> bool:
    return site_of(host) == site_of(other)
