import json
import random
from urllib.parse import parse_qs, urlsplit

import pytest

from crawlbeat.domain.common.errors import Invalid
from crawlbeat.domain.common.urls import absolute
from crawlbeat.domain.crawling.pages import PageRequest, Seller
from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure
from crawlbeat.extraction.plans import plan_for, read_page
from tests.support.recipes import (
    SELLER,
    SHOP,
    answer,
    drive,
    example,
    items_of,
    recipe,
    requests_of,
)

CAPTCHA = "<title>Are you a robot?</title><h1>Are you a robot?</h1>"


def product_page(sku):
    offer = {"@type": "Offer", "price": "9.50", "priceCurrency": "EUR"}
    data = {
        "@context": "https://schema.org",
        "@type": "Product",
        "sku": sku,
        "name": "Mug",
        "offers": offer,
    }
    return f'<script type="application/ld+json">{json.dumps(data)}</script><h1>Mug</h1>'


def test_html_shop():
    pages = {
        "/list": '<a class=product href="/p/1">1</a><a class=next href="?page=2">next</a>',
        "/list?page=2": "<base href=/p/><a class=product href=2#top>2</a><a class=next href=#>",
        "/p/1": product_page("A"),
        "/p/2": product_page("B"),
    }
    visits = drive(example("html-shop"), lambda sent: pages[sent.url.removeprefix(SHOP)])
    assert [(i["sku"], i["price"], i["url"]) for i in items_of(visits)] == [
        ("A", "9.50", f"{SHOP}/p/1"),
        ("B", "9.50", f"{SHOP}/p/2"),
    ]
    assert {(f.page, f.deeper) for f in visits[0][1].follow} == {
        ("listing", False),
        ("product", True),
    }
    assert [r.listing.name for _, r in visits if r.listing] == [SELLER.url] * 2
    assert not any(reading.cut_short for _, reading in visits)


def test_marketplace_api():
    def site(sent):
        url = urlsplit(sent.url)
        if url.path == "/api/search":
            query = parse_qs(url.query)
            assert query["seller"] == ["a b"]
            return {"total": 1001, "items": [{"id": int(query.get("page", [1])[0])}]}
        number = url.path.rpartition("/")[2]
        return {
            "title": "컵",
            "options": [{"optionId": int(number + o), "price": 12900} for o in "12"],
        }

    visits = drive(example("marketplace-api"), site)
    assert len(visits) == 6
    assert [item["sku"] for item in items_of(visits)] == ["11", "12", "21", "22", "31", "32"]
    assert items_of(visits)[0] == {
        "sku": "11",
        "name": "컵",
        "price": "12900",
        "currency": "KRW",
        "url": "https://market.example/api/items/1",
    }
    assert not any(product.listed for _, reading in visits for product in reading.products)
    assert len({(r.listing.name, r.listing.total) for _, r in visits if r.listing}) == 1


def test_listing_prices():
    page = """<p class=result-count>1–2 of 1,204 results</p>
    <li class=product data-sku=007><a href=/p/1><h2> Blue <b>mug</b></h2></a>
      <p class=price><del>1.499,00 €</del> 1.299,00 €</p></li>
    <li class=product data-sku=B><a href=/p/2><h2>Cup</h2></a>
      <p class=price>£12<sup>99</sup></p><i class=sold-out></i></li><li class=product>Advert</li>"""
    ((_, reading),) = drive(example("listing-prices"), lambda _: page)
    names = ("sku", "name", "price", "currency", "availability", "url")
    assert [tuple(map(product.fields.get, names)) for product in reading.products] == [
        ("007", "Blue mug", "1299.00", "EUR", "in_stock", f"{SHOP}/p/1"),
        ("B", "Cup", "12.99", "GBP", "out_of_stock", f"{SHOP}/p/2"),
    ]
    assert all(
        p.listed and p.home_url == p.fields["url"] and not p.home_page for p in reading.products
    )
    assert [entry.split()[0] for entry in reading.listing.entries] == ["007", "B"]
    assert reading.listing.total == 1204


def test_changed_details():
    def site(sent):
        assert sent.headers["Authorization"] == "Bearer t0ken"
        if sent.method == "GET":
            return {
                "options": [
                    {"id": sent.url.split("/")[-2], "label": "red", "cents": 1999, "stock": 0}
                ]
            }
        assert sent.headers["Content-Type"] == "application/json"
        if json.loads(sent.body) == {"seller": "a b", "limit": 100, "after": 'c"1'}:
            return {"total": 2, "next": None, "items": [{"id": 2, "title": "Cup"}]}
        return {
            "total": 2,
            "next": 'c"1',
            "items": [{"id": 1, "title": "{secrets.MARKET_TOKEN}", "updatedAt": 5}],
        }

    visits = drive(example("changed-details"), site)
    assert [(i["name"], i["price"], i["availability"]) for i in items_of(visits)] == [
        ("{secrets.MARKET_TOKEN}, red", "19.99", "out_of_stock"),
        ("Cup, red", "19.99", "out_of_stock"),
    ]
    details = [f for _, reading in visits for f in reading.follow if f.page == "options"]
    assert [follow.only_if_changed for follow in details] == [True, False]
    assert "t0ken" not in repr([reading for _, reading in visits])


@pytest.mark.parametrize("pages", ["{}", "{p: {items: auto}}"])
@pytest.mark.parametrize(
    ("url", "trusted"),
    [
        ("https://www.shop.example/p", True),
        ("http://shop.example/p", False),
        ("https://shop.example:8443/p", False),
        ("https://shop.example.cdn.example/p", False),
    ],
)
def test_credentials_go_to_the_start_site_alone(pages, url, trusted):
    headers = "{X-Key: '{secrets.K}', Cookie: a=b, X-Shop: '{seller.code}'}"
    plan = plan_for(recipe(f"{{render: true, headers: {headers}, pages: {pages}}}"), SELLER)
    sent = plan.web_request(PageRequest(url, ""), {"K": "k"})
    assert sent.headers == {"X-Shop": "a b"} | ({"X-Key": "k", "Cookie": "a=b"} if trusted else {})
    assert sent.render


@pytest.mark.parametrize(
    "crawl",
    ["{start: '{seller.url}/{seller.id}'}", "{pages: {p: {follow: {url: '/{seller.id}', as: p}}}}"],
)
def test_a_variable_that_the_seller_lacks_fails_the_start(crawl):
    plan = plan_for(recipe(crawl), SELLER)
    with pytest.raises(TaskFailure, match=r"seller\.id"):
        plan.start()


@pytest.mark.parametrize("name", ["html-shop", "marketplace-api", "listing-prices", None])
def test_a_captcha_is_blocked(name):
    with pytest.raises(TaskFailure) as failure:
        read_page(name and example(name), SELLER, answer(CAPTCHA))
    assert failure.value.kind == ErrorClass.BLOCKED


def test_trying_a_page_out():
    page = answer(product_page("A") + "<a class=product href=/p/2>2</a>")
    reading = read_page(example("html-shop"), SELLER, page)
    assert (reading.products[0].fields["sku"], reading.follow[0].urls) == ("A", [f"{SHOP}/p/2"])
    assert not read_page(example("html-shop"), SELLER, page, "listing").products
    assert read_page(None, SELLER, page).products[0].fields["sku"] == "A"
    detail = answer({"options": [{"optionId": 1, "price": 5}]})
    reading = read_page(example("marketplace-api"), Seller("no variables", SHOP), detail)
    assert (len(reading.products), reading.cut_short) == (1, None)
    with pytest.raises(Invalid, match='did you mean "product"'):
        read_page(example("html-shop"), SELLER, page, "prodct")


def random_json(rng, depth=0):
    keys = ["items", "options", "total", "next", "id", "optionId"]
    keys += ["price", "title", "label", "cents", "stock", "updatedAt"]
    if depth == 0 or (depth < 4 and rng.random() < 0.3):
        return {key: random_json(rng, depth + 1) for key in rng.sample(keys, 6)}
    if depth == 1 and rng.random() < 0.5:
        return [random_json(rng, 2), dict.fromkeys(keys, random_json(rng, 4))]
    return rng.choice(
        [
            None,
            True,
            0,
            -5,
            7,
            1e400,
            1e300,
            10**40,
            "",
            "..",
            "a\0b",
            "\ud800",
            "{value}",
            "9" * 9000,
            "1,5 €",
        ]
    )


def random_html(rng):
    pieces = [
        "<li class=product>",
        "<li class=product data-sku='\0&#xd800;'>",
        "</li>",
        "<h2>",
        "x",
        "€5",
        "<sup>99",
    ]
    pieces += [
        "<p class=price>",
        "<p class=result-count>",
        "9" * 5000,
        "<base href='//['>",
        "<a href>",
        "<a href=/p>",
    ]
    pieces += [
        f"<a rel=next class='next product' href='{to}'>"
        for to in ("", "//", "é b", "javascript:x", "http://[")
    ]
    return "".join(rng.choices(pieces, k=20))


@pytest.mark.parametrize(
    "name", ["html-shop", "marketplace-api", "listing-prices", "changed-details"]
)
def test_any_answer_gives_a_storable_reading_or_a_failure(name):
    rng, crawl = random.Random(name), example(name)
    crawl = type(crawl)(crawl.start, 20, headers=crawl.headers, body=crawl.body, pages=crawl.pages)
    plan, found = plan_for(crawl, SELLER), 0
    (request,) = requests_of(plan.start())
    for _ in range(300):
        request.page = rng.choice(list(crawl.pages))
        content = random_json(rng) if crawl.pages[request.page].is_json else random_html(rng)
        try:
            reading = plan.read(request, answer(content, request.url))
        except TaskFailure:
            continue
        texts = [value for product in reading.products for value in product.fields.values()]
        for follow in reading.follow:
            assert all(absolute(url) == url for url in follow.urls)
            texts += [
                follow.body or "",
                json.dumps(follow.meta, ensure_ascii=False, allow_nan=False),
            ]
        assert b"\0" not in "".join(texts).encode()
        assert all("url" in product.fields for product in reading.products)
        found += len(texts)
    assert found > 20
