"""Registers the features' hooks with the engine. Their handlers are wired in `bootstrap`."""

from crawlbeat.application.alerts.run_ended import report_endings
from crawlbeat.application.crawling import frontier, page_cache
from crawlbeat.application.engine.registry import Hooks, StepType
from crawlbeat.application.workflows.steps import first_tasks

HOOKS = Hooks(
    step_types={
        "crawl": StepType(frontier.first_tasks, frontier.compare_task, frontier.admit),
        "python": StepType(first_tasks.of_python),
        "http": StepType(first_tasks.of_http),
        "export": StepType(first_tasks.single),
        "notify": StepType(first_tasks.single),
    },
    counted_tasks=("page", "job"),
    optional_tasks=("page",),
    on_tasks_leased=[page_cache.load],
    on_tasks_done=[page_cache.save],
    on_runs_ended=[report_endings],
)
