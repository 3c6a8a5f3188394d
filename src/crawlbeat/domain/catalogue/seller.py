"""A seller, and what a workflow needs from one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from crawlbeat.domain.common.errors import Invalid
from crawlbeat.domain.common.ids import key_of, new_uuid
from crawlbeat.domain.common.text import checked_text
from crawlbeat.domain.common.urls import MAX_URL_BYTES, typed_url
from crawlbeat.domain.crawling.pages import Seller
from crawlbeat.domain.workflows.model import Crawl, Workflow
from crawlbeat.domain.workflows.templates import names_in

MAX_NAME = 200
MAX_VARIABLES = 100


@dataclass(slots=True)
class OwnedSeller:
    user_id: int
    name: str
    url: str
    host: str
    vars: dict[str, str]
    created_at: datetime
    updated_at: datetime
    uuid: str = field(default_factory=new_uuid)
    id: int = 0


def checked_seller(
    url: str, name: str | None = None, variables: Mapping[str, str] | None = None
) -> Seller:
    """Without a name, a seller goes by its URL."""
    url = typed_url(checked_text(url, "url", MAX_URL_BYTES))
    if len(variables or {}) > MAX_VARIABLES:
        raise Invalid(f"a seller may have at most {MAX_VARIABLES} variables", field="vars")
    checked = {
        checked_text(key, "vars", 100): checked_text(value, "vars", MAX_URL_BYTES, prose=True)
        for key, value in (variables or {}).items()
    }
    name = name_for(url) if name is None else checked_text(name, "name", MAX_NAME)
    return Seller(name, url, checked)


def name_for(url: str) -> str:
    return url if len(url) <= MAX_NAME else f"{url[: MAX_NAME - 9]}…{key_of(url) % 2**32:08x}"


def recipes(workflow: Workflow) -> dict[str, Crawl]:
    """By the name of the catalogue that each feeds."""
    return {step.name: step.crawl for step in workflow.steps if step.crawl}


def needs_seller(workflow: Workflow) -> bool:
    return any(step.crawl or step.export for step in workflow.steps)


def own_start_url(workflow: Workflow) -> str | None:
    """The first start URL, if the workflow says itself where all its crawls begin."""
    starts = [url for crawl in recipes(workflow).values() for url in crawl.start]
    return starts[0] if starts and not any(names_in(starts)) else None
