"""Tells from a URL alone whether it can lead to products, and drops what only multiplies it.

Words count as whole path segments or parameter names, never as parts of a product's slug.
"""

import re
from collections import Counter
from urllib.parse import unquote

from crawlbeat.domain.common.url_keys import NAMING_KEY, VISITOR_PARAMETER
from crawlbeat.domain.common.urls import lowered_parts
from crawlbeat.extraction.discovery.locales import CODE, CURRENCY, MARKET_KEY
from crawlbeat.extraction.url_shapes import PRODUCT_FOLDER, PRODUCT_KEY, SCRIPT_SUFFIX

_MAX_SEGMENTS = 16

_ASSET = re.compile(
    r"\.(jpe?g|png|gif|webp|avif|svg|ico|bmp|tiff?|heic|css|m?js|map|json|xml|rss|atom|txt|md|csv"
    r"|pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|epub|ics|vcf|zip|gz|tgz|bz2|xz|rar|7z|tar|exe|msi|dmg|apk"
    r"|iso|mp[34]|m4[av]|wav|ogg|mov|avi|wmv|webm|mkv|woff2?|ttf|otf|eot|dwg|dxf|stl|psd|eps)$"
)
_CATEGORY_FOLDER = re.compile(r"collections?|(product-)?categor(y|ies)|c|tags?|brands?")
_SITE_FOLDER = re.compile(r"[a-z]{2}([-_][a-z]{2})?|shop|store|index")

# Matched without hyphens and underscores.
_ACTION = re.compile(
    r"checkout|log(in|on|out|off)|sign(in|out|up)|(my|add(to)?)?wishlists?|myaccount"
    r"|(add(to)?|view|show|my|shopping)(cart|basket)|wp(admin|login|json)|cdncgi|catalogsearch"
    r"|(product|addto)compare|compareproducts?|(advanced|product)search|searchresults?"
    r"|(forgot|lost|reset)password|createaccount|sendfriend|tellafriend|warenkorb|merkzettel"
    r"|password(forgotten|recovery)|order(status|history|tracking)|guesttracking|unsubscribe"
    # Forms and pop-ups about one product
    r"|(write|add|new|submit)a?reviews?|productreviews?(write|info)?|aska?question|productquestion"
    r"|(product)?emaila?friend|sendtoa?friend|notifyme|product(alert|notifications?)"
    r"|(backin)?stock(alert|subscribe|notifications?)|popup(image(additional)?|searchhelp)"
    r"|imagepopup|productscomparison"
    # Notices, and selections of what the shop's menus and listings link anyway
    r"|cookies?(usage|notice|policy|consent|settings)|recentlyviewed(products)?|featuredcategories"
    # Switches
    r"|(change|set|switch|select)(currency|lang(uage)?|locale|country|store|taxtype)"
)
# These could also name goods, so they count only at the top of a site or before a verb.
_ACTION_OR_GOODS = re.compile(
    r"cart|basket|accounts?|customers?|register|auth|authentication|password|admin|compare|search"
    r"|favou?rites|feed|panier|carrito|carrello|winkelwagen|kasse|suche|recherche|connexion"
)
_PRODUCT_EXTRA = re.compile(
    r"/reviews?/(add|new|write|create|product)(/|$)|/catalog/product/gallery/"
    # Below a product's id or slug, not below a category such as /books/reviews
    r"|(\d|/(products?|p|items?)/[^/]+)/(reviews?(/\d+)?|questions?|ask|notify|compare)/?$"
)
_SWITCH_PATH = re.compile(
    r"/(currency|currencies|lang|languages?|locale|stores?)/(set|switch|change|redirect)(/|$)"
    rf"|^(/{CODE})?/(currency/({CURRENCY})|(lang|language|locale)/{CODE})/?$"
)
_VERB = re.compile(r"add|remove|update|change|clear|delete|edit")
_DATE = re.compile(r"(19|20)\d\d[-/](0?[1-9]|1[0-2])([-/]\d\d?)?")
_CALENDAR = re.compile(rf"/((calendar|events?|agenda|archives?)/(19|20)\d\d|{_DATE.pattern})/?$")
_FILTER_PATH = re.compile(r"/(filters?|sort|sort-?by|order-?by)/.")
_PATH_SESSION = re.compile(r";(jsessionid|phpsessid|sid)=[^/]*|/\(S\(\w+\)\)", re.I)

_ROUTE_KEY = re.compile(r"route|controller|action|act|do|task|main_page|page|dispatch|view|_a")
_ACTION_KEY = re.compile(
    r"(add|remove)[-_]?(to|from)?[-_]?(cart|basket|wishlist|compare|item)|add|remove|buy[-_]?now"
    r"|replytocom|_wpnonce|share|print|download|ical|logout"
)
_ACTION_VALUE = re.compile(
    r"add|addproduct|buynow|remove|notify(remove)?|download|redirect|reviews?"
)
_VIEW = re.compile(
    r"((product_list_)?(sort|order)[-_]?(by|way|order|dir|direction|field)?|sorting|srule"
    r"|(product_list_)?(limit|mode)|per[-_]?page|page[-_]?size"
    r"|search|keywords?|query|filter\w*(\[.*|\..*)?|query_type_\w+|(min|max)[-_]?price"
    r"|price[-_]?(min|max|from|to)|year|month|week|day|date|tribe-bar-date|ref|referr?er"
    r"|return(_?(to|url))?|redirect(_?(to|url))?|back)=.*"
    r"|(view|display|layout)=(grid|list|table|compact)|dir=(asc|desc)|q=[^/]*|s=(?!\d+$).*"
    r"|c=[nmsd];o=[ad]"
)
_FACET_KEY = re.compile(
    r"(colou?r|size|brand|manufacturer|material|price|rating|availability|in_?stock|tags?|style"
    r"|gender|attr\w*|facets?|f|pf_\w+|pref[nv]\d)(\[.*)?"
)
# Parameters with a known meaning. Any other could be a token that changes on each visit.
_MEANINGFUL_KEY = re.compile(
    rf"{PRODUCT_KEY.pattern}|{_FACET_KEY.pattern}|{_ROUTE_KEY.pattern}|id|id_\w+|\w*(no|nr|idx)"
    r"|\w*(code|sku|slug|number|model|mpn|ean|gtin|isbn|name)|c?path|[cpqv]|cid|\w*page\w*|pg"
    r"|(cat|prod|item|art|goods|collection|manufacturer|brand|seller|vendor|shop|store|merchant"
    r"|var|dwvar|option|information|post)\w*|cursor|after|before|next|offset|start|from|skip"
    r"|seite|pagina"
)


def without_visitor(url: str) -> str:
    """The URL without session ids and tracking."""
    path, _, query = url.partition("?")
    return _without(_PATH_SESSION.sub("", path), query, VISITOR_PARAMETER)


def default_view(url: str) -> str:
    """The URL without sorting, filters, page size and dates."""
    path, _, query = url.partition("?")
    return _without(path, query, _VIEW)


def is_trap(url: str, wanted: str = "") -> bool:
    """Whether the URL is an asset, an action, a private page, a calendar or a loop.

    Parts that it shares with `wanted`, such as a search that the user pasted, are ignored.
    """
    path, query = lowered_parts(url)
    if wanted:
        wanted_path, wanted_query = lowered_parts(wanted)
        path = "/" if path == wanted_path else path
        query = [pair for pair in query if pair not in wanted_query]
    segments = [SCRIPT_SUFFIX.sub("", segment) for segment in path.split("/") if segment]
    return bool(
        _ASSET.search(path)
        or _is_action(segments)
        or _loops(segments)
        or _PRODUCT_EXTRA.search(path)
        or _SWITCH_PATH.search(path)
        or _FILTER_PATH.search(path)
        or (_CALENDAR.search(path) and not names_product(url))
        or any(_asks_for_action(pair) for pair in query)
    )


def narrows(url: str, page: str) -> bool:
    """Whether a link is this page with one more filter. Both come without their page number.

    A parameter of unknown meaning is tried alone, and never combined with another.
    """
    path, pairs = lowered_parts(url)
    page_path, page_pairs = lowered_parts(page)
    if path != page_path:
        return False
    pairs, page_pairs = _without_market(pairs), _without_market(page_pairs)
    filters = {pair for pair in pairs if not NAMING_KEY.fullmatch(_key(pair))}
    added = filters.difference(page_pairs)
    if len(set(pairs)) < len(pairs):
        return True
    if not added or names_product(url):
        return False
    if any(_FACET_KEY.fullmatch(_key(pair)) or "," in pair or "|" in pair for pair in added):
        return set(page_pairs) - filters <= set(pairs) or not _serves_many_pages(path)
    if _serves_many_pages(path) and any(pair.partition("=")[2].isdecimal() for pair in added):
        return False
    return added != filters


def encloses(url: str, page: str) -> bool:
    """Whether a link leads to the page itself, or to a wider one that it is part of."""
    path, pairs = lowered_parts(url)
    page_path, page_pairs = lowered_parts(page)
    return page_path.startswith(path) and set(pairs) <= set(page_pairs)


def names_product(url: str) -> bool:
    """Whether it is shaped like a product's address."""
    folders = lowered_parts(url)[0].strip("/").split("/")[:-1]
    return any(map(PRODUCT_FOLDER.fullmatch, folders)) or has_product_id(url)


def has_product_id(url: str) -> bool:
    """Whether one of its parameters names a product."""
    return "?" in url and any(PRODUCT_KEY.fullmatch(_key(pair)) for pair in lowered_parts(url)[1])


def unknown_parameters(url: str) -> tuple[tuple[str, str], ...]:
    """The names and values of the parameters whose name does not say what they do."""
    pairs = (pair.partition("=") for pair in url.partition("?")[2].split("&"))
    return tuple(
        (key, value)
        for key, _, value in pairs
        if value
        and not _MEANINGFUL_KEY.fullmatch(unquote(key[:60]).lower())
        and not MARKET_KEY.fullmatch(key)
    )


def is_site_folder(path: str) -> bool:
    """Whether a path such as /en/ or /shop/ can hold a whole shop."""
    return all(map(_SITE_FOLDER.fullmatch, path.strip("/").lower().split("/")))


def _without_market(pairs: list[str]) -> list[str]:
    return [pair for pair in pairs if not MARKET_KEY.fullmatch(_key(pair))]


def _key(pair: str) -> str:
    return pair.partition("=")[0]


def _without(path: str, query: str, unwanted: re.Pattern[str]) -> str:
    kept = [p for p in query.split("&") if p and not unwanted.fullmatch(unquote(p).lower())]
    return f"{path}?{'&'.join(kept)}" if kept else path


def _serves_many_pages(path: str) -> bool:
    return path == "/" or SCRIPT_SUFFIX.search(path) is not None


def _is_action(segments: list[str]) -> bool:
    at_top = True
    for before, segment, after in zip(["", *segments], segments, [*segments[1:], ""], strict=False):
        word = _bare(segment)
        if _ACTION.fullmatch(word):
            if not (PRODUCT_FOLDER.fullmatch(before) or _CATEGORY_FOLDER.fullmatch(before)):
                return True
        elif _ACTION_OR_GOODS.fullmatch(word) and (at_top or _VERB.fullmatch(after)):
            return True
        at_top = at_top and _SITE_FOLDER.fullmatch(segment) is not None
    return False


def _asks_for_action(pair: str) -> bool:
    key, _, value = pair.partition("=")
    if _ACTION_KEY.fullmatch(key):
        return True
    return _ROUTE_KEY.fullmatch(key) is not None and any(
        _ACTION.fullmatch(word) or _ACTION_OR_GOODS.fullmatch(word) or _ACTION_VALUE.fullmatch(word)
        for word in re.split(r"[/.|]", _bare(value))
    )


def _bare(word: str) -> str:
    return word.replace("-", "").replace("_", "")


def _loops(segments: list[str]) -> bool:
    """Relative links on a server that answers every path give /a/b/a/b/… without end."""
    if len(segments) > _MAX_SEGMENTS:
        return True
    words = [segment for segment in segments if len(segment) > 2 or not segment.isdecimal()]
    if len(set(words)) == len(words):
        return False
    repeats = [count - 1 for count in Counter(words).values()]
    return sum(repeats) > 2 or max(repeats) > 1
