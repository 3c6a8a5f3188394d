"""When an item that a crawl did not see is removed, and what a crawl says it could not read."""

import pytest

from tests.domain.catalogue.harness import (
    BLANK,
    FAILS,
    ORIGIN,
    Page,
    Watch,
    links,
    product,
    redirect,
    shop_of,
)

REMOVED = [("removed", "a", "10.00", None)]


def shop(names="abcd", **pages):
    return shop_of(*map(product, names)) | {f"/p/{name}": page for name, page in pages.items()}


def test_an_unlinked_404_is_fetched_twice_and_removed(watch):
    watch.crawl(shop())
    assert (watch.crawl(shop("bcd")), watch.fetched.count("/p/a")) == (REMOVED, 2)


@pytest.mark.parametrize("second", [product("a"), FAILS])
def test_a_404_that_a_second_fetch_does_not_repeat_removes_nothing(watch, second):
    watch.crawl(shop())
    assert watch.crawl(shop("bcd"), again=shop("bcd", a=second)) == []


def test_a_linked_404_needs_two_crawls_in_a_row(watch):
    watch.crawl(shop())
    assert [watch.crawl(each) for each in (shop(a=None), shop(), shop(a=None))] == [[]] * 3
    assert (watch.stale, watch.crawl(shop(a=None))) == (["a"], REMOVED)


def test_a_removal_waits_while_an_unread_page_may_be_its_new_address(watch):
    watch.crawl(shop())
    assert watch.crawl(shop("xbcd", x=FAILS)) + watch.crawl(shop("xbcd", x=product("a"))) == []


@pytest.mark.parametrize("names", ["a", "ab", "abcd", "abcdefghijkl"])
def test_a_shop_that_answers_404_everywhere_has_lost_nothing(watch, names):
    watch.crawl(shop(names))
    assert [watch.crawl({}, hours=100) for _ in range(4)] == [[]] * 4
    assert "vanished" in watch.refusal and watch.stale == list(names)
    assert (watch.crawl(shop(names)), watch.stale) == ([], [])


def test_a_front_page_alone_does_not_make_a_shop_healthy(watch):
    watch.crawl(shop())
    assert [watch.crawl({"/": shop()["/"]}) for _ in range(3)] == [[]] * 3


def test_a_watched_product_is_removed_only_if_its_shop_is_up():
    watch = Watch("/p/a")
    watch.crawl(shop())
    assert watch.crawl({}) + watch.crawl({}) + watch.crawl(shop("bcd")) == []
    assert watch.crawl(shop("bcd")) == REMOVED


@pytest.mark.parametrize("page", [BLANK, links("/"), redirect("/", 302)])
@pytest.mark.parametrize(("hours", "crawls"), [(24, 8), (500, 3)])
def test_an_unlinked_soft_404_goes_after_three_crawls_and_seven_days(watch, page, hours, crawls):
    watch.crawl(shop())
    told = [watch.crawl(shop("bcd", a=page), hours=hours) for _ in range(crawls)]
    assert told == [[]] * (crawls - 1) + [REMOVED]


@pytest.mark.parametrize(
    "pages", [shop(a=BLANK), shop("bcd", a=FAILS), shop("bcd", a=Page(unread_reason="no price"))]
)
def test_a_page_that_is_linked_or_unreadable_stays_stale(watch, pages):
    watch.crawl(shop())
    assert [watch.crawl(pages, hours=100) for _ in range(5)] == [[]] * 5
    assert watch.stale == ["a"]
    assert [page.url[-4:] for page in watch.coverage.unread_pages] == ["/p/a"]


def test_a_product_that_a_listing_still_shows_goes_with_its_page(watch):
    front = Page([product("a", url="/p/a", listed=True)], shop()["/"].links)
    watch.crawl(shop() | {"/": front})
    assert [watch.crawl(shop(a=None) | {"/": front}) for _ in range(3)] == [[], REMOVED, []]


def test_coverage_counts_what_looks_like_a_product_page(watch):
    pages = shop("abcdef", a=FAILS, b=links("/"), c=product("c", None), d=None)
    pages |= {"/kettle": Page(unread_reason="it has an order form"), "/about": links("/")}
    pages["/"].links += ["/kettle", "/about"]
    watch.crawl(pages)
    assert (watch.coverage.found, watch.coverage.read, watch.is_patchy) == (6, 2, True)
    assert {page.url.rpartition("/")[2]: page.reason for page in watch.coverage.unread_pages} == {
        "a": "it answered 500",
        "b": "no product was found on it",
        "c": "no price was found on it",
        "kettle": "it has an order form",
    }


def test_sold_out_goods_without_a_price_are_listed_but_no_fault(watch):
    watch.crawl(shop(**{name: product(name, None, stock="out_of_stock") for name in "abc"}))
    assert (watch.coverage.unread, watch.is_patchy) == (3, False)


def test_a_category_in_the_products_folder_is_no_unread_product(watch):
    pages = {f"/men/{name}": product(name) for name in "abc"}
    watch.crawl({"/": links("/men/tops"), "/men/tops": links(*pages), **pages})
    assert (watch.coverage.read, watch.coverage.unread) == (3, 0)


@pytest.mark.parametrize("paths", [["/cap", "/mug", "/pen", "/hat"], ["/1", "/2", "/3", "/4"]])
def test_an_unread_page_among_products_counts_at_the_top_of_a_site_too(watch, paths):
    pages = {path: product(path) for path in paths} | {paths[1]: BLANK, "/about": links("/")}
    watch.crawl({"/": links(*paths, "/about"), **pages})
    assert [page.url for page in watch.coverage.unread_pages] == [ORIGIN + paths[1]]


def test_a_notice_in_place_of_a_whole_shop_removes_nothing(watch):
    watch.crawl(shop("a"))
    notice = {"/": links("/contact"), "/p/a": links("/contact")}
    assert [watch.crawl(notice, hours=100) for _ in range(5)] == [[]] * 5
