"""The functions that a workflow may call: those the operator registered, and no others."""

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import Any, overload

from crawlbeat.domain.common.errors import Invalid

ENTRY_POINT_GROUP = "crawlbeat.steps"

Function = Callable[..., Any]

functions: dict[str, Function] = {}


@overload
def step[F: Function](function: F, /) -> F: ...
@overload
def step[F: Function](name: str | None = None) -> Callable[[F], F]: ...
def step(name: Any = None) -> Any:
    """Let workflows call a function: `@step`, or `@step("another-name")`."""
    if callable(name):
        return register(name.__name__, name)
    return lambda function: register(name or function.__name__, function)


def register[F: Function](name: str, function: F) -> F:
    # The same function may come twice: by its decorator and its entry point, or in a reload.
    if _origin(functions.get(name, function)) != _origin(function):
        both = f"{_origin(functions[name])} and {_origin(function)}"
        raise Invalid(f'two step functions are named "{name}": {both}')
    functions[name] = function
    return function


def load(modules: Iterable[str]) -> dict[str, Function]:
    """Import the operator's modules and installed entry points, and give the live registry."""
    from importlib.metadata import entry_points

    for module in modules:
        _loaded(import_module, module, "CRAWLBEAT_STEP_MODULES")
    for point in entry_points(group=ENTRY_POINT_GROUP):
        found = _loaded(lambda _, point=point: point.load(), point.value, ENTRY_POINT_GROUP)
        if callable(found):  # else a module, whose decorators have run
            register(point.name, found)
    return functions


def _loaded(importer: Callable[..., Any], name: str, source: str) -> Any:
    try:
        return importer(name)
    except Exception as error:
        reason = f"cannot import {name}: {type(error).__name__}: {error}"
        raise Invalid(reason, field=source) from error


def _origin(function: Function) -> str:
    return f"{function.__module__}.{getattr(function, '__qualname__', function)}"
