"""Mistakes in a workflow document, and the checks that steps and recipes share."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from difflib import get_close_matches
from typing import Any, NamedTuple

from crawlbeat.domain.common.errors import Invalid
from crawlbeat.domain.common.urls import absolute
from crawlbeat.domain.workflows.model import MAX_NAME_LENGTH
from crawlbeat.domain.workflows.templates import Name, parts_of

Path = tuple[str | int, ...]
Mistake = tuple[Path, str]
# The placeholders allowed somewhere, as a tree. ANY allows whatever follows, SOME any one name.
Scope = Mapping[str, Any]
ANY, SOME = "any", "some"

MAX_PROBLEMS = 20

_MISSPELT = re.compile(r"\{\s*(seller|secrets|run|workflow|steps|carry)\.")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_NAME = re.compile(r"\w[\w -]*")
_CLIENTS_HEADERS = ("content-length", "transfer-encoding", "host", "connection")


class WorkflowProblem(NamedTuple):
    line: int | None
    path: str
    message: str

    def __str__(self) -> str:
        place = ", ".join(filter(None, [f"line {self.line}" if self.line else "", self.path]))
        return f"{place}: {self.message}" if place else self.message


class InvalidWorkflow(Invalid):
    def __init__(self, problems: list[WorkflowProblem]) -> None:
        super().__init__("\n".join(map(str, problems)))
        self.problems = problems


def problem_at(path: Path, message: str, line: int | None = None) -> WorkflowProblem:
    spelt = "".join(f"[{key}]" if isinstance(key, int) else f".{shown(key)}" for key in path)
    return WorkflowProblem(line, spelt.removeprefix("."), message)


def shown(text: str) -> str:
    """Users' text, short and printable, for a message."""
    return repr(text if len(text) <= 70 else text[:70] + "…")[1:-1]


def suggestion(word: str, known: Collection[str]) -> str:
    if close := get_close_matches(word[:100].lower(), known, n=1):
        return f'did you mean "{shown(close[0])}"?'
    return f"choose from {', '.join(map(shown, list(known)[:20]))}" if known else "there are none"


def unknown(what: str, word: str, known: Collection[str]) -> str:
    return f'unknown {what} "{shown(word)}"; {suggestion(word, known)}'


def name_mistakes(path: Path, name: str) -> Iterator[Mistake]:
    if len(name) > MAX_NAME_LENGTH or not _NAME.fullmatch(name):
        yield path, f'a name is up to {MAX_NAME_LENGTH} letters, digits, spaces, "_" and "-"'


def template_mistakes(path: Path, value: Any, scope: Scope) -> Iterator[Mistake]:
    """Check a template, or every string in a JSON value."""
    if isinstance(value, dict):
        for key, child in value.items():
            yield from template_mistakes((*path, key), key, scope)
            yield from template_mistakes((*path, key), child, scope)
    elif isinstance(value, list | tuple):
        for index, child in enumerate(value):
            yield from template_mistakes((*path, index), child, scope)
    elif isinstance(value, str):
        for part in parts_of(value):
            if isinstance(part, tuple):
                if fault := _placeholder_fault(part, scope):
                    yield path, f"{{{shown('.'.join(part))}}}: {fault}"
            elif match := _MISSPELT.search(part):
                yield (
                    path,
                    f"write a placeholder as {{{match[1]}.name}}: one pair of braces, no spaces",
                )


def url_mistakes(path: Path, template: str, scope: Scope) -> Iterator[Mistake]:
    yield from template_mistakes(path, template, scope)
    parts = parts_of(template.strip())
    sample = "".join(part if isinstance(part, str) else "1" for part in parts)
    if not (parts and isinstance(parts[0], tuple)):
        if (url := absolute(sample)) is None:
            yield path, "this is not a web address; write it like https://shop.example/"
        elif "@" in url.split("/")[2]:
            yield path, "a URL may not hold a password; send it in a header instead"


def header_mistakes(path: Path, headers: Mapping[str, str], scope: Scope) -> Iterator[Mistake]:
    for name, value in headers.items():
        if not _HEADER_NAME.fullmatch(name):
            yield (*path, name), "a header's name has no spaces, colons or non-ASCII letters"
        elif name.lower() in _CLIENTS_HEADERS:
            yield (*path, name), "this header is set when the request is sent; remove it"
        yield from template_mistakes((*path, name), value, scope)


def choices(names: Iterable[str]) -> Scope:
    return dict.fromkeys(names, ANY)


def _placeholder_fault(name: Name, scope: Scope) -> str | None:
    if name[0] not in scope:
        if name[0] == "secrets":
            return "secrets are allowed only in an http step and in a crawl's headers"
        fault = unknown("value", name[0], scope)
        return fault if len(name) > 1 else f"{fault} (double the braces to keep them as text)"
    branch: Any = scope
    for index, key in enumerate(name):
        if branch == ANY:
            return None
        if branch is None:
            return f'"{shown(name[index - 1])}" has no parts'
        if branch != SOME and key not in branch:
            if name[:index] == ("steps",):
                return (
                    f'"{shown(key)}" is not a step that this one needs; {suggestion(key, branch)}'
                )
            return unknown("name", key, branch)
        branch = None if branch == SOME else branch[key]
    return None if branch in (None, ANY) else "name one of its parts, after a dot"
