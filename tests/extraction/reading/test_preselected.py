"""A page that shows one of its variants says which."""

import pytest

from crawlbeat.extraction.reading import read_products

TOP = '<h1>Oak Stool</h1><p class="price">$40</p>'
PAGE = "https://shop.example/p/stool"


def form(*fields, action="/cart"):
    inputs = "".join(f'<input type="hidden" name="{n}" value="{v}">' for n, v in fields)
    return f'<form action="{action}">{inputs}<button>Add to cart</button></form>'


def combination(number):
    details = f"""<div data-product='{{"id_product_attribute":{number}}}'></div>"""
    return form(("id_product", 1)) + details


def configurator(options):
    order = form(("sAdd", "OS-1.2"), action="/checkout/addArticle")
    return f'<p>SKU: OS-1.2</p><div class="product--configurator">{options}</div>{order}'


@pytest.mark.parametrize(
    ("html", "identity"),
    [
        (combination(7), ("7", "id_product_attribute:7", "id_product:1")),
        (combination(0), (None, "id_product:1", None)),
        (configurator("<select></select>"), ("OS-1.2", "sAdd:OS-1.2", PAGE)),
        (configurator(""), (None, "sAdd:OS-1.2", None)),
        (
            form(("product_id", 12), ("product_template_id", 9))
            + '<input type="radio" class="js_variant_change">' * 2,
            ("12", "product_id:12", "product_template_id:9"),
        ),
        (
            form(("product_id", 12)) + "<select><option>Tall (+$5)</option></select>",
            (None, "product_id:12", None),
        ),
    ],
)
def test_the_shown_variant_has_its_own_label_id_and_group(page, html, identity):
    [product] = read_products(page(f"<main>{TOP}{html}</main>"))
    assert (product.fields.get("variant"), product.shop_id, product.fields.get("group")) == identity
