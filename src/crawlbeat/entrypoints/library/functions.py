"""Converts between a function and the import path under which it is stored."""

import inspect
import os
import sys
from collections.abc import Callable
from functools import cache, partial, reduce
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from crawlbeat.domain.common.errors import Invalid

Function = Callable[..., Any]

_MAIN = ("__main__", "__mp_main__")  # the second is the script in a spawned child process
_LONGEST_PATH = 255
_ADVICE = "use a function defined at the top of a module, and give its values in args or kwargs"


def path_of(function: Any) -> str:
    """As `module:name`. Refuses whatever could not be found by it after a restart."""
    if reason := _why_not(function):
        raise Invalid(f"{reason}; {_ADVICE}", field="function")
    owner, name = getattr(function, "__self__", None), function.__qualname__
    module = function.__module__
    if isinstance(owner, type):  # a class method, perhaps inherited
        module, name = owner.__module__, f"{owner.__qualname__}.{function.__name__}"
    try:
        is_found = _member(sys.modules[module], name) == function
    except AttributeError, KeyError:
        is_found = False
    if not is_found:
        raise Invalid(f"importing {module}.{name} does not give it; {_ADVICE}", field="function")
    path = f"{_this_script() if module in _MAIN else module}:{name}"
    if len(path) > _LONGEST_PATH:
        raise Invalid(f"its import path is over {_LONGEST_PATH} characters", field="function")
    return path


def is_of_another_script(path: str) -> bool:
    return path.startswith("__main__[") and path.rpartition(":")[0] != _this_script()


def load(path: str) -> Function:
    """May import a module, and so take long or raise anything. It never runs a script."""
    module, _, name = path.rpartition(":")
    found = _member(import_module("__main__" if module == _this_script() else module), name)
    if not callable(found):
        raise TypeError(f"{name} is not a function")
    return found  # type: ignore[no-any-return]


def _why_not(function: Any) -> str | None:
    if isinstance(function, partial):
        return "a partial cannot be stored"
    if not callable(function) or not hasattr(function, "__qualname__"):
        return f"a {type(function).__name__} object is not a function"
    if not isinstance(getattr(function, "__self__", None), ModuleType | type | None):
        return f"{function.__qualname__} is a bound method, and its instance cannot be stored"
    if "<lambda>" in function.__qualname__:
        return "a lambda has no name to import it by"
    if "<locals>" in function.__qualname__:
        return f"{function.__qualname__} is a local function, which cannot be imported"
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        return f"{function.__qualname__} is a generator, so a call would not run its body"
    return None


def _member(module: ModuleType, name: str) -> Any:
    return reduce(getattr, name.split("."), module)


@cache
def _this_script() -> str:
    """Every script is `__main__`, so its functions are stored under its path."""
    main = sys.modules["__main__"]
    spec, file = getattr(main, "__spec__", None), getattr(main, "__file__", "")
    if spec and spec.name not in _MAIN:  # python -m
        return f"__main__[{spec.name}]"
    if os.path.isfile(file):
        label, origin = Path(file).name[:60], os.path.realpath(file)
    else:  # python -c, a prompt or a notebook
        label, origin = "interactive", repr((os.getcwd(), sys.orig_argv[1:]))
    label = label.encode(errors="replace").decode()
    return f"__main__[{label}@{sha256(os.fsencode(origin)).hexdigest()[:12]}]"
