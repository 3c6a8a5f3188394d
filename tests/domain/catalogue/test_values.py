"""Like is compared with like, and what is surprising is fetched again."""

from decimal import Decimal

import pytest

from crawlbeat.domain.catalogue.diff import findings, updates
from tests.domain.catalogue.harness import FAILS, Page, links, product, shop_of

NET = {"Cap": "10.00", "Mug": "8.40", "Pen": "1.99", "Bag": "45.00", "Hat": "27.50", "Map": "6.25"}


def times(price, ratio):
    return str(round(Decimal(price) * Decimal(ratio), 2))


def pages(ratio=1, prices=(), **more):
    found = NET | dict(prices)
    return shop_of(*(product(name, times(found[name], ratio), **more) for name in found))


def feed(prices=(), **stock):
    entries = [
        product(n, price, source="shopify", url=f"/p/{n.lower()}", stock=stock.get(n, "in_stock"))
        for n, price in (NET | dict(prices)).items()
    ]
    return {"/": Page(lookups=["/feed"]), "/feed": Page(entries, listing="feed")}


def test_a_source_with_tax_is_a_correction_and_a_real_change_in_that_crawl_is_told(watch):
    watch.crawl(feed())
    assert watch.crawl(pages("1.19", {"Cap": "8.00"})) == [("price", "Cap", "11.90", "9.52")]
    assert ("price", "45.00", "53.55") in watch.corrections
    shop = pages("1.19", {"Cap": "8.00", "Mug": "7.00"}) | feed({"Cap": "8.00", "Mug": "7.00"})
    assert watch.crawl(shop) == [("price", "Mug", "8.40", "7.00")]


@pytest.mark.parametrize("ratio", ["1.055", "1.095", "1.11", "1.135"])
def test_a_reduced_rate_is_tax_too(watch, ratio):
    watch.crawl(feed())
    assert watch.crawl(pages(ratio)) + watch.crawl(pages(ratio)) == []


def test_two_tax_rates_are_one_relation(watch):
    watch.crawl(feed())
    reduced = {name: product(name, times(NET[name], "1.07")) for name in ("Map", "Pen")}
    assert watch.crawl(pages("1.19") | {f"/p/{n.lower()}": p for n, p in reduced.items()}) == []


def test_a_rise_across_the_shop_is_not_taken_for_tax(watch):
    watch.crawl(feed())
    assert len(watch.crawl(pages("1.03")) + watch.crawl(pages("1.03"))) == len(NET)


def test_pages_are_read_both_ways_when_a_feed_takes_over(watch):
    watch.crawl(pages("1.19"))
    cheaper = {name: times(price, "0.9") for name, price in NET.items()}
    assert ("price", "Cap", "10.00", "9.00") in watch.crawl(pages("1.19", cheaper) | feed(cheaper))


def test_sources_that_disagree_on_one_item_do_not_alert_at_every_switch(watch):
    watch.crawl(feed())
    shops = [pages(prices={"Cap": "9.00"}), feed()] * 3
    assert [change for shop in shops for change in watch.crawl(shop)] == [
        ("price", "Cap", "10.00", "9.00")
    ]


def test_stock_that_changes_with_the_source_is_told(watch):
    watch.crawl(pages())
    assert watch.crawl(feed(Cap="out_of_stock")) == [
        ("availability", "Cap", "in_stock", "out_of_stock")
    ]


def test_a_source_that_words_all_stock_otherwise_changes_nothing(watch):
    watch.crawl(feed())
    assert watch.crawl(pages(stock="preorder")) + watch.crawl(pages(stock="preorder")) == []


def test_a_sale_that_the_markup_misses_is_told_at_its_start_and_end(watch):
    regular = shop_of(product("Cap", witnesses={"text": {"price": "10.00"}}))
    sale = shop_of(product("Cap", "8.00", source="text", witnesses={"json-ld": {"price": "10.00"}}))
    watch.crawl(regular)
    assert watch.crawl(sale) == [("price", "Cap", "10.00", "8.00")]
    assert watch.crawl(regular) == [("price", "Cap", "8.00", "10.00")]


def test_a_shop_that_starts_to_show_tax_has_not_raised_its_prices(watch):
    watch.crawl(pages(source="text", tax="net"))
    told = watch.crawl(pages("1.20", {"Bag": "40.00"}, source="text", tax="gross"))
    assert told == [("price", "Bag", "54.00", "48.00")]


def test_a_change_while_the_shop_shows_another_currency_is_told_once(watch):
    watch.crawl(pages())
    assert watch.crawl(pages("1.1", currency="USD")) == []
    assert watch.crawl(pages(prices={"Cap": "8.00"})) == [("price", "Cap", "10.00", "8.00")]
    told = watch.crawl(pages("1.1", {"Cap": "7.00"}, currency="USD"))
    assert told == [("price", "Cap", "8.80", "7.70")]
    assert watch.crawl(pages(prices={"Cap": "7.00"})) == []


def test_one_product_in_another_currency_and_back(watch):
    watch.crawl(shop_of(product("Cap")))
    assert watch.crawl(shop_of(product("Cap", "12.00", currency="USD"))) == []
    assert watch.crawl(shop_of(product("Cap", "8.00"))) == [("price", "Cap", "10.00", "8.00")]


def test_a_withdrawn_price_is_stale_and_its_return_is_compared(watch):
    watch.crawl(shop_of(product("Cap")))
    for _ in range(2):
        assert (watch.crawl(shop_of(product("Cap", None))), watch.stale) == ([], ["Cap"])
    assert watch.crawl(shop_of(product("Cap", "9.00"))) == [("price", "Cap", "10.00", "9.00")]
    assert watch.stale == []


def test_a_cleared_list_price_is_not_kept(watch):
    watch.crawl(shop_of(product("Cap", list_price="15.00")))
    watch.crawl(shop_of(product("Cap")))
    assert "list_price" not in watch.live[0].fields


def test_an_ordinary_change_costs_no_second_fetch(watch):
    watch.crawl(pages())
    assert len(watch.crawl(pages(prices={"Cap": "6.00"}))) == 1
    assert watch.fetched.count("/p/cap") == 1


@pytest.mark.parametrize(
    "glitch", [pages(prices={"Cap": "1.00"}), pages("0.9"), pages(stock="out_of_stock"), pages(100)]
)
def test_a_glitch_that_a_second_fetch_does_not_show_is_not_told(watch, glitch):
    watch.crawl(pages())
    assert watch.crawl(glitch, again=pages()) == []
    assert (watch.refusal, watch.stale, watch.prices) == (None, [], sorted(NET.items()))


@pytest.mark.parametrize("second", [FAILS, product("Cap", "2.00")])
def test_a_large_move_that_is_not_confirmed_waits_for_the_next_crawl(watch, second):
    watch.crawl(pages())
    shop = pages(prices={"Cap": "1.00"})
    assert (watch.crawl(shop, again=shop | {"/p/cap": second}), watch.stale) == ([], ["Cap"])
    assert watch.crawl(shop) == [("price", "Cap", "10.00", "1.00")]


def test_all_prices_in_cents_are_suspect_until_accepted(watch):
    watch.crawl(pages())
    assert watch.crawl(pages(100)) + watch.crawl(pages(100)) == []
    assert "6 of 6 prices" in watch.refusal
    assert (watch.prices, len(watch.stale)) == (sorted(NET.items()), 6)
    assert len(watch.crawl(pages(100), accept=True)) == 6


def test_a_better_reader_corrects_and_still_tells_what_changed(watch):
    def shown(name, net):
        witnesses = {"json-ld": {"price": net}}
        return product(name, times(net, "1.19"), source="text", tax="gross", witnesses=witnesses)

    watch.reader -= 1
    saving = product("Pen", "2.00", source="text")
    watch.crawl(shop_of(product("Cap"), product("Mug"), saving, product("Hat", source="text")))
    watch.reader += 1
    pen, hat = (
        product("Pen", "8.00", source="text", amounts=["2.00"]),
        product("Hat", "9.00", source="text"),
    )
    assert watch.crawl(shop_of(shown("Cap", "10.00"), shown("Mug", "8.00"), pen, hat)) == [
        ("price", "Hat", "10.00", "9.00"),
        ("price", "Mug", "11.90", "9.52"),
    ]


def test_a_listing_does_not_overwrite_what_an_unreadable_page_said(watch):
    def shop(page):
        entry = product("Cap (red)", "8.40", url="/cap", listed=True)
        return {"/": Page([entry], ["/cap", "/mug"]), "/cap": page, "/mug": product("Mug")}

    watch.crawl(shop(product("Cap")))
    assert (watch.crawl(shop(FAILS)), watch.stale) == ([], ["Cap"])
    assert watch.prices == [("Cap", "10.00"), ("Mug", "10.00")]


@pytest.mark.parametrize("batches", [1, 2, 3])
def test_comparing_again_after_a_crash_adds_nothing_twice(watch, monkeypatch, batches):
    monkeypatch.setattr(updates, "BATCH", 2)
    monkeypatch.setattr(findings, "BATCH", 2)
    watch.crawl(pages())
    shop = pages(prices={"Cap": "9.00", "Hat": "25.00", "Tie": "5.00"})
    shop["/"] = links(*(path for path in shop if path not in ("/", "/p/mug")))
    del shop["/p/mug"], shop["/p/pen"]
    told = watch.crawl(shop, stop_after=batches) + watch.commit() + watch.commit()
    assert sorted(change[:2] for change in told) == [
        ("new", "Tie"),
        ("price", "Cap"),
        ("price", "Hat"),
        ("removed", "Mug"),
    ]


@pytest.mark.parametrize("opens", [False, True])
def test_a_shop_wide_sale_is_told_when_it_comes_with_another_source(watch, opens):
    cheaper = {name: times(price, "0.8") for name, price in NET.items()}
    shown = shop_of(*(product(n, p, witnesses={"text": {"price": p}}) for n, p in cheaper.items()))
    watch.crawl(pages() if opens else feed())
    shop = shown | feed(cheaper) if opens else shown
    assert len(watch.crawl(shop) + watch.crawl(shop)) == len(NET)


def test_restocks_are_told_when_they_come_with_another_source(watch):
    watch.crawl(feed(**dict.fromkeys(["Cap", "Mug", "Pen"], "out_of_stock")))
    assert [change[1] for change in watch.crawl(pages())] == ["Cap", "Mug", "Pen"]


@pytest.mark.parametrize("source", ["json-ld", "text"])
def test_a_shop_wide_sale_is_told_across_an_upgrade(watch, source):
    watch.reader -= 1
    watch.crawl(pages(source=source))
    watch.reader += 1
    assert len(watch.crawl(pages("0.8", source=source))) == len(NET)
