import json
import random
from decimal import Decimal
from urllib.parse import parse_qsl, urlsplit

import pytest

from crawlbeat.extraction.platforms import shopify
from tests.extraction.discovery.site import ORIGIN, links, page
from tests.support.shop import CAPTCHA, Reply

SHOPIFY = page(
    links("/products/linked"),
    '<script>Shopify.shop = "a.myshopify.com";'
    'Shopify.currency = {"active":"JPY","rate":"1.0"};</script>',
)
WOO = page(links("/products/linked"), '<link href="/wp-content/plugins/woocommerce/a.css">')
FIRST_PAGE = "/products.json?limit=250&page=1"


def variant(number, sku, title="Default Title", **more):
    return {"id": number, "sku": sku, "title": title, "price": "1200", "available": True, **more}


def shopify_entry(number, *variants):
    return {
        "id": number,
        "handle": f"茶-{number}",
        "title": "Tea",
        "vendor": "Leaf",
        "images": [{"src": "https://cdn.example/tea.jpg"}],
        "variants": list(variants) or [variant(number, f"T{number}")],
    }


def serve_shopify(site, entries, base="", size=250):
    def answer(path):
        if not path.startswith(f"{base}/products.json"):
            return 404
        number = int(dict(parse_qsl(urlsplit(path).query))["page"])
        return {"products": entries[(number - 1) * size : number * size]}

    site[base or "/"], site.otherwise = SHOPIFY, answer


def comparable(items):
    return [{k: Decimal(v) if "price" in k else v for k, v in i.fields.items()} for i in items]


def test_shopify_is_read_from_its_json_and_one_page(site):
    serve_shopify(site, [shopify_entry(n) for n in range(260)])
    result = site.crawl()
    assert (len(result.skus), len(result.asked), result.deepest) == (260, 5, 0)


def test_a_short_page_is_not_the_end_but_a_repeated_one_is(site):
    entries = [shopify_entry(n) for n in range(3)]
    serve_shopify(site, entries, size=2)
    assert len(site.crawl().skus) == 3
    site.otherwise = lambda path: {"products": entries}
    assert len(site.crawl().asked) == 4


def test_shopify_variants_have_their_ids_and_a_group(site):
    variants = [
        variant(1, "A", "Small", compare_at_price="1500", available=False),
        variant(2, "", "Large", compare_at_price="1200"),
        variant(3, "SHARED", "Tin"),
        variant(4, "SHARED", "Bag", price="0.00"),
    ]
    serve_shopify(site, [shopify_entry(0, *variants)])
    items = site.crawl().products
    assert comparable(items)[0] == {
        "sku": "A",
        "variant": "1",
        "group": "shopify:0",
        "name": "Tea - Small",
        "price": 1200,
        "list_price": 1500,
        "currency": "JPY",
        "availability": "out_of_stock",
        "url": f"{ORIGIN}/products/%E8%8C%B6-0?variant=1",
        "brand": "Leaf",
        "image": "https://cdn.example/tea.jpg",
    }
    assert [item.shop_id for item in items] == [f"shopify:{n}" for n in (1, 2, 3, 4)]
    assert [item.fields.get("sku") for item in items] == ["A", None, "SHARED", "SHARED"]
    assert "price" not in items[3].fields
    assert "list_price" not in items[1].fields
    assert all(item.listed for item in items)


@pytest.mark.parametrize(("base", "market"), [("/collections/tea", ""), ("/ja", "/ja")])
def test_a_shopify_collection_or_market_has_json_of_its_own(site, base, market):
    serve_shopify(site, [shopify_entry(0)], base)
    (item,) = site.crawl(base).products
    assert item.own_url == f"{ORIGIN}{market}/products/%E8%8C%B6-0"


def test_shopifys_own_cap_is_reported(site, monkeypatch):
    monkeypatch.setattr(shopify, "_LAST_PAGE", 1)
    serve_shopify(site, [shopify_entry(0)])
    assert "25,000" in site.crawl().readings[FIRST_PAGE].cut_short


@pytest.mark.parametrize("home", [SHOPIFY, WOO], ids=["shopify", "woocommerce"])
@pytest.mark.parametrize("answer", [401, 403, 404, CAPTCHA, "", {"error": 1}, [], [1], "null"])
def test_closed_json_falls_back_to_links(site, home, answer):
    site["/"] = home
    site.otherwise = lambda path: answer if "json" in path else 404
    wanted = site.add_products("/products/linked")
    result = site.crawl()
    assert (result.skus, result.failures) == (wanted, {})
    assert "/sitemap.xml" in result.asked


@pytest.mark.parametrize(
    ("answer", "failure"),
    [(403, 403), (CAPTCHA, "blocked"), ("", "server"), (Reply('{"products": [{'), "network")],
)
def test_a_later_page_is_no_guess(site, answer, failure):
    serve_shopify(site, [shopify_entry(0)])
    site[FIRST_PAGE.replace("page=1", "page=2")] = answer
    assert list(site.crawl().failures.values()) == [failure]


def woo_entry(number, sku, kind="simple", price="12500", **more):
    prices = {"price": price, "regular_price": "15000", "currency_code": "KWD"}
    return {
        "id": number,
        "sku": sku,
        "type": kind,
        "name": "Salt &amp; Pepper &#8211; Set",
        "permalink": f"{ORIGIN}/product/{number}/",
        "prices": prices | {"currency_minor_unit": 3},
        "is_in_stock": True,
        "variations": [],
        **more,
    }


def serve_woo(site, entries, lists_variations=True):
    def answer(path):
        query = dict(parse_qsl(urlsplit(path).query))
        route = query.get("rest_route") or urlsplit(path).path
        if not route.endswith("/wc/store/v1/products"):
            found = (each for each in entries if route.endswith(f"/products/{each['id']}"))
            return next(found, 404)
        assert int(query["per_page"]) <= 100
        if query.get("type") == "variation":
            found = [each for each in entries if str(each["id"]) in query["include"].split(",")]
            return found if lists_variations else 400
        start = (int(query["page"]) - 1) * 100
        return [each for each in entries if each["type"] != "variation"][start : start + 100]

    site["/"], site.otherwise = WOO, answer


@pytest.mark.parametrize("api", ["/wp-json/", "/index.php?rest_route=/"])
def test_woocommerce_is_read_from_its_json_and_one_page(site, api):
    serve_woo(site, [woo_entry(n, f"W{n}") for n in range(150)])
    site["/"] = WOO.replace("</head>", f'<link rel="https://api.w.org/" href="{api}"></head>')
    result = site.crawl()
    assert (len(result.skus), len(result.asked)) == (150, 5)
    assert [path for path in result.asked[1:] if not path.startswith(api)] == ["/product/0/"]
    assert comparable(result.products)[0] == {
        "sku": "W0",
        "name": "Salt & Pepper – Set",
        "price": Decimal("12.5"),
        "list_price": 15,
        "currency": "KWD",
        "availability": "in_stock",
        "url": f"{ORIGIN}/product/0/",
    }
    assert result.products[0].shop_id == "woocommerce:0"


@pytest.mark.parametrize("lists_variations", [True, False])
def test_woocommerce_variations_are_items_and_their_parent_is_not(site, lists_variations):
    entries = [
        woo_entry(1, "SET", "variable", variations=[{"id": 2}, {"id": 3}]),
        woo_entry(2, "SET-L", "variation", variation="Size: L", parent=1, is_on_backorder=True),
        woo_entry(3, "SET", "variation", price="0", parent=1, is_purchasable=False),
        woo_entry(4, "BUNDLE", "grouped"),
    ]
    serve_woo(site, entries, lists_variations)
    large, unpriced = site.crawl().products
    assert (large.fields["sku"], large.fields["availability"]) == ("SET-L", "preorder")
    assert large.fields["name"].endswith("Set - Size: L")
    assert unpriced.fields["variant"] == "3"
    assert "price" not in unpriced.fields
    for item in (large, unpriced):
        assert (item.fields["group"], item.fields["group_sku"]) == ("woocommerce:1", "SET")


@pytest.mark.parametrize("path", ["/shop/", "/blog"])
def test_woocommerces_shop_page_and_a_site_in_a_folder_use_the_json(site, path):
    serve_woo(site, [woo_entry(1, "W")])
    site["/shop/"] = WOO.replace("<body>", '<body class="woocommerce-shop">')
    site["/blog"] = WOO + '<link rel="https://api.w.org/" href="/blog/wp-json/">'
    assert site.crawl(path).skus == {"W"}


@pytest.mark.parametrize("seed", range(200))
def test_json_of_any_shape_is_read_or_refused(site, seed):
    chance = random.Random(seed)

    def spoil(value):
        if chance.random() < 0.06:
            return chance.choice([None, True, -1, 1e300, "", "x", "²", [], [[]], {}, {"id": {}}])
        if isinstance(value, dict):
            return {key: spoil(each) for key, each in value.items() if chance.random() > 0.02}
        return [spoil(each) for each in value] if isinstance(value, list) else value

    if seed % 2:
        serve_shopify(site, [shopify_entry(0), shopify_entry(1)])
    else:
        parent = woo_entry(1, "A", "variable", variations=[{"id": 2}])
        serve_woo(site, [parent, woo_entry(2, "B", "variation"), woo_entry(3, "C")])
    honest = site.otherwise

    def answer(path):
        try:
            return json.dumps(spoil(honest(path)))
        except ValueError, StopIteration:
            return 404

    site.otherwise = answer
    for item in site.crawl().products:
        assert all(isinstance(value, str) and value for value in item.fields.values())
        assert Decimal(item.fields.get("price", 0)) >= 0


def test_a_vendors_page_on_woocommerce_is_not_the_whole_shop(site):
    serve_woo(site, [woo_entry(1, "OTHER")])
    site["/store/acme/"] = WOO.replace("<body>", '<body class="woocommerce-shop">')
    assert site.add_products("/products/linked") == site.crawl("/store/acme/").skus
