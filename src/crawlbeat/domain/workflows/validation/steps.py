"""What makes a well-formed workflow runnable: its graph, its steps and their templates."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from typing import get_args

from crawlbeat.domain.workflows.model import Http, Step, StepKind, Workflow
from crawlbeat.domain.workflows.validation.mistakes import (
    ANY,
    SOME,
    Mistake,
    Path,
    Scope,
    header_mistakes,
    name_mistakes,
    template_mistakes,
    unknown,
    url_mistakes,
)
from crawlbeat.domain.workflows.validation.recipes import crawl_mistakes

KINDS: tuple[str, ...] = get_args(StepKind)
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")


def workflow_mistakes(workflow: Workflow) -> Iterator[Mistake]:
    if not workflow.name.strip() or any(letter < " " for letter in workflow.name):
        yield ("name",), "a name is one line of text"
    if graph_mistakes := list(_graph_mistakes(workflow)):
        yield from graph_mistakes
        return
    for index, step in enumerate(workflow.steps):
        yield from _step_mistakes(("steps", index), step, workflow.upstream(step))


def _graph_mistakes(workflow: Workflow) -> Iterator[Mistake]:
    names = [step.name for step in workflow.steps]
    for index, step in enumerate(workflow.steps):
        yield from name_mistakes(("steps", index, "name"), step.name)
        if step.name in names[:index]:
            yield ("steps", index, "name"), f'another step is already named "{step.name}"'
        for position, need in enumerate(step.needs):
            if need not in names:
                yield ("steps", index, "needs", position), unknown("step", need, names)
    try:
        TopologicalSorter({step.name: step.needs for step in workflow.steps}).prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        yield (
            ("steps", names.index(cycle[0]), "needs"),
            f"these steps form a cycle: {' needs '.join(cycle)}",
        )


def _step_mistakes(path: Path, step: Step, upstream: set[str]) -> Iterator[Mistake]:
    kinds = [kind for kind in KINDS if getattr(step, kind)]
    if len(kinds) != 1:
        found = " and ".join(kinds) or "none"
        yield path, f"a step has exactly one of {', '.join(KINDS)}; this one has {found}"
    if not step.needs and step.when == "failure":
        yield (*path, "when"), 'add "needs" to say whose failure this step waits for'
    if not step.needs and step.if_changes is not None:
        yield (*path, "if_changes"), 'add "needs" to say whose changes this step waits for'
    scope = {
        "seller": ANY,
        "run": dict.fromkeys(("id", "scheduled_for", "status")),
        "workflow": {"name": None},
        "steps": {
            name: {"output": ANY, "status": None, "error": None} for name in sorted(upstream)
        },
    }
    if step.crawl:
        yield from crawl_mistakes((*path, "crawl"), step.crawl)
    if step.http:
        yield from _http_mistakes((*path, "http"), step.http, {**scope, "secrets": SOME})
    if step.python:
        yield from template_mistakes((*path, "python", "args"), step.python.args, scope)
        yield from template_mistakes((*path, "python", "kwargs"), step.python.kwargs, scope)
    if step.notify:
        yield from template_mistakes((*path, "notify", "title"), step.notify.title, scope)
        yield from template_mistakes((*path, "notify", "message"), step.notify.message, scope)


def _http_mistakes(path: Path, http: Http, scope: Scope) -> Iterator[Mistake]:
    if http.method not in _METHODS:
        yield (*path, "method"), f"choose a method from {', '.join(_METHODS)}"
    if http.json is not None and http.body is not None:
        yield (*path, "body"), 'give "json" or "body", not both'
    if http.method in ("GET", "HEAD") and (http.json is not None or http.body is not None):
        yield (*path, "method"), f"a {http.method} request has no body; did you mean POST?"
    yield from url_mistakes((*path, "url"), http.url, scope)
    yield from header_mistakes((*path, "headers"), http.headers, scope)
    yield from template_mistakes((*path, "json"), http.json, scope)
    yield from template_mistakes((*path, "body"), http.body, scope)
