"""The article number that a page shows, or that its address and its order form agree on."""

import re
from collections.abc import Iterator
from itertools import islice

from crawlbeat.extraction.document import HtmlDocument
from crawlbeat.extraction.reading.values import gtin, identifier
from crawlbeat.extraction.visible.elements import preceding, upwards
from crawlbeat.extraction.visible.page_context import Line, PageContext, TextStyle

_LABEL = re.compile(
    r"(?<![\w-])(?:sku(?: ?(?:code|number|id))?|asin|"
    r"(?:product|item|article|art\.?|stock|catalog(?:ue)?|cat\.|part) ?"
    r"(?:code|number|no\b|nr\b|id\b|ref\b|#)|"
    r"r[ée]f(?:[ée]rence|erencia|erência|erenz)?(?: produit)?|"
    r"(?:artikel|art\.?|bestell|produkt|vare)[- ]?(?:nummer|nr)|"
    r"c[oó]d(?:e|igo|ice)?\.?(?: d[eo]l?)? (?:produit|article|produs|produc?to|articolo|prodotto)|"
    r"c[oó]digo|codice|cod\.|kod produktu|kód(?: produktu| zboží)?|šifra(?: \w+(?=:))?|"
    r"cikkszám|tuotenumero|(?:ürün|stok) kodu|артикул|арт\.|код(?: товар[ау])?|"
    r"κωδικός(?: προϊόντος)?|상품 ?(?:코드|번호)|商品(?:番号|コード|编号)|品番|货号|"
    r"^(?:item|code)(?= ?:))"
    r"(?![^\W\d])(?P<marks>[-–\s.:：#°|\u200e\u200f]*+)",
    re.I,
)
# These label a code only at the start of a line, as in a list or table of details.
_DETAIL = re.compile(
    r"(?:(?P<gtin>(?:gtin|ean|upc|isbn|jan)(?:[- ]?(?:8|1[234]))?(?:[- ]?code)?|barcode|"
    r"code[- ]barres?|c[oó]digo de barras|штрих-?код)|"
    r"(?P<mpn>mpn|(?:manufacturer(?:'s)?|mfr\.?|mfg\.?) (?:part )?(?:number|no\b|code|#)|"
    r"hersteller-?(?:artikel)?(?:nummer|nr)|r[ée]f(?:\.|érence) fabricant)|"
    r"(?P<model>(?:item |product )?(?:mod[eè]l(?:e|l|o|lo)?|malli|модель|型番|型号|모델명?)"
    r"(?:[- ]?(?:number|nummer|no\b|nr\b|code))?))"
    r"(?P<marks>(?:[\s.]*[:：#])+\s*|\.?$|\s+(?=\d{8}))",
    re.I,
)
_MAYBE_THE_MAKERS = re.compile(r"\br[ée]f|part|manufactur|mfr|hersteller|supplier", re.I)
_CODE = re.compile(r"[A-Za-z0-9](?:[A-Za-z0-9_./-]{0,38}[A-Za-z0-9])?(?![\w%])")
_SPACED_CODE = re.compile(r"[A-Z0-9.-]+(?: [A-Z0-9.-]*\d[A-Z0-9.-]*)+")
_WORDED_CODE = re.compile(r"(?:[A-Za-z][\w.-]* ){0,2}(?=\D*\d)[\w./+-]+|[^\W\d][\w.-]+")
_NO_CODE = re.compile(r".|\D\D|n\.\w\.?|un(?:available|known)|brak|yok|нет", re.I)
_BRACKETED = re.compile(r"\[([\w ./-]{3,40})\]")
_SKU_HINT = re.compile(r" (?:sku|product (?:code|ref|reference|number)|(?:item|article) number) ")
_URL_TOKEN = re.compile(
    r"(?<![A-Za-z0-9])(?:[A-Za-z]{0,2}(\d{5,20})|(?=[A-Z]*\d)[A-Z0-9]{6,20})(?![A-Za-z0-9])"
)
_ID_NAME = re.compile(r"sku|asin|product|item|article|pid|listing", re.I)
_ID_LABEL = re.compile(r"\b(?:id|number|no|nr)\b[\s.:#]*([A-Z0-9]{5,20})$", re.I)
_ID_ATTRIBUTES = ("data-sku", "data-product-id", "data-productid", "data-pid", "data-item-id")
_MAX_TRIES = 30


def shown_sku(context: PageContext, url: str) -> str | None:
    """Of the codes called an article number: one in the page's address, else the nearest."""
    ranked = [
        (len(code) < 5 or code not in url, bool(_MAYBE_THE_MAKERS.search(label)), position, code)
        for position, (code, style, label) in enumerate(
            islice(_labelled_codes(context.lines), _MAX_TRIES)
        )
        if not context.in_card(style.element)
    ]
    return min(ranked)[-1] if ranked else None


def shown_details(context: PageContext) -> dict[str, str]:
    """The nearest gtin, mpn and model that the page labels."""
    found: dict[str, str] = {}
    lines = context.lines
    labelled = (
        (label, line, below)
        for line, below in zip(lines, [*lines[1:], None], strict=False)
        if (label := _DETAIL.match(line.text))
    )
    for label, line, below in islice(labelled, _MAX_TRIES):
        code = _value(line, label, below)
        if code and not context.in_card(line.styles[0][1].element):
            kind = next(name for name in ("gtin", "mpn", "model") if label[name])
            if kind == "gtin":  # shops also keep codes of their own in this field
                kind, code = ("gtin", digits) if (digits := gtin(code)) else ("model", code)
            found.setdefault(kind, code)
    # osCommerce and its forks put the model in brackets, on a second line of the heading.
    if (
        len(lines) > 1
        and not lines[1].dom_distance
        and (model := _BRACKETED.fullmatch(lines[1].text))
    ):
        found.setdefault("model", model[1])
    return found


def _value(line: Line, label: re.Match[str], below: Line | None) -> str | None:
    """The whole value after a label. It may have spaces or no digit, like "Product 1" or "Rope"."""
    text = line.text[label.end() :]
    is_sure = ":" in label["marks"] or "：" in label["marks"]
    if text:
        end = next((start for start, _ in line.styles if start > label.end()), None)
        text = line.text[label.end() : end].strip()
    elif below:
        text = below.text
        is_sure = _is_next_cell(line, below)
    if not (is_sure and len(text) <= 40 and _WORDED_CODE.fullmatch(text)):
        return _code(text, whole=True)
    return None if _NO_CODE.fullmatch(text) else identifier(text)


def _is_next_cell(label: Line, below: Line) -> bool:
    """Whether `below` is the label's own cell. After an empty cell, it would be the next label."""
    cell = below.styles[0][1].element
    if cell.tag not in ("td", "dd"):
        return False
    before = {node.mem_id for node in islice(preceding(cell), 6)}
    return any(node.mem_id in before for node in islice(upwards(label.styles[0][1].element), 4))


def _labelled_codes(lines: list[Line]) -> Iterator[tuple[str, TextStyle, str]]:
    for line, below in zip(lines, [*lines[1:], None], strict=False):
        if len(line.text) > 200:
            continue
        code, style = None, line.styles[0][1]
        if label := _LABEL.search(line.text):
            style = line.style_at(label.start())
            rest = line.text[label.end() :]
            if not rest and below and not label.start():
                code = _code(below.text, whole=True)
            elif label["marks"].strip() or len(line.text) < 40:
                code = _code(rest, whole=False, loose=label[0].lower().startswith("sku:"))
            if not code and not label.start():
                code = _value(line, label, below)
        else:
            ends = [start for start, _ in line.styles[1:]] + [len(line.text)]
            for (start, style), end in zip(line.styles, ends, strict=True):
                if style.hinted(_SKU_HINT, 2) and (
                    code := _code(line.text[start:end].strip(), whole=True)
                ):
                    break
        if code:
            yield code, style, line.text[: label.end()] if label else ""


def addressed_id(document: HtmlDocument, context: PageContext) -> str | None:
    """A code in the page's address that the page also gives as its product's id."""
    path = document.canonical_url.split("/", 3)[-1]
    tokens = [
        token for match in _URL_TOKEN.finditer(path) for token in (match[0], match[1]) if token
    ]
    if not tokens:
        return None
    stated = {
        field.attrs.sget("value")
        for field in document.tree.css("input[type=hidden]")
        if _ID_NAME.search(field.attrs.sget("name") + field.attrs.sget("id"))
    }
    for name in _ID_ATTRIBUTES:
        stated.update(node.attrs.sget(name) for node in document.tree.css(f"[{name}]"))
    stated.update(label[1] for line in context.lines if (label := _ID_LABEL.search(line.text)))
    return next((token for token in reversed(tokens) if token in stated), None)


def _code(text: str, whole: bool, loose: bool = False) -> str | None:
    # "AB 1234" is one code; its first half alone would be shared with other products.
    if len(text) <= 30 and _SPACED_CODE.fullmatch(text):
        return identifier(text)
    code = _CODE.fullmatch(text) if whole else _CODE.match(text)
    if code is None or len(code[0]) < 3:
        return None
    has_digit = any(character.isdigit() for character in code[0])
    is_lettered = ((loose or whole) and "-" in code[0]) or (loose and code[0].isupper())
    return identifier(code[0]) if has_digit or is_lettered else None
