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
_MOST_CHOICES = 200


@pages.get("/workflows")
def list_workflows(visit: DashboardRequest) -> Response:
    found = visit.read(workflows.list_workflows, **visit.paging())
    return visit.page("workflows.html", workflows=found)


@pages.get("/workflows/new")
def editor(
    visit: DashboardRequest, ref: str | None = None, sample: Sample | None = None
) -> Response:
    return visit.page(
        "workflow.html",
        workflow=visit.read(workflows.read_workflow, ref) if ref else None,
        source=to_yaml(visit.read(workflows.read_definition, ref)) if ref else STARTER,
        problems=visit.error.problems if isinstance(visit.error, InvalidWorkflow) else [],
        sellers=visit.read(queries.seller_names),
        sample=sample,
    )


@pages.post("/workflows/new", form=editor)
def submit(visit: DashboardRequest, ref: str | None = None) -> Response:
    """The editor's one form checks, tries and saves."""
    workflow, known = parse_workflow(visit.raw("source")), visit.services.known_functions
    if visit.text("do") == "check":
        return editor(visit, ref)
    if visit.text("do") == "try":
        return editor(visit, ref, _try(visit, workflow, ref))
    if ref:
        saved = visit.write(workflows.update_workflow, ref, workflow, known)
    else:
        saved = visit.write(workflows.create_workflow, workflow, known)
    return visit.go(f"/workflows/{saved['id']}", "Saved.")


pages.get("/workflows/{ref}")(editor)
pages.post("/workflows/{ref}", form=editor)(submit)


@pages.post("/workflows/{ref}/run")
def run_now(visit: DashboardRequest, ref: str) -> Response:
    return visit.go(f"/runs/{visit.write(workflows.run_workflow, ref)['id']}")


@pages.post("/workflows/{ref}/delete")
def delete(visit: DashboardRequest, ref: str) -> Response:
    visit.write(workflows.delete_workflow, ref)
    return visit.go("/workflows", "The workflow is deleted.")


def workflow_choices(visit: DashboardRequest, crawling: bool = True) -> dict[str, str]:
    """The user's own by their ids, after the automatic crawl, whose id is empty."""
    return {"": "Automatic crawl"} | {
        each["id"]: each["name"]
        for each in visit.read(workflows.list_workflows, _MOST_CHOICES)["items"]
        if each["user_id"] == visit.user.uuid
        and each["name"] not in (JOBS_WORKFLOW, AUTOMATIC_CRAWL.name)
        and (each["needs_seller"] or not crawling)
    }


def _try(visit: DashboardRequest, workflow: Workflow, ref: str | None) -> Sample:
    url = typed_url(visit.text("url"))
    seller = checked_seller(url)
    if visit.text("seller"):
        chosen = visit.read(sellers.read_seller, visit.text("seller"))
        seller = Seller(chosen["name"], chosen["url"], chosen["vars"])
    crawl, secrets = visit.read(shortcuts.crawl_to_try, vault(visit.settings), workflow, ref)
    kind = visit.text("page") or None
    return from_thread.run(visit.sampler.page, crawl, seller, secrets, url, kind)
