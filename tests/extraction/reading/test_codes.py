"""A product's code, and the shop's own id of it."""

import pytest

from crawlbeat.extraction.reading import read_products

TOP = '<h1>Oak Stool</h1><p class="price">$40</p>'
BUY = "<button>Add to cart</button>"


@pytest.mark.parametrize(
    ("html", "sku"),
    [
        ("<table><tr><td>Product Code<td><tr><td>Condition<td>New</table>", None),
        ("<table><tr><th>Model<td><tr><td>Colour<td>Red</table>", None),
        ("<dl><dt>Model<dd><dt>Colour<dd>Red</dl>", None),
        ("<table><tr><td><b>Product Code</b><td>Rope</table>", "Rope"),
    ],
)
def test_a_labels_value_is_in_its_own_row(read, html, sku):
    assert read("sku", TOP + BUY + html) == [(sku,)]


@pytest.mark.parametrize(
    ("stated", "html", "sku"),
    [
        (8, "<p>Model: OS-1</p>", "OS-1"),
        (8, "<p>Reference: OS-1</p>", "OS-1"),
        (8, "", "8"),
        (9, "<p>Model: OS-1</p>", "9"),
    ],
)
def test_a_labelled_code_wins_over_the_shops_id_in_the_markup(read, stated, html, sku):
    offer = {"price": 40, "priceCurrency": "USD", "availability": "InStock"}
    block = {"@type": "Product", "name": "Oak Stool", "sku": stated, "offers": offer}
    form = f'<form><input type="hidden" name="products_id" value="8">{BUY}</form>'
    assert read("sku", f"<main>{TOP}{html}{form}</main>", block) == [(sku,)]


@pytest.mark.parametrize(
    ("name", "value", "shop_id"),
    [("data[12][product_id]", "12", "product_id:12"), ("sAdd", "A1.2", "sAdd:A1.2")],
)
def test_the_order_form_gives_the_id(page, name, value, shop_id):
    field = f'<input type="hidden" name="{name}" value="{value}">'
    document = page(f'<main>{TOP}<form action="/checkout/addArticle">{field}{BUY}</form></main>')
    assert [one.shop_id for one in read_products(document)] == [shop_id]
