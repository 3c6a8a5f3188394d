"""A call's arguments, checked when it is stored rather than when it is due."""

import inspect
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

import orjson

from crawlbeat.domain.common.errors import Invalid
from crawlbeat.domain.execution.run import Call
from crawlbeat.entrypoints.library.functions import Function

MAX_CALL_BYTES = 65_536
CALLS_A_RUN = 500
_BYTES_A_RUN = 1_000_000
_JSON = "use text, numbers, booleans, None, lists, and dicts with text keys"


def checked_call(function: Function, args: Any, kwargs: Any) -> Call:
    """A copy, as the function will get it."""
    return _checked(function, args, kwargs)[0]


def checked_batches(function: Function, calls: Iterable[Any]) -> list[list[Call]]:
    """Each call is a tuple of arguments or a dict of keywords. Each batch is one run's."""
    batches: list[list[Call]] = []
    held = 0
    for index, given in enumerate(calls):
        try:
            is_keywords = isinstance(given, dict)
            call, size = _checked(function, *(((), given) if is_keywords else (given, None)))
        except Invalid as error:
            raise Invalid(error.message, field=f"calls[{index}].{error.field}") from None
        if not batches or len(batches[-1]) == CALLS_A_RUN or held > _BYTES_A_RUN:
            batches.append([])
            held = 0
        batches[-1].append(call)
        held += size
    return batches


def _checked(function: Function, args: Any, kwargs: Any) -> tuple[Call, int]:
    if not isinstance(args, list | tuple | None):
        raise Invalid("give a list or a tuple, such as (value,)", field="args")
    if not isinstance(kwargs, dict | None) and not isinstance(kwargs, Mapping):
        raise Invalid("give a dict", field="kwargs")
    call: dict[str, Any] = {"args": list(args)} if args else {}
    if kwargs:
        call["kwargs"] = dict(kwargs)
    try:
        text = orjson.dumps(call)
        if len(text) > MAX_CALL_BYTES:
            raise Invalid(f"over {MAX_CALL_BYTES:,} bytes as JSON; pass an id", field="args")
        copy, problem = orjson.loads(text), None
    except TypeError as error:
        copy, problem = None, ("args", str(error))
    # orjson also takes dates, dataclasses and NaN, but they would come back as something else.
    if copy != call and (problem := next(_not_json(call), problem)):
        raise Invalid(f"{problem[1]} cannot be stored as JSON; {_JSON}", field=problem[0])
    _refuse_misfit(function, len(args or ()), tuple(kwargs or ()))
    return Call(**copy), len(text)


def _not_json(value: Any, where: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
    if depth > 200:
        yield where[:60], "a value that is nested so deeply, or contains itself,"
    elif isinstance(value, dict):
        for key, member in value.items():
            if not isinstance(key, str):
                yield where, f"the key {key!r}"
            yield from _not_json(member, f"{where}[{key!r}]" if where else key, depth + 1)
    elif isinstance(value, list | tuple):
        for index, member in enumerate(value):
            yield from _not_json(member, f"{where}[{index}]", depth + 1)
    elif not isinstance(value, str | int | float | None):
        yield where, f"a {type(value).__name__} object"
    elif isinstance(value, float) and value - value != 0:
        yield where, str(value)


@lru_cache(maxsize=1024)  # reading a signature costs more than storing a call
def _refuse_misfit(function: Function, count: int, keywords: tuple[str, ...]) -> None:
    try:
        # A decorator may supply arguments itself, so it is the wrapper's signature that counts.
        signature = inspect.signature(function, follow_wrapped=False)
    except TypeError, ValueError:  # some built-in functions have none
        return
    try:
        signature.bind(*range(count), **dict.fromkeys(keywords))
    except TypeError as error:
        raise Invalid(f"they do not fit {function.__qualname__}: {error}", field="args") from None
