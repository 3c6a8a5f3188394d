"""Sitemaps, as sites really serve them: under any name and type, gzipped, sloppy or as text."""

import gzip
import html
import io
import re
import zlib
from dataclasses import replace
from itertools import islice

from w3lib.encoding import html_to_unicode

from crawlbeat.domain.common.urls import absolute, origin_of
from crawlbeat.domain.common.web import WebResponse
from crawlbeat.domain.crawling.pages import Follow, PageReading, PageRequest
from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure
from crawlbeat.extraction.discovery.kinds import Kind
from crawlbeat.extraction.discovery.links import PageLink, crawlable_link, on_site
from crawlbeat.extraction.discovery.market import MAX_MARKETS, Market, marker

MAX_SITEMAP_BYTES = 50 * 1024 * 1024  # the protocol's limit, after decompression
MAX_SITEMAP_URLS = 100_000  # twice the protocol's

_NAMED = re.compile(r"^[ \t]*sitemap[ \t]*:[ \t]*(\S+)", re.I | re.M)
_ROOT = re.compile(r"<((?:\w{1,20}:)?)(urlset|sitemapindex)\b[^<>]*>")
_LINE = re.compile(r"^[ \t]*(https?://\S+)[ \t\r]*$", re.M)
_REFERENCE = re.compile(r"&(amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});")


def guess(request: PageRequest) -> list[Follow]:
    """Where a site that names no sitemap usually has one."""
    url = f"{origin_of(request.url)}/sitemap.xml"
    return [Follow(Kind.GUESSED_SITEMAP, [url], deeper=False, meta=request.meta, is_lookup=True)]


def read_robots(request: PageRequest, response: WebResponse) -> PageReading:
    text = response.body.decode("utf-8-sig", "replace").replace("\r", "\n")
    urls = _sitemap_urls(_NAMED.findall(text), request.url)
    named = Follow(Kind.SITEMAP, urls, deeper=False, meta=request.meta, is_lookup=True)
    return PageReading(follow=[named] if urls else guess(request))


def read_sitemap(request: PageRequest, response: WebResponse) -> PageReading | None:
    """None if the body is no sitemap."""
    text = html_to_unicode(response.content_type, _unzipped(response.body))[1].lstrip()
    root = _ROOT.search(text, 0, 20_000)
    if root:
        locations = _locations(text, root)
    elif _LINE.search(text, 0, 20_000) and not text.startswith("<"):
        locations = [line[1] for line in islice(_LINE.finditer(text), MAX_SITEMAP_URLS + 1)]
    else:
        return None
    reading = PageReading()
    if len(locations) > MAX_SITEMAP_URLS:
        reading.cut_short = f"a sitemap has over {MAX_SITEMAP_URLS:,} URLs"
        locations.pop()
    market = Market.parse(request.meta.get("market", ""))
    if root and root[2] == "sitemapindex":
        follow = Follow(Kind.SITEMAP, _sitemap_urls(locations, response.url), meta=request.meta)
    else:
        folder = request.meta.get("folder")
        links = _page_links(locations, response.url, folder or "/")
        if request.page in (Kind.SITEMAP, Kind.GUESSED_SITEMAP):  # not one that the user gave
            links = [market.adopt(link) for link in links]
        urls = []
        for link in links:
            if not (prefix := market.foreign_prefix(link)):
                urls.append(link.url)
            elif len(reading.other_markets) < MAX_MARKETS:
                reading.other_markets |= marker(prefix, link.url)
        kind, scope = (Kind.SECTION, {"folder": folder}) if folder else (Kind.PAGE, {})
        follow = Follow(market.kind(kind), list(dict.fromkeys(urls)), meta=scope)
    if follow.urls:
        reading.follow.append(replace(follow, deeper=False))
    return reading


def _unzipped(body: bytes) -> bytes:
    if not body.startswith(b"\x1f\x8b"):
        return body
    try:
        with gzip.open(io.BytesIO(body)) as file:
            body = file.read(MAX_SITEMAP_BYTES + 1)
    except OSError, EOFError, zlib.error:
        raise TaskFailure(ErrorClass.NETWORK, "the gzipped sitemap is damaged") from None
    if len(body) > MAX_SITEMAP_BYTES:
        raise TaskFailure(ErrorClass.VALIDATION, "the sitemap is over 50 MB when unzipped")
    return body


def _locations(text: str, root: re.Match[str]) -> list[str]:
    """Finds the URLs by regex, since XML parsers reject the common bare `&`.

    Entities are not expanded.
    """
    prefix, name = root.groups()
    if not root[0].endswith("/>") and f"</{prefix}{name}" not in text:
        raise TaskFailure(ErrorClass.NETWORK, "the sitemap is cut off")
    # Only the root's own prefix counts: <image:loc> is no page.
    pattern = re.compile(
        rf"<!--.*?(?:-->|\Z)|<{prefix}loc>\s*+(?:<!\[CDATA\[([^<>]*?)\]\]>|([^<]+))", re.S
    )
    found = (
        match[1] or _REFERENCE.sub(lambda reference: html.unescape(reference[0]), match[2])
        for match in pattern.finditer(text, root.end())
        if match[1] or match[2]
    )
    return list(islice(found, MAX_SITEMAP_URLS + 1))


def _sitemap_urls(locations: list[str], base: str) -> list[str]:
    urls = (on_site(absolute(location, base), origin_of(base)) for location in locations)
    return list(dict.fromkeys(filter(None, urls)))


def _page_links(locations: list[str], base: str, folder: str) -> list[PageLink]:
    origin = origin_of(base)
    links = filter(None, (crawlable_link(location, base, origin) for location in locations))
    top = origin + folder
    return [
        link for link in links if link.url.startswith(top) and link.url != top and not link.is_home
    ]
