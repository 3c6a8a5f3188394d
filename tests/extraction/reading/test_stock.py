"""Stock as shops word it."""

import pytest

from crawlbeat.extraction.reading import read_products

TOP = '<h1>Oak Stool</h1><p class="price">€40</p>'
BUY = "<button>Add to cart</button>"
GONE = '<div class="alert">Der Hocker steht zur Zeit leider nicht zur Verfügung!</div>'


@pytest.mark.parametrize(
    ("stated", "html", "witnessed", "state"),
    [
        ("LimitedAvailability", GONE, "in_stock", "out_of_stock"),
        ("LimitedAvailability", GONE + BUY, "in_stock", "in_stock"),
        ("InStock", "<p>This product is currently no longer available</p>", None, "out_of_stock"),
        ("InStock", "<button>Notify me when available</button>", None, "out_of_stock"),
        ("InStock", f"<button>Notify me when available</button>{BUY}", None, "in_stock"),
        ("InStock", "<select></select><button>Email me if in stock</button>", None, "in_stock"),
        ("InStock", f'<p class="stock">Available on backorder</p>{BUY}', None, "preorder"),
        ("InStock", f'<p class="stock">5 in stock (can be backordered)</p>{BUY}', None, "in_stock"),
        ("OutOfStock", f'<p class="stock">Backorder item</p>{BUY}', "out_of_stock", "preorder"),
        ("OutOfStock", '<p class="stock">Backorder item</p>', "out_of_stock", "out_of_stock"),
        (
            "OutOfStock",
            f'<p class="alert">Available from: <b>April 8, 2031</b></p>{BUY}',
            "out_of_stock",
            "preorder",
        ),
        ("BackOrder", f'<p class="stock">In stock</p>{BUY}', "preorder", "preorder"),
        ("BackOrder", '<p class="stock">Sold out</p>', "preorder", "out_of_stock"),
    ],
)
def test_a_clear_page_wins_and_the_markup_stays_a_witness(page, stated, html, witnessed, state):
    offer = {"price": "40", "priceCurrency": "EUR", "availability": stated}
    block = {"@type": "Product", "name": "Oak Stool", "sku": "OS-1", "offers": offer}
    [product] = read_products(page(f"<main>{TOP}{html}</main>", block))
    assert product.fields["availability"] == state
    assert product.witnesses["json-ld"]["availability"] == (witnessed or "in_stock")


@pytest.mark.parametrize(
    ("html", "state"),
    [
        ("<div>Out of stock</div>", "out_of_stock"),
        ("<p>This item is not on stock and has to be re-ordered.</p>", "out_of_stock"),
        ("<button disabled>品切れ中です</button>", "out_of_stock"),
        ("<button>To cart</button>", "in_stock"),
        (f"<p>Available from other sellers</p>{BUY}", "in_stock"),
    ],
)
def test_a_page_without_markup_or_classes_is_still_read(read, html, state):
    assert read("price availability", f"<h1>Oak Stool</h1><div>$40</div>{html}") == [("40", state)]
