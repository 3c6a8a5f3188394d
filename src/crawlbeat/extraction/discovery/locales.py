"""The codes and names by which shops mark their languages, countries and currencies."""

import re
from functools import lru_cache

# Only codes that shops use: Tuvalu's and Congo's would cost the categories /tv/ and /cd/.
_LANGUAGE = (
    "ar|bg|bs|ca|cs|cy|da|de|el|en|es|et|eu|fa|fi|fr|ga|gl|he|hi|hr|hu|id|is|it|ja|ka|kk|ko|lt|lv"
    "|mk|ms|nb|nl|nn|no|pl|pt|ro|ru|sk|sl|sq|sr|sv|th|tr|uk|vi|zh"
)
_COUNTRY = (
    "ae|at|au|be|br|ch|cl|cn|co|cz|dk|ee|gb|gr|hk|ie|il|in|jp|kr|lu|mx|my|nz|ph|rs|sa|se|sg|si|tw"
    "|ua|us|vn|za"
)
CURRENCY = "eur|usd|gbp|chf|cad|aud|nzd|jpy|cny|krw|sek|nok|dkk|pln|czk|huf|ron|inr|brl|mxn|zar"
_PAIR = rf"(?!hi-fi)(?:(?:{_LANGUAGE})[-_](?:[a-z]{{2}}|han[st])|(?:{_COUNTRY})[-_](?:{_LANGUAGE}))"
CODE = rf"(?:{_PAIR}|{_LANGUAGE}|{_COUNTRY}|{CURRENCY})"

_PREFIX = re.compile(rf"(?:/(?:index\.php|shop|store))?/{CODE}(?=[/?]|$)", re.I)
_HOME = re.compile(rf"({_PREFIX.pattern}(?:/{CODE})?)(?:/|/index\.\w+)?", re.I)
_IS_PAIR = re.compile(_PAIR)
# As labels, these are also goods: IT, HR, ID cards, CAD software.
_ALSO_GOODS = re.compile(r"it|hr|id|ar|sl|cl|co|ms|ph|in|hi|ae|sa|cad")
_NAME = re.compile(
    r"(?<!\w)(english|deutsch(land)?|german[y]?|fran[cç]ais|french|france|espa[nñ](ol|a)|spa(nish|in)"
    r"|ital(iano?|ia|y|ien)|nederlands?|dutch|netherlands|portug(u[eê]se?|al)|pol(ski|ska|ish|and)"
    r"|svenska|sverige|sweden|dansk|d[ae]nmark|norsk|norge|norway|suomi|čeština|magyar|türkçe"
    r"|русский|українська|ελληνικά|العربية|日本語|中文|한국어|schweiz|suisse|svizzera|switzerland"
    r"|österreich|austria|belgi(um|que|ë)|united (kingdom|states)|usa|canada|australia|ireland"
    r"|europe|international|eur|usd|gbp|chf)(?!\w)|^[€$£¥]$"
)

LANGUAGE_KEY = re.compile(r"lang(uage)?(_?(id|code))?|id_lang|isolang|_?locale|lng|hl|___store")
CURRENCY_KEY = re.compile(r"(id_|set_?|switch_to_|wmc-)?currency(_?(id|code))?|curr")
MARKET_KEY = re.compile(
    rf"{LANGUAGE_KEY.pattern}|{CURRENCY_KEY.pattern}|submitcurrency|___from_store", re.I
)


def prefix_of(path: str) -> str:
    """The start of a path that has the shape of a market's, such as "/de"; else ""."""
    found = _PREFIX.match(path)
    return found[0].lower() if found else ""


def home_prefix(path: str) -> str:
    """The prefix of a path that is nothing more. Only there can /ch/it be told from a category."""
    found = _HOME.fullmatch(path)
    return found[1].lower() if found else ""


def code_of(prefix: str) -> str:
    return prefix.rpartition("/")[2].replace("_", "-")


@lru_cache(maxsize=256)
def is_unmistakable(prefix: str) -> bool:
    """No category is called en-gb."""
    return _IS_PAIR.fullmatch(code_of(prefix)) is not None


def names_market(label: str, prefix: str) -> bool:
    """Whether a link's label says that its prefix is a language, a country or a currency."""
    label = label.strip().lower()
    if label == code_of(prefix):
        return not _ALSO_GOODS.fullmatch(label)
    return len(label) <= 40 and _NAME.search(label) is not None


def agrees(code: str, language: str) -> bool:
    """Whether a code such as "de" or "ch" is a part of a language tag such as "de-ch"."""
    return not set(code.lower().replace("_", "-").split("-")).isdisjoint(language.split("-"))


def differ(language: str, other: str) -> bool:
    """Whether both are known and are not regions of one language."""
    return bool(language and other) and language.partition("-")[0] != other.partition("-")[0]
