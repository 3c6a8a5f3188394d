"""The workflow list and editor."""

from anyio import from_thread
from starlette.responses import Response

from crawlbeat.adapters.files.workflows.document import parse_workflow, to_yaml
from crawlbeat.application.catalogue import queries, sellers
from crawlbeat.application.crawling.preview import Sample
from crawlbeat.application.schedules import shortcuts
from crawlbeat.application.workflows import workflows
from crawlbeat.bootstrap import vault
from crawlbeat.domain.catalogue.seller import checked_seller
from crawlbeat.domain.common.urls import typed_url
from crawlbeat.domain.crawling.pages import Seller
from crawlbeat.domain.workflows.model import AUTOMATIC_CRAWL, JOBS_WORKFLOW, Workflow
from crawlbeat.domain.workflows.validation.mistakes import InvalidWorkflow
from crawlbeat.entrypoints.dashboard.request import DashboardRequest
from crawlbeat.entrypoints.dashboard.routing import Pages

pages = Pages()

STARTER = """\
name: my-shop
steps:
  - name: products
    crawl:
      pages:
        listing:  # reads the seller's URL
          follow:
            - {css: "a.next", as: listing}
            - {css: "a.product", as: product}
        product:
          items: auto
"""
_MAX_CHOICES = 200


@pages.get("/workflows")
def list_workflows(request: DashboardRequest) -> Response:
    found = request.read(workflows.list_workflows, **request.paging())
    return request.render("workflows.html", workflows=found)


@pages.get("/workflows/new")
def editor(
    request: DashboardRequest, ref: str | None = None, sample: Sample | None = None
) -> Response:
    return request.render(
        "workflow.html",
        workflow=request.read(workflows.read_workflow, ref) if ref else None,
        source=to_yaml(request.read(workflows.read_definition, ref)) if ref else STARTER,
        problems=request.error.problems if isinstance(request.error, InvalidWorkflow) else [],
        sellers=request.read(queries.seller_names),
        sample=sample,
    )


@pages.post("/workflows/new", form=editor)
def submit(request: DashboardRequest, ref: str | None = None) -> Response:
    """Handles the editor's three buttons: check, try and save."""
    workflow, known = parse_workflow(request.raw("source")), request.services.known_functions
    if request.text("do") == "check":
        return editor(request, ref)
    if request.text("do") == "try":
        return editor(request, ref, _try(request, workflow, ref))
    if ref:
        saved = request.write(workflows.update_workflow, ref, workflow, known)
    else:
        saved = request.write(workflows.create_workflow, workflow, known)
    return request.redirect(f"/workflows/{saved['id']}", "Saved.")


pages.get("/workflows/{ref}")(editor)
pages.post("/workflows/{ref}", form=editor)(submit)


@pages.post("/workflows/{ref}/run")
def run_now(request: DashboardRequest, ref: str) -> Response:
    return request.redirect(f"/runs/{request.write(workflows.run_workflow, ref)['id']}")


@pages.post("/workflows/{ref}/delete")
def delete(request: DashboardRequest, ref: str) -> Response:
    request.write(workflows.delete_workflow, ref)
    return request.redirect("/workflows", "The workflow is deleted.")


def workflow_choices(request: DashboardRequest, crawling: bool = True) -> dict[str, str]:
    """Returns the user's workflow names by id. The automatic crawl is first, with an empty id."""
    return {"": "Automatic crawl"} | {
        each["id"]: each["name"]
        for each in request.read(workflows.list_workflows, _MAX_CHOICES)["items"]
        if each["user_id"] == request.user.uuid
        and each["name"] not in (JOBS_WORKFLOW, AUTOMATIC_CRAWL.name)
        and (each["needs_seller"] or not crawling)
    }


def _try(request: DashboardRequest, workflow: Workflow, ref: str | None) -> Sample:
    url = typed_url(request.text("url"))
    seller = checked_seller(url)
    if request.text("seller"):
        chosen = request.read(sellers.read_seller, request.text("seller"))
        seller = Seller(chosen["name"], chosen["url"], chosen["vars"])
    crawl, secrets = request.read(
        shortcuts.crawl_for_preview, vault(request.settings), workflow, ref
    )
    kind = request.text("page") or None
    return from_thread.run(request.sampler.page, crawl, seller, secrets, url, kind)
