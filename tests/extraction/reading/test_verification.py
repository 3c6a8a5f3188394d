"""Markup against what the page shows."""

import pytest

from crawlbeat.extraction.reading import read_products

H1 = "<h1>Oak Stool</h1>"
BUY = "<button>Add to cart</button>"


def markup(price, stock="InStock", currency="EUR"):
    offer = {"price": price, "priceCurrency": currency, "availability": stock}
    return {"@type": "Product", "name": "Oak Stool", "sku": "OS-1", "offers": offer}


def priced(html):
    return f'<p class="price">{html}</p>'


@pytest.fixture
def stool(page):
    def read(html, *stated):
        [product] = read_products(page(f"<main>{H1}{html}</main>", markup(*stated)))
        return product

    return read


@pytest.mark.parametrize(
    ("stated", "html", "price", "tax"),
    [
        ("100.00", priced("119,00 €"), "119.00", "gross"),
        ("100.00", "<p>119,00 €</p>", "119.00", "gross"),
        ("100.00", priced("€119.00 <small>€100.00 excl. VAT</small>"), "119.00", "gross"),
        ("100.00", priced("€119.00 <small>excl. VAT €100.00</small>"), "119.00", "gross"),
        ("100.00", priced("<small>€100.00 ex VAT</small> €119.00 inc VAT"), "119.00", "gross"),
        ("100.00", priced("€100.00 (€120.00 inc. VAT)"), "120.00", "gross"),
        ("100.00", priced("Excl. Tax: €100.00 Incl. Tax: €108.25"), "108.25", "gross"),
        ("100.00", priced("100,00 € HT") + priced("120,00 € TTC"), "120.00", "gross"),
        ("100.00", priced("€122.50") + "<p>Ex Tax: €100.00</p>", "122.50", "gross"),
        ("119.00", priced("100,00 € zzgl. 19 % MwSt."), "100.00", "net"),
        ("4995", priced("€49.95"), "49.95", None),
        ("1.349", priced("1.349,00 €"), "1349.00", None),
        ("30.00", priced("<del>€30.00</del> <ins>€21.00</ins>"), "21.00", None),
        ("30.00", '<b class="regular-price">€30</b><b class="current-price">€21</b>', "21", None),
        ("30.00", priced("€27.50"), "27.50", None),
        (
            "15.00",
            priced(
                "<del>23,80 €</del> <span>Vorheriger Betrag war: 23,80 €</span> "
                "<ins>17,85 €</ins> <span>Betrag ist: 17,85 €</span>"
            ),
            "17.85",
            "gross",
        ),
    ],
)
def test_a_clear_page_overrules_the_markups_price(stool, stated, html, price, tax):
    product = stool(html + BUY, stated)
    assert (product.fields["price"], product.sources["price"], product.tax) == (price, "text", tax)
    assert product.witnesses["json-ld"]["price"] == stated
    assert product.witnesses["text"]["price"] == price


@pytest.mark.parametrize(
    "html",
    [
        "",
        priced("€4.90"),
        priced("From €80.00"),
        priced("$119.00"),
        priced("€90.00") + priced("€100.00"),
        priced("€90.00") + '<p class="member">€100.00</p>',
        '<p class="price" hidden>€119.00</p>',
        '<div class="related"><b class="price">€119.00</b></div>',
        '<ul><li><a href="/p/lamp">Lamp</a> <b class="price">€119.00</b></li></ul>',
    ],
)
def test_an_unclear_page_leaves_the_markups_price(stool, html):
    product = stool(html + BUY, "100.00")
    assert (product.fields["price"], product.sources["price"]) == ("100.00", "json-ld")


@pytest.mark.parametrize("html", ["€40.00", "<s>€55</s> €40", "€40.00 <small>Save €15</small>"])
def test_a_page_that_agrees_is_a_second_witness(stool, html):
    product = stool(priced(html) + BUY, "40.00")
    assert product.sources["price"] == "json-ld"
    assert product.witnesses["json-ld"] == {
        "price": "40.00", "currency": "EUR", "availability": "in_stock",
    }  # fmt: skip
    assert float(product.witnesses["text"]["price"]) == 40


def test_a_page_that_plainly_agrees_is_not_read_in_full(stool, monkeypatch):
    monkeypatch.delattr("crawlbeat.extraction.visible.product.PageContext")
    assert stool(priced("€40.00 incl. VAT") + BUY, "40.00").tax == "gross"


def test_the_shown_currency_counts(stool):
    for html, price in (("£34.00", "34.00"), ("£40.00", "40.00")):
        fields = stool(priced(html) + BUY, "40.00").fields
        assert (fields["price"], fields["currency"]) == (price, "GBP")


def test_other_amounts_leave_out_the_price_and_the_former_one(stool):
    html = priced("<s>€150</s> €119") + "<p>Ex Tax: €100</p><p>Save €31</p><p>Tall (+€5)</p>"
    assert stool(html + BUY, "100").amounts == ["100", "31", "5"]


@pytest.mark.parametrize(
    ("stated", "html", "state"),
    [
        ("InStock", '<p class="stock">Out of stock</p>', "out_of_stock"),
        ("InStock", "<button disabled>Sold out</button>", "out_of_stock"),
        ("InStock", f'<p class="stock">Out of stock</p>{BUY}', "in_stock"),
        ("InStock", '<span class="badge">Sold out</span>', "in_stock"),
        ("InStock", '<p class="stock" style="display:none">Sold out</p>', "in_stock"),
        (
            "InStock",
            '<p class="stock">Sold out</p><select></select><button disabled>Add to bag</button>',
            "in_stock",
        ),
        ("OutOfStock", f'<p class="stock">In stock</p>{BUY}', "in_stock"),
        ("OutOfStock", BUY, "out_of_stock"),
    ],
)
def test_stock_is_overruled_only_where_notice_and_button_agree(stool, stated, html, state):
    assert stool(priced("€40") + html, "40", stated).fields["availability"] == state


@pytest.mark.parametrize(
    ("stated", "html", "prices"),
    [
        (("100", "100"), "€119", ["119", "119"]),
        (("4995", "5995"), "€49.95", ["49.95", "59.95"]),
        (("100", "100"), "<s>€100</s> €70", ["100", "100"]),
        (("100", "200"), "€119", ["100", "200"]),
    ],
)
def test_variants_are_overruled_only_by_what_holds_for_all(read, stated, html, prices):
    offers = [
        {"sku": f"S{n}", "price": one, "priceCurrency": "EUR"} for n, one in enumerate(stated)
    ]
    block = {"@type": "Product", "name": "Oak Stool", "offers": offers}
    assert read("price", H1 + priced(html) + BUY, block) == [(price,) for price in prices]
