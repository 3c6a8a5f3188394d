import random
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from urllib.parse import parse_qs, urlsplit

import httpx
import pytest

from crawlbeat.domain.common.web import WebResponse
from crawlbeat.extraction.discovery import links as link_rules
from tests.extraction.discovery.site import ORIGIN, crawl, described, json_ld, links, page, product
from tests.support.shop import CAPTCHA, Reply, Shop, redirect

GUESSES = {"/", "/robots.txt", "/sitemap.xml"}


def crawl_over_http(start):
    with httpx.Client(trust_env=False, follow_redirects=True) as web:

        def fetch(url):
            got = web.get(url)
            return WebResponse(
                str(got.url), got.status_code, got.content, got.headers["content-type"]
            )

        return crawl(start, fetch)


@pytest.mark.parametrize("sitemap", [False, True])
@pytest.mark.parametrize("path", ["", "products"])
def test_a_real_shop_is_read_whole_and_each_page_once(sitemap, path):
    with Shop(products=45, page_size=3, sitemap=sitemap) as shop:
        result = crawl_over_http(shop.url + path)
    fields = [item.fields for item in result.products]
    assert {f["sku"]: (f["name"], f["price"], f["availability"]) for f in fields} == shop.truth()
    assert len(shop.paths()) == len(set(shop.paths()))
    assert result.deepest <= 2
    assert not result.failures


@pytest.mark.parametrize("path", ["", "saved/", "saved"])
def test_a_static_servers_directory_index(tmp_path, path):
    (tmp_path / "saved").mkdir()
    elsewhere = '<link rel="canonical" href="https://other.example/a">'
    (tmp_path / "saved/a b.html").write_text(product("A", links("/its/menu"), elsewhere))
    (tmp_path / "saved/é.htm").write_text(product("B"), encoding="utf-16")
    (tmp_path / "saved/c").write_text(product("C"))
    (tmp_path / "saved/notes").write_text("nothing")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as web:
        threading.Thread(target=web.serve_forever, args=(0.01,), daemon=True).start()
        result = crawl_over_http(f"http://127.0.0.1:{web.server_port}/{path}")
        web.shutdown()
    assert (result.skus, result.failures) == ({"A", "B", "C"}, {})
    assert not any("menu" in url for url in result.asked)


@pytest.mark.parametrize(
    "href",
    """/cart /cart/add?id=3 /en/basket/ /shop/cart.php /checkout/step-1 /account/login /my-account/
    /customer/account/create /wp-login.php /users/sign_in /wishlist /compare /search?q=a /?s=boots
    /catalog/product_compare/add/product/3 /catalogsearch/result /p/3?add-to-cart=3 /?orderby=price
    /index.php?route=checkout/cart /index.php?route=product/compare /index.php?controller=cart
    /index.php?main_page=shopping_cart /p/3?action=add_to_cart /manual.PDF /a.jpg?v=2 /?C=N;O=D
    /calendar/2031/05 /events/2031-05-02/ /?month=6&year=2031 /shoes/filter/color/red /?currency=USD
    /a/b/a/b/a/ mailto:a@shop.example javascript:void(0) https://other.example/ #top /index.html
    https://blog.shop.example/ http://[ /?PHPSESSID=abc /?utm_source=x""".split(),  # noqa: SIM905
)
def test_what_leads_to_no_product_is_never_asked_for(site, href):
    site["/"] = page(links(href))
    assert sorted(site.crawl().asked) == sorted(GUESSES)


@pytest.mark.parametrize(
    "path",
    """/cart-wheel /products/login-book /products/cart /products/compare /product/checkout
    /golf/cart/trolley-3 /kitchen/basket/wicker /collections/wishlist /search-light.html /p/1/1/1
    /index.php?route=product/product&product_id=7 /?p=12 /?product=mug /item.asp?a=1&b=2&c=3
    /index.php?main_page=product_info&products_id=4 /calendar/2031-cats /products/2031-05 /?q=node/4
    /shoes/shoes/red /p/7?color=red /store.php?sid=4 /index.php?view=product&id=3 /v1.2-kit
    /product/detail.html?product_no=9&cate_no=2&display_group=1""".split(),  # noqa: SIM905
)
def test_products_that_only_look_like_traps_are_found(site, path):
    site["/"] = page(links(path))
    assert site.add_products(path) == site.crawl().skus


def test_ids_are_not_taken_for_page_numbers(site):
    wanted = site.add_products("/?p=12", "/?p=57", "/?p=90")
    site["/"] = page(links("/?p=5"))
    site["/?p=5"] = page(links(*wanted))
    assert site.crawl().skus == wanted


def test_base_href_and_twins_of_the_site(site):
    twins = links("http://www.shop.example/b", "//shop.example/b#x", "/b?utm_source=x")
    site["/"] = page(links("a", "/c") + twins, '<base href="/goods/">')
    site["/c"] = page(links("/d", "e"), '<base href="https://other.example/">')
    assert site.add_products("/goods/a", "/b") == (result := site.crawl()).skus
    assert sorted(result.asked) == sorted(GUESSES | {"/goods/a", "/b", "/c"})


def test_a_root_that_redirects_is_still_a_root(site):
    site.update({"/": redirect("/en/"), "/en/": page(f"<nav>{links('/a')}</nav>")})
    assert site.add_products("/a") == site.crawl().skus


def test_a_splash_page_that_refreshes(site):
    site["/"] = page("", "<meta http-equiv='Refresh' content='0; URL=/a'>")
    assert site.add_products("/a") == site.crawl().skus


def test_session_ids_make_no_new_pages(site):
    ids = random.Random(1)

    def answer(path):
        token = f"{ids.getrandbits(96):024x}"
        menu = links(f"/a?sid={token}", f"/b;jsessionid={token}", f"/(S({token}))/a?osCsid={token}")
        return product(path, menu) if path in ("/a", "/b") else page(menu)

    site.otherwise = answer
    assert sorted(site.crawl().asked) == sorted(GUESSES | {"/a", "/b"})


def test_filters_and_sorting_are_not_combined(site):
    options = [f"{key}={n}" for key in ("color", "sort", "fit", "heel", "limit") for n in "abc"]

    def answer(path):
        mark = "&" if "?" in path else "?"
        return page(links("/p/1?sort=a", *(path + mark + option for option in options)))

    site["/"] = page(links("/shoes"))
    site.otherwise = lambda path: answer(path) if path.startswith("/shoes") else 404
    assert site.add_products("/p/1") == (result := site.crawl()).skus
    assert len(result.asked) == len(GUESSES) + 2 + 6


def test_relative_links_on_a_server_that_answers_everything_end(site):
    site.otherwise = lambda path: page(links("more/", "help/"))
    assert len(site.crawl().asked) < 30


@pytest.mark.parametrize("start", ["/", "/all"])
@pytest.mark.parametrize("last", [3, 40])
@pytest.mark.parametrize("past_the_end", ["empty", "last page again"])
@pytest.mark.parametrize(
    "link", ["/all?page={}", "/all/page/{}/", "/all?cursor=x{}", "/all-{}.html"]
)
def test_an_endless_next_link_is_left(site, start, last, past_the_end, link):
    def listing(number):
        shown = f"/p/{min(number, last)}" if number <= last or past_the_end != "empty" else "/"
        next_page = f'<a class="next" href="{link.format(number + 1)}">Next</a>'
        return page(f"<nav>{links('/about')}</nav>{links(shown)}{next_page}")

    site.update({link.format(n): listing(n) for n in range(2, 200)})
    site.update({"/": page(links("/all")), "/all": listing(1)})
    wanted = site.add_products(*(f"/p/{n + 1}" for n in range(last)))
    result = site.crawl(start)
    assert result.skus == wanted
    assert sum(path.startswith("/all") for path in result.asked) <= max(last, 10) + 2
    assert result.deepest <= 2


@pytest.mark.parametrize("seed", range(20))
def test_any_pager_is_read_to_its_end(site, seed):
    chance = random.Random(seed)
    last, window, step = chance.randint(2, 40), chance.randint(1, 5), chance.choice([1, 24])
    key = "offset" if step > 1 else chance.choice(["page", "p"])
    first = chance.choice([0, 1]) if step == 1 else 0

    def listing(path):
        here = (int(parse_qs(urlsplit(path).query).get(key, [first])[0]) - first) // step
        near = [n for n in range(last) if abs(n - here) <= window or n in (0, last - 1)]
        pager = "".join(f'<a href="?{key}={first + n * step}">{n + 1}</a>' for n in near)
        return page(links(f"/p/{here}") + pager)

    site["/"] = page(links("/all"))
    site.otherwise = lambda path: listing(path) if path.startswith("/all") else 404
    wanted = site.add_products(*(f"/p/{n}" for n in range(last)))
    for result in (site.crawl(), site.crawl("/all")):
        assert result.skus == wanted
        assert f"/all?{key}={first}" not in result.asked


def test_a_featured_product_is_listed_and_its_own_page_is_read(site):
    site["/"] = page("<h1>Welcome</h1>" + json_ld(described("/a", url="/a")))
    site.add_products("/a")
    featured, own = site.crawl().products
    assert (featured.listed, featured.home_url, own.listed) == (True, f"{ORIGIN}/a", False)
    assert site.recheck(featured) == [own]


def test_a_home_page_with_the_only_product_is_a_listing(site):
    site["/"] = product("A")
    result = site.crawl()
    assert [(item.listed, item.home_url) for item in result.products] == [(True, None)]
    assert [entry.split()[0] for entry in result.readings["/"].listing.entries] == ["A"]


def test_a_featured_product_without_sku_or_page_is_known_by_its_name(site):
    site["/"] = page(json_ld(described(None, name="Teapot")))
    assert [item.fields["variant"] for item in site.crawl().products] == ["Teapot"]


@pytest.mark.parametrize(("answer", "failure"), [(CAPTCHA, "blocked"), ("", "server"), (403, 403)])
def test_a_listing_that_is_withheld_fails(site, answer, failure):
    site.update({"/": page(links("/all")), "/all": answer})
    assert site.crawl().failures == {"/all": failure}


def test_a_linked_file_without_a_suffix_is_passed_over(site):
    site.update({"/": page(links("/leaflet")), "/leaflet": Reply(b"%PDF-1.7 <a href='/x'>")})
    result = site.crawl()
    assert (set(result.asked), result.failures) == (GUESSES | {"/leaflet"}, {})


def test_an_empty_shell_says_that_it_needs_a_browser(site):
    site["/"] = page('<div id="root"></div><script src="/app.js"></script>')
    assert site.crawl().readings["/"].needs_browser


def test_links_past_the_limit_are_reported(site, monkeypatch):
    monkeypatch.setattr(link_rules, "MAX_LINKS", 2)
    site["/"] = page(links("/a", "/b", "/c"))
    result = site.crawl()
    assert result.readings["/"].cut_short == "a page has over 2 links"
    assert "/c" not in result.asked
