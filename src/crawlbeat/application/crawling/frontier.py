"""Pages as tasks: their keys, and which of a page's links become new ones."""

from collections.abc import Iterator
from typing import Any

import orjson

from crawlbeat.domain.common.ids import key_of
from crawlbeat.domain.common.url_keys import canonical
from crawlbeat.domain.common.urls import host_of
from crawlbeat.domain.crawling.pages import HINT, Follow, PageRequest
from crawlbeat.domain.execution.run import StepState
from crawlbeat.domain.execution.task import HOST_LANE, Task

# More links than this are stored as tasks that each add this many, to keep transactions short.
MOST_AT_ONCE = 500
# How many links past the depth cap are remembered, in case a shorter way reaches them.
MOST_TOO_DEEP = 50
_MARKS = ("is_start", "too_deep")


def request_of(task: Task) -> PageRequest:
    fields = {name: value for name, value in task.payload.items() if name not in _MARKS}
    return PageRequest(task.request_url, **fields)


def payload_of(follow: Follow, depth: int) -> dict[str, Any]:
    """What the requests of a group share. Defaults are left out, since it is stored each time."""
    optional = {
        "method": follow.method if follow.method != "GET" else None,
        "body": follow.body,
        "carry": follow.carry,
        "only_if_changed": follow.only_if_changed,
    }
    return {"page": follow.page, "depth": depth} | {k: v for k, v in optional.items() if v}


def identity_of(payload: dict[str, Any]) -> str:
    """With the URL, what makes two requests the same."""
    carry = payload.get("carry")
    if carry and HINT in carry:
        carry = {name: value for name, value in carry.items() if name != HINT}
    rest = [payload.get("method"), payload.get("body"), carry or None, payload.get("recheck")]
    rest += ["confirm"] if payload.get("confirm") else []
    spelled = orjson.dumps(rest, option=orjson.OPT_SORT_KEYS).decode() if any(rest) else ""
    return f"{payload['page']} {spelled}"


def page_task(
    state: StepState, url: str, payload: dict[str, Any], identity: str, retries: int
) -> Task:
    key = key_of(f"{state.crawl['id']} {identity} {canonical(url)}")
    return Task("page", HOST_LANE + host_of(url), url, payload, key, retries)


def task_for(state: StepState, request: PageRequest, retries: int) -> Task:
    """For a page that no link led to."""
    follow = Follow(request.page, [], False, request.method, request.body, request.carry)
    marks = {"recheck": request.recheck, "confirm": request.confirm}
    payload = payload_of(follow, 0) | {name: True for name, is_set in marks.items() if is_set}
    return page_task(state, request.url, payload, identity_of(payload), retries)


def memory_key(state: StepState, task: Task) -> int:
    """Under which a page's last reading is kept between crawls."""
    payload = task.payload
    request = f"{payload['page']} {task.request_url} {payload.get('method')} {payload.get('body')}"
    return key_of(f"{state.crawl['catalogue']} {request}")


def in_portions(tasks: list[Task]) -> list[Task]:
    if len(tasks) <= MOST_AT_ONCE:
        return tasks
    return [
        Task("links", "open", tasks[start].request_url, {"pages": _portion(tasks, start)})
        for start in range(0, len(tasks), MOST_AT_ONCE)
    ]


def _portion(tasks: list[Task], start: int) -> list[Any]:
    portion = tasks[start : start + MOST_AT_ONCE]
    return [(t.lane, t.request_url, t.payload, t.dedupe_key, t.max_retries) for t in portion]


def unpack(portion: Task) -> list[Task]:
    return [Task("page", *page) for page in portion.payload["pages"]]


def out_of_portions(tasks: list[Task]) -> list[Task]:
    return [page for task in tasks for page in (unpack(task) if task.kind == "links" else [task])]


def admit(state: StepState, tasks: list[Task], taken_keys: set[int]) -> Iterator[Task]:
    """The tasks that are no duplicates and lie within the caps. The run is locked."""
    for task in tasks:
        task.id = 0  # a transaction that deadlocked may have given it one
        if task.dedupe_key is None:
            yield task
        elif task.dedupe_key in taken_keys:
            continue
        elif task.payload.get("too_deep"):
            too_deep = state.crawl.setdefault("too_deep", [])
            if len(too_deep) <= MOST_TOO_DEEP and task.dedupe_key not in too_deep:
                too_deep.append(task.dedupe_key)
        elif _is_past_the_cap(state, task):
            state.crawl["cut_short"] = f"stopped at its cap of {state.crawl['max_pages']:,} pages"
        else:
            taken_keys.add(task.dedupe_key)
            state.count("pages")
            yield task


def _is_past_the_cap(state: StepState, task: Task) -> bool:
    """A page that is fetched a second time was admitted the first time."""
    is_full = state.counts.get("pages", 0) >= state.crawl["max_pages"]
    return bool(is_full) and "confirm" not in task.payload
