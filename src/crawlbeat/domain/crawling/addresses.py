"""When two URLs of a shop are the same page."""

from functools import lru_cache

from crawlbeat.domain.common.ids import key_of
from crawlbeat.domain.common.urls import canonical

_OPTIONS = ("variant=", "attribute_")


@lru_cache(maxsize=64)  # an item's URL and its own page are mostly the same
def address_of(url: str, body: str | None = None) -> str:
    """The same when a shop moves to HTTPS or to `www.`, or adds a closing slash."""
    path, mark, query = canonical(url).partition("//")[2].removeprefix("www.").partition("?")
    address = path.rstrip("/") + mark + query
    return f"{address} {key_of(body):x}" if body else address


@lru_cache(maxsize=4096)  # most of a page's links are those of every other page
def page_key(url: str, body: str | None = None) -> int:
    """It is stored, so it must not change."""
    return key_of(address_of(url, body))


def split_options(address: str) -> tuple[str, str]:
    """A product's address, and the options that a link to one of its variants adds."""
    path, _, query = address.partition("?")
    if not any(name in query for name in _OPTIONS):
        return address, ""
    pairs = query.split("&")
    kept = "&".join(pair for pair in pairs if not pair.startswith(_OPTIONS))
    options = "-".join(pair.partition("=")[2] for pair in pairs if pair.startswith(_OPTIONS))
    return f"{path}?{kept}" if kept else path, options


def parameters_of(address: str) -> dict[str, str]:
    pairs = (pair.partition("=") for pair in address.partition("?")[2].split("&") if pair)
    return {name: value for name, _, value in pairs}


def without_parameters(address: str, names: frozenset[str]) -> str:
    path, _, query = address.partition("?")
    if not query:
        return address
    kept = "&".join(pair for pair in query.split("&") if pair.partition("=")[0] not in names)
    return f"{path}?{kept}" if kept else path
