"""ISO 4217 codes and the signs that shops write for them."""

import re

CODES = frozenset(
    re.findall(
        r"\w+",
        """
        AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN
        BWP BYN BZD CAD CDF CHF CLP CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD
        FKP GBP GEL GHS GIP GMD GNF GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IQD IRR ISK JMD JOD
        JPY KES KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT
        MOP MRU MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG
        QAR RON RSD RUB RWF SAR SBD SCR SDG SEK SGD SHP SLE SOS SRD SSP STN SVC SYP SZL THB TJS
        TMT TND TOP TRY TTD TWD TZS UAH UGX USD UYU UZS VES VND VUV WST XAF XCD XCG XOF XPF YER
        ZAR ZMW ZWG
        """,
    )
)
THREE_DECIMALS = frozenset({"BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND"})
# Shops price these in whole units, so "12.990" can only be twelve thousand.
NO_DECIMALS = frozenset({"CLP", "COP", "HUF", "IDR", "ISK", "JPY", "KRW", "PYG", "VND"})

_SIGNS_BY_CODE = {
    "AED": "د.إ", "AUD": "A$ AU$", "AZN": "₼", "BDT": "৳ Tk", "BGN": "лв", "BHD": "BD",
    "BRL": "R$", "CAD": "C$ CA$ CDN$ $CA", "CHF": "Fr. SFr", "CNY": "元 RMB CN¥", "CZK": "Kč",
    "EUR": "€ Euro Euros", "GBP": "£ £GB", "GEL": "₾", "HKD": "HK$", "HRK": "kn", "HUF": "Ft",
    "IDR": "Rp", "ILS": "₪ NIS", "INR": "₹", "JPY": "円 JP¥", "KES": "KSh", "KRW": "₩ ￦ 원",
    "KWD": "KD د.ك", "KZT": "₸ тг", "MXN": "MX$", "MYR": "RM", "NGN": "₦", "NZD": "NZ$",
    "PEN": "S/", "PHP": "₱", "PLN": "zł", "RON": "lei", "RUB": "₽ руб рублей р. RUR",
    "SAR": "ر.س", "SGD": "S$ SG$", "THB": "฿ บาท", "TRY": "₺ TL", "TWD": "NT$",
    "UAH": "₴ грн", "USD": "US$ $US", "VND": "₫ đ VNĐ",
}  # fmt: skip
SIGNS = {sign.lower(): code for code, signs in _SIGNS_BY_CODE.items() for sign in signs.split()}
# Signs of several currencies, and what each means when nothing else is known.
SHARED_SIGNS = {"$": "USD", "¥": "JPY", "￥": "JPY", "kr": None, "rs": None, "r": None}

_BY_COUNTRY = {
    "ar": "ARS", "au": "AUD", "ca": "CAD", "cl": "CLP", "cn": "CNY", "co": "COP", "dk": "DKK",
    "hk": "HKD", "in": "INR", "is": "ISK", "lk": "LKR", "mx": "MXN", "no": "NOK", "np": "NPR",
    "nz": "NZD", "pk": "PKR", "se": "SEK", "sg": "SGD", "tw": "TWD", "uy": "UYU", "za": "ZAR",
}  # fmt: skip
_USERS_OF_SIGN = {
    "$": "ARS AUD CAD CLP COP HKD MXN NZD SGD TWD USD UYU",
    "¥": "CNY JPY",
    "￥": "CNY JPY",
    "kr": "DKK ISK NOK SEK",
    "rs": "INR LKR NPR PKR",
    "r": "ZAR",
}


def currency_code(text: str, expected: str | None = None) -> str | None:
    """The currency that a code or sign stands for. `expected` settles a shared sign."""
    if text.upper() in CODES:
        return text.upper()
    sign = text.lower().replace(" ", "")
    if sign not in SIGNS:
        sign = sign.rstrip(".")
    if sign in SHARED_SIGNS:
        return expected or SHARED_SIGNS[sign]
    return SIGNS.get(sign)


def local_currency(sign: str, stated: set[str], country: str) -> str | None:
    """What a shared sign means in a shop that names these currencies and has this domain."""
    users = set(_USERS_OF_SIGN.get(sign.lower().rstrip("."), "").split()) if sign else CODES
    for codes in (stated & users, {_BY_COUNTRY.get(country, "")} & users):
        if len(codes) == 1:
            return codes.pop()
    return None
