import json

import pytest

from crawlbeat.extraction.document import parse_html
from crawlbeat.extraction.reading import read_products


@pytest.fixture
def page():
    def build(
        body="", *blocks, head="<title>Oak Stool | Shop</title>", url="https://shop.example/p/stool"
    ):
        texts = [block if isinstance(block, str) else json.dumps(block) for block in blocks]
        scripts = "".join(f'<script type="application/ld+json">{text}</script>' for text in texts)
        html = f"<!doctype html><html><head>{head}{scripts}</head><body>{body}</body></html>"
        return parse_html(html.encode(), "text/html; charset=utf-8", url)

    return build


@pytest.fixture
def read(page):
    """Reads a page and gives the named fields of each product."""

    def fields_of(names, *parts, **options):
        products = read_products(page(*parts, **options))
        return [tuple(one.fields.get(name) for name in names.split()) for one in products]

    return fields_of
