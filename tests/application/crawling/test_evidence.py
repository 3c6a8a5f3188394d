"""Identity and trust in validators, from a shop's bytes to the stored change."""

import json

import pytest

from tests.simulation.driver import Crawler, Fetcher
from tests.simulation.shop import ORIGIN
from tests.support.markup import item_list, links, product, product_page
from tests.support.world import World

pytestmark = pytest.mark.parametrize("database_kind", ["sqlite"])

FIELDS = {name: {"json": f"$.{name}"} for name in ("sku", "name", "price")}


@pytest.fixture
def pages():
    return {}


@pytest.fixture
def crawler_of(store, clock, pages):
    def answer(url):
        page = pages.get(url.removeprefix(ORIGIN))
        return (404, "") if page is None else (200, page)

    def make(etag=lambda url, body: None, **options):
        fetcher = Fetcher(answer, etag)
        crawler = Crawler(World(store), clock, fetcher, **options)
        crawler.requests = fetcher.requests
        return crawler

    return make


async def changes(crawler):
    return crawler.world.changes((await crawler.crawl()).id)


def as_listing(goods):
    return {"/": links("/all"), "/all": item_list([product(**each) for each in goods])}, {}


def as_api(goods):
    recipe = {"pages": {"list": {"items": {"each": {"json": "$[*]"}, "fields": FIELDS}}}}
    return {"/": json.dumps(goods)}, recipe


def as_api_with_details(goods):
    details = {f"/{each['name']}": json.dumps(each) for each in goods}
    follow = [{"json": "$[*]", "as": "detail"}]
    recipe = {"pages": {"list": {"follow": follow}, "detail": {"items": {"fields": FIELDS}}}}
    return {"/": json.dumps(list(details)), **details}, recipe


def as_shopify(goods):
    entries = [
        {"id": n, "handle": each["name"], "title": each["name"], "variants": [each | {"id": n}]}
        for n, each in enumerate(goods, 1)
    ]
    feed = "/products.json?limit=250&page="
    lists = {f"{feed}1": json.dumps({"products": entries}), f"{feed}2": '{"products": []}'}
    return {"/": '<script>Shopify.shop = "x"</script>', **lists}, {}


@pytest.mark.parametrize("form", [as_listing, as_api, as_api_with_details, as_shopify])
async def test_products_that_share_a_sku_stay_apart(crawler_of, pages, form):
    goods = [{"sku": "A", "name": n, "price": p} for n, p in (("Cap", "25.00"), ("Mug", "10.00"))]
    shown, recipe = form(goods)
    pages |= shown
    crawler = crawler_of(crawl=recipe)
    await crawler.crawl()
    goods[0]["price"] = "5.00"
    pages |= form(goods)[0]
    assert await changes(crawler) == [("price", "A", "25.00", "5.00")]
    assert len(crawler.world.rows("items")) == 2


async def test_a_stuck_etag_is_believed_for_a_day_and_then_never_again(crawler_of, pages, clock):
    pages |= {"/": links("/cap", "/mug"), "/mug": product_page("Mug", 3, sku="M")}
    pages["/cap"] = product_page("Cap", 10, sku="C")
    crawler = crawler_of(lambda url, body: '"1"')
    await crawler.crawl()
    pages["/cap"] = product_page("Cap", 9, sku="C")
    assert await changes(crawler) == []
    clock.advance(hours=24)
    assert await changes(crawler) == [("price", "C", "10", "9")]
    pages["/mug"] = product_page("Mug", 4, sku="M")
    assert await changes(crawler) == [("price", "M", "3", "4")]


async def test_a_large_move_is_fetched_again_unconditionally_even_at_the_cap(crawler_of, pages):
    pages["/cap"] = product_page("Cap", 10, sku="C")
    crawler = crawler_of(lambda url, body: f'"{hash(body)}"', path="/cap", crawl={"max_pages": 1})
    await crawler.crawl()
    crawler.requests.clear()
    pages["/cap"] = product_page("Cap", 1, sku="C")
    assert await changes(crawler) == [("price", "C", "10", "1")]
    assert ["If-None-Match" in request.headers for request in crawler.requests] == [True, False]


async def test_a_reading_that_only_if_changed_keeps_expires_too(crawler_of, pages, clock):
    follow = {"each": {"json": "$[*]"}, "json": "$.url", "as": "detail", "only_if_changed": True}
    follow["carry"] = {"stamp": {"json": "$.stamp"}}
    recipe = {"pages": {"list": {"follow": [follow]}, "detail": {"items": {"fields": FIELDS}}}}
    pages |= {"/": '[{"url": "/cap", "stamp": "1"}]', "/cap": '{"sku": "C", "price": 10}'}
    crawler = crawler_of(crawl=recipe)
    await crawler.crawl()
    pages["/cap"] = '{"sku": "C", "price": 9}'
    assert await changes(crawler) == []
    clock.advance(hours=24)
    assert await changes(crawler) == [("price", "C", "10", "9")]


@pytest.mark.parametrize(("shown", "stored"), [("29.75", "29.75"), ("24.00", "25.00")])
async def test_a_feed_without_tax_gives_way_to_pages_with_it(crawler_of, pages, shown, stored):
    pages |= as_shopify([{"sku": "C", "name": "cap", "price": "25.00"}])[0]
    pages["/"] += links("/products/cap")
    pages["/products/cap"] = f'{product_page("cap", shown, sku="C")}<p class="price">€{shown}</p>'
    crawler = crawler_of()
    assert await changes(crawler) + await changes(crawler) == []
    assert [item.price for item in crawler.world.rows("items")] == [stored]


async def test_rows_that_share_a_link_stay_apart_and_zero_is_no_price(crawler_of, pages):
    fields = FIELDS | {"url": {"json": "$.url"}}
    crawler = crawler_of(crawl={"pages": {"list": {"items": {"each": "$[*]", "fields": fields}}}})
    for cap, mug in ((5, 7), (0, 6)):
        rows = [{"name": "Cap", "price": cap}, {"name": "Mug", "price": mug}]
        pages["/"] = json.dumps([row | {"url": "/contact"} for row in rows])
        told = await changes(crawler)
    assert told == [("price", None, "7", "6")]


async def test_a_header_or_a_describing_field_does_not_turn_new_off(crawler_of, pages):
    goods = [{"sku": "C", "name": "Cap", "price": "5"}]
    shown, recipe = as_api(goods)
    pages |= shown
    crawler = crawler_of(crawl=recipe)
    await crawler.crawl()
    items = {"each": "$[*]", "fields": FIELDS | {"brand": "$.brand"}}
    edited = {"headers": {"X-Team": "pricing"}, "pages": {"list": {"items": items}}}
    crawler.workflow = crawler.world.workflow([{"name": "products", "crawl": edited}])
    pages |= as_api([*goods, {"sku": "M", "name": "Mug", "price": "7"}])[0]
    assert await changes(crawler) == [("new", "M", None, "7")]


@pytest.mark.parametrize(
    ("spoil", "is_a_miss"),
    [
        (lambda text: text.replace("{", '{"added": 1,', 1), False),
        (lambda text: '{"products": 5}', True),
        (lambda text: text[:20], True),
    ],
)
async def test_an_unreadable_cached_page_is_fetched_again(
    crawler_of, pages, store, spoil, is_a_miss
):
    pages["/cap"] = product_page("Cap", 10, sku="C")
    crawler = crawler_of(lambda url, body: '"1"', path="/cap")
    await crawler.crawl()
    with store.writing() as connection:
        text = connection.exec_driver_sql("SELECT reading FROM crawlbeat_pages").scalar_one()
        connection.exec_driver_sql("UPDATE crawlbeat_pages SET reading = ?", (spoil(text),))
    assert (await crawler.crawl()).status == "completed"
    assert ("If-None-Match" not in crawler.requests[-1].headers) == is_a_miss
