"""Durable schedules that crawl shops, keep their catalogues and report what changed."""

# Every command passes through here, so names load on first use, and `typing` not at all.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from crawlbeat.application.workflows.steps.calling import JobContext, current_job
    from crawlbeat.application.workflows.steps.functions import step
    from crawlbeat.domain.common.errors import (
        Conflict,
        CrawlbeatError,
        Invalid,
        NotFound,
        Unavailable,
    )
    from crawlbeat.entrypoints.library.records import Job, JobRun
    from crawlbeat.entrypoints.library.scheduler import PersistentScheduler

__all__ = [
    "Conflict",
    "CrawlbeatError",
    "Invalid",
    "Job",
    "JobContext",
    "JobRun",
    "NotFound",
    "PersistentScheduler",
    "Unavailable",
    "current_job",
    "step",
]

_HOMES = {
    "application.workflows.steps.calling": ("JobContext", "current_job"),
    "application.workflows.steps.functions": ("step",),
    "domain.common.errors": ("Conflict", "CrawlbeatError", "Invalid", "NotFound", "Unavailable"),
    "entrypoints.library.records": ("Job", "JobRun"),
    "entrypoints.library.scheduler": ("PersistentScheduler",),
}


def __getattr__(name: str) -> object:
    from importlib import import_module

    for module, names in _HOMES.items():
        if name in names:
            value = globals()[name] = getattr(import_module(f"{__name__}.{module}"), name)
            return value
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
