"""A product that a script moves from a template into the page."""

import pytest

HEAD = '<title>Oak Stool</title><meta property="og:type" content="og:product">'


@pytest.mark.parametrize(("name", "found"), [("Oak Stool", [("40",)]), ("{{ name }}", [])])
def test_a_template_is_read_once_the_server_has_filled_it(read, name, found):
    template = f'<div><h1>{name}</h1><p class="price line-through">$50</p><p>$40</p></div>'
    body = f'<v-product></v-product><script type="text/x-template">{template}</script>'
    assert read("price", body, head=HEAD) == found
