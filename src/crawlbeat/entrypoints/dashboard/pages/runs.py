"""Pages for runs and their exported files."""

from starlette.responses import Response, StreamingResponse

from crawlbeat.adapters.files.tables import MEDIA_TYPES
from crawlbeat.application.catalogue import coverage
from crawlbeat.application.runs import runs
from crawlbeat.application.workflows import exports
from crawlbeat.domain.execution.run import Status
from crawlbeat.entrypoints.dashboard.request import DashboardRequest
from crawlbeat.entrypoints.dashboard.routing import Pages

pages = Pages()


@pages.get("/runs")
def list_runs(request: DashboardRequest) -> Response:
    # Apply one filter at a time, because no index covers two of them.
    schedule = request.query("schedule")
    seller = None if schedule else request.query("seller")
    status = None if schedule or seller else request.query("status")
    found = request.read(runs.list_runs, schedule, None, seller, status, **request.paging())
    return request.render("runs.html", runs=found, statuses={s: s.capitalize() for s in Status})


@pages.get("/runs/{ref}")
def show_run(request: DashboardRequest, ref: str) -> Response:
    run = request.read(runs.read_run, ref)
    has_failures = run["counts"].get("failed") or run["status"] in (Status.FAILED, Status.PARTIAL)
    failures = request.read(runs.run_failures, ref) if has_failures else []
    has_files = any(step["kind"] == "export" for step in run["steps"])
    files = request.read(exports.list_exports, run=ref)["items"] if has_files else []
    pages = request.read(coverage.run_coverage, ref)
    return request.render("run.html", run=run, failures=failures, files=files, coverage=pages)


@pages.get("/exports/{ref}")
def download_file(request: DashboardRequest, ref: str) -> Response:
    file, content = exports.download(request.store, request.user, ref)
    headers = {"Content-Disposition": f'attachment; filename="{file["filename"]}"'}
    return StreamingResponse(content, media_type=MEDIA_TYPES[file["format"]], headers=headers)


@pages.post("/runs/{ref}/cancel")
def cancel(request: DashboardRequest, ref: str) -> Response:
    request.write(runs.cancel_run, ref)
    return request.redirect_back("The run is cancelled.")


@pages.post("/runs/{ref}/retry")
def retry(request: DashboardRequest, ref: str) -> Response:
    request.write(runs.retry_run, ref)
    return request.redirect_back("Trying again.")


@pages.post("/runs/{ref}/accept")
def accept(request: DashboardRequest, ref: str) -> Response:
    request.write(runs.accept_run, ref)
    return request.redirect_back("Accepted. The catalogue is being brought up to date.")
