"""Turns a crawl's requests into tasks, and keeps out duplicates and pages past the caps."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import batched

import orjson

from crawlbeat.domain.common.codec import Stored, decode, encode
from crawlbeat.domain.common.ids import key_of
from crawlbeat.domain.common.url_keys import canonical
from crawlbeat.domain.common.urls import host_of
from crawlbeat.domain.crawling.crawl_state import CrawlState
from crawlbeat.domain.crawling.pages import HINT, Follow, PageRequest
from crawlbeat.domain.execution.run import Run, StepState
from crawlbeat.domain.execution.task import HOST_LANE, Task
from crawlbeat.domain.workflows.model import Step

# More links than this are stored as tasks that each add this many, to keep transactions short.
MAX_AT_ONCE = 500
# How many links past the depth cap are remembered, in case a shorter way reaches them.
MAX_TOO_DEEP = 50


@dataclass(slots=True)
class _LinkBatch:
    """The payload of a `links` task."""

    # The lane, URL, payload, dedupe key and retries of each page's task.
    pages: list[tuple[str, str, Stored, int | None, int]]


def first_tasks(run: Run, step: Step) -> list[Task]:
    return [Task("open", "open", run.seller.url if run.seller else "")]


def compare_task(run: Run) -> Task:
    return Task("compare", "compare", run.seller.url if run.seller else "")


def crawl_of(state: StepState) -> CrawlState:
    assert state.crawl, "the crawl has been opened"
    return state.crawl


def request_of(task: Task) -> PageRequest:
    return decode(PageRequest, task.payload | {"url": task.request_url})


def request_for(follow: Follow, depth: int, is_start: bool = False) -> PageRequest:
    """What the requests of a group of links share, which is all but the URL."""
    request = PageRequest("", follow.page, depth, follow.method, follow.body, follow.meta)
    request.only_if_changed, request.is_start = follow.only_if_changed, is_start
    return request


def fingerprint(request: PageRequest) -> str:
    """With the URL, what makes two requests the same."""
    meta = {name: value for name, value in request.meta.items() if name != HINT}
    method = None if request.method == "GET" else request.method
    rest = [method, request.body or None, meta or None, request.recheck or None]
    rest += ["confirm"] if request.confirm else []
    spelled = orjson.dumps(rest, option=orjson.OPT_SORT_KEYS).decode() if any(rest) else ""
    return f"{request.page} {spelled}"


def page_tasks(
    crawl: CrawlState, request: PageRequest, urls: Iterable[str], retries: int
) -> list[Task]:
    """A task for each URL, with the rest of the request as its payload."""
    payload, prefix = encode(request), f"{crawl.id} {fingerprint(request)} "
    del payload["url"]
    return [
        Task(
            "page", HOST_LANE + host_of(url), url, payload, key_of(prefix + canonical(url)), retries
        )
        for url in urls
    ]


def pack(tasks: list[Task]) -> list[Task]:
    if len(tasks) <= MAX_AT_ONCE:
        return tasks
    return [_batch_task(batch) for batch in batched(tasks, MAX_AT_ONCE, strict=False)]


def _batch_task(tasks: tuple[Task, ...]) -> Task:
    pages = [(t.lane, t.request_url, t.payload, t.dedupe_key, t.max_retries) for t in tasks]
    return Task("links", "open", tasks[0].request_url, encode(_LinkBatch(pages)))


def unpack(batch: Task) -> list[Task]:
    return [Task("page", *page) for page in decode(_LinkBatch, batch.payload).pages]


def admit(state: StepState, tasks: list[Task], taken_keys: set[int]) -> Iterator[Task]:
    """The tasks that are no duplicates and lie within the caps. The run is locked."""
    for task in tasks:
        if task.dedupe_key is None:
            yield task
        elif task.dedupe_key not in taken_keys and _is_within_caps(state, task, task.dedupe_key):
            taken_keys.add(task.dedupe_key)
            state.count("pages")
            yield task


def _is_within_caps(state: StepState, task: Task, key: int) -> bool:
    """If it is not, the crawl's state records that."""
    crawl, request = crawl_of(state), request_of(task)
    if request.too_deep:
        if len(crawl.too_deep) <= MAX_TOO_DEEP and key not in crawl.too_deep:
            crawl.too_deep.append(key)
        return False
    # A page that is fetched a second time was counted the first time.
    if state.counts.get("pages", 0) >= crawl.max_pages and not request.confirm:
        crawl.cut_short = f"stopped at its cap of {crawl.max_pages:,} pages"
        return False
    return True
