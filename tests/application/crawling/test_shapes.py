"""Shops of other shapes than the usual one, crawled automatically through the engine."""

from collections import Counter

import pytest

from tests.support.markup import item_list, json_ld, links, number_in, product, product_page
from tests.support.shop import BLANK, Reply, Shop, redirect

pytestmark = pytest.mark.parametrize("database_kind", ["sqlite"])


@pytest.fixture
def shop():
    with Shop(products=0) as shop:
        yield shop


def most_often(shop):
    return max(Counter(path for path in shop.paths() if path != "/robots.txt").values())


@pytest.mark.parametrize("start", ["", "list"])
@pytest.mark.parametrize("pager", ["every page", "a window", "endless"])
def test_no_page_of_a_long_listing_is_fetched_twice(shop, watch, start, pager):
    def listing(request):
        here = number_in(request)
        numbers = {
            "every page": range(1, 16),
            "a window": [1, *range(max(here - 3, 1), min(here + 4, 16)), 15],
            "endless": [here + 1, here + 2],
        }[pager]
        pages = "".join(f'<a href="/list?page={n}">{n}</a>' for n in numbers)
        return f"<h1>All</h1>{links(f'/products/SKU-{min(here, 15):04}')}<nav>{pages}</nav>"

    for _ in range(15):
        shop.add()
    shop.pages |= {"/": links("/list"), "/list": listing}
    seller = watch(url=shop.url + start)
    seller.crawl()
    assert (seller.run.status, seller.catalogue) == ("completed", shop.truth())
    assert most_often(shop) == 1
    assert len(shop.paths()) < 40


def test_a_shop_known_by_its_sitemap_alone(shop, watch):
    shop.sitemap, shop.pages["/"] = True, "<p>Welcome</p>"
    for _ in range(3):
        shop.add()
    seller = watch()
    seller.crawl()
    shop.add()
    shop.remove("SKU-0001")
    assert [change[:2] for change in seller.crawl()] == [
        ("new", "SKU-0004"),
        ("removed", "SKU-0001"),
    ]
    assert seller.run.status == "completed"


def test_a_sellers_page_stays_with_that_seller(shop, watch):
    own = [f"/products/{shop.add().sku}" for _ in range(4)]
    other = f"/products/{shop.add().sku}"

    def listing(request):
        end = number_in(request) * 2
        pager = '<a href="?page=1">1</a><a href="?page=2">2</a>'
        return (
            f"<nav>{links('/', '/products', '/seller/b')}</nav><h1>A</h1>"
            f"<div>{links(*own[end - 2 : end])}</div>{pager}<h2>Sponsored</h2>{links(other)}"
        )

    shop.pages["/seller/a"] = listing
    seller = watch(url=f"{shop.url}seller/a")
    seller.crawl()
    assert set(shop.paths()) == {"/robots.txt", "/seller/a", "/seller/a?page=2", *own}


@pytest.mark.parametrize("answer", [400, 405, 406, 204, BLANK, "<p>Hi</p>", "ok", redirect("/odd")])
def test_an_odd_link_neither_makes_a_run_partial_nor_hides_what_is_new(shop, watch, answer):
    shop.add()
    shop.pages |= {"/": links("/products", "/odd"), "/odd": answer}
    seller = watch()
    seller.crawl()
    assert (seller.run.status, seller.run.error) == ("completed", None)
    shop.add()
    assert [change[:2] for change in seller.crawl()] == [("new", "SKU-0002")]


@pytest.mark.parametrize("answer", [400, 404, BLANK])
def test_what_an_odd_link_hid_is_not_new(shop, watch, answer):
    first, _ = shop.add(), shop.add()
    shop.pages |= {"/": links("/products", f"/products/{first.sku}"), "/products": answer}
    seller = watch()
    seller.crawl()
    del shop.pages["/products"]
    assert (seller.crawl(), seller.catalogue) == ([], shop.truth())


@pytest.mark.parametrize("path", ["/products/SKU-0001", "/products?page=2"])
def test_a_blank_product_or_later_page_is_a_failure(watch, path):
    with Shop(products=3, page_size=2) as shop:
        shop.pages[path] = BLANK
        seller = watch(url=shop.url)
        seller.crawl()
    assert seller.run.status == "partial"


def test_a_dead_product_link_that_comes_to_life_is_new(shop, watch):
    shop.add()
    shop.pages["/"] = links("/products/SKU-0001", "/products/SKU-0002", "/products/SKU-0003")
    seller = watch()
    seller.crawl()
    shop.add()
    assert seller.crawl() == []  # one 404 may have been a fault
    shop.add()
    assert [change[:2] for change in seller.crawl()] == [("new", "SKU-0003")]


def test_what_robots_txt_forbade_is_not_new(shop, watch, monkeypatch):
    monkeypatch.setattr("crawlbeat.adapters.http.robots.CACHE_SECONDS", 0)
    shop.add()
    shop.add()
    shop.robots = "User-agent: *\nDisallow: /products/SKU-0002\n"
    seller = watch()
    seller.crawl()
    shop.robots = ""
    assert (seller.crawl(), seller.catalogue) == ([], shop.truth())


def test_a_shop_of_one_page_loses_an_item(shop, watch):
    goods = [product(name, 5, sku=name) for name in "abc"]
    shop.pages["/"] = links("/goods", "/about", "/dead")
    shop.pages |= {"/goods": lambda _: item_list(goods), "/about": "<p>Since 1990</p>"}
    seller = watch()
    seller.crawl()
    goods.pop()
    assert seller.crawl() == []
    assert seller.crawl() == [("removed", "c", "5", None)]


def test_an_own_page_read_at_last_is_no_change(shop, watch):
    entries = [product(name, 5, sku=name, url=f"/products/{name}") for name in "ab"]
    shop.pages |= {"/": item_list(entries), "/products/a": 403, "/products/b": 403}
    seller = watch()
    seller.crawl()
    entries[1]["offers"]["price"] = 4
    shop.pages["/"] = item_list(entries)
    shop.pages["/products/a"] = product_page("A, with tax", 6, sku="a")
    shop.pages["/products/b"] = product_page("b", 4, sku="b")
    assert seller.crawl() == [("price", "b", "5", "4")]


def test_a_product_without_a_sku_survives_a_new_address(shop, watch):
    shop.pages |= {"/": links("/cap", "/mug"), "/mug": product_page("Mug", 3)}
    shop.pages["/cap"] = product_page("Cap", 5)
    seller = watch()
    seller.crawl()
    shop.pages |= {"/": links("/red-cap", "/mug"), "/cap": redirect("/red-cap")}
    shop.pages["/red-cap"] = product_page("Cap", 4)
    assert seller.crawl() == [("price", None, "5", "4")]
    shop.pages |= {"/": links("/red-cap", "/pen"), "/mug": redirect("/pen")}
    shop.pages["/pen"] = product_page("Pen", 1)
    assert seller.crawl() == [("new", None, None, "1"), ("removed", None, "3", None)]


def test_a_shop_that_moves_to_https_keeps_its_items(shop, watch):
    shop.pages |= {"/": links("/cap"), "/cap": product_page("Cap", 5)}
    seller = watch()
    seller.crawl()
    shop.pages["/cap"] += f'<link rel="canonical" href="{shop.url.replace("http", "https")}cap">'
    assert seller.crawl() + seller.crawl() == []


def test_a_start_url_may_redirect_to_another_host(shop, watch):
    with Shop(products=3) as moved:
        shop.pages["/"] = redirect(moved.url)
        seller = watch()
        seller.crawl()
        moved.remove("SKU-0001")
        assert seller.crawl() == [("removed", "SKU-0001", "11.99", None)]
    assert seller.run.status == "completed"


def test_a_sale_that_ended_leaves_no_list_price(shop, watch):
    on_sale = product("Cap", 5, sku="cap")
    on_sale["offers"]["priceSpecification"] = {"priceType": "StrikethroughPrice", "price": 8}
    shop.pages |= {"/": links("/cap"), "/cap": json_ld(on_sale)}
    seller = watch()
    seller.crawl()
    assert "list_price" in str(seller.item("cap"))
    shop.pages["/cap"] = product_page("Cap", 9, sku="cap")
    assert seller.crawl() == [("price", "cap", "5", "9")]
    assert "list_price" not in str(seller.item("cap"))


def test_retry_after_is_waited_for_and_the_run_completes(shop, watch):
    shop.add()
    answers = [Reply("", 429, headers={"Retry-After": "1"})]
    shop.misbehave = lambda path: answers.pop() if answers and "SKU" in path else None
    seller = watch()
    seller.crawl()
    refused, again = (visit.time for visit in shop.requests if "SKU" in visit.path)
    assert again - refused >= 1
    assert (seller.run.status, seller.catalogue) == ("completed", shop.truth())
