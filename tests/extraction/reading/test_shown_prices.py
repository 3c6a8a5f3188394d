"""The price to pay, among the amounts that shops put beside it."""

import pytest

H1 = "<h1>Oak Stool</h1>"
BUY = "<button>Add to cart</button>"


@pytest.mark.parametrize(
    ("html", "price", "former"),
    [
        (
            '<p class="price">30 zł</p><p class="price">Najniższa cena z 30 dni: 35 zł</p>',
            "30",
            None,
        ),
        ('<p class="price">$30</p><p class="price">Lowest in 30 days: $25</p>', "30", None),
        ('<p class="price-a">通常価格：￥3,300</p><p class="price-b">￥3,080</p>', "3080", "3300"),
        ('<p class="a">Regular price $40</p><p class="price">$35 for members</p>', "40", None),
        ('<p class="price">$40</p><p class="list-price">($48 inc tax)</p>', "48", None),
        ('<p class="price">$40 inc tax</p><p class="list-price">($48 inc tax)</p>', "40", "48"),
    ],
)
def test_the_price_to_pay_is_told_from_its_neighbours(read, html, price, former):
    assert read("price list_price", H1 + html + BUY) == [(price, former)]


def test_a_third_decimal_in_hidden_markup_is_no_group_of_thousands(read):
    body = (
        '<div itemscope itemtype="https://schema.org/Product"><h1 itemprop="name">Oak Stool</h1>'
        f'<b class="price">14,13 €</b><span itemprop="price" hidden>14.125</span>{BUY}</div>'
    )
    assert read("price", body) == [("14.13",)]
