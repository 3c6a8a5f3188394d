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
def list_sellers(visit: DashboardRequest) -> Response:
    search, troubled = visit.query("search"), bool(visit.query("troubled"))
    found = visit.read(sellers.list_sellers, search, troubled=troubled, **visit.paging())
    return visit.page("sellers.html", sellers=found)


@pages.get("/sellers/new")
def new_form(visit: DashboardRequest, sample: Sample | None = None) -> Response:
    choices = workflow_choices(visit)
    return visit.page("seller_new.html", sample=sample, workflows=choices, **timing_context(visit))


@pages.post("/sellers/sample", form=new_form)
def sample_products(visit: DashboardRequest) -> Response:
    seller, ref = checked_seller(visit.text("url")), visit.text("workflow")
    workflow = visit.read(workflows.read_definition, ref) if ref else AUTOMATIC_CRAWL
    crawl, secrets = visit.read(shortcuts.crawl_to_try, vault(visit.settings), workflow, ref)
    return new_form(visit, from_thread.run(visit.sampler.products, crawl, seller, secrets))


@pages.post("/sellers/new", form=new_form)
def add_seller(visit: DashboardRequest) -> Response:
    watched = visit.write(
        imports.watch,
        visit.text("url"),
        typed_spec(visit) or {},
        visit.text("workflow") or None,
        visit.text("name") or None,
        host_rate=visit.settings.host_rate,
    )
    seller, warnings = watched["seller"], watched["warnings"]
    with suppress(Conflict):  # it was watched already, and is being crawled
        visit.write(shortcuts.crawl_now, seller["id"])
    notice = " ".join([f"Watching {seller['name']}.", *warnings])
    return visit.go(f"/sellers/{seller['id']}", notice, "warn" if warnings else "good")


@pages.get("/sellers/{ref}")
def show_seller(visit: DashboardRequest, ref: str) -> Response:
    return visit.page(
        "seller.html",
        seller=visit.read(sellers.read_seller, ref),
        coverage=visit.read(coverage.seller_coverage, ref),
        items=visit.read(queries.list_items, 8, seller=ref)["items"],
        changes=visit.read(queries.list_changes, 8, newest_first=True, seller=ref)["items"],
        schedules=visit.read(schedules.list_schedules, seller=ref, limit=10)["items"],
        runs=visit.read(runs.list_runs, seller=ref, limit=5)["items"],
    )


@pages.get("/sellers/{ref}/unread")
def export_unread(visit: DashboardRequest, ref: str) -> Response:
    unread = visit.read(coverage.seller_coverage, ref)["unread_pages"]
    return download("unread-pages", unread, ("url", "reason"), "csv")


@pages.post("/sellers/{ref}/crawl")
def crawl_now(visit: DashboardRequest, ref: str) -> Response:
    return visit.go(f"/runs/{visit.write(shortcuts.crawl_now, ref)['id']}")


@pages.get("/sellers/{ref}/edit")
def edit_form(visit: DashboardRequest, ref: str) -> Response:
    return visit.page("seller_edit.html", seller=visit.read(sellers.read_seller, ref))


@pages.post("/sellers/{ref}/edit", form=edit_form)
def edit_seller(visit: DashboardRequest, ref: str) -> Response:
    # A row for each variable, so that a value may hold anything.
    rows = zip(visit.form.getlist("var_name"), visit.form.getlist("var_value"), strict=False)
    typed = {str(name).strip(): str(value) for name, value in rows if name or value}
    if "" in typed:
        raise Invalid("give each value a name", field="vars")
    seller = visit.write(sellers.update_seller, ref, visit.text("url"), visit.text("name"), typed)
    return visit.go(f"/sellers/{seller['id']}", "Saved.")


@pages.post("/sellers/{ref}/delete")
def delete_seller(visit: DashboardRequest, ref: str) -> Response:
    sellers.delete_seller(visit.store, visit.user, ref, purge=bool(visit.text("purge")))
    return visit.go("/sellers", "The seller is deleted.")
