"""Makes URLs fetchable and takes them apart. `url_keys` says when two are the same."""

import re
from collections.abc import Container
from urllib.parse import quote, unquote, urljoin, urlsplit, urlunsplit

from crawlbeat.domain.common.errors import Invalid

MAX_URL_BYTES = 8000
_DEFAULT_PORTS = {"http": 80, "https": 443}
_HOSTNAME = re.compile(r"[a-z0-9_]([a-z0-9_.-]{0,252})|[0-9a-f:.]*:[0-9a-f:.]*")
_OTHER_SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:(?!\d+(/|\?|$))")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_CHARACTER_REFERENCE = re.compile(rb"&#(\d+);")
_KEEP_AS_LINKED = "%/:?&=@!$'()*+,;[]~|"
_OPTIONS = ("variant=", "attribute_")


def typed_url(text: str, field: str = "url") -> str:
    """The fetchable form of what a person typed. Without a scheme it is https."""
    text = text.strip()
    url = absolute(text if _OTHER_SCHEME.match(text) else f"https://{text.removeprefix('//')}")
    if url is None:
        raise Invalid(
            f"{text[:80]!r} is not a web address; write it like https://shop.example/", field=field
        )
    if "@" in urlsplit(url).netloc:
        raise Invalid("a URL may not hold a password; send it in a header instead", field=field)
    return url


def absolute(link: str, base: str = "", encoding: str = "utf-8") -> str | None:
    """The link as it is fetched: absolute, ASCII, without a fragment. None if it is no web URL.

    As in a browser, the path is UTF-8 and the query is in `encoding`, that of the linking page.
    """
    try:
        parts = urlsplit(urljoin(base, link.strip()))
        host = (parts.hostname or "").encode("idna").decode()
        port = parts.port
        path = quote(parts.path or "/", safe=_KEEP_AS_LINKED)
        query = quote(_encoded(parts.query, encoding), safe=_KEEP_AS_LINKED)
    except ValueError:
        return None
    if parts.scheme not in _DEFAULT_PORTS or not _HOSTNAME.fullmatch(host):
        return None
    netloc = f"[{host}]" if ":" in host else host
    if port is not None and port != _DEFAULT_PORTS[parts.scheme]:
        netloc += f":{port}"
    if "@" in parts.netloc:
        netloc = f"{quote(parts.netloc.rpartition('@')[0], safe='%:')}@{netloc}"
    url = urlunsplit((parts.scheme, netloc, path, query, ""))
    return url if len(url) <= MAX_URL_BYTES else None


def _encoded(query: str, encoding: str) -> str:
    if query.isascii() or encoding.startswith("utf"):  # a UTF-16 page links in UTF-8 too
        return query

    def escape(text: re.Match[str]) -> str:
        data = text[0].encode(encoding, "xmlcharrefreplace")
        parts = _CHARACTER_REFERENCE.split(data)  # text and the numbers of references, in turn
        return "".join(
            f"%26%23{part.decode()}%3B" if index % 2 else quote(part, safe="")
            for index, part in enumerate(parts)
        )

    return _NOT_ASCII.sub(escape, query)


def host_of(url: str) -> str:
    """The host of a URL that `absolute` gave, with any unusual port. Rate limits apply to it."""
    return url.split("/", 3)[2].rpartition("@")[2]


def origin_of(url: str) -> str:
    return url[: url.index("/", 8)]


def path_of(url: str) -> str:
    return url[url.index("/", 8) :].partition("?")[0]


def lowered_parts(url: str) -> tuple[str, list[str]]:
    """The path and the decoded "name=value" pairs, in lower case."""
    path, _, query = url[url.index("/", 8) :].lower().partition("?")
    return path, [unquote(pair) for pair in query.split("&") if pair]


def parameters_of(address: str) -> dict[str, str]:
    pairs = (pair.partition("=") for pair in address.partition("?")[2].split("&") if pair)
    return {name: value for name, _, value in pairs}


def without_parameters(address: str, names: Container[str]) -> str:
    path, _, query = address.partition("?")
    if not query:
        return path
    kept = [pair for pair in query.split("&") if pair and pair.partition("=")[0] not in names]
    return f"{path}?{'&'.join(kept)}" if kept else path


def split_options(address: str) -> tuple[str, str]:
    """A product's address, and the options that a link to one of its variants adds."""
    path, _, query = address.partition("?")
    if not any(name in query for name in _OPTIONS):
        return address, ""
    pairs = query.split("&")
    kept = "&".join(pair for pair in pairs if not pair.startswith(_OPTIONS))
    options = "-".join(pair.partition("=")[2] for pair in pairs if pair.startswith(_OPTIONS))
    return f"{path}?{kept}" if kept else path, options
