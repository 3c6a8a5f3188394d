"""Which sightings are one item, within a crawl and from one crawl to the next."""

import random

import pytest

from crawlbeat.domain.catalogue.diff.identity.evidence import are_alike
from tests.domain.catalogue.harness import FAILS, Page, Watch, links, product, redirect, shop_of


def variants(*sizes, sku=None, source="json-ld", **prices):
    return [
        product(f"Tee - {size}", prices.get(size, "10.00"), sku=sku, variant=size, source=source)
        for size in sizes
    ]


def tee(shown):
    return {"/": links("/tee", "/mug"), "/tee": shown, "/mug": product("Mug")}


@pytest.mark.parametrize("shared", [{"sku": "A"}, {"url": "/product.php"}, {"shop_id": "id:1"}])
def test_products_with_different_names_stay_apart_whatever_they_share(watch, shared):
    def shop(price):
        return shop_of(product("Cap", price, **shared), product("Mug", "10.00", **shared))

    watch.crawl(shop("25.00"))
    assert watch.crawl(shop("5.00")) == [("price", "Cap", "25.00", "5.00")]
    assert sorted(item.fields["url"][-6:] for item in watch.live) == ["/p/cap", "/p/mug"]


def test_a_canonical_link_to_another_product_is_not_believed(watch):
    watch.crawl(shop_of(product("Cap"), product("Mug", url="/p/cap")))
    assert sorted(item.fields["url"][-3:] for item in watch.live) == ["cap", "mug"]


@pytest.mark.parametrize(
    "evidence", [{"sku": "A"}, {"url": "/cap"}, {"shop_id": "id:1"}, {"gtin": "4006381333931"}]
)
def test_one_product_under_several_addresses_is_one_item(watch, evidence):
    def shop(price):
        paths = ("/cap", "/hats/cap", "/sale/cap")
        return {"/": links(*paths)} | {path: product("Cap", price, **evidence) for path in paths}

    watch.crawl(shop("10.00"))
    assert watch.crawl(shop("9.00")) == [("price", "Cap", "10.00", "9.00")]


def test_a_translation_is_the_same_item(watch):
    english = Page([product("Cap", sku="A")], language="en")
    german = Page([product("Mütze", sku="A")], language="de")
    watch.crawl({"/": links("/cap", "/muetze"), "/cap": english, "/muetze": german})
    assert watch.prices == [("Cap", "10.00")]


@pytest.mark.parametrize("apart", [{"price": "12.00"}, {"shop_id": "id:2"}, {"sku": "B"}])
def test_namesakes_are_told_apart_by_any_other_evidence(watch, apart):
    first = {"price": "10.00", "shop_id": "id:1" if "shop_id" in apart else None, "sku": "A"}
    pages = {"/a": product("Cap", **first), "/b": product("Cap", **first | apart)}
    for _ in range(2):
        assert watch.crawl({"/": links(*pages), **pages}) == []
    assert len(watch.stored) == 2


def test_a_second_address_that_lags_behind_is_no_new_product(watch):
    def shop(*prices):
        pages = {f"/{n}/cap": product("Cap", each, sku="A") for n, each in enumerate(prices)}
        return {"/": links(*pages), **pages}

    watch.crawl(shop("10.00", "10.00"))
    told = watch.crawl(shop("9.00", "10.00")) + watch.crawl(shop("9.00", "9.00"))
    assert (told, watch.prices) == ([("price", "Cap", "10.00", "9.00")], [("Cap", "9.00")])


@pytest.mark.parametrize("path", ["/p/{name}?rid={token}", "/item.php?id={name}&rid={token}"])
def test_a_token_in_every_link_adds_nothing(watch, path):
    def shop(token, price):
        pages = {
            path.format(name=name, token=token + n): product(name, price if n else "3.00")
            for n, name in enumerate(("Mug", "Cap"))
        }
        return {"/": links(*pages), **pages}

    watch.crawl(shop(100, "10.00"))
    assert watch.crawl(shop(200, "9.00")) == [("price", "Cap", "10.00", "9.00")]
    assert (len(watch.stored), len(watch.fetched)) == (2, 3)


def test_a_parameter_that_names_products_is_kept_even_for_namesakes(watch):
    pages = {f"/item.php?id={n}": product(name) for n, name in enumerate(("Cap", "Cap", "Mug"))}
    watch.crawl({"/": links(*pages), **pages})
    assert len(watch.live) == 3


@pytest.mark.parametrize("old", ["canonical", 301, 302, 404])
@pytest.mark.parametrize("is_still_linked", [False, True])
def test_a_product_without_a_sku_keeps_its_item_at_a_new_address(watch, old, is_still_linked):
    watch.crawl({"/": links("/?p=1"), "/?p=1": product("Cap")})
    moved = product("Cap", "9.00", url="/cap")
    shop = {"/": links("/cap", *["/?p=1"] * is_still_linked), "/cap": moved}
    if old != 404:
        shop["/?p=1"] = moved if old == "canonical" else redirect("/cap", old)
    assert watch.crawl(shop) + watch.crawl(shop) == [("price", "Cap", "10.00", "9.00")]
    assert [item.fields["url"][-4:] for item in watch.stored.values()] == ["/cap"]


def test_a_corrected_sku_is_a_correction(watch):
    watch.crawl(shop_of(product("Cap", sku="CPA")))
    assert watch.crawl(shop_of(product("Cap", sku="CAP"))) == []
    assert (len(watch.stored), watch.corrections) == (1, [("sku", "CPA", "CAP")])


def test_products_that_swap_addresses_keep_their_histories(watch):
    cap, mug = product("Cap", "5.00", sku="C"), product("Mug", "8.00", sku="M")
    watch.crawl({"/": links("/a", "/b"), "/a": cap, "/b": mug})
    assert watch.crawl({"/": links("/a", "/b"), "/a": mug, "/b": cap}) == []


def test_another_product_at_the_same_address_is_another_item(watch):
    watch.crawl(tee(product("Cap", sku="C")))
    shop = tee(product("Kettle", "30.00", sku="K"))
    assert watch.crawl(shop) == [("new", "Kettle", None, "30.00")]
    assert watch.crawl(shop) == [("removed", "Cap", "10.00", None)]


def test_a_newcomer_does_not_take_over_an_unreadable_product_by_its_sku(watch):
    watch.crawl(shop_of(product("Mug", sku="A")))
    shop = shop_of(product("Mug"), product("Mug XL", "14.00", sku="A")) | {"/p/mug": FAILS}
    assert watch.crawl(shop) == [("new", "Mug XL", None, "14.00")]


@pytest.mark.parametrize("status", [301, 302])
def test_a_watched_product_that_redirects_to_another_does_not_make_it_new(status):
    watch = Watch("/cap")
    watch.crawl({"/cap": product("Cap", sku="C")})
    shop = {"/": links("/pen"), "/cap": redirect("/pen", status), "/pen": product("Pen", sku="P")}
    told = [change for _ in range(3) for change in watch.crawl(shop, hours=100)]
    assert (told, watch.live) == ([("removed", "Cap", "10.00", None)], [])


def test_a_product_that_gains_variants_with_its_sku_goes_on_as_one_of_them(watch):
    watch.crawl(tee(product("Tee", sku="T")))
    shop = tee(variants("S", "M", sku="T", M="12.00"))
    assert watch.crawl(shop) == [("new", "Tee - M", None, "12.00")]
    shop = tee(variants("S", "M", sku="T", S="9.00", M="11.00"))
    assert watch.crawl(shop) == [
        ("price", "Tee - M", "12.00", "11.00"),
        ("price", "Tee - S", "10.00", "9.00"),
    ]
    assert (len(watch.stored), watch.stale) == (3, [])


def test_one_variant_for_another_is_no_rename(watch):
    watch.crawl(tee(variants("S", "M", sku="T")))
    shop = tee(variants("S", "L", sku="T"))
    assert [change[:2] for change in watch.crawl(shop) + watch.crawl(shop)] == [
        ("new", "Tee - L"),
        ("removed", "Tee - M"),
    ]


def test_a_product_that_moves_while_its_variants_are_hidden_is_not_new(watch):
    watch.crawl(tee(variants("S", "M")))
    moved = {"/": links("/shirt", "/mug"), "/shirt": product("Tee"), "/mug": product("Mug")}
    assert watch.crawl(moved) == []
    assert watch.crawl(moved | {"/shirt": variants("S", "M")}) == []
    assert len(watch.live) == 3


def test_variants_outlast_a_source_that_shows_only_their_product(watch):
    watch.crawl(tee(variants("S", "M", source="state")))
    whole = tee(product("Tee"))
    assert (watch.crawl(whole), watch.stale) == ([], ["Tee - M", "Tee - S"])
    assert (watch.crawl(whole), watch.prices) == ([], [("Mug", "10.00"), ("Tee", "10.00")])
    shop = tee(variants("S", "M", source="state", M="12.00"))
    assert watch.crawl(shop) == [("price", "Tee - M", "10.00", "12.00")]
    assert len(watch.live) == 3


def test_a_sold_out_page_without_variants_sells_them_all_out(watch):
    watch.crawl(tee(variants("S", "M")))
    shop = tee(product("Tee", None, stock="out_of_stock"))
    assert [change[1::2] for change in watch.crawl(shop) + watch.crawl(shop)] == [
        ("Tee - M", "out_of_stock"),
        ("Tee - S", "out_of_stock"),
    ]


def test_a_folder_in_another_currency_is_another_market(watch):
    own = {f"/eu/{name}": product(name) for name in "ab"}
    swiss = {f"/ch/{name}": product(name, currency="CHF") for name in "abc"}
    watch.crawl({"/": links(*own, "/ch/"), "/ch/": links(*swiss), **own, **swiss})
    assert [item.fields["currency"] for item in watch.live] == ["EUR", "EUR"]
    assert list(watch.compare().reconciliation.market.others) == ["CHF"]


@pytest.mark.parametrize("seed", range(20))
def test_the_order_of_the_pages_makes_no_difference(watch, seed):
    chance = random.Random(seed)
    pages = {
        f"/{copy}/{name}": product(name, f"{n + 1}.00", sku=sku, url=f"/0/{name}")
        for n, name in enumerate("abcdef")
        for sku in [chance.choice(["A", "B", None])]
        for copy in range(chance.randint(1, 3))
    }
    for _ in range(3):
        assert watch.crawl({"/": links(*chance.sample(list(pages), len(pages))), **pages}) == []
    assert watch.prices == [(name, f"{n + 1}.00") for n, name in enumerate("abcdef")]


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("cap", "red cap", True),
        ("stoneware mug", "stonewear mug", True),
        ("red mug", "blue mug", False),
        ("phone 12 pro 256 gb", "phone 12 pro 512 gb", False),
        ("item 1", "item 2", False),
    ],
)
def test_names_that_are_alike(one, other, expected):
    assert are_alike(one, other) is are_alike(other, one) is expected


def test_namesakes_with_one_sku_stay_apart_if_each_calls_its_own_address_canonical(watch):
    def shop(price):
        red, blue = product("Tee", sku="T"), product("Tee", price, sku="T")
        pages = {"/red": Page([red], is_canonical=True), "/blue": Page([blue], is_canonical=True)}
        return {"/": links(*pages), **pages}

    watch.crawl(shop("10.00"))
    assert watch.crawl(shop("8.00")) == [("price", "Tee", "10.00", "8.00")]


def test_a_product_that_moves_to_another_folder_leaves_no_duplicate(watch):
    watch.crawl({"/": links("/hats/cap"), "/hats/cap": product("Cap")})
    shop = {"/": links("/sale/cap"), "/hats/cap": product("Cap"), "/sale/cap": product("Cap")}
    assert watch.crawl(shop) + watch.crawl(shop) == []
    assert (len(watch.stored), watch.fetched) == (1, ["/", "/sale/cap"])


@pytest.mark.parametrize("path", ["/tee", "/tee-2"])
def test_a_page_that_preselects_another_variant_has_changed_nothing(watch, path):
    def chosen(number, price):
        return product("Tee", price, sku="T", variant=number, shop_id=f"id:{number}", group="tee")

    watch.crawl(tee(chosen("1", "10.00")))
    switched = tee(chosen("1", "10.00")) | {"/": links(path, "/mug"), path: chosen("2", "14.00")}
    assert watch.crawl(switched) + watch.crawl(switched) == []
    assert ("Tee", "14.00") in watch.prices
    assert watch.crawl(switched | tee(chosen("1", "9.00"))) == [("price", "Tee", "10.00", "9.00")]


@pytest.mark.parametrize("mark", [{"currency": "CHF"}, {}])
def test_a_long_folder_is_another_market_if_it_repeats_products(watch, mark):
    own = {f"/{name}": Page([product(name)], language="en") for name in "ab"}
    other = {f"/schweiz/{n}": Page([product(f"{n}!", **mark)], language="de") for n in "abc"}
    watch.crawl({"/": Page(links=[*own, *other], language="en"), **own, **other})
    assert [name for name, _ in watch.prices] == ["a", "b"]


def test_linked_variants_that_show_nothing_of_their_own_are_no_items(watch):
    pages = {
        f"/tee-{n}": product("Tee", price, variant=str(n), shop_id=f"id:{n}", group="tee")
        for n, price in enumerate(("10.00", "10.00", "12.00"))
    }
    for order in (list(pages), list(pages)[::-1]):
        assert watch.crawl({"/": links(*order), **pages}) == []
    assert (watch.prices, len(watch.stored)) == ([("Tee", "10.00"), ("Tee", "12.00")], 2)
