"""What counts as evidence, tried through the engine."""

import json

import pytest

from crawlbeat.application.runs import control
from tests.support.shop import BLANK, CAPTCHA, TRUNCATED, redirect

pytestmark = pytest.mark.parametrize("database_kind", ["sqlite"])

PAGE = "/products/SKU-0001"
API = [
    {
        "name": "products",
        "retry_delay": 0.01,
        "crawl": {
            "start": ["{seller.url}api"],
            "pages": {
                "search": {
                    "paginate": {"param": "page", "total": "$.total", "size": 2},
                    "items": {
                        "each": {"json": "$.items[*]"},
                        "fields": {"sku": {"json": "$.id"}, "price": {"json": "$.price"}},
                    },
                }
            },
        },
    }
]


def page(*offers, name="Product 1", **product):
    offers = [{"@type": "Offer", "priceCurrency": "EUR"} | offer for offer in offers]
    data = {"@type": "Product", "name": name, "offers": offers} | product
    return f'<script type="application/ld+json">{json.dumps(data)}</script><h1>{name}</h1>'


def serve_api(shop, ids, total=None):
    def answer(request):
        number = int(request.path.partition("page=")[2] or 1)
        entries = [{"id": id_, "price": 5} for id_ in ids[number * 2 - 2 : number * 2]]
        return {"total": total or len(ids), "items": entries}

    shop.pages["/api"] = answer


@pytest.fixture
def seller(watch):
    seller = watch()
    seller.crawl()
    return seller


def test_an_unchanged_shop_answers_304_and_keeps_its_links(shop, seller):
    shop.requests.clear()
    shop.products["SKU-0012"].price = "1.00"
    assert seller.crawl() == [("price", "SKU-0012", "22.99", "1.00")]
    assert [visit.status for visit in shop.requests if "SKU" in visit.path].count(304) == 11


def test_an_unlinked_product_is_asked_for_and_stays(shop, seller):
    shop.products["SKU-0001"].listed = False
    shop.products["SKU-0001"].price = "2.00"
    assert seller.crawl() == [("price", "SKU-0001", "11.99", "2.00")]


@pytest.mark.parametrize(
    "fault", [500, 403, CAPTCHA, BLANK, TRUNCATED, "<h1>Oops</h1>", redirect("/", 302)]
)
def test_an_unreadable_page_makes_its_item_stale_never_removed(shop, seller, fault):
    shop.pages[PAGE] = fault
    assert seller.crawl() + seller.crawl() + seller.crawl() == []
    assert seller.item("SKU-0001").is_stale
    del shop.pages[PAGE]
    assert seller.crawl() == []
    assert not seller.item("SKU-0001").is_stale


@pytest.mark.parametrize(
    "answer", [404, 410, redirect("/products"), redirect("/products/SKU-0002")]
)
@pytest.mark.parametrize("is_linked", [True, False])
def test_a_dead_page_removes_its_item_and_a_return_is_new(shop, seller, answer, is_linked):
    shop.pages[PAGE], shop.products["SKU-0001"].listed = answer, is_linked
    if is_linked or answer == redirect("/products"):
        assert seller.crawl() == []
        assert seller.item("SKU-0001").is_stale
    assert seller.crawl() == [("removed", "SKU-0001", "11.99", None)]
    assert seller.run.status == "completed"
    del shop.pages[PAGE]
    shop.products["SKU-0001"].listed = True
    assert seller.crawl() == [("new", "SKU-0001", None, "11.99")]


def test_a_product_that_moved_is_the_same_product(shop, seller):
    shop.pages[PAGE] = redirect("/moved")
    shop.pages["/moved"] = page({"price": "11.99"}, sku="SKU-0001")
    assert [change for change in seller.crawl() if change[0] != "updated"] == []
    assert seller.item("SKU-0001").url.endswith("/moved")


def test_prices_compare_as_decimals_and_unread_fields_stay(shop, watch):
    shop.pages[PAGE] = page({"price": "10.5", "availability": "InStock"}, sku="A")
    seller = watch()
    seller.crawl()
    shop.pages[PAGE] = page({"price": "10.50"}, sku="A")
    assert seller.crawl() == []
    shop.pages[PAGE] = page({"availability": "InStock"}, sku="A")
    assert seller.crawl() == []
    assert seller.catalogue["A"] == ("Product 1", "10.50", "in_stock")


def test_a_sku_that_comes_and_goes_makes_no_second_item(shop, watch):
    seller = watch()
    for sku in ({}, {"sku": "A"}, {}, {}, {"sku": "A"}):
        shop.pages[PAGE] = page({"price": "10"}, **sku)
        assert seller.crawl() == []
        assert len(seller.world.rows("items")) == 12
    assert "A" in seller.catalogue


def test_variants_that_gained_skus_do_not_return_when_those_are_unreadable(shop, watch):
    def offers(*skus):
        return page(*({"sku": s, "name": f"{s}{n}", "price": n + 1} for n, s in enumerate(skus)))

    seller = watch()
    for skus in (("", ""), ("A", "B"), ("", ""), ("A", "B")):
        shop.pages[PAGE] = offers(*skus)
        assert seller.crawl() == []


def test_a_variant_must_be_missing_twice_in_a_row(shop, watch):
    both = page({"price": "1", "sku": "S"}, {"price": "2", "sku": "M"})
    one = page({"price": "1", "sku": "S"})
    seller = watch()
    for shop.pages[PAGE] in (both, one, both, one):
        assert seller.crawl() == []
    assert seller.crawl() == [("removed", "M", "2", None)]


def test_only_a_listing_read_in_full_removes(shop, watch):
    seller = watch(API)
    serve_api(shop, ["a", "b", "c", "d"])
    seller.crawl()
    serve_api(shop, ["a", "b", "b", "d"])  # reshuffled between its pages
    assert seller.crawl() + seller.crawl() + seller.crawl() == []
    serve_api(shop, ["a", "b", "d"])
    assert seller.crawl() == []
    assert seller.crawl() == [("removed", "c", "5", None)]


def test_nothing_is_new_until_discovery_was_complete(shop, watch):
    seller = watch()
    shop.pages["/products?page=2"] = 500
    seller.crawl()
    assert (seller.run.status, seller.run.error) == ("partial", seller.run.steps["products"].error)
    shop.pages.clear()
    assert seller.crawl() == []
    shop.add("NEW")
    assert [kind for kind, *_ in seller.crawl()] == ["new"]


@pytest.mark.parametrize("path", [PAGE, "/products?page=2"])
def test_what_a_blank_page_hid_is_not_new(shop, watch, path):
    seller = watch()
    shop.pages[path] = "<h1>One moment</h1>"
    seller.crawl()
    shop.pages.clear()
    assert seller.crawl() == []
    assert seller.catalogue == shop.truth()


def test_a_cap_makes_the_run_partial_and_raising_it_is_no_news(shop, watch):
    seller = watch()
    seller.crawl(max_pages=10)
    assert seller.run.status == "partial" and "10 pages" in seller.run.error
    assert seller.crawl() == []
    assert seller.crawl(max_pages=10) == []
    assert (seller.run.status, seller.catalogue) == ("partial", shop.truth())


def test_pagination_adds_no_depth(shop, watch):
    seller = watch([{"name": "products", "crawl": {"max_depth": 2}}])
    seller.crawl()
    assert (seller.run.status, seller.catalogue) == ("completed", shop.truth())
    shallow = watch([{"name": "products", "crawl": {"max_depth": 0}}])
    shallow.crawl()
    assert shallow.run.status == "failed" and "depth" in shallow.run.error


def test_a_mass_vanishing_is_suspect_until_accepted(world, shop, seller):
    before = shop.truth()
    for sku in list(shop.products)[:7]:
        shop.remove(sku)
    assert seller.crawl() == []
    assert seller.run.status == "failed" and seller.run.error.startswith("suspect: 7 of 12")
    assert seller.catalogue == before

    world.store.write(control.accept, seller.run.id)
    assert world.ended(seller.run.id).status == "completed"
    assert [kind for kind, *_ in world.changes(seller.run.id)] == ["removed"] * 7
    assert seller.catalogue == shop.truth()


def test_an_old_crawl_accepted_late_overwrites_nothing_newer(world, shop, seller):
    gone = {sku: shop.remove(sku) for sku in list(shop.products)[:7]}
    shop.products["SKU-0012"].price = "1.00"
    seller.crawl()
    suspect = seller.run.id
    shop.products.update(gone)
    shop.products["SKU-0012"].price = "2.00"
    seller.crawl()
    world.store.write(control.accept, suspect)
    world.ended(suspect)
    assert (world.changes(suspect), seller.catalogue) == ([], shop.truth())


def test_a_blocked_shop_is_not_asked_for_every_product(shop, seller):
    shop.misbehave = lambda path: 403
    shop.requests.clear()
    assert seller.crawl() == []
    assert seller.run.status == "failed" and "blocked" in seller.run.error
    assert not [path for path in shop.paths() if "SKU" in path]


@pytest.mark.parametrize(
    ("home", "robots", "why"),
    [
        (None, "User-agent: *\nDisallow: /", "robots.txt"),
        (403, None, "blocked"),
        ('<div id="root"></div><script src="/app.js"></script>', None, "browser"),
        ("<h1>A blog</h1><p>Words.</p>", None, "no products recognised"),
    ],
)
def test_a_crawl_that_finds_nothing_says_why(shop, watch, home, robots, why):
    shop.robots = robots
    if home:
        shop.pages["/"] = home
    seller = watch()
    seller.crawl()
    assert seller.run.status == "failed" and why in seller.run.error


def test_a_retry_fetches_only_what_failed(world, shop, seller):
    shop.pages[PAGE] = 500
    shop.products["SKU-0001"].price = shop.products["SKU-0002"].price = "9.00"
    assert [sku for _, sku, *_ in seller.crawl()] == ["SKU-0002"]
    assert shop.paths().count(PAGE) == 1 + 4
    shop.pages.clear()
    shop.requests.clear()
    world.store.write(control.retry, seller.run.id)
    assert world.ended(seller.run.id).status == "completed"
    assert shop.paths() == [PAGE]
    assert [sku for _, sku, *_ in world.changes(seller.run.id)] == ["SKU-0001", "SKU-0002"]


def test_a_private_address_is_refused_unless_the_operator_typed_it(shop, watch):
    seller = watch(allow_networks="")
    seller.crawl()
    assert seller.run.status == "failed" and shop.requests == []
    seller.crawl(allow_host=f"127.0.0.1:{shop.port}")
    assert seller.catalogue == shop.truth()


def test_a_price_read_another_way_is_believed_the_second_time(shop, watch):
    marked_up = page({"price": "10"}, sku="A")
    tagged = page({}, sku="A") + '<meta property="product:price:amount" content="12">'
    seller = watch()
    for shop.pages[PAGE] in (marked_up, tagged, marked_up, tagged):
        assert seller.crawl() == []
    assert seller.crawl() == [("price", "A", "10", "12")]
