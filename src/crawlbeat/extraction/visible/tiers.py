"""Prices that hold only for a larger order, or for one of a list of options."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from crawlbeat.extraction.visible.elements import short_text, upwards

_PIECES = r"(?:pcs|pieces?|units?|items?|stück|stk|pièces?|unités?|uds|unidades|pezzi|stuks|szt|шт)"
_UP_TO = r"(?:up to|to|until|bis|jusqu'à|hasta|fino a|tot|do|до)"
_FROM = r"(?:from|buy|ab|à partir de|dès|desde|da|vanaf|od|от)"
_CELL = re.compile(
    rf"(?P<word>(?P<up_to>{_UP_TO})|{_FROM})? ?(?P<count>\d{{1,6}}) ?"
    rf"(?P<span>\+|(?:[-–]|{_UP_TO}) ?\d{{1,6}}|or more|and (?:up|above))? ?(?:{_PIECES}\.?)?:?",
    re.I,
)
_QUANTITY_HEAD = re.compile(
    r"\W*(?:quantit|qty|menge|anzahl|stückzahl|cantidad|quantidade|aantal|ilość|кол)", re.I
)
_LABEL = re.compile(
    rf"\b(?:buy (\d{{1,6}})(?: or more| ?\+)? (?:for|at)|{_FROM} (\d{{1,6}}) {_PIECES}|"
    rf"(\d{{1,6}}) ?(?:\+|or more))\W{{0,3}}$",
    re.I,
)


def least_quantity(element: LexborNode, label: str) -> int | None:
    """From how many units an amount holds, by the words before it or the first cell of its row."""
    if said := _LABEL.search(label):
        return int(next(filter(None, said.groups())))
    row = _enclosing(element, ("tr",))
    cell = row and next((one for one in islice(row.iter(), 5) if one.tag in ("td", "th")), None)
    if not (row and cell and (said := _CELL.fullmatch(short_text(cell)))):
        return None
    # "38" and "38-40" may as well be sizes.
    if not (said["word"] or said["span"] == "+"):
        table = _enclosing(row, ("table",))
        if not (table and _QUANTITY_HEAD.match(short_text(table))):
            return None
    return 1 if said["up_to"] else int(said["count"])


def is_an_option(element: LexborNode) -> bool:
    """Whether it stands in a row that a radio button chooses."""
    row = _enclosing(element, ("tr", "li", "label"))
    return row is not None and row.css_first("input[type=radio]") is not None


def _enclosing(element: LexborNode, tags: tuple[str, ...]) -> LexborNode | None:
    return next((node for node in islice(upwards(element), 5) if node.tag in tags), None)
