"""The automatic crawl: which kind of page is read how, and what a refusal means."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace

from crawlbeat.domain.common.url_keys import canonical
from crawlbeat.domain.common.urls import origin_of, path_of
from crawlbeat.domain.common.web import WebRequest, WebResponse
from crawlbeat.domain.crawling.pages import HINT, Follow, PageReading, PageRequest
from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure
from crawlbeat.extraction.discovery import sitemaps, traps
from crawlbeat.extraction.discovery.html_page import HtmlPage
from crawlbeat.extraction.discovery.kinds import Kind
from crawlbeat.extraction.discovery.links import describe, is_home, split_page_number
from crawlbeat.extraction.discovery.market import Market
from crawlbeat.extraction.document import HtmlDocument, parse_html, parse_json
from crawlbeat.extraction.platforms import bulk, sample_page, shopify, woocommerce
from crawlbeat.extraction.reading import challenge
from crawlbeat.extraction.reading.diagnosis import read_probe

_ROOTS = (Kind.ROOT, Kind.PLAIN_ROOT)
_ENTRIES = (Kind.ENTRY, Kind.PLAIN_ENTRY)
_LINKED = (Kind.PAGE, Kind.SECTION, Kind.ITEM)
_SITEMAPS = (Kind.SITEMAP, Kind.GUESSED_SITEMAP)
_JSON_READERS: dict[str, Callable[[PageRequest, object], PageReading]] = {
    Kind.SHOPIFY: shopify.read_list,
    Kind.WOO: woocommerce.read_list,
    Kind.WOO_VARIATIONS: woocommerce.read_variations,
    Kind.WOO_PRODUCT: woocommerce.read_product,
}

_NO_PAGE = (400, 405, 406, 411, 414, 415, 422)
_HTML = re.compile(rb"<(!doctype html|html|head|body|title|meta|script|div|h1|p|a)[\s>]", re.I)
_NOT_TEXT = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"PK\x03\x04", b"\x1f\x8b")
_INDEX_FILE = re.compile(r"(index|default)\.\w+$", re.I)


class AutoPlan:
    """Crawls the whole site from a root URL, and one listing or folder from a deeper one."""

    def __init__(self, start_urls: list[str]) -> None:
        self._start_urls = start_urls

    def start(self) -> list[Follow]:
        return [
            Follow(Kind.ROOT if is_home(url) else Kind.ENTRY, [url], deeper=False)
            for url in self._start_urls
        ]

    def web_request(self, request: PageRequest, secrets: Mapping[str, str]) -> WebRequest:
        if request.page in _SITEMAPS:
            return WebRequest(request.url, max_bytes=sitemaps.MAX_SITEMAP_BYTES)
        return WebRequest(request.url)

    def read(self, request: PageRequest, response: WebResponse) -> PageReading:
        if not request.page:
            return read_probe(response)
        if request.page == Kind.SAMPLE:
            document = parse_html(response.body, response.content_type, response.url)
            return sample_page.read_sample(request, document)
        if request.page == Kind.ROBOTS:
            return sitemaps.read_robots(request, response)
        if request.page in _SITEMAPS:
            return _read_sitemap(request, response)
        if request.page.partition(":")[0] in _JSON_READERS:
            return _read_json(request, response)
        _refuse_blank(response)
        if request.page in _ENTRIES and (pasted := sitemaps.read_sitemap(request, response)):
            return pasted
        return _read_html(request, response) if _is_html(response) else PageReading()

    def instead(self, request: PageRequest, status: int | None) -> list[Follow] | None:
        match request.page:
            case Kind.ROBOTS:
                return sitemaps.guess(request)
            case Kind.GUESSED_SITEMAP | Kind.SAMPLE:
                return []
            case Kind.WOO_VARIATIONS:
                return woocommerce.one_by_one(request, request.meta["parent_skus"])
            case Kind.WOO if status == 400 and bulk.page_number(request) > 1:
                return []  # how WordPress may answer for a page past the last
        if request.page.partition(":")[0] in _LINKED and _is_dead_link(request, status):
            return []
        return _without_json(request)


def _is_dead_link(request: PageRequest, status: int | None) -> bool:
    """Whether an error only means that the link was no page, such as a form handler or a login.

    An error on a listing's later page always counts.
    """
    if request.recheck or HINT in request.meta or split_page_number(request.url)[1] is not None:
        return False
    return status in _NO_PAGE or (status in (204, 401) and not traps.names_product(request.url))


def _read_html(request: PageRequest, response: WebResponse) -> PageReading:
    (kind, _, detail), url = request.page.partition(":"), response.url
    if kind in _ENTRIES and is_home(url):
        if not traps.is_site_folder(path_of(request.url)) or "?" in canonical(request.url):
            return PageReading()  # the start page is gone; do not crawl the whole site instead
        kind = Kind.ROOT if kind == Kind.ENTRY else Kind.PLAIN_ROOT
    document = parse_html(response.body, response.content_type, url)
    market = Market.parse(detail) if kind in _LINKED else None
    is_market_home = market is not None and path_of(url).rstrip("/").lower() == market.prefix != ""
    page = HtmlPage(document, url, kind in _ROOTS or is_home(url) or is_market_home, market)
    if page.foreign:
        return page.with_page_details(page.as_other_market(Kind(kind), request.meta))
    if kind in (Kind.ROOT, Kind.ENTRY) and (first_page := _bulk_json(document, url, kind)):
        passed_over = _read_as(kind, page, request, response).follow
        mentions = [url for each in passed_over if not each.is_lookup for url in each.urls]
        return page.with_page_details(PageReading(follow=[first_page], mentions=mentions))
    if not page.own and not page.listed:
        _refuse_challenge(document)
    reading = _read_as(kind, page, request, response)
    if reading.listing and response.redirected:
        reading.listing.may_be_copy = True  # the crawl may read it under its own address too
    return page.finish(reading)


def _read_as(kind: str, page: HtmlPage, request: PageRequest, response: WebResponse) -> PageReading:
    url = response.url
    if kind == Kind.PAGE:
        return page.as_part_of_site(request.meta)
    if kind in _ROOTS:
        if page.choice:
            return PageReading(follow=[Follow(kind, [page.choice.url], deeper=False)])
        return _with_sitemaps(page.as_part_of_site({}), url, {}, page.market)
    if kind == Kind.ITEM or page.own or is_home(url):
        return page.as_product()
    if kind in _ENTRIES:
        return _read_entry(page, url)
    in_folder = f"{path_of(url)}/".startswith(request.meta.get("folder", "/"))
    return page.as_listing(request.meta) if in_folder or not response.redirected else PageReading()


def _read_entry(page: HtmlPage, url: str) -> PageReading:
    first, number = split_page_number(url)
    folder = _folder(first)
    scope = {"folder": folder} if folder else {}
    reading = page.as_listing(scope)
    if number and number > 1 and page.has_pager and not is_home(first):
        reading.follow.append(
            Follow(page.market.kind(Kind.SECTION), [first], deeper=False, meta=scope)
        )
    return (
        _with_sitemaps(reading, url, scope, page.market)
        if folder and traps.is_site_folder(folder)
        else reading
    )


def _folder(url: str) -> str | None:
    """The folder that a start URL covers. A URL with a query covers none."""
    if "?" in canonical(url) or is_home(url):
        return None
    path = _INDEX_FILE.sub("", path_of(url))
    return path if path.endswith("/") else path_of(describe(url).series)


def _with_sitemaps(
    reading: PageReading, url: str, scope: dict[str, str], market: Market
) -> PageReading:
    scope = scope | {"market": str(market)} if str(market) else scope
    robots = Follow(
        Kind.ROBOTS, [f"{origin_of(url)}/robots.txt"], deeper=False, meta=scope, is_lookup=True
    )
    return replace(reading, follow=[robots, *reading.follow])


def _bulk_json(document: HtmlDocument, url: str, kind: str) -> Follow | None:
    if describe(url).market_pairs:
        return None  # the JSON would answer for the shop's default market
    is_root = kind == Kind.ROOT
    first = shopify.offered(document, url, is_root) or woocommerce.offered(document, url, is_root)
    if first:
        first.is_lookup = True
        first.meta = {"instead": [Kind.PLAIN_ROOT if is_root else Kind.PLAIN_ENTRY, url]}
    return first


def _without_json(request: PageRequest) -> list[Follow] | None:
    """The HTML page to fall back on. Only the first page of bulk JSON has one, as it is a guess."""
    if "instead" not in request.meta:
        return None
    kind, url = request.meta["instead"]
    return [Follow(kind, [url], deeper=False, is_lookup=True)]


def _read_json(request: PageRequest, response: WebResponse) -> PageReading:
    fallback = _without_json(request)
    try:
        reading = _JSON_READERS[request.page.partition(":")[0]](request, _json(response))
    except bulk.UnexpectedJson:
        if fallback:
            return PageReading(follow=fallback)
        _refuse_blank(response)
        _refuse_challenge(parse_html(response.body, response.content_type, response.url))
        if request.recheck and response.redirected:
            # It redirects elsewhere; the catalogue diff decides what that means.
            return PageReading()
        raise TaskFailure(ErrorClass.VALIDATION, "the answer is not the shop's JSON") from None
    if fallback and not reading.products and not reading.follow:
        return PageReading(follow=fallback)
    if fallback:
        reading.follow += sample_page.sample_of(request, reading.products)
    return reading


def _json(response: WebResponse) -> object:
    try:
        return parse_json(response.body)
    except TaskFailure:
        if response.body.lstrip().startswith((b'{"', b"[{")):
            raise TaskFailure(ErrorClass.NETWORK, "the shop's JSON is cut off") from None
        raise bulk.UnexpectedJson from None


def _read_sitemap(request: PageRequest, response: WebResponse) -> PageReading:
    reading = sitemaps.read_sitemap(request, response)
    if reading is None and request.page == Kind.SITEMAP and _is_html(response):
        _refuse_blank(response)
        _refuse_challenge(parse_html(response.body, response.content_type, response.url))
    return reading or PageReading()


def _is_html(response: WebResponse) -> bool:
    if response.body.startswith(_NOT_TEXT):
        return False
    return "html" in response.content_type.lower() or bool(_HTML.search(response.body, 0, 2048))


def _refuse_blank(response: WebResponse) -> None:
    """Fails a blank page. Accepting it would hide products that would later seem new."""
    if response.status != 204 and (not response.body or response.body.isspace()):
        raise TaskFailure(ErrorClass.SERVER, "the page is blank")


def _refuse_challenge(document: HtmlDocument) -> None:
    if reason := challenge(document):
        raise TaskFailure(ErrorClass.BLOCKED, reason)
