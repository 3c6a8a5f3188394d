import json
from decimal import Decimal
from pathlib import Path

import pytest

from crawlbeat.extraction.document import parse_html
from crawlbeat.extraction.reading import challenge, needs_browser, read_products

PAGES = Path(__file__).parents[2] / "cases" / "pages"
CASES = json.loads((PAGES / "expected.json").read_text(encoding="utf-8"))


def comparable(fields):
    item = {name: fields.get(name) for name in ("sku", "name", "currency", "availability")}
    return item | {"price": fields.get("price") and Decimal(fields["price"])}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_page(case):
    body = (PAGES / case["file"]).read_bytes()
    document = parse_html(body, case["content_type"], "https://shop.example/p/1")
    products = read_products(document)

    assert [comparable(one.fields) for one in products] == [
        comparable(one) for one in case["items"]
    ]
    assert all(one.sources.keys() == one.fields.keys() for one in products)
    assert all(one.listed == (case["file"] == "itemlist-category.html") for one in products)
    if not products:
        assert bool(challenge(document)) == (case["file"] == "captcha.html")
        assert not needs_browser(document)
