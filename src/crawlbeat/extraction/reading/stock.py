"""Availability, from schema.org terms, flags, counts and the phrases that shops show."""

import re
from decimal import Decimal

from crawlbeat.domain.catalogue.item import Availability

_TERMS = {
    term: state
    for state, terms in {
        Availability.IN_STOCK: "instock limitedavailability instoreonly onlineonly madetoorder "
        "lowstock true yes y availablefororder",
        Availability.OUT_OF_STOCK: "outofstock soldout discontinued reserved oos nostock "
        "false no n",
        Availability.PREORDER: "preorder presale backorder onbackorder pending",
    }.items()
    for term in terms.split()
}
_COUNT = re.compile(r"-?\d{1,15}(?:\.\d+)?\+?")
_DATE = (
    r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day\b|\d{1,4}[./-]\d\d?[./-]\d|"
    r"(?:\d\d?\w{0,2}\.? )?"
    r"(?:jan|feb|m[aä]r|apr|ma[iy]|ju[nl]|aug|sep|o[ck]t|nov|de[cz])\w*\.?,? \d)"
)
# In this order: "not in stock" holds "in stock", and so does "available for pre-order".
_PHRASES = {
    Availability.PREORDER: r"pre-? ?order|(?<!can be )back-? ?order(?!s? allowed)|"
    r"pre-?sale|vorbestell|"
    rf"available from:? {_DATE}|(?:lieferbar|verfügbar) ab:? {_DATE}|"
    r"lieferrückstand|pr[ée]-?commande|preventa|"
    r"pr[ée]-venda|preordin|przedsprzeda|предзаказ|под заказ|予約|预售|預購|예약",
    Availability.OUT_OF_STOCK: r"out[ -]of[ -]stock|sold[ -]?out|unavailable|discontinued|"
    r"back in stock soon|"
    r"\b(?:not|no longer|none)(?: \w+)? (?:available|[io]n stock)|\bno stock|"
    r"(?<![\d.,])0 (?:(?:units?|items?|pcs) )?(?:in stock|left|available)|"
    r"(?:stock|available): ?(?:0|no)\b|"
    r"ausverkauft|vergriffen|nicht(?: \w+)? (?:verfügbar|lieferbar|vorrätig|auf lager)|"
    r"nicht(?: mehr)? (?:zur verfügung|erhältlich)|"
    r"rupture|[ée]puisé|indisponible|(?:non|plus|pas) (?:disponibl?|en stock)|hors stock|"
    r"agotad[oa]|sin (?:stock|existencias)|no (?:está )?disponible|fuera de stock|esaurit[oa]|"
    r"esgotad[oa]|indispon[ií]vel|não disponível|sem e?sto(?:que|ck)|fora de estoque|uitverkocht|"
    r"niet(?: \w+)? (?:op voorraad|leverbaar|beschikbaar)|slutsåld|slut i lager|u[dt]solgt|"
    r"(?:ej|inte|ikke) (?:i|på) lager|niedostępn|wyprzedan|brak w magazynie|vyprodáno|"
    r"není skladem|нет (?:в наличии|на складе)|не в наличии|немає в наявності|распродан|tükendi|"
    r"stokta yok|stok habis|hết hàng|غير متوفر|품절|재고 ?없|売り?切|品切|在庫(?:切れ|なし)|完売|"
    r"缺货|缺貨|售罄|无货|[没沒]有[货貨]",
    Availability.IN_STOCK: r"\bin[ -]stock|\bavailable\b|\b(?:\d+|few) (?:\w+ )?left|"
    r"(?:low|limited) stock|ready (?:to ship|for shipping)|"
    r"auf lager|lieferbar|verfügbar|vorrätig|en stock|\bdisponib|disponível|"
    r"em e?sto(?:que|ck)|hay existencias|op voorraad|leverbaar|\b(?:i|på) lager|\bdostępn|"
    r"w magazynie|skladem|în stoc|raktáron|varastossa|в наличии|в наявності|stokta|tersedia|"
    r"còn hàng|متوفر|재고 ?있|구매 ?가능|在庫あり|有货|有貨|现货|現貨",
}
_PATTERNS = {state: re.compile(phrases) for state, phrases in _PHRASES.items()}
_PROMISE = re.compile(r"\b(?:when|once|if|notify|soon|again|w[ae]nn|sobald|bientôt|[qc]uando?)\b")


_NOTIFY = re.compile(
    r"\b(?:notify|e-?mail|alert|tell) me\b.{0,30}\b(?:available|in stock)|"
    r"benachrichtig.{0,50}(?:lieferbar|verfügbar)|pr[ée]ven(?:ez-moi|ir).{0,50}disponible|"
    r"av[ií]s[ae]me.{0,40}dispon"
)


def offers_to_notify(text: str) -> bool:
    """Whether lower-case text offers a back-in-stock notification."""
    return bool(_NOTIFY.search(text))


def availability(value: object) -> Availability | None:
    if isinstance(value, int | float | Decimal):
        if isinstance(value, float | Decimal) and Decimal(value).is_nan():
            return None
        return Availability.IN_STOCK if value > 0 else Availability.OUT_OF_STOCK
    if not isinstance(value, str):
        return None
    text = " ".join(value[:2000].lower().split())
    term = text.rstrip("/").rpartition("/")[2] if "schema.org" in text else text
    if state := _TERMS.get(term.removeprefix("schema:").replace("_", "").replace(" ", "")):
        return state
    if _COUNT.fullmatch(text):
        return availability(float(text.rstrip("+")))
    return stock_phrase(text)


def stock_phrase(text: str) -> Availability | None:
    """The state that a sentence in lower case announces."""
    for state, pattern in _PATTERNS.items():
        if pattern.search(text):
            return None if state == Availability.IN_STOCK and _PROMISE.search(text) else state
    return None
