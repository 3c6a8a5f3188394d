"""Recipes, watched through the engine."""

from collections import Counter

import pytest
import yaml

from tests.support.markup import links, number_in
from tests.support.shop import Shop

pytestmark = pytest.mark.parametrize("database_kind", ["sqlite"])


def steps(crawl):
    return [{"name": "products", "retry_delay": 0.01, "crawl": yaml.safe_load(crawl)}]


def repeated(shop):
    return [path for path, times in Counter(shop.paths()).items() if times > 1]


def test_a_listing_and_its_product_pages(shop, watch):
    recipe = """
    pages:
      listing: {follow: [{css: a.next, as: listing}, {css: a.product, as: product}]}
      product: {items: auto}
    """
    seller = watch(steps(recipe), f"{shop.url}products")
    assert seller.crawl() == []
    assert repeated(shop) == []
    shop.products["SKU-0001"].price = "1.50"
    shop.remove("SKU-0012")
    shop.add()
    assert [change[:2] for change in seller.crawl()] == [
        ("new", "SKU-0013"),
        ("price", "SKU-0001"),
        ("removed", "SKU-0012"),
    ]
    assert (seller.run.status, seller.catalogue) == ("completed", shop.truth())


def test_a_search_api_with_details_and_options(shop, watch):
    recipe = """
    start: ["{seller.url}api/search?seller=a"]
    pages:
      search:
        paginate: {param: page, total: "$.total", size: 2}
        follow: [{json: "$.items[*].id", url: "/api/items/{value}", as: detail}]
      detail:
        items:
          each: {json: "$.options[*]"}
          fields:
            sku: {json: "$.optionId"}
            price: {json: "$.price"}
            name: {json: "$.title", from: page}
            currency: {value: KRW}
    """
    goods = {n: [{"optionId": n * 10 + o, "price": 900} for o in (1, 2)] for n in range(1, 6)}

    def search(request):
        end = number_in(request) * 2
        return {"total": len(goods), "items": [{"id": n} for n in list(goods)[end - 2 : end]]}

    shop.pages["/api/search"] = search
    for n in goods:
        shop.pages[f"/api/items/{n}"] = lambda _, n=n: (
            {"title": f"Good {n}", "options": goods[n]} if n in goods else 404
        )
    seller = watch(steps(recipe))
    assert (seller.crawl(), len(seller.catalogue), len(shop.paths())) == ([], 10, 1 + 3 + 5)
    goods[1][0]["price"] = 800
    goods[2].pop()
    del goods[3]
    assert [change[:2] for change in seller.crawl()] == [
        ("price", "11"),
        ("removed", "31"),
        ("removed", "32"),
    ]
    assert seller.crawl() == [("removed", "22", "900", None)]
    assert seller.run.status == "completed"


def test_details_are_fetched_only_for_what_changed(shop, watch):
    recipe = """
    pages:
      listing:
        follow:
          - each: li
            css: a
            as: detail
            carry: {price: b, availability: {css: i, default: in stock}}
            only_if_changed: true
      detail:
        items:
          fields:
            sku: p
            name: h1
            price: {value: "{carry.price}"}
            availability: {value: "{carry.availability}", default: out of stock}
    """
    prices = {"a": "5,00 €", "b": "6,00 €", "c": "1.299 €"}
    shop.pages["/"] = lambda _: "".join(
        f"<li>{links(f'/d/{sku}')}<b>{price}</b></li>" for sku, price in prices.items()
    )
    shop.pages |= {f"/d/{sku}": f"<h1>Good {sku}</h1><p>{sku}</p>" for sku in prices}
    seller = watch(steps(recipe))
    seller.crawl()
    shop.requests.clear()
    prices["a"] = "4,00 €"
    assert seller.crawl() == [("price", "a", "5.00", "4.00")]
    assert shop.paths() == ["/", "/d/a"]

    del prices["c"]  # unlisted, but its page lives
    assert seller.crawl() + seller.crawl() == []
    assert seller.catalogue["c"] == ("Good c", "1299", "in_stock")
    shop.pages["/d/c"] = 404
    assert seller.crawl() == [("removed", "c", "1299", None)]


@pytest.mark.parametrize(
    ("paging", "past_the_end"),
    [
        ("follow: [{css: a, as: listing}]", "empty"),
        ("paginate: {param: page}", "empty"),
        ("paginate: {param: page}", "last"),
        ("paginate: {param: page}", 404),
        ("paginate: {param: page}", 400),
    ],
)
def test_a_listing_without_a_total_removes_however_it_ends(watch, paging, past_the_end):
    recipe = f"""
    pages:
      listing:
        {paging}
        items: {{each: li, fields: {{sku: i, price: b}}}}
    """
    skus = list("abcdefgh")

    def listing(request):
        number = number_in(request)
        if number > 3 and isinstance(past_the_end, int):
            return past_the_end
        end = 3 * (min(number, 3) if past_the_end == "last" else number)
        rows = "".join(f"<li><i>{sku}</i><b>5</b></li>" for sku in skus[end - 3 : end])
        return f"<h1>Goods</h1><ul>{rows}</ul>" + links("?page=1", "?page=2", "?page=3")

    with Shop(products=0) as shop:
        shop.pages["/"] = listing
        seller = watch(steps(recipe), shop.url)
        seller.crawl()
        assert (seller.run.status, repeated(shop)) == ("completed", [])
        skus.remove("b")
        assert seller.crawl() == []
        assert seller.crawl() == [("removed", "b", "5", None)]

        shop.misbehave = lambda path: 404 if path == "/?page=2" else None
        assert seller.crawl() + seller.crawl() == []
