"""A workflow: a named graph of steps. Field metadata states the bounds of a document."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from crawlbeat.domain.common.ids import new_uuid
from crawlbeat.domain.execution.task import MAX_RETRIES
from crawlbeat.domain.workflows.recipe import Method, Page

StepKind = Literal["crawl", "http", "python", "export", "notify"]
ChangeKind = Literal["new", "price", "availability", "updated", "removed"]

MAX_STEPS = 100
MAX_NAME_LENGTH = 64  # of a step, a page or a field
_WEEK = 7 * 24 * 3600


def _length(least: int, most: int) -> dict[str, int]:
    return {"min_length": least, "max_length": most}


@dataclass(frozen=True, slots=True)
class Crawl:
    """Reads a seller's shop: by the recipe in `pages`, or automatically."""

    start: tuple[str, ...] = field(default=("{seller.url}",), metadata=_length(1, 1000))
    max_pages: int = field(default=50_000, metadata={"ge": 1, "le": 10_000_000})
    max_depth: int = field(default=10, metadata={"ge": 0, "le": 1000})
    headers: dict[str, str] = field(default_factory=dict, metadata=_length(0, 50))
    render: bool = False
    method: Method | None = None  # of the start requests; None: POST if there is a body
    body: Any = None
    # Filled in with the first page when a document is read, since JSON columns reorder keys.
    start_as: str | None = None
    pages: dict[str, Page] = field(default_factory=dict, metadata=_length(0, 50))

    @property
    def start_page(self) -> str:
        return self.start_as or next(iter(self.pages))


@dataclass(frozen=True, slots=True)
class Http:
    """Sends one request."""

    url: str
    method: str = "GET"
    headers: dict[str, str] = field(default_factory=dict, metadata=_length(0, 50))
    json: Any = None
    body: str | None = None


@dataclass(frozen=True, slots=True)
class Python:
    """Calls a function that the operator registered."""

    function: str = field(metadata=_length(1, 255))
    args: tuple[Any, ...] = ()
    kwargs: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Export:
    """Writes items or changes to a file."""

    what: Literal["items", "changes"] = "items"
    format: Literal["csv", "jsonl", "xlsx"] = "csv"
    keep_days: int = field(default=7, metadata={"ge": 1, "le": 3650})


@dataclass(frozen=True, slots=True)
class Notify:
    """Sends a message."""

    channel: str = field(metadata=_length(1, 200))  # the name of one of the owner's channels
    title: str | None = None
    message: str | None = None  # without one, the run's changes are the message
    kinds: tuple[ChangeKind, ...] = ()
    min_drop_percent: float | None = field(default=None, metadata={"ge": 0, "le": 100})
    price_below: float | None = field(default=None, metadata={"gt": 0, "le": 10**15})


@dataclass(frozen=True, slots=True)
class Step:
    """Has exactly one of crawl, http, python, export and notify."""

    name: str = field(metadata=_length(1, MAX_NAME_LENGTH))
    needs: tuple[str, ...] = field(default=(), metadata=_length(0, MAX_STEPS))
    when: Literal["success", "failure", "always"] = "success"
    if_changes: bool | None = None
    # Seconds: for the whole of a crawl, for each attempt otherwise.
    timeout: float | None = field(default=None, metadata={"gt": 0, "le": _WEEK})
    # None means three retries, and only for transient failures.
    retries: int | None = field(default=None, metadata={"ge": 0, "le": 100})
    retry_delay: float = field(default=1.0, metadata={"ge": 0, "le": _WEEK})
    crawl: Crawl | None = None
    http: Http | None = None
    python: Python | None = None
    export: Export | None = None
    notify: Notify | None = None

    @property
    def max_retries(self) -> int:
        return MAX_RETRIES if self.retries is None else self.retries

    @property
    def kind(self) -> StepKind:
        if self.crawl:
            return "crawl"
        if self.http:
            return "http"
        if self.python:
            return "python"
        return "export" if self.export else "notify"


@dataclass(frozen=True, slots=True)
class Workflow:
    """A named graph of steps."""

    name: str = field(metadata=_length(1, 200))
    steps: tuple[Step, ...] = field(metadata=_length(1, MAX_STEPS))
    description: str = field(default="", metadata=_length(0, 2000))

    def step(self, name: str) -> Step:
        return next(step for step in self.steps if step.name == name)

    def upstream(self, step: Step) -> set[str]:
        """The names of all the steps that end before this one starts."""
        names: set[str] = set()
        waiting = list(step.needs)
        while waiting:
            if (name := waiting.pop()) not in names:
                names.add(name)
                waiting += self.step(name).needs
        return names


JOBS_WORKFLOW = "crawlbeat:jobs"  # the Python library's
AUTOMATIC_CRAWL = Workflow("crawl", (Step("products", crawl=Crawl()),))


@dataclass(slots=True)
class OwnedWorkflow:
    user_id: int
    name: str
    definition_id: int
    created_at: datetime
    updated_at: datetime
    uuid: str = field(default_factory=new_uuid)
    id: int = 0
