import json
import random

import pytest

from crawlbeat.extraction.reading import read_products

H1 = "<h1>Oak Stool</h1>"
BUY = "<button>Add to cart</button>"
MENU = '<header><a href="/">Shop</a><a href="/cart">Cart $12.00</a>Free over $50</header>'


def card(number):
    return (
        f'<div class="tile"><a href="/p/{number}"><img src="x"></a><a href="/p/{number}">Thing</a>'
        f'<span class="price">${number}.00</span><p>SKU: T-{number}00</p><p>Sold out</p>{BUY}</div>'
    )


@pytest.mark.parametrize(
    ("html", "price", "former"),
    [
        ('<p class="price">$40.00</p>', "40.00", None),
        ("<p>$40.00</p>", "40.00", None),
        ("<p><del>$55.00</del> <ins>$40.00</ins></p>", "40.00", "55.00"),
        ('<p class="old-price">$55</p><p class="price">$40</p>', "40", "55"),
        ("<p>Was $55 Now $40</p>", "40", "55"),
        ('<p class="regular-price">$55</p><p class="sale-price">$40</p>', "40", "55"),
        ('<p class="productBasePrice">$40</p><label>Red *$5.00</label>', "40", None),
        ('<p class="base-price">$8 je 100 g</p><p class="price">$40</p>', "40", None),
        ('<p class="price with-list-price">$40</p><p class="list-price">$55</p>', "40", "55"),
        (
            '<p><b class="normalprice">$55</b> <b class="special-price">$45</b><br>'
            '<b class="sale-price">Sale: $40</b></p>',
            "40",
            "55",
        ),
        ('<p class="price">$55 <s>$40</s> <img alt="Free"></p>', None, None),
        ("<table><tr><th>Price (incl. tax)<td>$40<tr><th>Tax<td>$7</table>", "40", None),
        ('<p class="price">€40 incl. VAT €8 / kg</p>', "40", None),
        ('<p class="price">17,99 £GB</p>', "17.99", None),
        ('<p class="price">$40<sup>99</sup></p>', "40.99", None),
        ('<p class="price"><b>$</b><b>40</b><b>.</b><b>99</b></p>', "40.99", None),
        ('<p class="price">Save $15</p><p class="price">$40</p>', "40", None),
        ('<p class="price">$40</p><p>or 4 payments of $10</p><p>+ $5 shipping</p>', "40", None),
        ('<p class="price">2,50 € / kg</p><p class="price">1 299,00 €</p>', "1299.00", None),
        ("<table><tr><td>List Price:<td>$55<tr><td>Price:<td>$40</table>", "40", "55"),
        ('<p class="price" hidden>$1</p><p class="price">₹1,29,999</p>', "129999", None),
        ('<p class="price">$40 – $60</p>', "40", None),
        ("<p>$40</p><p>$60</p>", None, None),
        ("<p><s>$55</s></p>", None, None),
        ("<p>Gift wrap $3.50</p>", None, None),
        ("<p>statt 4.50 CHF 2.25</p>", "2.25", None),
        ('<p class="price">$40<b class="price-end">99</b></p>', "40.99", None),
        ("<label>No cushion (-$5.00)</label>", None, None),
        ('<p class="price">Ex Tax: $33</p><p class="price">$40</p>', "40", None),
        ("<p>Orders of $75 and up travel at no charge to you</p>", None, None),
    ],
)
def test_the_price_to_pay(read, html, price, former):
    body = f"{MENU}<main>{H1}<p>SKU: OS-1</p>{html}{BUY}</main>"
    assert read("sku price list_price", body) == [("OS-1", price, former)]


@pytest.mark.parametrize(
    ("html", "sku"),
    [
        ("<p>Item #: <b>88213</b></p>", "88213"),
        ("<dl><dt>Artikelnummer</dt><dd>A-77.1</dd></dl>", "A-77.1"),
        ('<span class="sku">OS100</span>', "OS100"),
        ("<p>Manufacturer part number: M-1X</p><p>SKU: OS-1</p>", "OS-1"),
        ("<p>SKU: AB 1234</p>", "AB 1234"),
        ("<p>Product code - 7731</p>", "7731"),
        ("<p>SKU: oak-stool</p>", "oak-stool"),
        ("<p>SKU: N/A</p>", None),
        ("<p>Use code SAVE10 today</p>", None),
        ("<ul><li>Model: X100</li></ul>", "X100"),
        ("<p>Model: X100</p><p>SKU: OS-1</p>", "OS-1"),
        ("<p>Modèle : Rope</p>", "Rope"),
        ("<ul><li>Product Code: Product 1</li></ul>", "Product 1"),
        ("<table><tr><th>Modell</th><td>Gift 010</td></tr></table>", "Gift 010"),
        ("<table><tr><th>UPC</th><td>a897fe39</td></tr></table>", "a897fe39"),
        ("<p>Model: she wears size S</p>", None),
        ("<label>Model</label><div>Memory</div>", None),
        ("<p>SKU: n.v.</p>", None),
    ],
)
def test_the_sku(read, html, sku):
    assert read("sku", f"{H1}<p>$40</p>{html}{BUY}") == [(sku,)]


def test_labelled_gtin_and_mpn(read):
    table = "<table><tr><th>EAN</th><td>4006381333931</td><tr><th>MPN</th><td>M-1X</td></table>"
    assert read("sku gtin mpn", f"{H1}<p>$40</p>{BUY}{table}") == [(None, "4006381333931", "M-1X")]


def test_an_amount_in_the_name_is_not_the_price(read):
    assert read("price", f'<h1>Voucher, price $100</h1><p class="price">$90</p>{BUY}') == [("90",)]


def test_a_model_in_brackets_under_the_name(read):
    assert read("sku", f"<h1>Oak Stool<br><small>[OS1]</small></h1><p>$4</p>{BUY}") == [("OS1",)]


def test_a_product_without_a_price_is_still_an_item(read):
    body = f"{H1}<ul><li>Model: OS1</li><li>9 Units in Stock</li></ul><p>Call for price</p>"
    assert read("sku price", body) == [("OS1", None)]


def test_an_id_in_the_address_counts_once_the_order_form_confirms_it(read):
    body, url = f"{H1}<p>$40</p>{BUY}", "https://shop.example/stool-p55012.html"
    assert read("sku", body, url=url) == [(None,)]
    field = '<input type="hidden" name="product_id" value="55012">'
    assert read("sku", body + field, url=url) == [("55012",)]


@pytest.mark.parametrize(
    ("html", "state"),
    [
        (BUY, "in_stock"),
        ("<button disabled>Add to cart</button>", None),
        ("<button disabled>Sold out</button>", "out_of_stock"),
        ("<p>Out of stock</p>", "out_of_stock"),
        ("<p>0 Units in Stock</p>", "out_of_stock"),
        (f'<p class="stock">Nicht auf Lager</p>{BUY}', "out_of_stock"),
        (f'<span class="badge out-of-stock">Sold out</span>{BUY}', "in_stock"),
        ("<button>Pre-order</button>", "preorder"),
        ("<p>Available in 3 colours</p>", None),
        ("<select><option>Tall - sold out</option></select>", None),
    ],
)
def test_the_stock(read, html, state):
    assert read("availability", f"{H1}<p>SKU: OS-1</p><p>Price: $40</p>{html}") == [(state,)]


def test_a_dollar_is_the_shops_own(read):
    body = f"{H1}<p>$40</p>{BUY}"
    assert read("currency", body) == [("USD",)]
    assert read("currency", body, url="https://shop.com.au/stool") == [("AUD",)]
    assert read("currency", body + '<script>shop = {"currency":"CAD"}</script>') == [("CAD",)]


@pytest.mark.parametrize("own", [f'<p class="price">$40</p>{BUY}', f"<p>SKU: OS-1</p>{BUY}"])
def test_teasers_and_banners_never_change_the_reading(page, own):
    rng = random.Random(3)
    expected = read_products(page(f"<main>{H1}{own}</main>"))
    assert len(expected) == 1
    for _ in range(60):
        cards = ["".join(map(card, rng.sample(range(1, 99), rng.randrange(4)))) for _ in "abc"]
        banner = f'<div class="ad"><b class="price">${rng.randrange(1, 99)}</b></div>'
        body = f"{MENU}{cards[0]}<main>{banner}{H1}{cards[1]}{own}</main><div>{cards[2]}</div>"
        assert read_products(page(body)) == expected


@pytest.mark.parametrize(
    "body",
    [
        "<h1>Stools</h1>" + "".join(map(card, range(1, 9))),
        "<h1>Stools</h1>" + card(1),
        f'<h1>Stools</h1><div class="item"><a href="/p/1">Tall</a><b>$5</b>{BUY}</div>',
        '<h1>Best stools</h1><p>$5</p><a class="btn" href="https://other.example/">Buy now</a>',
        "<h1>Stools</h1>" + "".join(f'<div><b class="price">${n}</b>{BUY}</div>' for n in (5, 6)),
        "<h1>Stools</h1>" + f'<div><h3>Tall</h3><p class="price">$5</p>{BUY}</div>' * 3,
        '<h1>Stools</h1><ul><li><a href="/p/1">Tall</a> <b class="price">$5</b> In stock</ul>',
        '<article><h1>Our stools</h1><p>They cost $40.</p><p class="price">$40</p></article>',
        f'<h1>Page not found</h1><p class="price">$40</p>{BUY}',
        "<h1>Delivery</h1><table><tr><td>Price:<td>$4.90</table>",
        "<h1>Thank you</h1><p>Reference: 88213</p><p>$40</p>",
    ],
)
def test_pages_that_sell_no_one_product(read, body):
    assert read("name", MENU + body, head="") == []


def test_a_price_in_a_product_box_is_enough(read):
    assert read("price", f'<div class="product">{H1}<b class="price">$40</b></div>') == [("40",)]


def test_a_home_page_is_no_product(read):
    assert read("name", f"{H1}<p>$40</p>{BUY}", url="https://shop.example/") == []


def state(value):
    return f'<script id="__NEXT_DATA__" type="application/json">{json.dumps(value)}</script>'


def test_the_state_of_an_empty_shell(page):
    stool = {
        "name": "Oak Stool",
        "sku": "OS-1",
        "inStock": False,
        "price": {"value": 40.5, "currency": "GBP"},
    }
    others = [{"name": "Oak Stool", "sku": "X", "price": 1.5}]
    [found] = read_products(page(state({"props": {"related": others, "product": stool}}), head=""))
    assert [found.fields[name] for name in ("sku", "price", "currency", "availability")] == [
        "OS-1", "40.5", "GBP", "out_of_stock",
    ]  # fmt: skip
    assert found.sources["price"] == "state"


def test_a_whole_number_in_the_state_may_count_cents(read):
    item = {"title": "Oak Stool", "sku": "OS-1", "price": 4000}
    script = f"<script>window.state = {json.dumps({'item': item})};</script>"
    assert read("sku price", f"{H1}<p>$40.00</p>{script}") == [("OS-1", "40.00")]
    assert read("sku price", f"{H1}{BUY}{script}") == [("OS-1", None)]


def test_a_shopify_themes_variants(read):
    variants = [
        {"id": 1, "title": "Low", "sku": "L", "price": 4000, "available": True},
        {"id": 2, "title": "High", "sku": "", "price": 4550, "available": False},
    ]
    body = H1 + state({"title": "Oak Stool", "handle": "stool", "variants": variants})
    assert read("sku variant name price availability", body) == [
        ("L", "1", "Oak Stool - Low", "40.00", "in_stock"),
        (None, "2", "Oak Stool - High", "45.50", "out_of_stock"),
    ]


def test_a_shown_sale_price_overrules_opengraph(read):
    body = f'{H1}<p><del>$55</del> <b class="special-price">$40</b></p>'
    assert read("price", body, head='<meta property="og:price:amount" content="55">') == [("40",)]


def test_a_sold_out_product_is_an_item_without_its_price(read):
    body = '<div class="product"><h1>Oak Stool</h1><p class="stock">Out of stock</p></div>'
    assert read("availability price", body) == [("out_of_stock", None)]
