"""The price is that of one unit."""

import pytest

from crawlbeat.extraction.reading import read_products

H1 = "<h1>Oak Stool</h1>"
BUY = "<button>Add to cart</button>"


def table(first, second, head="Quantity"):
    rows = f"<tr><td>{first}<td>$40<tr><td>{second}<td>$30"
    return f"<table><tr><th>{head}<th>Price{rows}</table>"


def block(offers):
    return {"@type": "Product", "name": "Oak Stool", "sku": "OS-1", "offers": offers}


@pytest.mark.parametrize(
    "html",
    [
        table("1 - 9", "10+"),
        table("bis 9", "ab 10", ""),
        table("1", "10"),
        table("5+", "10+"),
        '<p class="price">$40</p><p>Buy 10 for <b class="price">$30</b> each</p>',
    ],
)
def test_a_bulk_price_in_the_markup_gives_way_to_the_first_tier(page, read, html):
    stated = block({"@type": "AggregateOffer", "lowPrice": 30, "priceCurrency": "USD"})
    [product] = read_products(page(H1 + html + BUY, stated))
    assert (product.fields["price"], product.witnesses["json-ld"]["price"]) == ("40", "30")
    assert read("price", H1 + html + BUY) == [("40",)]


def test_sizes_are_no_quantities(read):
    stated = block({"lowPrice": 30, "priceCurrency": "USD"})
    assert read("price", H1 + table("38-40", "42-44", "Size") + BUY, stated) == [("30",)]


def test_an_offer_for_a_larger_order_is_only_another_amount(page):
    offers = [{"price": 30, "eligibleQuantity": {"minValue": 10}}, {"price": 40}]
    [product] = read_products(page(H1, block(offers)))
    assert (product.fields["price"], product.amounts) == ("40", ["30"])
    assert "bulk_price" not in product.fields


def test_the_prices_of_options_are_no_rivals(read):
    rows = "".join(f"<tr><td>${one}<td><input type=radio>" for one in (40, 45))
    assert read("price", f"{H1}<div>$40</div><table>{rows}</table>{BUY}") == [("40",)]
