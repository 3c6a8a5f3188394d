"""The platform's ids, and the variants that it embeds."""

import html
import json

import pytest

from crawlbeat.domain.execution.failures import TaskFailure
from crawlbeat.extraction.document import HtmlDocument
from crawlbeat.extraction.reading import read_products, why_unread

URL = "https://shop.example/p/stool"
TOP = '<h1>Oak Stool</h1><p class="price">€59.50</p>'
BUY = "<button>Add to cart</button>"


def form(name, value, action="/cart", more=""):
    field = f'<input type="hidden" name="{name}" value="{value}">'
    return f'<form action="{action}">{field}{more}{BUY}</form>'


def teaser(number):
    link = f'<a href="/p/{number}"><img src="x"></a><a href="/p/{number}">Lamp</a>'
    return f"<div>{link}{form('product_id', number)}</div>"


def summary(products, *names):
    return [(one.shop_id, *map(one.fields.get, names)) for one in products]


@pytest.mark.parametrize(
    ("body", "shop_id"),
    [
        (form("product_id", 28), "product_id:28"),
        (teaser(5) + form("id_product", 28) + teaser(6), "id_product:28"),
        (form("product", 28, "/checkout/cart/add/"), "product:28"),
        (form("lineItems[a1][id]", "a1", "/checkout/line-item/add"), "lineItems:a1"),
        (f'<form action="/basket/add/15/">{BUY}</form>', "cart:15"),
        (form("product", 28, "https://cart.example/search"), None),
        (form("variant_id", 28, more="<select></select>"), None),
        (form("product_id", 28) + form("product_id", 29), None),
        ("<p>Sold out</p>" + teaser(5), None),
        (f'<p>Sold out</p><div class="upsells">{form("product_id", 5)}</div>', None),
    ],
)
def test_the_id_in_the_order_form(page, body, shop_id):
    assert summary(read_products(page(f"<main>{TOP}{body}</main>"))) == [(shop_id,)]


def test_an_order_form_round_the_heading_proves_a_product_without_a_price(page):
    body = '<form action="/?products_id=7&action=add_product"><h1>Oak Stool</h1></form>'
    assert summary(read_products(page(body)), "price") == [("products_id:7", None)]


def woo(body, sku="stool", kind="simple"):
    offer = {"lowPrice": "50.00", "priceCurrency": "EUR", "availability": "InStock"}
    block = json.dumps({"@type": "Product", "name": "Oak Stool", "sku": sku, "offers": offer})
    return HtmlDocument(
        URL,
        f'<script type="application/ld+json">{block}</script>'
        '<body class="single-product postid-40">'
        f'<div id="product-40" class="product-type-{kind}">{TOP}{body}</div>',
    )


def variations_form(entries, parent=40):
    data = html.escape(json.dumps(entries))
    options = '<select name="attribute_pa_color"><option value="red">Red</option></select>'
    return (
        f'<form data-product_id="{parent}" data-product_variations="{data}">{options}{BUY}</form>'
    )


def variation(number, price, color, **more):
    attributes = {"attribute_pa_color": color, "attribute_legs": "3", "attribute_any": ""}
    entry = {"variation_id": number, "attributes": attributes, "sku": "stool", "is_in_stock": True}
    return entry | {"display_price": price, "display_regular_price": 70} | more


def test_woocommerce_variations_replace_their_parent():
    entries = [variation(41, 59.5, "red"), variation(42, 70, "ash", is_in_stock=False)]
    other = variations_form([variation(9, 1, "red")], parent=8)
    products = read_products(woo(other + variations_form(entries)))
    assert summary(products, "variant", "name", "price", "list_price", "availability") == [
        ("woocommerce:41", "41", "Oak Stool - Red, 3", "59.5", "70", "in_stock"),
        ("woocommerce:42", "42", "Oak Stool - ash, 3", "70", None, "out_of_stock"),
    ]
    shared = {row[1:] for row in summary(products, "sku", "group", "group_sku", "currency")}
    assert shared == {("stool", "woocommerce:40", "stool", "EUR")}
    assert products[0].fields["url"] == f"{URL}?attribute_pa_color=red&attribute_legs=3"
    assert products[0].amounts == ["50.00"]


@pytest.mark.parametrize("entries", [False, [], {"a": 1}, [None, 3, {"variation_id": []}]])
def test_without_usable_variations_the_parent_is_the_item(entries):
    products = read_products(woo(variations_form(entries)))
    assert summary(products, "price", "group") == [("woocommerce:40", "59.50", None)]


def test_too_many_variations_fail_the_page():
    with pytest.raises(TaskFailure, match="too large"):
        read_products(woo(variations_form([{"variation_id": 1}] * 6000)))


def test_a_post_id_is_no_sku_unless_the_page_calls_it_one():
    assert summary(read_products(woo(BUY, sku=40)), "sku") == [("woocommerce:40", None)]
    assert read_products(woo(f"{BUY}<p>SKU: 40</p>", sku=40))[0].fields["sku"] == "40"


def test_a_grouped_product_is_no_item_and_no_loss():
    document = woo(BUY, kind="grouped")
    assert (read_products(document), why_unread(document)) == ([], None)


def magento_options(*options):
    return {"productId": "28", "attributes": {"9": {"options": list(options)}}}


def test_magento_2_variants(page):
    config = magento_options(
        {"id": "1", "label": "Low", "products": ["26"]},
        {"id": "2", "label": "High", "products": []},
    ) | {
        "index": {"26": {"9": "1"}, "27": {"9": "2"}},
        "sku": {"26": "OS-L"},
        "optionPrices": {
            "26": {"finalPrice": {"amount": 59.500001}, "oldPrice": {"amount": 70}},
            "27": {"finalPrice": {"amount": 65}, "oldPrice": {"amount": 65}},
        },
    }
    script = f'<script type="text/x-magento-init">{json.dumps({"spConfig": config})}</script>'
    products = read_products(page(f"<main>{TOP}{form('product', 28)}</main>{script}"))
    assert summary(products, "sku", "name", "price", "list_price", "availability", "group") == [
        ("product:26", "OS-L", "Oak Stool - Low", "59.50", "70.00", "in_stock", "product:28"),
        ("product:27", None, "Oak Stool - High", "65.00", None, "out_of_stock", "product:28"),
    ]


def test_magento_1_variants_add_their_surcharges_and_the_shown_tax(page):
    config = magento_options(
        {"label": "Low", "price": "0", "products": ["26"]},
        {"label": "High", "price": "10", "products": ["27"]},
    ) | {"basePrice": "50"}
    script = f"<script>var spConfig = new Product.Config({json.dumps(config)});</script>"
    products = read_products(page(f"<main>{TOP}{form('product', 28)}</main>{script}"))
    assert summary(products, "price") == [("product:26", "59.50"), ("product:27", "71.40")]


def test_a_shopify_page_that_marks_up_only_the_chosen_variant(page):
    url = "https://shop.example/products/stool"
    variants = [
        {"id": 10000001, "title": "Low", "sku": "OS", "price": 5950, "available": True},
        {"id": 10000002, "title": "High", "sku": "OS", "price": 6500, "available": False},
    ]
    record = json.dumps({"title": "Oak Stool", "handle": "stool", "variants": variants})
    scripts = (
        '<script>Shopify.shop = "s"; var meta = {"product":{"id":77}};</script>'
        f'<script type="application/json">{record}</script>'
    )
    offer = {"price": "59.50", "priceCurrency": "EUR", "availability": "InStock"}
    block = {"@type": "Product", "name": "Oak Stool", "sku": "OS"}
    block["offers"] = offer | {"url": f"{url}?variant=10000001"}
    products = read_products(page(TOP + BUY + scripts, block, url=url))
    assert summary(products, "sku", "price", "currency", "group") == [
        ("shopify:10000001", "OS", "59.50", "EUR", "shopify:77"),
        ("shopify:10000002", "OS", "65.00", "EUR", "shopify:77"),
    ]


def test_variants_in_markup_have_a_label_and_a_group(read):
    members = [{"sku": f"OS-{size}", "size": size, "offers": {"price": 5}} for size in "SL"]
    block = {"@type": "ProductGroup", "name": "Oak Stool", "hasVariant": members}
    names = "sku variant group group_sku"
    assert read(names, "", block | {"sku": "OS"}) == [
        ("OS-S", "S", "OS", "OS"),
        ("OS-L", "L", "OS", "OS"),
    ]
    assert read("group group_sku", "", block) == [(URL, None)] * 2
    assert read("group", TOP + form("product_id", 3), block) == [("product_id:3",)] * 2
