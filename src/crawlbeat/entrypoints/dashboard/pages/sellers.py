"""Pages for sellers."""

from contextlib import suppress

from anyio import from_thread
from starlette.responses import Response

from crawlbeat.application.catalogue import coverage, imports, queries, sellers
from crawlbeat.application.crawling.preview import Sample
from crawlbeat.application.runs import runs
from crawlbeat.application.schedules import schedules, shortcuts
from crawlbeat.application.workflows import workflows
from crawlbeat.bootstrap import vault
from crawlbeat.domain.catalogue.seller import checked_seller
from crawlbeat.domain.common.errors import Conflict, Invalid
from crawlbeat.domain.workflows.model import AUTOMATIC_CRAWL
from crawlbeat.entrypoints.api.catalogue import download
from crawlbeat.entrypoints.dashboard.pages.workflows import workflow_choices
from crawlbeat.entrypoints.dashboard.request import DashboardRequest
from crawlbeat.entrypoints.dashboard.routing import Pages
from crawlbeat.entrypoints.dashboard.timing import timing_context, typed_spec

pages = Pages()


@pages.get("/sellers")
def list_sellers(request: DashboardRequest) -> Response:
    search, only_failing = request.query("search"), bool(request.query("troubled"))
    found = request.read(
        sellers.list_sellers, search, only_failing=only_failing, **request.paging()
    )
    return request.render("sellers.html", sellers=found)


@pages.get("/sellers/new")
def new_form(request: DashboardRequest, sample: Sample | None = None) -> Response:
    choices = workflow_choices(request)
    return request.render(
        "seller_new.html", sample=sample, workflows=choices, **timing_context(request)
    )


@pages.post("/sellers/sample", form=new_form)
def sample_products(request: DashboardRequest) -> Response:
    seller, ref = checked_seller(request.text("url")), request.text("workflow")
    workflow = request.read(workflows.read_definition, ref) if ref else AUTOMATIC_CRAWL
    crawl, secrets = request.read(
        shortcuts.crawl_for_preview, vault(request.settings), workflow, ref
    )
    return new_form(request, from_thread.run(request.sampler.products, crawl, seller, secrets))


@pages.post("/sellers/new", form=new_form)
def add_seller(request: DashboardRequest) -> Response:
    watched = request.write(
        imports.watch,
        request.text("url"),
        typed_spec(request) or {},
        request.text("workflow") or None,
        request.text("name") or None,
        host_rate=request.settings.host_rate,
    )
    seller, warnings = watched["seller"], watched["warnings"]
    with suppress(Conflict):  # it was watched already, and is being crawled
        request.write(shortcuts.crawl_now, seller["id"])
    notice = " ".join([f"Watching {seller['name']}.", *warnings])
    return request.redirect(f"/sellers/{seller['id']}", notice, "warn" if warnings else "good")


@pages.get("/sellers/{ref}")
def show_seller(request: DashboardRequest, ref: str) -> Response:
    return request.render(
        "seller.html",
        seller=request.read(sellers.read_seller, ref),
        coverage=request.read(coverage.seller_coverage, ref),
        items=request.read(queries.list_items, 8, seller=ref)["items"],
        changes=request.read(queries.list_changes, 8, newest_first=True, seller=ref)["items"],
        schedules=request.read(schedules.list_schedules, seller=ref, limit=10)["items"],
        runs=request.read(runs.list_runs, seller=ref, limit=5)["items"],
    )


@pages.get("/sellers/{ref}/unread")
def export_unread(request: DashboardRequest, ref: str) -> Response:
    unread = request.read(coverage.seller_coverage, ref)["unread_pages"]
    return download("unread-pages", unread, ("url", "reason"), "csv")


@pages.post("/sellers/{ref}/crawl")
def crawl_now(request: DashboardRequest, ref: str) -> Response:
    return request.redirect(f"/runs/{request.write(shortcuts.crawl_now, ref)['id']}")


@pages.get("/sellers/{ref}/edit")
def edit_form(request: DashboardRequest, ref: str) -> Response:
    return request.render("seller_edit.html", seller=request.read(sellers.read_seller, ref))


@pages.post("/sellers/{ref}/edit", form=edit_form)
def edit_seller(request: DashboardRequest, ref: str) -> Response:
    # Each variable has its own pair of fields, so a value may contain any character.
    rows = zip(request.form.getlist("var_name"), request.form.getlist("var_value"), strict=False)
    typed = {str(name).strip(): str(value) for name, value in rows if name or value}
    if "" in typed:
        raise Invalid("give each value a name", field="vars")
    seller = request.write(
        sellers.update_seller, ref, request.text("url"), request.text("name"), typed
    )
    return request.redirect(f"/sellers/{seller['id']}", "Saved.")


@pages.post("/sellers/{ref}/delete")
def delete_seller(request: DashboardRequest, ref: str) -> Response:
    sellers.delete_seller(request.store, request.user, ref, purge=bool(request.text("purge")))
    return request.redirect("/sellers", "The seller is deleted.")
