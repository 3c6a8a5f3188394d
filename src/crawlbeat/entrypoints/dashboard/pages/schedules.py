from typing import Any

from starlette.responses import Response

from crawlbeat.application.catalogue import queries
from crawlbeat.application.runs import runs
from crawlbeat.application.schedules import schedule_control, schedules, shortcuts
from crawlbeat.application.schedules.views import ScheduleView
from crawlbeat.application.workflows import workflows
from crawlbeat.domain.common.errors import Invalid
from crawlbeat.domain.common.text import counted
from crawlbeat.entrypoints.dashboard.pages.workflows import workflow_choices
from crawlbeat.entrypoints.dashboard.request import DashboardRequest
from crawlbeat.entrypoints.dashboard.routing import Pages
from crawlbeat.entrypoints.dashboard.timing import local_text, timing_context, typed_spec

pages = Pages()

_NUMBERS = (
    "max_instances",
    "jitter_seconds",
    "misfire_grace_time",
    "max_runs",
    "run_timeout_seconds",
    "pause_after_failures",
)
_WHEN_BLANK = {"max_instances": 1, "jitter_seconds": 0}
_DONE = {"pause": "Paused", "resume": "Resumed", "run": "Started"}


@pages.get("/schedules")
def list_schedules(visit: DashboardRequest) -> Response:
    found = visit.read(schedules.list_schedules, **visit.paging(), **_filters(visit))
    return visit.page("schedules.html", schedules=found)


@pages.post("/schedules")
def control_many(visit: DashboardRequest) -> Response:
    action, refs = visit.text("do"), [str(ref) for ref in visit.form.getlist("schedule")]
    if visit.text("all"):
        refs = visit.read(shortcuts.matching_schedules, **_filters(visit))
    done, refusals = shortcuts.control_schedules(visit.store, visit.user, action, refs)
    notice = f"{_DONE[action]} {counted(done, 'schedule')}."
    for reason, count in refusals.most_common(2):
        notice += f" Left {count:,} out: {reason}."
    return visit.back(notice, "warn" if refusals else "good")


@pages.post("/schedules/firings")
def preview_firings(visit: DashboardRequest) -> Response:
    return visit.page("firings.html", **timing_context(visit))


@pages.get("/schedules/new")
def schedule_form(visit: DashboardRequest, ref: str | None = None) -> Response:
    schedule = visit.read(schedules.read_schedule, ref) if ref else None
    choices = workflow_choices(visit, crawling=False)
    if schedule:
        choices = {k: v for k, v in choices.items() if k}
        choices[schedule["workflow_id"]] = schedule["workflow"]
    chosen = schedule["seller_id"] if schedule else visit.query("seller")
    names = visit.read(queries.seller_names, chosen)
    return visit.page(
        "schedule_form.html",
        schedule=schedule,
        stored=_shown(schedule) if schedule else {},
        workflows=choices,
        sellers=names,
        seller=chosen,
        **timing_context(visit, schedule),
    )


@pages.post("/schedules/new", form=schedule_form)
def create_schedule(visit: DashboardRequest) -> Response:
    spec = {name: value for name, value in _spec(visit).items() if value is not None}
    if "workflow_id" not in spec:
        spec["workflow_id"] = visit.write(workflows.ensure_workflow)["id"]
    created = visit.write(schedules.create_schedule, spec)
    return visit.go(f"/schedules/{created['id']}", "The schedule is created.")


@pages.get("/schedules/{ref}")
def show_schedule(visit: DashboardRequest, ref: str) -> Response:
    return visit.page(
        "schedule.html",
        schedule=visit.read(schedules.read_schedule, ref),
        firings=visit.read(schedules.preview_schedule, ref),
        runs=visit.read(runs.list_runs, schedule=ref, limit=10),
    )


pages.get("/schedules/{ref}/edit")(schedule_form)


@pages.post("/schedules/{ref}/edit", form=schedule_form)
def edit_schedule(visit: DashboardRequest, ref: str) -> Response:
    saved = visit.write(schedules.update_schedule, ref, _spec(visit))
    return visit.go(f"/schedules/{saved['id']}", "Saved.")


@pages.post("/schedules/{ref}/pause")
def pause(visit: DashboardRequest, ref: str) -> Response:
    visit.write(schedule_control.pause_schedule, ref)
    return visit.back("Paused.")


@pages.post("/schedules/{ref}/resume")
def resume(visit: DashboardRequest, ref: str) -> Response:
    visit.write(schedule_control.resume_schedule, ref)
    return visit.back("Resumed.")


@pages.post("/schedules/{ref}/run")
def run_now(visit: DashboardRequest, ref: str) -> Response:
    return visit.go(f"/runs/{visit.write(schedule_control.trigger_schedule, ref)['id']}")


@pages.post("/schedules/{ref}/delete")
def delete(visit: DashboardRequest, ref: str) -> Response:
    visit.write(schedule_control.delete_schedule, ref)
    return visit.go("/schedules", "The schedule is deleted.")


def _filters(visit: DashboardRequest) -> dict[str, Any]:
    is_active = {"active": True, "stopped": False}.get(visit.query("state") or "")
    return {"search": visit.query("search"), "is_active": is_active}


def _shown(schedule: ScheduleView) -> dict[str, Any]:
    return {
        **schedule,
        "start_at": local_text(schedule["start_at"], schedule["timezone"]),
        "end_at": local_text(schedule["end_at"], schedule["timezone"]),
        "excluded_dates": ", ".join(schedule["excluded_dates"]),
    }


def _spec(visit: DashboardRequest) -> dict[str, Any]:
    if not (timing := typed_spec(visit)):
        raise Invalid("choose how often it runs", field="how")
    texts = ("workflow_id", "seller_id", "description", "start_at", "end_at")
    numbers = {name: visit.whole_number(name) for name in _NUMBERS}
    return {
        **timing,
        **{name: visit.text(name) or None for name in texts},
        **{name: _WHEN_BLANK.get(name) if n is None else n for name, n in numbers.items()},
        **({"name": visit.text("name")} if visit.text("name") else {}),
        "overlap": visit.text("overlap") or "skip",
        "coalesce": visit.text("coalesce") != "False",
        "excluded_dates": visit.text("excluded_dates").replace(",", " ").split(),
    }
