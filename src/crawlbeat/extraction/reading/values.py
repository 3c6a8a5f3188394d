"""Single values, cleaned so that they can be stored and compared."""

import html
import re
from decimal import Decimal

MAX_TEXT = 2000

_UNSTORABLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u200b\ud800-\udfff\ufeff\ufffe\uffff]"
)
# Only complete references: "&copy=1" in a URL and "R&D" in a name are text.
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});")
_SKU_LABEL = re.compile(
    r"(?:sku|mpn|ref|item|art|code|model)[\w .-]{0,12}?\s*[:#]+\s*|sku |#", re.I
)
_PLACEHOLDERS = frozenset({"", "-", "0", "n/a", "na", "none", "null", "undefined", "false", "sku"})


def clean_text(value: object) -> str | None:
    """One line of text that any database takes, or None if the value holds none."""
    if isinstance(value, str):
        text = " ".join(value[: 3 * MAX_TEXT].split())
        if not text.isprintable():
            text = " ".join(_UNSTORABLE.sub("", text).split())
        return text[:MAX_TEXT].rstrip() or None
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int):
        return str(value) if value.bit_length() < 1000 else None
    if isinstance(value, float | Decimal) and Decimal(value).is_finite():
        return str(value).removesuffix(".0")[:MAX_TEXT]
    return None


def markup_text(value: object) -> str | None:
    """As `clean_text`, for values that a template may have HTML-escaped, even twice."""
    if isinstance(value, str) and "&" in value:
        value = value[: 3 * MAX_TEXT]
        for _ in range(2):
            value = _ENTITY.sub(lambda entity: html.unescape(entity[0]), value)
    return clean_text(value)


def identifier(value: object) -> str | None:
    """A SKU without its label. A placeholder is none, since it would merge unrelated items."""
    text = markup_text(value)
    if text is None or len(text) > 100 or "{{" in text:
        return None
    if label := _SKU_LABEL.match(text):
        text = text[label.end() :]
    return None if text.lower() in _PLACEHOLDERS else text


def gtin(value: object) -> str | None:
    digits = (clean_text(value) or "").replace("-", "").replace(" ", "")
    return digits if digits.isdecimal() and 8 <= len(digits) <= 14 and digits.strip("0") else None
