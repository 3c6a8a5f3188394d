"""What only a listing has: a filter by price, and a choice of order by price."""

import re
from functools import lru_cache

from selectolax.lexbor import LexborNode

from crawlbeat.domain.catalogue.money.prices import PRICE_WORDS, amounts
from crawlbeat.extraction.visible.elements import short_text

_PRICE = re.compile(PRICE_WORDS, re.I)
_FILTER_HINT = re.compile(
    r"(?<! backdrop)(?<! no) (?:filters?|facets?|faceted|layered|refine(?:ments?)?|narrow by|"
    r"price slider) (?!none )"
)
_BOUND = r"(?:min|max|from|to|gte?|lte?|range|filter)"
_PRICE_FIELD = re.compile(rf"price[\W_]?{_BOUND}(?![a-z])|(?<![a-z]){_BOUND}[\W_]?price", re.I)
_BY_PRICE = re.compile(
    rf"[?&;](?:price=|{_PRICE_FIELD.pattern}|\w{{0,20}}(?:sort|order)\w{{0,9}}=[\w.-]{{0,20}}price)",
    re.I,
)
_SORT_NAME = re.compile(r"sort|order", re.I)
_DIRECTION = re.compile(
    r"sort|low.{1,12}high|high.{1,12}low|[ad]e?scending|steigend|croissant", re.I
)
_MAX_OPTIONS = 20


@lru_cache(maxsize=4096)
def is_filter(words: str) -> bool:
    return bool(_FILTER_HINT.search(words))


def is_about_prices(text: str) -> bool:
    return bool(_PRICE.search(text)) or any(amount.sign for amount in amounts(text))


def arranges_by_price(control: LexborNode, words: str) -> bool:
    """Whether a link, a field or a select narrows or sorts a list by price."""
    get = control.attrs.sget
    if control.tag == "a":
        href = get("href")[:500]
        return "rice" in href and bool(_BY_PRICE.search(href))
    if control.tag == "input":
        return get("type") != "hidden" and bool(_PRICE_FIELD.search(get("name")[:100]))
    is_named = bool(_SORT_NAME.search(get("name")[:100] + words))
    texts = (short_text(option)[:100] for option in control.css("option")[:_MAX_OPTIONS])
    return any(_PRICE.search(text) and (is_named or _DIRECTION.search(text)) for text in texts)
