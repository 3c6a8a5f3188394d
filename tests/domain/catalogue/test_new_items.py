"""`new` is judged for each place."""

import string

import pytest

from crawlbeat.domain.catalogue.diff.new_items import baseline_recorder
from tests.domain.catalogue.harness import BLANK, FAILS, Page, links, product, redirect


def shop(**places):
    """Each place lists products that are named by one letter. The front page links the places."""
    pages = {f"/p/{name}": product(name) for name in string.ascii_lowercase}
    for place, shown in places.items():
        pages[f"/{place}"] = links(*(f"/p/{n}" for n in shown)) if isinstance(shown, str) else shown
    return pages | {"/": links(*(f"/{place}" for place in places))}


def paged(*parts):
    pages = shop(all="")
    for number, shown in enumerate(parts, 1):
        following = f"/all?page={number + 1}" if number < len(parts) else None
        page = shown
        if isinstance(shown, str):
            page = Page(links=[f"/p/{name}" for name in shown], listing="all", next=following)
        pages["/all" if number == 1 else f"/all?page={number}"] = page
    return pages


def new(changes):
    return "".join(name for kind, name, *_ in changes if kind == "new")


@pytest.mark.parametrize("fault", [FAILS, BLANK, None])
def test_a_fault_elsewhere_does_not_matter_and_what_it_hid_is_not_new(watch, fault):
    watch.crawl(shop(hats="ab", mugs=fault))
    assert new(watch.crawl(shop(hats="abx", mugs=fault))) == "x"
    assert new(watch.crawl(shop(hats="abxy", mugs="cd"))) == "y"
    assert new(watch.crawl(shop(hats="abxy", mugs="cdz"))) == "z"


def test_what_a_new_category_holds_is_new(watch):
    watch.crawl(shop(hats="ab"))
    assert new(watch.crawl(shop(hats="ab", mugs="ax"))) == "x"


@pytest.mark.parametrize("fault", [FAILS, BLANK, None, links("/")])
def test_a_new_product_is_told_when_its_page_can_at_last_be_read(watch, fault):
    watch.crawl(shop(hats="ab"))
    assert watch.crawl(shop(hats="abx") | {"/p/x": fault}) == []
    assert new(watch.crawl(shop(hats="abx"))) == "x"


@pytest.mark.parametrize("fault", [FAILS, BLANK, None, links("/")])
def test_an_old_product_that_can_at_last_be_read_is_not_new(watch, fault):
    watch.crawl(shop(hats="abx") | {"/p/x": fault})
    assert watch.crawl(shop(hats="abx")) == []


def test_a_sitemap_that_appears_shows_nothing_new(watch):
    watch.crawl(shop(hats="ab"))
    pages = shop(hats="ab") | {"/map": links("/p/a", "/p/x")}
    pages["/"].lookups = ["/map"]
    assert (watch.crawl(pages), len(watch.live)) == ([], 3)


def test_a_product_that_spills_onto_a_new_page_is_new(watch):
    watch.crawl(paged("ab", "cd"))
    assert new(watch.crawl(paged("ab", "cd", "x"))) == "x"


@pytest.mark.parametrize("first", [("abc", FAILS), ("abc", "cef"), ("abc", "ef")], ids=str)
def test_what_a_first_reading_of_a_listing_dropped_is_not_new(watch, first):
    watch.crawl(paged(*first))
    assert watch.crawl(paged("abc", "def")) == []
    assert new(watch.crawl(paged("abc", "xde", "f"))) == "x"


def test_a_listing_that_always_repeats_entries_is_trusted_once_it_adds_nothing(watch):
    assert [watch.crawl(paged(*each)) for each in (("ab", "bc"), ("ad", "db"), ("ca", "ab"))] == [
        []
    ] * 3
    assert new(watch.crawl(paged("xa", "ab"))) == "x"


def test_a_recommendation_does_not_make_a_listed_product_new(watch):
    watch.crawl(shop(hats="a", mugs=FAILS))
    pages = shop(hats="a", mugs="b") | {"/p/a": Page([product("a")], ["/p/b", "/p/x"])}
    assert new(watch.crawl(pages)) == "x"


def test_a_product_first_seen_while_its_feed_was_closed_is_told_when_it_opens(watch):
    def feed(names):
        entries = [product(name, source="shopify", url=f"/p/{name}") for name in names]
        return {"/": Page(lookups=["/feed"]), "/feed": Page(entries, listing="feed")}

    watch.crawl(feed("ab"))
    closed = shop(hats="abxy")
    closed["/"] = Page(lookups=["/hats"])
    assert watch.crawl(closed) == []
    assert new(watch.crawl(closed | feed("abx"))) == "x"
    assert watch.crawl(closed | feed("abx")) == []


def test_another_recipe_starts_afresh(watch):
    watch.crawl(shop(hats="ab"))
    watch.recipe += 1
    assert watch.crawl(shop(hats="abx")) == []
    assert new(watch.crawl(shop(hats="abxy"))) == "y"


@pytest.mark.parametrize(("found", "expected"), [("x", "x"), ("bcdefghijkl", "")])
def test_a_better_reader_that_finds_many_more_links_tells_of_none(watch, found, expected):
    watch.reader -= 1
    watch.crawl(shop(hats="a"))
    watch.reader += 1
    assert new(watch.crawl(shop(hats=f"a{found}"))) == expected


def test_places_that_come_and_go_are_not_kept_for_ever(watch, monkeypatch):
    monkeypatch.setattr(baseline_recorder, "KEPT_PAGES", 5)
    for number in range(30):
        watch.crawl(shop(**{f"visit{number}": "a"}))
    assert len(watch.baseline.places) <= 7


def test_an_entry_that_is_pinned_to_both_pages_is_no_reshuffle(watch):
    watch.crawl(paged("abc", "ade"))
    assert new(watch.crawl(paged("axb", "acd", "ae"))) == "x"


@pytest.mark.parametrize("fault", [redirect("/", 302), None])
def test_what_a_listing_hid_for_several_crawls_is_not_new(watch, fault):
    for _ in range(4):
        watch.crawl(shop(hats="ab", mugs=fault))
    assert watch.crawl(shop(hats="ab", mugs="cd")) == []
