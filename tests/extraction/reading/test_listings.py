"""A category is never one product."""

import pytest

from crawlbeat.extraction.reading import read_products, why_unread

BUY = "<button>Add to cart</button>"
OFFER = 'itemprop="offers" itemscope itemtype="https://schema.org/Offer"'
ENTRIES = [
    "<p>No products found.</p>",
    '<ul><li><a href="/p/a"><img src="a.jpg">Oak Stool</a><b class="price">$40</b></li></ul>',
    f'<table><tr><td><a href="/p/a">Oak Stool</a></td><td class="price">$40</td><td>{BUY}</table>',
    f'<div><p class="field-title"><a href="/p/a">Oak Stool</a></p><b>$4</b>{BUY}</div>',
    '<div itemscope itemtype="https://schema.org/Product"><a itemprop="name" href="/p/a">Oak Stool'
    f'</a><p {OFFER}><meta itemprop="price" content="4"><link itemprop="availability" '
    'href="InStock"></p></div>',
]
CONTROLS = [
    "",
    f'<a href="?price=10-20"><b class="price">$10.00</b> and above</a><div>{BUY}</div>',
    f'<div class="filters"><div><div><p><b class="price">$10</b></p></div></div></div>{BUY}',
    '<p class="price">Up to $90</p><input name="min_price"><p class="stock">In stock</p>',
    f'<select name="sort"><option>Price</option></select><p class="price">From $9</p>{BUY}',
]


@pytest.mark.parametrize("controls", CONTROLS)
@pytest.mark.parametrize("entry", ENTRIES)
def test_a_category_named_like_its_only_product_is_no_item(page, controls, entry):
    document = page(f"<main><h1>Oak Stool</h1><div>{controls}{entry}</div></main>")
    assert [one for one in read_products(document) if not one.listed] == []


def test_a_category_that_marks_up_its_only_product_lists_it(page):
    block = {"@type": "Product", "name": "Oak Stool", "url": "/p/a", "offers": {"price": 40}}
    [product] = read_products(page(f"<h1>Oak Stool</h1>{CONTROLS[1]}{ENTRIES[1]}", block))
    assert product.home_url == "https://shop.example/p/a"


def test_a_listing_that_calls_itself_a_product_is_not_unread(page):
    head = '<title>Acme</title><meta property="og:type" content="product">'
    document = page(f"<h1>Acme</h1>{CONTROLS[4]}", head=head)
    assert (read_products(document), why_unread(document)) == ([], None)


@pytest.mark.parametrize("controls", CONTROLS)
def test_a_filter_in_the_margin_of_a_products_page_is_ignored(read, controls):
    body = f'<div>{controls}</div><div><h1>Oak Stool</h1><p class="price">$40</p>{BUY}</div>'
    assert read("price", body) == [("40",)]


def test_a_tab_that_links_the_brand_is_no_teaser(read):
    tab = '<div class="tab-pane"><div>{}<a href="/acme"><img src="a.png"></a></div></div>'
    tabs = tab.format("<p>Model: OS-1</p>") + tab.format("<p>Care</p>")
    assert read("sku", f'<h1>Oak Stool</h1><p class="price">$40</p>{BUY}{tabs}') == [("OS-1",)]


def test_a_pack_is_a_product_although_it_shows_its_parts(read):
    part = '<div><a href="/p/{0}"><img src="a.jpg"></a><a href="/p/{0}">Part {0}</a> $9</div>'
    order = f'<form>{part.format(1)}{part.format(2)}<input name="qty">{BUY}</form>'
    assert read("price", f'<h1>Oak Stool</h1><p class="price">$40</p>{order}') == [("40",)]
