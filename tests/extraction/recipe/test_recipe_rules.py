import json
import random

import pytest

from crawlbeat.domain.common.urls import absolute
from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure
from crawlbeat.extraction.recipe import links, selection
from crawlbeat.extraction.recipe.selection import resolve
from tests.support.recipes import SELLER, SHOP, drive, items_of, read_first, recipe, requests_of

ENTRIES = "items: {each: '$.items[*]', fields: {name: $.n, price: $.p}}"


def one_page(rules, more=""):
    return recipe(f"{{{more} pages: {{p: {{{rules}}}}}}}")


def entries(*names):
    return [{"n": name, "p": 1} for name in names]


@pytest.mark.parametrize(
    ("name", "rule", "content", "expected"),
    [
        ("price", "b", "<b>1.299</b>", "1299"),
        ("price", "{css: b, attr: content}", "<b content=1299.000>", "1299.000"),
        ("price", "$.p", {"p": "1,299.50"}, "1299.50"),
        ("price", "$.p", {"p": 19.99}, "19.99"),
        ("price", "$.p", {"p": True}, None),
        ("price", "b", "<b>Call us</b>", None),
        ("price", "{css: script, json: $.a.p}", '<script>state = {"a": {"p": 5}};</script>', "5"),
        ("price", "{css: b, attr: data-x, json: $.p}", """<b data-x='{"p": 6}'>""", "6"),
        ("price", r"{regex: 'cost:(\d+)'}", "<script>cost:7</script>", "7"),
        ("sku", r"{css: p, regex: 'No\. (\w+)'}", "<p>x</p><p>No.\n<b>0A1</b></p>", "0A1"),
        (
            "sku",
            "{json: \"$.a[?match(@.k, 'sk.')].v\"}",
            {"a": [{"k": "skus", "v": 1}, {"k": "sku", "v": 2}]},
            "2",
        ),
        ("image", "div", "<div><img src='a b.png'></div>", f"{SHOP}/a%20b.png"),
        ("url", "{json: $.id, value: '/p/{value}'}", {"id": "a/b"}, f"{SHOP}/p/a%2Fb"),
        (
            "availability",
            "{json: $.gone, map: {true: out_of_stock}}",
            {"gone": True},
            "out_of_stock",
        ),
        (
            "availability",
            "{css: button, attr: disabled, value: out_of_stock}",
            "<button disabled>",
            "out_of_stock",
        ),
        ("currency", "b", "<b>€</b>", "EUR"),
    ],
)
def test_fields(name, rule, content, expected):
    reading = read_first(one_page(f"items: {{fields: {{{name}: {rule}}}}}"), content)
    assert [product.fields[name] for product in reading.products] == (
        [expected] if expected else []
    )


def test_a_heading_alone_is_no_product():
    crawl = one_page(r"items: {fields: {name: h1, price: b, sku: {from: url, regex: '\w+$'}}}")
    assert read_first(crawl, "<h1>Oops</h1>").products == []
    assert read_first(crawl, "<h1>Mug</h1><b>5</b>").products[0].fields["sku"] == "list"


def test_overrides_on_top_of_auto():
    data = {"@type": "Product", "name": "Mug", "sku": "A", "offers": {"@type": "Offer", "price": 9}}
    page = f'<script type="application/ld+json">{json.dumps(data)}</script><b>7</b><i>red</i>'
    crawl = one_page("items: {auto: true, fields: {price: b, colour: i, name: h9}}")
    (product,) = read_first(crawl, page).products
    assert [product.fields[name] for name in ("price", "colour", "name")] == ["7", "red", "Mug"]
    assert (product.sources["price"], product.sources["name"]) == ("recipe", "json-ld")


def test_entries_without_a_sku_keep_their_identity_when_pages_shift():
    crawl = one_page(f"{ENTRIES}, paginate: {{next: $.next}}")
    for first, second in ("ab", "ba"):
        pages = {SELLER.url: {"items": [*entries(first), {"p": 2}], "next": "?page=2"}}
        visits = drive(
            crawl, lambda sent, p=pages, s=second: p.get(sent.url, {"items": entries(s)})
        )
        assert {(i["url"], i["variant"]) for i in items_of(visits)} == {
            (SELLER.url, "a"),
            (SELLER.url, "b"),
        }


def test_repeats_that_disagree_give_no_price_in_either_order():
    repeats = [{"n": "a", "p": 1}, {"n": "a", "p": 2}]
    for items in (repeats, repeats[::-1]):
        (product,) = read_first(one_page(ENTRIES), {"items": items}).products
        assert "price" not in product.fields


def test_carry_reaches_through_pagination_and_two_levels():
    crawl = recipe("""{pages: {
      list: {follow: {each: li, css: a, as: detail, carry: {cost: b}}},
      detail: {paginate: {next: $.next},
               follow: {json: '$.ids[*]', url: /o, body: 'id={value}', as: option}},
      option: {items: {fields: {sku: $.sku, price: {value: '{carry.cost}'}}}}}}""")
    pages = {
        "/list": "<li><a href=/d>x</a><b>1.299</b></li>",
        "/d": {"ids": ["a&b"], "next": "/d2"},
        "/d2": {"ids": ["c"]},
    }
    visits = drive(crawl, lambda sent: pages.get(sent.url.removeprefix(SHOP)) or {"sku": sent.body})
    assert [(i["sku"], i["price"]) for i in items_of(visits)] == [
        ("id=a%26b", "1299"),
        ("id=c", "1299"),
    ]
    assert visits[-1][0].headers == {"Content-Type": "application/x-www-form-urlencoded"}


def test_a_kept_detail_never_hides_a_new_listed_price():
    crawl = recipe("""{pages: {
      list: {items: {each: li, fields: {url: a, price: b}},
             follow: {each: li, css: a, as: detail, carry: {name: a}, only_if_changed: true}},
      detail: {items: auto}}}""")
    carries = [
        read_first(crawl, f"<li><a href=/d>x</a><b>{p}</b>").follow[0].meta for p in (1, 1, 2)
    ]
    assert carries[0] == carries[1] != carries[2]


@pytest.mark.parametrize(
    ("start", "paging", "expected"),
    [
        ("?a=%2f", "param: page, total: $.total, size: 2", ["?a=%2f&page=2", "?a=%2f&page=3"]),
        ("?page=0&a=1", "param: page, total: $.total", ["?page=1&a=1", "?page=2&a=1"]),
        ("", "param: from, total: $.total, offset: true", ["?from=2", "?from=4"]),
        ("", "param: page, pages: $.pages", ["?page=2"]),
        ("", "param: page", ["?page=2"]),
        ("", "param: c, cursor: $.cursor", ["?c=a%2Bb"]),
        ("", "param: c, cursor: $.cursor, more: $.more", []),
    ],
)
def test_paging_by_query(start, paging, expected):
    crawl = one_page(f"{ENTRIES}, paginate: {{{paging}}}", f"start: '{SELLER.url}{start}',")
    page = {"items": entries("a", "b"), "total": 5, "pages": "2", "cursor": "a+b", "more": False}
    follow = read_first(crawl, page).follow
    assert [r.url.removeprefix(SELLER.url) for r in requests_of(follow)] == expected
    assert not any(group.deeper for group in follow)


@pytest.mark.parametrize(
    ("body", "param", "expected"),
    [("{v: {page: 1}}", "v.page", '{"v": {"page": 2}}'), ("'page=1&q=x'", "page", "page=2&q=x")],
)
def test_paging_by_body(body, param, expected):
    crawl = one_page(f"{ENTRIES}, paginate: {{param: {param}, total: $.total}}", f"body: {body},")
    visits = drive(crawl, lambda _: {"items": entries("a"), "total": 2})
    assert [(sent.method, sent.body) for sent, _ in visits[1:]] == [("POST", expected)]
    assert visits[0][1].listing.name == visits[1][1].listing.name


def test_counting_up_stops_when_the_last_page_repeats():
    crawl = one_page(f"{ENTRIES}, paginate: {{param: page}}")
    assert len(drive(crawl, lambda sent: {"items": entries("b" if "?" in sent.url else "a")})) == 3


def test_an_absurd_or_missing_total_cuts_the_crawl_short():
    crawl = one_page(f"{ENTRIES}, paginate: {{param: page, total: $.total}}", "max_pages: 50,")
    reading = read_first(crawl, {"items": entries("a"), "total": 10**30})
    assert len(requests_of(reading.follow)) == 49 and "more than 50 pages" in reading.cut_short
    assert "could not be read" in read_first(crawl, {"items": entries("a")}).cut_short
    assert read_first(crawl, {"items": [], "total": 0}).cut_short is None


def test_an_error_answered_with_200_is_not_the_end_of_a_listing():
    crawl = one_page(f"{ENTRIES}, paginate: {{param: c, cursor: $.next}}")
    assert read_first(crawl, {"error": "slow down"}).cut_short
    assert read_first(crawl, {"items": None}).cut_short
    assert not read_first(crawl, {"items": []}).cut_short


def test_links_are_limited(monkeypatch):
    monkeypatch.setattr(links, "MAX_LINKS", 5)
    crawl = recipe("{pages: {p: {follow: {css: a, as: q}}, q: {items: auto}}}")
    reading = read_first(crawl, "".join(f"<a href=/{n}></a>" for n in range(9)))
    assert len(reading.follow[0].urls) == 5 and reading.cut_short


@pytest.mark.parametrize(
    "rule", ["{json: $.a, regex: '(a|aa)+$'}", "\"$[?search(@, '(a|aa)+$')]\""]
)
def test_a_runaway_regex_fails_the_page(rule, monkeypatch):
    monkeypatch.setattr(selection, "REGEX_SECONDS", 0.01)
    with pytest.raises(TaskFailure, match="regular expression") as failure:
        read_first(one_page(f"items: {{fields: {{sku: {rule}}}}}"), {"a": "a" * 80 + "!"})
    assert failure.value.kind == ErrorClass.VALIDATION


def test_the_quick_way_to_resolve_links_agrees_with_the_plain_one():
    rng = random.Random(3)
    pieces = [*"////??.#;&=%:@ é\\\n[", "a", "B", "..", "%2f", SHOP, "https:", ":443", "x.y"]
    for _ in range(5000):
        link = rng.choice(["/", SHOP, ""]) + "".join(rng.choices(pieces, k=rng.randint(1, 5)))
        if link.strip()[:1] not in ("", "#"):
            assert resolve(link, f"{SHOP}/a/b?c") == absolute(link, f"{SHOP}/a/b?c"), link


def test_a_path_that_multiplies_its_work_and_finds_nothing_is_stopped(monkeypatch):
    monkeypatch.setattr(selection, "PAGE_SECONDS", 0.05)
    nested = 1
    for _ in range(30):
        nested = [nested]
    path = "$" + "[0,0,0,0]" * 30 + ".none"
    crawl = one_page(f"items: {{fields: {{sku: {{json: '{path}'}}}}}}")
    with pytest.raises(TaskFailure, match="took more than"):
        read_first(crawl, nested)
