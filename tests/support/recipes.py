"""Drives a recipe over pages held in memory."""

import json
from pathlib import Path

from crawlbeat.adapters.files.workflows.document import parse_workflow
from crawlbeat.domain.common.web import WebResponse
from crawlbeat.domain.crawling.pages import PageRequest, Seller
from crawlbeat.extraction.plans import plan_for

SHOP = "https://shop.example"
SELLER = Seller("shop", f"{SHOP}/list", {"code": "a b"})


def example(name):
    path = Path(__file__).parents[2] / "examples" / f"{name}.yaml"
    return parse_workflow(path.read_bytes()).steps[0].crawl


def recipe(crawl):
    return parse_workflow(f"name: w\nsteps:\n- name: a\n  crawl: {crawl}").steps[0].crawl


def answer(content, url=SELLER.url):
    if isinstance(content, str):
        return WebResponse(url, 200, content.encode(), "text/html; charset=utf-8")
    return WebResponse(url, 200, json.dumps(content).encode(), "application/json")


def requests_of(follows):
    return [
        PageRequest(
            url, f.page, 0, f.method, f.body, json.loads(json.dumps(f.meta)), f.only_if_changed
        )
        for f in follows
        for url in f.urls
    ]


def read_first(crawl, content):
    plan = plan_for(crawl, SELLER)
    (request,) = requests_of(plan.start())
    return plan.read(request, answer(content, request.url))


def drive(crawl, site):
    """Each request sent, with its reading. `site` answers a WebRequest. Repeats are not removed."""
    plan = plan_for(crawl, SELLER)
    pending, visits = requests_of(plan.start()), []
    for request in pending:
        assert len(visits) < 200
        sent = plan.web_request(request, {"MARKET_TOKEN": "t0ken"})
        reading = plan.read(request, answer(site(sent), request.url))
        visits.append((sent, reading))
        pending += requests_of(reading.follow)
    return visits


def items_of(visits):
    return [product.fields for _, reading in visits for product in reading.products]
