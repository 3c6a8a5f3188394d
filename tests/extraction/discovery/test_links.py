"""Which address a link is asked for at, if at all."""

import hashlib
from itertools import count

import pytest

from crawlbeat.domain.common.web import WebResponse
from crawlbeat.extraction.document import HtmlDocument
from crawlbeat.extraction.recipe.selection import ParsedPage
from tests.extraction.discovery.site import ORIGIN, links, page, product
from tests.support.shop import Reply


@pytest.mark.parametrize(
    "href",
    """/mug_3/reviews/add/ /products/mug/reviews /review/product/list/id/3/ /productreviews/3
    /product_reviews_write.php?products_id=3 /index.php?main_page=ask_a_question&pID=3
    /productemailafriend/3 /productalert/add/stock/product_id/3 /popup_image.php?pID=3
    /cookie_usage.php /index.php?main_page=redirect&goto=2 /index.php?_a=basket /currency/USD
    /changecurrency/2 /en/changelanguage/2 /directory/currency/switch/currency/EUR/ EUR
    /stores/store/redirect/ /products-comparison""".split(),  # noqa: SIM905
)
def test_what_repeats_a_product_or_changes_the_visit_is_not_asked_for(site, href):
    site["/"] = page(links(href))
    assert sorted(site.crawl().asked) == ["/", "/robots.txt", "/sitemap.xml"]


@pytest.mark.parametrize(
    "path",
    ["/books/reviews", "/products/ask-a-question", "/currency/roman", "/language/german", "/popup"],
)
def test_goods_with_such_names_are_found(site, path):
    site["/"] = page(links(path))
    name = path.rpartition("/")[2].replace("-", " ").title()
    site[path] = product(path).replace(f"Thing {path}", name)
    assert site.crawl().skus == {path}


def test_a_link_to_a_login_is_no_failure(site):
    site.update({"/": page(links("/dealers", "/p/1")), "/dealers": 401, "/p/1": 401})
    assert site.crawl().failures == {"/p/1": 401}


@pytest.mark.parametrize("shape", ["/p/{}", "/{}", "/product.php?id={}"])
@pytest.mark.parametrize("has_canonical", [False, True])
@pytest.mark.parametrize("is_per_link", [False, True])
@pytest.mark.parametrize("is_counter", [False, True])
@pytest.mark.parametrize("is_on_menu", [False, True])
def test_a_per_visit_parameter_ends(
    site, shape, has_canonical, is_per_link, is_counter, is_on_menu
):
    paths, numbers = [shape.format(n) for n in range(10, 16)], count()

    def stamp():
        number = str(next(numbers))
        return number if is_counter else f"a{hashlib.sha256(number.encode()).hexdigest()[:9]}1"

    def answer(address):
        path, once = address.partition("rid=")[0].rstrip("?&"), stamp()

        def stamped(*hrefs):
            marks = [
                f"{'&' if '?' in h else '?'}rid={stamp() if is_per_link else once}" for h in hrefs
            ]
            return links(*map(str.__add__, hrefs, marks, strict=True))

        menu = (stamped if is_on_menu else links)("/", "/mugs", "/about", "/terms")
        if path not in paths:
            return page(menu + stamped(*paths)) if path in ("/", "/mugs") else 404
        head = f'<link rel="canonical" href="{path}">' if has_canonical else ""
        return product(path, menu + stamped(paths[paths.index(path) - 1]), head)

    site.otherwise = answer
    result = site.crawl()
    assert result.skus == set(paths)
    assert len(result.asked) <= 7 + len(paths) * (1 if is_on_menu else 2)


@pytest.mark.parametrize("shape", ["/view?k={}", "/artikel?x={}", "/p/mug?z={}", "/{0}?sku={0}"])
@pytest.mark.parametrize("ids", [["1", "2", "3"], [f"ab12cd{n}" for n in range(6)]])
def test_a_parameter_that_names_the_product_is_kept(site, shape, ids):
    paths = [shape.format(each) for each in ids]
    site["/"] = page(links(paths[0]))
    for path in paths:
        head = f'<link rel="canonical" href="{path.partition("?")[0]}">'
        site[path] = product(path, links(*paths), head)
    assert site.crawl().skus == set(paths)


@pytest.mark.parametrize(
    ("path", "claimed", "is_believed"),
    [
        ("/product.php?id=7", "/product.php", False),
        ("/view?k=7", "/view", False),
        ("/index.php?route=product&product_id=7", "/index.php?route=category&path=2", False),
        ("/mugs/blue-mug", "/mugs/", False),
        ("/products/mugs/7", "/products/mugs", False),
        ("/product.php?id=7", "/blue-mug", True),
        ("/product.php?id=7&cat=2", "/product.php?id=7", True),
        ("/p/blue-mug?rid=7", "/p/blue-mug", True),
        ("/mugs/blue-mug", "/blue-mug", True),
        ("/blue-mug/large", "/blue-mug", True),
        ("/p/7/blue-mug", "/p/7", True),
        ("/mug/index.html", "/mug/", True),
    ],
)
def test_a_canonical_link_to_something_wider_is_not_believed(path, claimed, is_believed):
    html = page("<h1>Blue mug</h1>", f'<link rel="canonical" href="{claimed}">')
    assert HtmlDocument(ORIGIN + path, html).canonical_url == ORIGIN + (
        claimed if is_believed else path
    )


@pytest.mark.parametrize(
    ("charset", "href", "asked"),
    [
        ("iso-8859-1", "/é?n=é€", "/%C3%A9?n=%E9%80"),
        ("iso-8859-1", "/a?n=&#54620;&amp;m=%C3%A9", "/a?n=%26%2354620%3B&m=%C3%A9"),
        ("euc-kr", "/한?n=한", "/%ED%95%9C?n=%C7%D1"),
        ("shift_jis", "/a?n=表", "/a?n=%95%5C"),
        ("utf-16", "/a?n=é", "/a?n=%C3%A9"),
    ],
)
def test_a_query_is_encoded_in_the_pages_charset(site, charset, href, asked):
    body = page(links(href)).encode(charset.replace("iso-8859-1", "cp1252"))
    site["/"] = Reply(body, content_type=f"text/html; charset={charset}")
    assert asked in site.crawl().asked
    source = ParsedPage(WebResponse(f"{ORIGIN}/", 200, body, site["/"].content_type), is_json=False)
    assert source.absolute(source.root.css_first("a").attrs["href"]) == ORIGIN + asked
