"""Prices as machines state them and as shops display them, turned into plain decimals."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from crawlbeat.domain.catalogue.money.currencies import (
    CODES,
    NO_DECIMALS,
    SHARED_SIGNS,
    SIGNS,
    THREE_DECIMALS,
    currency_code,
)

MAX_PRICE_TEXT = 300
PRICE_WORDS = (
    "price|preis|prix|precio|prezzo|preço|preco|prijs|pris|cena|pret|fiyat|цена|ціна|"
    "가격|판매가|価格|价格"
)

_PLAIN = re.compile(r"0*([0-9]{1,15}(?:\.[0-9]+)?)")
_EXPONENT = re.compile(r"[0-9.]+[eE][+-]?[0-9]+")
_SCIENTIFIC = re.compile(r"[0-9]+(?:\.[0-9]+)?[eE][+-]?[0-9]{1,2}")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:(\D)\d{3}(?:\1\d{3})*|(?:,\d\d)+,\d{3})")
_LONE_DOT_GROUP = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")
_NUMBER = re.compile(
    r"(?:\d{1,3}(?: \d{3}(?!\d))+|\d+|(?<![\w.])\.\d\d(?!\d))(?:[.,']\d+)*"
    r"(?:\s?[억만천億万萬千](?:\s?\d[\d,]*)?)*"
)
_MYRIADS = {"억": 10**8, "億": 10**8, "만": 10**4, "万": 10**4, "萬": 10**4, "천": 1000, "千": 1000}
_MYRIAD_PART = re.compile(r"(\d[\d,]*(?:\.\d+)?)\s?([^\d\s,.]?)")
_SPELLING = str.maketrans("’٫٬，．−０１２３４５６７８９٠١٢٣٤٥٦٧٨٩", "'.,,.-" + "0123456789" * 2)

_LETTER = "A-Za-zÀ-ỹ"
_SIGN = "|".join(
    re.escape(sign) for sign in sorted({*SIGNS, *SHARED_SIGNS} - {"r"}, key=len, reverse=True)
)
_CURRENCY = rf"(?:US|AU|CA|NZ|HK) \$|(?i:{_SIGN}|eur|usd|gbp|chf)|[A-Z]{{3}}"
_SIGN_BEFORE = re.compile(
    rf"(?:(?<![{_LETTER}])({_CURRENCY}|R)\.?|([$€£¥₹])) ?$",
)
_SIGN_AFTER = re.compile(rf"(?:[.,:]-+)? ?({_CURRENCY})(?![{_LETTER}])")
_WITH_CENTS = re.compile(r" [\d.,']{1,15}[.,]\d\d(?![\d%])")
_CENTS_AFTER_SIGN = re.compile(r"(?<![\d.,])(\d+) ?€(\d\d)(?![\d.,])")  # 19€99

# Words next to an amount that make it something other than the price to pay.
FORMER = re.compile(
    r"\b(?:was|list(?: price)?|m\.?s?\.?r\.?p|r\.?r\.?p|srp|retail(?: price)?|compare(?: at)?|"
    r"(?:old|original|previous|market|suggested) price|orig(?:inally)?|uvp|statt|vorher|"
    r"au lieu de|ancien prix|prix (?:public|conseillé)|antes|pvp?r|"
    r"listino|adviesprijs|старая цена)"
    r"\W*$|(?:정가|소비자가|定価|原价|市场价)\W*$",
    re.I,
)
_ASIDE_BEFORE = re.compile(
    r"(?:\b(?:sav(?:e|ings?)(?: up to)?|discount|over|above|under|spend|shipping|delivery|postage|"
    r"deposit|tax|payments? of|installments? of|\d+ ?x(?: de)?|sparen|ersparnis|versand\w*|"
    r"économi\w+|dont|livraison|dès|ahorr\w+|env[ií]o|frete|risparmi\w*|экономия|скидка|доставка)"
    r"|배송비|적립금?|送料)[\s:(]*$|\+ ?$|(?:^|[(:] ?|[a-z] )-$",
    re.I,
)
_ASIDE_AFTER = re.compile(
    r"\s*(?:%|(?:/|per |pro |par |a )\s?(?:\d+ ?)?"
    r"(?:mo|month|monat|mois|mes|wk|week|kg|g|l|ml|oz|fl|lb|liter|litre|count)\b"
    r"|(?:off|discount|shipping|delivery|postage|cashback|or more|rabatt|versand)\b(?!:))",
    re.I,
)
_RANGE = re.compile(r"\s*(?:[-–—~]|to|bis|à)\s*")


class Amount(NamedTuple):
    """A number in a text, with the currency sign that touches it."""

    number: str
    sign: str | None
    start: int
    end: int

    def read(self, expected: str | None) -> tuple[str | None, str | None]:
        currency = currency_code(self.sign, expected) if self.sign else expected
        return _decimal(self.number, currency), currency

    def is_former(self, text: str) -> bool:
        return bool(FORMER.search(text[max(0, self.start - 30) : self.start]))

    def is_aside(self, text: str) -> bool:
        """A saving, a fee, an instalment, a threshold or a price by weight."""
        before = text[max(0, self.start - 30) : self.start]
        return bool(_ASIDE_BEFORE.search(before)) or self.is_qualified(text)

    def is_qualified(self, text: str) -> bool:
        """Whether the words after it make it an aside, as "/ kg" and "off" do."""
        return bool(_ASIDE_AFTER.match(text, self.end))


def machine_price(value: object, currency: str | None = None) -> str | None:
    """A price from JSON or an attribute, where a lone dot is the decimal point."""
    if isinstance(value, str):
        text = value.strip()
        if len(text) > MAX_PRICE_TEXT:
            return None
        if currency in NO_DECIMALS and _LONE_DOT_GROUP.fullmatch(text):
            return text.replace(".", "")
        if plain := _PLAIN.fullmatch(text):
            digits = plain[1]
            return digits if len(digits) <= 16 else machine_price(float(digits))
        if _EXPONENT.fullmatch(text):
            return machine_price(Decimal(text)) if _SCIENTIFIC.fullmatch(text) else None
        return display_price(text, currency)[0]
    if isinstance(value, bool) or not isinstance(value, int | float | Decimal):
        return None
    if (isinstance(value, Decimal) and not value.is_finite()) or not (
        value == 0 or 1e-9 < value < 1e15
    ):
        return None
    # A float keeps any 15 digits exactly; what lies past them is noise, as in 19.990000000000002.
    return format(abs(Decimal(format(float(value), ".15g"))), "f")


def display_price(text: str, currency: str | None = None) -> tuple[str | None, str | None]:
    """The one price in a text for people, and its currency. Of a range, the lower end."""
    if len(text) > 20 * MAX_PRICE_TEXT or len(text := tidy(text)) > MAX_PRICE_TEXT:
        return None, currency
    found = list(amounts(text))
    if len(found) == 2 and _RANGE.fullmatch(text, found[0].end, found[1].start):
        return found[0]._replace(sign=found[0].sign or found[1].sign).read(currency)
    found = [amount for amount in found if amount.sign] or found
    if len(found) > 1:
        found = [one for one in found if not one.is_former(text) and not one.is_aside(text)]
    readings = {
        amount.read(currency)
        for amount in found
        if text[: amount.start] != "-" and not text[amount.end :].lstrip().startswith("%")
    }
    return readings.pop() if len(readings) == 1 else (None, currency)


def is_list_price(amount: str | None, price: str | None) -> bool:
    """An amount counts as a list price only beside a lower price to pay."""
    return bool(amount and price and Decimal(amount) > Decimal(price))


def tidy(text: str) -> str:
    """One spelling for spaces, digits and separators, as `amounts` expects."""
    text = " ".join(text.split())
    return text if text.isascii() else _CENTS_AFTER_SIGN.sub(r"\1,\2 €", text.translate(_SPELLING))


def amounts(text: str) -> Iterator[Amount]:
    taken = 0  # a sign between two numbers belongs to one of them only
    for number in _NUMBER.finditer(text):
        start, end = number.span()
        before = _SIGN_BEFORE.search(text, max(taken, start - 9), start)
        after = _SIGN_AFTER.match(text, end)
        sign = before and _known(before[1] or before[2])
        if before and sign:
            start = before.start()
            if after and after[1] in CODES and not text[after.end() :].lstrip()[:1].isdigit():
                sign, end = after[1], after.end()  # $20 CAD
        elif after and _known(after[1]) and not _starts_a_price(text, after.end()):
            sign, end = after[1], after.end()
        taken = end
        yield Amount(number[0], sign or None, start, end)


def _starts_a_price(text: str, position: int) -> bool:
    """Whether the sign that ends here belongs to the next number, as in "4.50 CHF 2.25"."""
    following = _WITH_CENTS.match(text, position)
    return text[position : position + 1].isdigit() or bool(
        following and not _SIGN_AFTER.match(text, following.end())
    )


def _known(sign: str) -> str | None:
    # These are more often words than currencies.
    if sign in ("ALL", "TOP", "PEN", "CUP", "GEL", "MAD", "AMD", "MOP"):
        return None
    return sign if currency_code(sign, "any") else None


def _decimal(number: str, currency: str | None) -> str | None:
    if len(number) > 30:
        return None
    if not _MYRIADS.keys().isdisjoint(number):
        parts = _MYRIAD_PART.findall(number)
        total = sum(Decimal(n.replace(",", "")) * _MYRIADS.get(unit, 1) for n, unit in parts)
        return machine_price(float(total))
    mark = max(number.rfind("."), number.rfind(","))
    whole, fraction = number[:mark], number[mark + 1 :]
    # Three digits after the last mark are a group, unless the currency has three decimals.
    grouped = _GROUPED.fullmatch(number) and not (currency in THREE_DECIMALS and whole.isdigit())
    if mark < 0 or grouped:
        whole, fraction = number, ""
    elif number[mark] in whole:
        return None
    if whole and not whole.isdigit() and not _GROUPED.fullmatch(whole):
        return None
    digits = re.sub(r"\D", "", whole) or "0"
    plain = _PLAIN.fullmatch(f"{digits}.{fraction}" if fraction else digits)
    return plain[1] if plain else None
