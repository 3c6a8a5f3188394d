"""Pages for schedules."""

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
def list_schedules(request: DashboardRequest) -> Response:
    found = request.read(schedules.list_schedules, **request.paging(), **_filters(request))
    return request.render("schedules.html", schedules=found)


@pages.post("/schedules")
def control_many(request: DashboardRequest) -> Response:
    action, refs = request.text("do"), [str(ref) for ref in request.form.getlist("schedule")]
    if request.text("all"):
        refs = request.read(shortcuts.matching_schedules, **_filters(request))
    done, refusals = shortcuts.control_schedules(request.store, request.user, action, refs)
    notice = f"{_DONE[action]} {counted(done, 'schedule')}."
    for reason, count in refusals.most_common(2):
        notice += f" Left {count:,} out: {reason}."
    return request.redirect_back(notice, "warn" if refusals else "good")


@pages.post("/schedules/firings")
def preview_firings(request: DashboardRequest) -> Response:
    return request.render("firings.html", **timing_context(request))


@pages.get("/schedules/new")
def schedule_form(request: DashboardRequest, ref: str | None = None) -> Response:
    schedule = request.read(schedules.read_schedule, ref) if ref else None
    choices = workflow_choices(request, crawling=False)
    if schedule:
        choices = {k: v for k, v in choices.items() if k}
        choices[schedule["workflow_id"]] = schedule["workflow"]
    chosen = schedule["seller_id"] if schedule else request.query("seller")
    names = request.read(queries.seller_names, chosen)
    return request.render(
        "schedule_form.html",
        schedule=schedule,
        stored=_shown(schedule) if schedule else {},
        workflows=choices,
        sellers=names,
        seller=chosen,
        **timing_context(request, schedule),
    )


@pages.post("/schedules/new", form=schedule_form)
def create_schedule(request: DashboardRequest) -> Response:
    spec = {name: value for name, value in _spec(request).items() if value is not None}
    if "workflow_id" not in spec:
        spec["workflow_id"] = request.write(workflows.ensure_workflow)["id"]
    created = request.write(schedules.create_schedule, spec)
    return request.redirect(f"/schedules/{created['id']}", "The schedule is created.")


@pages.get("/schedules/{ref}")
def show_schedule(request: DashboardRequest, ref: str) -> Response:
    return request.render(
        "schedule.html",
        schedule=request.read(schedules.read_schedule, ref),
        firings=request.read(schedules.preview_schedule, ref),
        runs=request.read(runs.list_runs, schedule=ref, limit=10),
    )


pages.get("/schedules/{ref}/edit")(schedule_form)


@pages.post("/schedules/{ref}/edit", form=schedule_form)
def edit_schedule(request: DashboardRequest, ref: str) -> Response:
    saved = request.write(schedules.update_schedule, ref, _spec(request))
    return request.redirect(f"/schedules/{saved['id']}", "Saved.")


@pages.post("/schedules/{ref}/pause")
def pause(request: DashboardRequest, ref: str) -> Response:
    request.write(schedule_control.pause_schedule, ref)
    return request.redirect_back("Paused.")


@pages.post("/schedules/{ref}/resume")
def resume(request: DashboardRequest, ref: str) -> Response:
    request.write(schedule_control.resume_schedule, ref)
    return request.redirect_back("Resumed.")


@pages.post("/schedules/{ref}/run")
def run_now(request: DashboardRequest, ref: str) -> Response:
    return request.redirect(f"/runs/{request.write(schedule_control.trigger_schedule, ref)['id']}")


@pages.post("/schedules/{ref}/delete")
def delete(request: DashboardRequest, ref: str) -> Response:
    request.write(schedule_control.delete_schedule, ref)
    return request.redirect("/schedules", "The schedule is deleted.")


def _filters(request: DashboardRequest) -> dict[str, Any]:
    is_active = {"active": True, "stopped": False}.get(request.query("state") or "")
    return {"search": request.query("search"), "is_active": is_active}


def _shown(schedule: ScheduleView) -> dict[str, Any]:
    return {
        **schedule,
        "start_at": local_text(schedule["start_at"], schedule["timezone"]),
        "end_at": local_text(schedule["end_at"], schedule["timezone"]),
        "excluded_dates": ", ".join(schedule["excluded_dates"]),
    }


def _spec(request: DashboardRequest) -> dict[str, Any]:
    if not (timing := typed_spec(request)):
        raise Invalid("choose how often it runs", field="how")
    texts = ("workflow_id", "seller_id", "description", "start_at", "end_at")
    numbers = {name: request.whole_number(name) for name in _NUMBERS}
    return {
        **timing,
        **{name: request.text(name) or None for name in texts},
        **{name: _WHEN_BLANK.get(name) if n is None else n for name, n in numbers.items()},
        **({"name": request.text("name")} if request.text("name") else {}),
        "overlap": request.text("overlap") or "skip",
        "coalesce": request.text("coalesce") != "False",
        "excluded_dates": request.text("excluded_dates").replace(",", " ").split(),
    }
