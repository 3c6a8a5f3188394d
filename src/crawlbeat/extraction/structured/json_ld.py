"""A page's JSON-LD blocks, mended where templates commonly break them."""

import html
import re
from typing import Any

from crawlbeat.domain.execution.failures import TaskFailure
from crawlbeat.extraction.document import HtmlDocument, parse_json

_STRING = r'"(?:[^"\\]++|\\.)*+"?'
# Strings are matched first and whole, so that no repair reaches into text.
_NOISE = re.compile(rf"({_STRING})|/\*.*?(?:\*/|\Z)|//[^\n]*+|<!\[CDATA\[|\]\]>|<!--|-->", re.S)
_SLIP = re.compile(
    rf"(?P<string>{_STRING})|(?P<comma>,(?=\s*+[,\]}}]))|(?P<empty>:(?=\s*+[,}}]))", re.S
)
_ESCAPE = re.compile(r'\\(?:(["\\/bfnrt]|u[0-9a-fA-F]{4})|(\'))?')
_ONE_LINE_PAIR = re.compile(
    r'^([ \t]*+"[\w@]++"[ \t]*+:[ \t]*+")([^\n]*)("[ \t]*+,?[ \t\r]*+)$', re.M
)
_BARE_QUOTE = re.compile(r'(\\.)|"')
_NEXT_PAIR = re.compile(r'"\s*+:')
_CDATA_COMMENT = re.compile(r"\A\s*+//\s*+<!\[CDATA\[")


def json_ld_blocks(document: HtmlDocument) -> list[Any]:
    return [value for text in json_ld_scripts(document) if (value := read_block(text)) is not None]


def json_ld_scripts(document: HtmlDocument) -> list[str]:
    return [script.text() for script in document.tree.css('script[type*="ld+json" i]')]


def read_block(text: str) -> Any:
    """The block's value, or None if it cannot be mended without guessing."""
    try:
        return parse_json(text)
    except TaskFailure:
        pass
    if "&" in text and '"' not in text:
        try:
            text = html.unescape(text)
        except ValueError:  # a character reference of thousands of digits
            return None
    text = _CDATA_COMMENT.sub("", text)
    for attempt in (text, _ONE_LINE_PAIR.sub(_escape_inner_quotes, text)):
        bare = _NOISE.sub(lambda match: match[1] or "", attempt)
        mended = _SLIP.sub(_mend, bare).strip().rstrip(";,")
        try:
            # As a list, since some blocks hold several values with commas between them.
            values = parse_json(f"[{mended}]")
        except TaskFailure:
            continue
        return values[0] if len(values) == 1 else values or None
    return None


def _mend(slip: re.Match[str]) -> str:
    if slip.lastgroup == "string":
        return _ESCAPE.sub(lambda escape: escape[0] if escape[1] else escape[2] or r"\\", slip[0])
    return ":null" if slip.lastgroup == "empty" else ""


def _escape_inner_quotes(pair: re.Match[str]) -> str:
    """Mends `"name": "12" pan",` when the pair has a line to itself."""
    if _NEXT_PAIR.search(pair[2]):
        return pair[0]
    return pair[1] + _BARE_QUOTE.sub(lambda quote: quote[1] or r"\"", pair[2]) + pair[3]
