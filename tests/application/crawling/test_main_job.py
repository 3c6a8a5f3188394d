"""The crawl through the whole engine, on every database."""

import random
from decimal import Decimal

from tests.support.shop import BLANK, CAPTCHA, DROPPED, TRUNCATED


def test_four_moves_in_the_shop_are_four_changes(shop, watch):
    seller = watch()
    assert seller.crawl() == []
    assert (seller.run.status, seller.catalogue) == ("completed", shop.truth())

    shop.products["SKU-0001"].price = "9.00"
    shop.products["SKU-0002"].availability = "out_of_stock"
    shop.add("NEW-1", price="5.00")
    shop.remove("SKU-0003")
    assert seller.crawl() == [
        ("availability", "SKU-0002", "in_stock", "out_of_stock"),
        ("new", "NEW-1", None, "5.00"),
        ("price", "SKU-0001", "11.99", "9.00"),
        ("removed", "SKU-0003", "13.99", None),
    ]
    assert seller.catalogue == shop.truth()
    assert seller.run.steps["products"].output["changes"] == 4
    assert seller.crawl() == []


def test_twenty_crawls_of_a_misbehaving_shop_report_nothing_false(shop, watch):
    dice = random.Random(7)
    for _ in range(18):
        shop.add()
    seller = watch()
    seller.crawl()
    believed, retired = shop.truth(), {}
    faults = [CAPTCHA, BLANK, TRUNCATED, DROPPED, 403, 500, 502]

    for crawl in range(20):
        for article in dice.sample(list(shop.products.values()), 3):
            article.price = f"{dice.randint(1, 99)}.50"
            article.availability = dice.choice(["in_stock", "out_of_stock"])
        sku = dice.choice(list(shop.products))
        retired[sku] = shop.remove(sku)
        back = dice.choice(list(retired)) if crawl % 4 == 3 else None
        shop.products.update({back: retired.pop(back)}) if back else shop.add()
        shop.shuffle(crawl)
        share = 0 if crawl == 19 else dice.choice([0.05, 0.2, 0.6])

        def misbehave(path, crawl=crawl, share=share):
            roll = random.Random(f"{crawl} {path}")
            return roll.choice(faults) if roll.random() < share and "robots" not in path else None

        shop.misbehave = misbehave
        truth = shop.truth()
        for kind, sku, old, new in seller.crawl():
            if kind == "new":
                assert sku in truth and sku not in believed
            elif kind == "removed":
                assert sku in believed and sku not in truth
            elif kind == "price":
                assert (old, new) == (believed[sku][1], truth[sku][1])
                assert Decimal(old) != Decimal(new)
            else:
                assert (kind, old, new) == ("availability", believed[sku][2], truth[sku][2])
        believed = seller.catalogue
    assert seller.run.status == "completed"
    assert seller.catalogue == shop.truth()


def test_awkward_text_is_stored_as_it_is(shop, watch):
    names = ["똠얌 🍜 '; DROP TABLE x; --", 'a "b" \\u0000 \\ :rows %s ? $1', "null", "007"]
    for number, name in enumerate(names):
        shop.add(f"0{number}", name)
    seller = watch()
    seller.crawl()
    assert seller.catalogue == shop.truth()
