"""`crawlbeat crawl URL`, with no recipe, against a live django-oscar shop."""

import re
from collections import Counter
from decimal import Decimal

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.real_shops.oscar_shop.catalogue import AFTER, BEFORE, CURRENCY
from tests.support.processes import rows

pytestmark = pytest.mark.long

# Its page only leads to its variants. It may be an item, but once, and it never changes.
PARENT = 50
CHANGES = [
    (2, "price", "39.50", "44.50"),
    (17, "availability", "in_stock", "out_of_stock"),
    (26, "price", "15.60", "12.00"),
    (31, "removed", "58.50", None),
    (38, "availability", "out_of_stock", "in_stock"),
    (52, "price", "92.00", "93.50"),
    (60, "new", None, "14.25"),
]


def test_the_whole_catalogue_every_real_change_and_nothing_false(oscar):
    def crawl():
        return rows("crawl", oscar.url, HOST_RATE=0)

    for _ in range(2):
        assert_is_catalogue(crawl(), BEFORE)
        assert changes() == Counter()

    oscar.load("after")
    crawl()
    assert_is_catalogue(crawl(), AFTER)
    assert changes() == Counter((id, kind, amount(a), amount(b)) for id, kind, a, b in CHANGES)


def test_the_shop_shows_what_the_catalogue_says(oscar):
    """Without crawlbeat, so that a failure above can be told from a fault of the shop."""
    assert shown_to_a_visitor(oscar) == truth(BEFORE)
    assert "39,50" in oscar.get("/de/catalogue/border-fork_2/").text
    assert f"{oscar.url}fr/catalogue/" in oscar.get("/sitemap.xml").text
    assert "Border fork" in oscar.get("/en-gb/catalogue/border-fork_2/reviews/add/").text

    oscar.load("after")
    assert shown_to_a_visitor(oscar) == truth(AFTER)
    assert oscar.get("/en-gb/catalogue/fermenting-crock_31/").status_code == 404
    moved = oscar.get("/en-gb/catalogue/oak-dibber_7/")
    assert [step.status_code for step in moved.history] == [301]
    assert moved.url.path == "/en-gb/catalogue/seed-planter_7/"


def truth(catalogue):
    return {
        id: (each.title, Decimal(each.price), CURRENCY, each.availability, each.upc)
        for id, each in catalogue.items()
        if each.is_public and id != PARENT
    }


def assert_is_catalogue(items, catalogue):
    ids = Counter(id_in(item["url"]) for item in items)
    assert [item["url"] for item in items if ids[id_in(item["url"])] > 1] == []
    assert [item["url"] for item in items if item["stale"]] == []
    read = {
        id_in(item["url"]): (
            item["name"],
            amount(item["price"]),
            item["currency"],
            item["availability"],
            item["sku"] or item.get("gtin"),
        )
        for item in items
    }
    read.pop(PARENT, None)
    assert read == truth(catalogue)


def changes():
    return Counter(
        (id_in(row["url"]), row["kind"], amount(row["old"]), amount(row["new"]))
        for row in rows("changes")
    )


def id_in(url):
    """The number of the product whose own page this is. Any other address is given back."""
    match = re.search(r"/catalogue/[\w-]+_(\d+)/$", url)
    return int(match[1]) if match else url


def amount(value):
    return Decimal(value) if value and re.fullmatch(r"[\d.]+", value) else value


def shown_to_a_visitor(shop):
    """Follows the listing's pages from the root, then each product's and variant's link."""

    def visit(link):
        return LexborHTMLParser(shop.get(link).raise_for_status().text)

    def links_in(page, selector):
        return [link.attributes["href"] for link in page.css(selector)]

    listings = [visit("/")]
    while onward := links_in(listings[-1], "a.page-link:lexbor-contains('next' i)"):
        listings.append(visit(f"/en-gb/catalogue/{onward[0]}"))
    assert len(listings) == 5

    shown, waiting = {}, [link for page in listings for link in links_in(page, "h3 a")]
    while waiting:
        page = visit(link := waiting.pop())
        price = page.css_first(".product_main .price_color").text()
        if id_in(link) == PARENT:
            assert price == "£95.00"
            waiting += links_in(page, ".product_main h2 ~ a")
            continue
        facts = {row.css_first("th").text(): row.css_first("td").text() for row in page.css("tr")}
        shown[id_in(link)] = (
            page.css_first("h1").text(),
            Decimal(price[1:].replace(",", "")),
            {"£": "GBP"}[price[0]],
            "in_stock" if facts["Availability"].startswith("In stock") else "out_of_stock",
            facts.get("UPC"),
        )
    return shown
