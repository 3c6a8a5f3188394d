"""Workflow documents, read with every check or trusted as stored, and written back.

Loading a stored workflow is part of the Python library, so parsers are imported on first use.
"""

import dataclasses
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import islice
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError

from crawlbeat.adapters.files.workflows.shape import key_of, limit_mistakes, long_form
from crawlbeat.domain.workflows.model import Workflow
from crawlbeat.domain.workflows.recipe import Selector
from crawlbeat.domain.workflows.validation.mistakes import (
    MAX_PROBLEMS,
    InvalidWorkflow,
    Mistake,
    Path,
    problem_at,
)
from crawlbeat.domain.workflows.validation.steps import workflow_mistakes

__all__ = [
    "InvalidWorkflow",
    "document_of",
    "load_stored",
    "parse_workflow",
    "to_yaml",
    "workflow_from",
    "workflow_schema",
]

MAX_SELECTORS = 1000


def parse_workflow(text: str | bytes) -> Workflow:
    """Read YAML or JSON. Raises InvalidWorkflow, whose problems have lines."""
    from crawlbeat.adapters.files.workflows.text import read_text

    return _checked(*read_text(text))


def workflow_from(document: object) -> Workflow:
    """Read parsed JSON. Raises InvalidWorkflow."""
    return _checked(document, {})


def load_stored(document: Any) -> Workflow:
    """Read what `document_of` wrote."""
    return _adapter().validate_python([document])[0]


def document_of(workflow: Workflow) -> dict[str, Any]:
    documents = _adapter().dump_python(
        (workflow,), mode="json", by_alias=True, exclude_defaults=True, warnings=False
    )
    return dict(documents[0])


def to_yaml(workflow: Workflow) -> str:
    from crawlbeat.adapters.files.workflows.text import write_yaml

    return write_yaml(document_of(workflow))


def workflow_schema() -> dict[str, Any]:
    from crawlbeat.adapters.files.workflows.shape import with_shorthands

    return with_shorthands(_adapter().json_schema()["$defs"])


@cache
def _adapter() -> TypeAdapter[tuple[Workflow]]:
    # Pydantic takes a configuration for plain dataclasses only when something else holds them.
    config = ConfigDict(alias_generator=key_of, allow_inf_nan=False)
    return TypeAdapter(tuple[Workflow], config=config)


def _checked(document: Any, lines: Mapping[Path, int]) -> Workflow:
    if not isinstance(document, dict):
        _refuse([((), 'a workflow is a mapping with "name" and "steps"')], lines)
    _refuse(limit_mistakes(document), lines)
    mistakes: list[Mistake] = []
    document = long_form(document, Workflow, (), mistakes)
    _refuse(mistakes, lines)
    try:
        workflow = load_stored(document)
    except ValidationError as error:
        _refuse(_type_mistakes(error), lines)
        raise
    _refuse(workflow_mistakes(workflow), lines)
    _refuse(_syntax_mistakes(workflow), lines)
    return workflow


def _refuse(mistakes: Iterable[Mistake], lines: Mapping[Path, int]) -> None:
    problems = []
    for path, message in islice(mistakes, MAX_PROBLEMS):
        enclosing = (path[:length] for length in range(len(path), -1, -1))
        line = next((lines[place] for place in enclosing if place in lines), None)
        problems.append(problem_at(path, message, line))
    if problems:
        raise InvalidWorkflow(problems)


def _type_mistakes(error: ValidationError) -> Iterator[Mistake]:
    for detail in error.errors(include_url=False):
        path, message, context = detail["loc"][1:], detail["msg"], detail.get("ctx", {})
        if detail["type"] == "missing":
            yield path[:-1], f'"{path[-1]}" is missing'
        elif detail["type"] == "too_long":
            yield path, f"this may have at most {context['max_length']:,} entries"
        elif detail["type"] == "too_short":
            if not detail["input"]:  # otherwise its entries are at fault, and are reported
                yield path, "this may not be empty"
        else:
            message = message.partition(", unable")[0].replace("a valid ", "a ")
            message = message.replace("a integer", "a whole number").replace(
                "dictionary", "mapping"
            )
            yield path, "this " + message.partition(" ")[2]


def _syntax_mistakes(workflow: Workflow) -> Iterator[Mistake]:
    selectors = list(_selectors(workflow, ()))
    if len(selectors) > MAX_SELECTORS:
        yield (), f"a workflow may have at most {MAX_SELECTORS:,} selectors"
    elif selectors:
        from crawlbeat.extraction.recipe.syntax import syntax_faults

        for path, selector in selectors:
            for key, fault in syntax_faults(selector):
                yield (*path, key), fault


def _selectors(value: Any, path: Path) -> Iterator[tuple[Path, Selector]]:
    if isinstance(value, Selector):
        yield path, value
    if dataclasses.is_dataclass(value):
        value = {key_of(part.name): getattr(value, part.name) for part in dataclasses.fields(value)}
    if isinstance(value, dict | tuple):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _selectors(child, (*path, key))
