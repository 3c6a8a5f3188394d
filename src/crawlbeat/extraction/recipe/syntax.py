"""CSS, JSONPath and regular expressions: compiled once, and refused if they could run away."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

import regex
from jsonpath_rfc9535 import JSONPathEnvironment, JSONPathError, JSONPathQuery
from jsonpath_rfc9535.functions import Search
from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from crawlbeat.domain.workflows.recipe import Selector

MAX_SELECTOR_LENGTH = 1000
MAX_REGEX_SIZE = 2000
REGEX_SECONDS = 1.0

_REGEX_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{(\d+)(?:,\d*)?\}|.", re.S)
# Syntax that would hide a pattern's groups and counts from `_unrolled_size`.
_UNMEASURABLE = re.compile(
    r"\(\?(?:[a-zA-Z01]*(?:x|V1)|#)|\[:[^\]]*:\]|.\(\?[a-zA-Z01-]*\)[{+]", re.S
)
_QUOTED = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\"""")
_SCAN_IN_FILTER = re.compile(r"\$[\w.\[\]\s-]*?(\*|\.\.|\?|:)")
_CSS_HINTS = {
    "::": 'leave out ::text, and write "attr: href" for ::attr(href)',
    ":contains": 'write :lexbor-contains("text")',
    "//": "XPath is not supported",
    "$.": 'did you mean "json"?',
}


def syntax_faults(selector: Selector) -> Iterator[tuple[str, str]]:
    """The parts of the selector that cannot be used, and why."""
    compilers: dict[str, Callable[[str], object]] = {
        "css": _check_css,
        "attr": str,
        "json": compile_path,
        "regex": compile_regex,
    }
    for key, compile_part in compilers.items():
        if (source := getattr(selector, key)) is None:
            continue
        try:
            if not 0 < len(source) <= MAX_SELECTOR_LENGTH:
                raise ValueError(f"this should have 1 to {MAX_SELECTOR_LENGTH:,} characters")
            compile_part(source)
        except ValueError as error:
            yield key, str(error)


@lru_cache(maxsize=256)
def compile_regex(source: str) -> regex.Pattern[str]:
    if _UNMEASURABLE.search(source):
        raise ValueError("comments, [:classes:] and the flags x and V1 are not supported")
    if len(source) > MAX_SELECTOR_LENGTH or _unrolled_size(source) > MAX_REGEX_SIZE:
        raise ValueError("this regular expression repeats too much; use * or + for large counts")
    try:
        return regex.compile(source, cache_pattern=False)
    except Exception as error:  # the parser also lets KeyError and others escape
        raise ValueError(f"this is not a regular expression: {error}") from None


@lru_cache(maxsize=1024)
def compile_path(source: str) -> JSONPathQuery:
    try:
        query = _PATHS.compile(source)
    except (JSONPathError, ValueError, OverflowError, RecursionError) as error:
        hint = "write it like $.items[*].id, and odd names like $['unit-price']"
        cause = str(error).partition("\n")[0]
        raise ValueError(f"this is not JSONPath ({cause}); {hint}") from None
    bare = _QUOTED.sub("", source)
    if bare.count("..") > 2 or _SCAN_IN_FILTER.search(bare, 1):
        raise ValueError('a JSONPath may have two ".." at most, and no filter that scans from "$"')
    return query


def _check_css(source: str) -> None:
    try:
        LexborHTMLParser("").css(source)
    except SelectolaxError:
        hints = (hint for sign, hint in _CSS_HINTS.items() if sign in source)
        hint = next(hints, "write it like div.price or a[rel=next]")
        raise ValueError(f"this is not a CSS selector; {hint}") from None


def _unrolled_size(source: str) -> int:
    """Estimates the compiled size. Compiling expands each required repeat and has no timeout."""
    groups, last = [0], 0
    for token in _REGEX_TOKEN.finditer(source):
        if token[0] == "(":
            groups.append(0)
        elif token[0] == ")" and len(groups) > 1:
            last = groups.pop()
            groups[-1] += last
        elif token[1] or token[0] == "+":
            copies = int(token[1] or 1)
            groups[-1] += last * copies
            last *= copies + 1
        else:
            last = 1
            groups[-1] += 1
    return sum(groups)


class _TimedSearch(Search):
    """JSONPath's search() and match(), under the limits of any other regular expression."""

    def __init__(self, whole: bool) -> None:
        self._whole = whole

    def __call__(self, string: object, pattern: object) -> bool:
        if not (isinstance(string, str) and isinstance(pattern, str)):
            return False
        try:
            compiled = compile_regex(pattern)
        except ValueError:
            return False
        find = compiled.fullmatch if self._whole else compiled.search
        return find(string, timeout=REGEX_SECONDS) is not None


_PATHS = JSONPathEnvironment()
_PATHS.functions.update(match=_TimedSearch(whole=True), search=_TimedSearch(whole=False))
