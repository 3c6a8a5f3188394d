"""A recipe's digest is stored with its items, so no version may compute another."""

from dataclasses import field, make_dataclass, replace

from crawlbeat.adapters.files.workflows.document import workflow_from
from crawlbeat.domain.crawling.recipe_digest import recipe_digest
from crawlbeat.domain.workflows.model import Crawl

RECIPE = {
    "headers": {"X-B": "1", "X-A": "2"},
    "body": {"z": 1, "a": [{"y": 2, "b": None}]},
    "pages": {
        "search": {
            "paginate": {"param": "page", "total": "$.total"},
            "follow": [{"json": "$.items[*].id", "url": "/items/{value}", "as": "detail"}],
        },
        "detail": {
            "items": {
                "each": {"json": "$.options[*]"},
                "fields": {"sku": {"json": "$.id"}, "price": {"json": "$.price"}},
            }
        },
    },
}
DIGEST = 3167464245119790997  # as release 0.1.0 computes it


def test_it_is_the_first_releases_whatever_the_caps():
    (step,) = workflow_from({"name": "w", "steps": [{"name": "p", "crawl": RECIPE}]}).steps
    assert recipe_digest(step.crawl) == recipe_digest(replace(step.crawl, max_pages=5)) == DIGEST


def test_a_field_that_is_added_counts_only_where_it_is_set():
    added = [("mode", str, field(default="auto"))]
    later = make_dataclass("Crawl", added, bases=(Crawl,), frozen=True)
    assert recipe_digest(later()) == recipe_digest(Crawl()) != recipe_digest(later(mode="full"))
