"""Shopify and WooCommerce shops, watched through the engine."""

from urllib.parse import parse_qs, urlsplit

import pytest

from tests.support.markup import json_ld, links, number_in, product, product_page
from tests.support.shop import Shop

pytestmark = pytest.mark.parametrize("database_kind", ["sqlite"])

SHOPIFY_HOME = '<script>Shopify.shop = "x"; Shopify.currency = {"active":"EUR"}</script>'


class Shopify:
    """`goods` maps a handle to its variants, each [id, title, SKU, price]."""

    def __init__(self, shop, has_skus=True):
        self.shop, self.has_skus, self.goods, self.refused = shop, has_skus, {}, ()
        shop.pages["/"] = lambda _: SHOPIFY_HOME + links(*(f"/products/{h}" for h in self.goods))
        shop.pages["/products.json"] = self._list
        shop.misbehave = lambda path: 403 if any(part in path for part in self.refused) else None
        for handle in ("cap", "mug", "pen"):
            self.add(handle, "Default Title")
        self.add("tee", "S", "M", "L")

    def add(self, handle, *options):
        first = 1000 * (len(self.shop.pages) + 1)
        self.goods[handle] = [
            [first + n, option, f"{handle}-{n}" if self.has_skus else "", 10]
            for n, option in enumerate(options)
        ]
        self.shop.pages[f"/products/{handle}"] = lambda _: (
            self._page(handle) if handle in self.goods else 404
        )

    def _entry(self, handle):
        variants = [
            {"id": id_, "title": title, "sku": sku, "price": price, "available": True}
            for id_, title, sku, price in self.goods[handle]
        ]
        return {"id": handle, "handle": handle, "title": handle.title(), "variants": variants}

    def _list(self, request):
        end = number_in(request) * 3
        return {"products": [self._entry(handle) for handle in list(self.goods)[end - 3 : end]]}

    def _page(self, handle):
        offers = [
            product("", price)["offers"]
            | {"sku": sku, "name": title, "url": f"/products/{handle}?variant={id_}"}
            for id_, title, sku, price in self.goods[handle]
        ]
        return json_ld({"@type": "Product", "name": handle, "offers": offers})


@pytest.fixture
def shop():
    with Shop(products=0) as shop:
        yield shop


def moves(changes):
    return [(kind, old, new) for kind, _, old, new in changes]


def asked(shop, seller):
    shop.requests.clear()
    assert seller.crawl() == []
    assert seller.run.status == "completed"
    return sorted(path for path in shop.paths() if path != "/robots.txt")


def live(world, seller):
    return world.rows("items", seller_id=seller.seller, removed_at=None)


@pytest.mark.parametrize("has_skus", [True, False])
def test_shopify_changes_and_removals_leave_no_extra_requests(shop, watch, has_skus):
    store, seller = Shopify(shop, has_skus), watch()
    usual = asked(shop, seller)
    assert len(usual) == 5
    store.goods["cap"][0][3] = 12
    store.goods["tee"].pop()
    del store.goods["mug"]
    store.add("bag", "Default Title")
    assert moves(seller.crawl()) == [
        ("new", None, "10.00"),
        ("price", "10.00", "12.00"),
        ("removed", "10.00", None),
    ]
    assert moves(seller.crawl()) == [("removed", "10.00", None)]
    assert asked(shop, seller) == usual


@pytest.mark.parametrize("has_skus", [True, False])
@pytest.mark.parametrize("refused", [[".json"], ["page=2"]])
def test_refused_shopify_json_changes_nothing(world, shop, watch, has_skus, refused):
    store, seller = Shopify(shop, has_skus), watch()
    usual = asked(shop, seller)
    store.refused = refused
    assert seller.crawl() + seller.crawl() + seller.crawl() == []
    store.refused = ()
    assert asked(shop, seller) == usual
    assert len(live(world, seller)) == 6


@pytest.mark.parametrize("has_skus", [True, False])
def test_shopify_json_that_opens_later_changes_nothing(world, shop, watch, has_skus):
    store, seller = Shopify(shop, has_skus), watch()
    store.refused = [".json"]
    seller.crawl()
    assert (seller.run.status, len(live(world, seller))) == ("completed", 6)
    store.refused = ()
    assert seller.crawl() == []
    assert len(asked(shop, seller)) == 5
    assert len(live(world, seller)) == 6


def test_products_that_spill_onto_another_page_of_json_are_new(shop, watch):
    store, seller = Shopify(shop), watch()
    seller.crawl()
    for handle in "abc":
        store.add(handle, "Default Title")
    assert [change[:2] for change in seller.crawl()] == [("new", f"{each}-0") for each in "abc"]


def test_a_product_that_the_json_leaves_out_is_not_new_when_links_are_followed(shop, watch):
    store, seller = Shopify(shop), watch()
    seller.crawl()
    shop.pages["/products/cap"] = product_page("Cap", 10, sku="cap-0") + links("/old")
    shop.pages["/old"], store.refused = product_page("Old", 5, sku="old"), [".json"]
    assert seller.crawl() == []
    assert "old" in seller.catalogue


def test_woocommerce_changes_removals_and_a_closed_api(world, shop, watch):
    route, prices = "/wp-json/wc/store/v1/products", {1: 500, 2: 600, 3: 700, 11: 800, 12: 900}

    def entry(id_):
        return {
            "id": id_,
            "name": f"Good {min(id_, 10)}",
            "type": "variation" if id_ > 10 else "variable" if id_ == 10 else "simple",
            "sku": "" if id_ == 3 else f"W{min(id_, 10)}",
            "permalink": f"{shop.url}product/{min(id_, 10)}/" + f"?attribute_n={id_}" * (id_ > 10),
            "variations": [{"id": each} for each in prices if each > id_ == 10],
            "prices": {"price": str(prices.get(id_, 800)), "currency_code": "EUR"},
            "is_in_stock": True,
        }

    def listing(request):
        if wanted := parse_qs(urlsplit(request.path).query).get("include"):
            return [entry(int(id_)) for id_ in wanted[0].split(",")]
        return [entry(id_) for id_ in (*prices, 10) if id_ <= 10 and "&page=1" in request.path]

    shop.pages[route] = listing
    for id_ in prices:
        shop.pages[f"{route}/{id_}"] = lambda _, id_=id_: entry(id_) if id_ in prices else 404
    for id_ in (1, 2, 3, 10):  # WooCommerce's markup gives the id where there is no SKU
        sku, price = entry(id_)["sku"] or id_, f"{prices.get(id_, 800) / 100:.2f}"
        shop.pages[f"/product/{id_}/"] = product_page(f"Good {id_}", price, sku=sku)
    pages = links(*(f"/product/{id_}/" for id_ in (1, 2, 3, 10)))
    shop.pages["/"] = f'<body class="woocommerce">{pages}'
    seller = watch()
    usual = asked(shop, seller)
    assert len(usual) == 5

    shop.misbehave = lambda path: 401 if "wp-json" in path else None
    assert seller.crawl() + seller.crawl() == []
    shop.misbehave = lambda path: None
    assert asked(shop, seller) == usual
    assert len(live(world, seller)) == 5

    prices[11] = 850
    record = entry(2)
    del prices[2], prices[12], shop.pages["/product/2/"]
    shop.pages[f"{route}/2"] = record  # WooCommerce goes on serving a draft's record
    assert moves(seller.crawl()) == [("price", "8.00", "8.50"), ("removed", "6.00", None)]
    assert moves(seller.crawl()) == [("removed", "9.00", None)]
