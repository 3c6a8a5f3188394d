"""The `extract` command, which prints the items of one page and stores nothing."""

import os
import re
from collections.abc import Mapping
from decimal import Decimal
from typing import TYPE_CHECKING, Annotated, Any

import typer

from crawlbeat.domain.common.errors import Invalid
from crawlbeat.entrypoints.cli.commands.catalogue import ITEM_TABLE
from crawlbeat.entrypoints.cli.database import database
from crawlbeat.entrypoints.cli.options import (
    Variables,
    argument,
    read_file,
    text_option,
    variables_of,
    workflow_or_name,
)
from crawlbeat.entrypoints.cli.output import File, Format, Output
from crawlbeat.entrypoints.cli.terminal import say, warn

if TYPE_CHECKING:
    from crawlbeat.domain.common.web import WebResponse
    from crawlbeat.domain.crawling.pages import PageReading, Product, Seller
    from crawlbeat.domain.workflows.model import Step

# Stands in for the address of a saved page that came without one.
_NOWHERE = "https://saved-page.invalid"
_FILE_NAME = re.compile(r"[./~\\].*|[^/]*\.(x?html?|json|gz)|[^/.:]+(/.*)?", re.I | re.S)
_ITEM_FIELDS = ("sku", "name", "price", "currency", "availability", "url")
_LINKS_SHOWN = 5
_NO_MATCH = "the recipe selects none on this page"


def extract(
    source: Annotated[str, argument("SOURCE", "A URL, a saved .html, .json or .gz file, or -.")],
    url: Annotated[str | None, text_option("URL", "Where a saved page came from.", "--url")] = None,
    workflow: Annotated[
        str | None, text_option("FILE", "Read by this file's recipe, or a stored workflow's.")
    ] = None,
    page: Annotated[str | None, text_option("NAME", "Read as this page of the recipe.")] = None,
    var: Variables = None,
    format: Format = None,
    output: File = None,
) -> None:
    """Print the items of one page, its main product first. Nothing is stored.

    With a recipe, it also says which links a crawl would follow from the page.

    \b
    Examples:
      crawlbeat extract https://shop.example/products/tent
      crawlbeat extract saved.html --url https://shop.example/tents --workflow recipe.yaml
    """
    import asyncio

    from crawlbeat.domain.catalogue.seller import checked_seller
    from crawlbeat.domain.crawling.pages import PageReading
    from crawlbeat.domain.execution.failures import Disallowed, ErrorClass, HostPaused, TaskFailure
    from crawlbeat.extraction.plans import read_page

    out, step = Output(format, output), _crawl_step(workflow)
    is_saved = os.path.exists(source) or bool(_FILE_NAME.fullmatch(source))
    if url and not is_saved:
        raise Invalid("this is for a saved page; leave it out", field="--url")
    seller = checked_seller((url or _NOWHERE) if is_saved else source, None, variables_of(var))
    try:
        response = _saved(source, seller) if is_saved else asyncio.run(_fetch(seller, step))
        reading = read_page(step.crawl if step else None, seller, response, page)
    except (TaskFailure, HostPaused, Disallowed) as failure:
        if not (is_saved and getattr(failure, "kind", None) == ErrorClass.BLOCKED):
            say(f"Error: {failure}")
            raise typer.Exit(1) from None
        reading = PageReading(unread_reason=str(failure))  # the file was read, and holds no product
    name = source if is_saved and not url else seller.name
    rows = [_row(name, product, seller.url) for product in reading.products]
    names = dict.fromkeys(("seller", *_ITEM_FIELDS, *(key for row in rows for key in row)))
    out.rows(rows, ITEM_TABLE, "No products were recognised.", lambda: list(names))
    if not rows:
        warn([f"No item: {reading.unread_reason or _NO_MATCH}."])
    _tell_the_rest(reading)


def _crawl_step(given: str | None) -> Step | None:
    workflow = workflow_or_name(given)
    if workflow is None:
        return None
    if isinstance(workflow, str):
        from crawlbeat.application.workflows.workflows import read_definition

        with database() as db:
            workflow = db.read(read_definition, workflow)
    for step in workflow.steps:
        if step.crawl:
            return step
    raise Invalid("it has no crawl step", field="--workflow")


def _saved(path: str, seller: Seller) -> WebResponse:
    import gzip
    import io
    import zlib

    from crawlbeat.domain.common.web import MAX_BODY_BYTES, WebResponse

    body = read_file(path, MAX_BODY_BYTES)
    if body.startswith(b"\x1f\x8b"):
        try:
            body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_BODY_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise Invalid(f"cannot unpack {path}: {error}") from None
        if len(body) > MAX_BODY_BYTES:
            raise Invalid(f"{path} unpacks to more than {MAX_BODY_BYTES / 1e6:.0f} MB")
    is_json = path.lower().removesuffix(".gz").endswith(".json")
    return WebResponse(seller.url, 200, body, "application/json" if is_json else "text/html")


async def _fetch(seller: Seller, step: Step | None) -> WebResponse:
    from contextlib import AsyncExitStack

    from crawlbeat.adapters.http.client import HttpClient
    from crawlbeat.adapters.http.fetcher import PoliteFetcher
    from crawlbeat.application.crawling.preview import fetch_across_hosts
    from crawlbeat.domain.common.urls import host_of
    from crawlbeat.domain.common.web import WebRequest
    from crawlbeat.domain.execution.failures import TaskFailure
    from crawlbeat.domain.execution.hosts import HostLimits
    from crawlbeat.domain.workflows.templates import redact
    from crawlbeat.extraction.recipe.request_builder import RequestBuilder
    from crawlbeat.settings import load_settings

    settings, secrets = load_settings(), _secrets(step)
    limits = HostLimits(settings.host_rate, settings.host_connections)

    def request_for(url: str) -> WebRequest:
        request = WebRequest(url)
        if step and step.crawl:
            request = RequestBuilder(step.crawl, seller).completed(
                request, secrets, step.crawl.render
            )
        request.allow_host = host_of(seller.url)
        return request

    async with AsyncExitStack() as stack:
        client = HttpClient(settings.allow_networks, settings.proxy_url)
        fetcher = PoliteFetcher(client, settings.chromium)
        stack.push_async_callback(client.close)
        stack.push_async_callback(fetcher.close)
        try:
            return await fetch_across_hosts(
                lambda url: fetcher.fetch(request_for(url), limits), seller.url
            )
        except TaskFailure as failure:
            failure.reason = redact(failure.reason, secrets)
            raise


def _secrets(step: Step | None) -> Mapping[str, str]:
    from crawlbeat.application.accounts.secrets import reveal
    from crawlbeat.domain.workflows.templates import secret_names

    if not (step and (names := secret_names(step))):
        return {}
    with database() as db:
        return db.store.read(reveal, db.vault(), db.admin.id, names)


def _row(seller: str, product: Product, page_url: str) -> dict[str, Any]:
    row: dict[str, Any] = {"seller": seller, **dict.fromkeys(_ITEM_FIELDS), **product.fields}
    url = row["url"] or page_url
    row["url"] = None if url == f"{_NOWHERE}/" else url
    for name, value in row.items():
        if value and name in ("price", "list_price"):
            row[name] = Decimal(value)
        elif value and value.startswith(_NOWHERE):
            row[name] = value.removeprefix(_NOWHERE)
    return row | {"sources": product.sources}


def _tell_the_rest(reading: PageReading) -> None:
    from crawlbeat.domain.common.text import counted

    urls: dict[str, list[str]] = {}
    for follow in reading.follow:
        urls.setdefault(follow.page, []).extend(follow.urls)
    for page, found in urls.items():
        say(f"Would follow {counted(len(found), 'link')} as {page}:")
        for url in found[:_LINKS_SHOWN]:
            say(f"  {url.removeprefix(_NOWHERE)}")
        if len(found) > _LINKS_SHOWN:
            say(f"  and {len(found) - _LINKS_SHOWN:,} more")
    if reading.needs_browser:
        warn(["Scripts fill this page. Use a workflow with render: true."])
    if reading.cut_short:
        warn([reading.cut_short])
