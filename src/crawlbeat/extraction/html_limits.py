"""Refuses, before parsing, the HTML on which the standard's algorithm takes quadratic time.

There are three such shapes: deep nesting, a tag with thousands of attributes, and formatting
tags left open, which the parser clones into every later paragraph.
"""

import re
from collections import defaultdict

from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure

MAX_HTML_DEPTH = 1000
MAX_ATTRIBUTES = 1000
MAX_CLONES = 500_000

# Below these sizes even the worst page parses in about a second, so it is not examined.
_FEW_TAGS = 2000
_SHALLOW_TAGS = 10_000
_SHORT_TEXT = 200_000

_FORMATTING = "b|big|code|em|font|i|s|small|strike|strong|tt|u"
_FORMATTING_TAG = re.compile(rf"<(?:{_FORMATTING})[\s/]", re.I | re.A)
_FORMATTING_NAMES = frozenset(_FORMATTING.split("|"))
_QUOTED = r"""=\s*+(?:"[^"]*+"|'[^']*+')"""
_QUOTED_VALUE = re.compile(_QUOTED)
# Every branch consumes what it scans, even if the page ends first, so one pass is linear.
_TAG = re.compile(
    r"<(?:!--(?:-?>|.*?(?:--!?>|\Z))"
    r"|(script|style|textarea)(?=[\s/>])([^>]*+)(?:[^<]++|<(?!/\1))*+"
    rf"|(/?[a-z][^\s/>]*+)((?:[^>=]++|{_QUOTED}|=)*+))",
    re.I | re.S | re.A,
)
_VOID = frozenset({
    "area", "base", "body", "br", "col", "embed", "head", "hr", "html", "img", "input", "link",
    "meta", "param", "source", "track", "wbr",
})  # fmt: skip
_BLOCKS = (
    "address|article|aside|blockquote|button|center|dd|details|dir|div|dl|fieldset|figcaption|"
    "figure|footer|form|h1|header|hgroup|li|listing|main|menu|nav|noscript|ol|p|pre|search|"
    "section|select|summary|ul"
)
# An end tag does not reach past an open element of a higher rank. Inline elements have rank 0.
_RANKS = (
    dict.fromkeys(_BLOCKS.split("|"), 1)
    | dict.fromkeys(("td", "caption", "object", "applet", "marquee"), 2)
    | {"tr": 3, "tbody": 4, "table": 5, "template": 6}
)
_SAME_AS = {"th": "td", "dt": "dd", "thead": "tbody", "tfoot": "tbody"} | {
    f"h{level}": "h1" for level in range(2, 7)
}
# Start tags that end an open element of their own name, unless one of these is open inside it.
_ENDS_ITS_LIKE = {
    "li": ("ul", "ol", "menu", "dd", "section"),
    "dd": ("dl", "li", "section"),
    **dict.fromkeys(("p", "a", "option", "nobr", "button", "td", "tr", "tbody"), ()),
}


def refuse_costly_html(text: str) -> None:
    count = text.count("<")
    many_tags = count > _SHALLOW_TAGS or (
        count > _FEW_TAGS and len(_FORMATTING_TAG.findall(text)) * count > 4 * MAX_CLONES
    )
    if not many_tags and len(text) <= _SHORT_TEXT:
        return
    elements = _OpenElements()
    on_root = 0  # the parser adds the attributes of every <html> and <body> tag to the first
    for tag in _TAG.finditer(text):
        attributes = tag[4] or tag[2] or ""
        is_root = (tag[3] or "").lower() in ("html", "body")
        if is_root or len(attributes) > 2 * MAX_ATTRIBUTES:
            names = _QUOTED_VALUE.sub(" ", attributes).replace("/", " ").split()
            on_root += len(names) if is_root else 0
            if max(on_root, len(set(names))) > MAX_ATTRIBUTES:
                raise _refusal(f"has a tag with more than {MAX_ATTRIBUTES} attributes")
        if many_tags and tag[3]:
            elements.meet(tag[3].lower(), attributes)


def _refusal(cause: str) -> TaskFailure:
    return TaskFailure(ErrorClass.VALIDATION, f"the page {cause}")


class _OpenElements:
    """An estimate of the parser's stack, in constant time a tag."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self.positions: defaultdict[str, list[int]] = defaultdict(list)
        self.ranked: list[list[int]] = [[] for _ in range(7)]  # positions, for each rank
        self.formatting: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self.unclosed = 0  # distinct formatting tags that have met no end tag
        self.clones = 0
        # Formatting neither enters nor leaves a table cell: this is what waits outside each.
        self.outside: list[tuple[defaultdict[str, dict[str, None]], int]] = []

    def meet(self, name: str, attributes: str) -> None:
        if name[0] == "/":
            name = name[1:]
            fences = self.ranked[1]
            if self.formatting.get(name) and not (fences and 0 <= self._last(name) < fences[-1]):
                self.formatting[name].popitem()
                self.unclosed -= 1
            self._close(_SAME_AS.get(name, name))
        elif name not in _VOID and not (attributes.endswith("/") and self._in_foreign(name)):
            if name in _FORMATTING_NAMES and attributes not in self.formatting[name]:
                self.formatting[name][attributes] = None
                self.unclosed += 1
            self._open(_SAME_AS.get(name, name))

    def _last(self, name: str) -> int:
        positions = self.positions.get(name)
        return positions[-1] if positions else -1

    def _in_foreign(self, name: str) -> bool:
        """Only in SVG and MathML does a trailing slash end an element."""
        return name not in _RANKS and (
            name in ("svg", "math") or max(self._last("svg"), self._last("math")) >= 0
        )

    def _open(self, name: str) -> None:
        if name in _ENDS_ITS_LIKE:
            position = self._last(name)
            if all(self._last(inner) < position for inner in _ENDS_ITS_LIKE[name]):
                self._close(name)
        position = len(self.names)
        if position >= MAX_HTML_DEPTH:
            raise _refusal(f"is nested more than {MAX_HTML_DEPTH} elements deep")
        if name == "td" and self._last("table") >= 0:
            self.outside.append((self.formatting, self.unclosed))
            self.formatting, self.unclosed = defaultdict(dict), 0
        self.names.append(name)
        self.positions[name].append(position)
        for rank in range(_RANKS.get(name, 0)):
            self.ranked[rank].append(position)

    def _close(self, name: str) -> None:
        position = self._last(name)
        barriers = self.ranked[_RANKS.get(name, 0)]
        if position < 0 or (barriers and barriers[-1] > position):
            return
        while len(self.names) > position:
            closed = self.names.pop()
            self.positions[closed].pop()
            if closed == "td" and self._last("table") >= 0:
                self.formatting, self.unclosed = self.outside.pop()
            for rank in range(_RANKS.get(closed, 0)):
                self.ranked[rank].pop()
        self.clones += self.unclosed
        if self.clones > MAX_CLONES:
            raise _refusal("leaves too many formatting tags open")
