"""Pages that give no item, and why."""

import pytest

from crawlbeat.extraction.reading import read_products, why_nothing, why_unread

STOOL = '<h1>Oak Stool</h1><p class="price">$40</p><button>Add to cart</button>'
CLAIM = '<meta property="og:type" content="product">'
CARD = '<li><a href="/p/1">Tall stool</a> <b class="price">$5</b></li>'


@pytest.mark.parametrize(
    "path",
    [
        "stool_15/reviews/add/",
        "stool_15/reviews/",
        "index.php?main_page=product_reviews&products_id=1",
        "index.php?main_page=ask_a_question&pID=1",
        "product_reviews_info.php?products_id=1",
        "review/product/list/id/5/",
        "productreviews/5",
        "sendfriend/product/send/id/5/",
    ],
)
def test_reviews_and_forms_about_a_product_are_not_its_page(page, path):
    document = page(STOOL, head=CLAIM, url=f"https://shop.example/{path}")
    assert (read_products(document), why_unread(document)) == ([], None)
    assert "reviews" in why_nothing(document)


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("a-year-in-review", "A Year in Review"),
        ("reviews/stool", "Stool"),
        ("questions", "Questions"),
    ],
)
def test_a_product_may_be_named_like_such_a_page(read, path, name):
    body = STOOL.replace("Oak Stool", name)
    assert read("name", body, head="", url=f"https://shop.example/{path}") == [(name,)]


@pytest.mark.parametrize(
    ("body", "head", "reason"),
    [
        ("<h1>Oak Stool</h1><p>A fine stool.</p>", CLAIM, "no price"),
        ("<p>A fine stool.</p>", CLAIM, "no heading"),
        ('<div id="root"></div><script src="a.js"></script>', CLAIM, "needs a browser"),
        (
            "<h1>Oak Stool</h1>",
            '<script type="application/ld+json">{"@type": "Product", oops</script>',
            "broken product markup",
        ),
        (
            '<main><h1>Oak Stool</h1><form><input type="hidden" name="product_id" value="3">'
            "<button>Add to cart</button></form></main>",
            "",
            "order form",
        ),
    ],
)
def test_a_product_page_that_gives_nothing_says_why(page, body, head, reason):
    document = page(body, head=head)
    assert read_products(document) == []
    assert reason in why_unread(document)
    assert reason in why_nothing(document)


@pytest.mark.parametrize(
    ("body", "head", "reason"),
    [
        ("<h1>Page not found</h1>", CLAIM, "not-found"),
        (f"<h1>Stools</h1><ul>{CARD * 3}</ul>", "", "category"),
        (f"<h1>Stools</h1><ul>{CARD * 3}</ul>", CLAIM, "category"),
        ("<h1>Our story</h1><p>We began in a shed.</p>", "", "no price"),
        ('<h1>Delivery</h1><p class="price">$4.90</p>', "", "no order button"),
        ("<p>Hello</p>", "", "no heading"),
        ('<div id="root"></div><script src="a.js"></script>', "", "needs a browser"),
    ],
)
def test_other_pages_are_not_unread_but_have_a_reason(page, body, head, reason):
    document = page(body, head=head)
    assert (read_products(document), why_unread(document)) == ([], None)
    assert reason in why_nothing(document)
