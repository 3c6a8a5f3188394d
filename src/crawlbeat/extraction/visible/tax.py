"""Whether a shown amount includes tax."""

import re

GROSS, NET = "gross", "net"

_TAX = (
    r"(?:\d[\d.,]{0,4} ?% ?)?(?:(?:ges|gesetzl\w*|sales|de)\.? ?)?"
    r"(?:vat|tax(?:es)?|gst|mwst|ust|steuern?|tva|iva|btw|moms|mva|alv|dph|ddv|pdv|áfa|kdv|ндс|пдв)"
)
_LABEL = (
    rf"\b(?:(?P<net>(?:ex|exc|e[xk][ck]l\w*|without|before|plus|ohne|zzgl|hors|sin|sem|senza|más|"
    rf"bez|brez|utan|без)[. ]{{0,2}}{_TAX}|"
    rf"{_TAX} (?:excl\w*|esclusa|hariç|not included|no incl\w+)|(?-i:HT)|netto)|"
    rf"(?:inc|in[ck]l\w*|with|mit|con|com|avec|med|vč|včetně|s|z|с)[. ]{{1,2}}{_TAX}|"
    rf"(?:{_TAX}|impuestos|tasse) (?:incl\w*|dahil)|ttc|brutto)\b"
    rf"|(?P<plus>\+ ?{_TAX}\b|税抜|税別)|税込"
)
_ANYWHERE = re.compile(_LABEL, re.I)
_BEFORE = re.compile(rf"(?:{_LABEL})[\s.:)]*$", re.I)
_AFTER = re.compile(rf"[\s*(,]*(?:{_LABEL})", re.I)
_NEXT_AMOUNT = re.compile(r"\.?(?: ?:| ?[^\w\s(/|]?[A-Z]{0,3} ?\d)")
_NET_HINT = re.compile(
    r" (?:(?:ex|excl|excluding|without) (?:tax|vat)|price tax(?! weee| incl)|net price|price net) "
)
_GROSS_HINT = re.compile(r" (?:(?:inc|incl|including|with) (?:tax|vat)|gross price|price gross) ")


def tax_label(text: str) -> str | None:
    """The basis that a note such as "Prices incl. VAT" names."""
    return _basis(_ANYWHERE.search(text))


def tax_of(before: str, after: str, hints: tuple[str, ...]) -> str | None:
    """The basis of an amount, by the words on either side of it or else by its classes."""
    if label := _AFTER.match(after):
        # In "€119 ex VAT: €100" the label is the next amount's, unless that has its own.
        rest = after[label.end() :]
        if not _NEXT_AMOUNT.match(rest) or (":" not in rest[:2] and tax_label(rest)):
            return _basis(label)
    if basis := _basis(_BEFORE.search(before)):
        return basis
    words = "".join(hints[:2])
    return NET if _NET_HINT.search(words) else GROSS if _GROSS_HINT.search(words) else None


def without_tax_label(before: str) -> str:
    return _BEFORE.sub("", before)


def _basis(label: re.Match[str] | None) -> str | None:
    return None if label is None else NET if label["net"] or label["plus"] else GROSS
