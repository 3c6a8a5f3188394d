import gzip

import pytest

from crawlbeat.extraction.discovery import sitemaps
from tests.extraction.discovery.site import ORIGIN, links, page
from tests.support.shop import CAPTCHA, Reply, redirect

PATHS = ("/a", "/b?id=1&copy=2")


def urlset(*paths):
    entries = "".join(f"<url><loc>{ORIGIN}{p.replace('&', '&amp;')}</loc></url>" for p in paths)
    return f'<?xml version="1.0"?><urlset xmlns="urn:sitemap">{entries}</urlset>'


def index(*paths):
    return urlset(*paths).replace("urlset", "sitemapindex").replace("url>", "sitemap>")


XML = urlset(*PATHS)
FORMS = {
    "plain": XML,
    "BOM and blank lines": f"\ufeff\n\n  {XML}",
    "UTF-16": XML.encode("utf-16"),
    "gzip": gzip.compress(XML.encode()),
    "bare ampersand": XML.replace("&amp;", "&"),
    "CDATA": XML.replace("&amp;", "&")
    .replace("<loc>", "<loc>\n<![CDATA[")
    .replace("</loc>", "]]></loc>"),
    "padded": XML.replace("<loc>", "<loc>\n  "),
    "prefixed": XML.replace("<url", "<s:url").replace("<loc", "<s:loc").replace("</", "</s:"),
    "images": XML.replace("</url>", f"<image:loc>{ORIGIN}/picture</image:loc></url>"),
    "comment": XML.replace("</url>", f"</url><!-- <url><loc>{ORIGIN}/old</loc></url> -->"),
    "other sites": XML.replace("</url>", "</url><url><loc>https://other.example/a</loc></url>"),
    "www and http": XML.replace("https://", "http://www."),
    "home and cart": urlset("/", "/cart/", *PATHS),
    "text": "\ufeff\r\n" + "".join(f"{ORIGIN}{path}\r\n" for path in PATHS),
}


@pytest.fixture
def named(site):
    site.update({"/": page("<p>Hello</p>"), "/robots.txt": f"\ufeffSITEMAP : {ORIGIN}/map.gz\r\n"})
    return site


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("content_type", ["text/html", "application/octet-stream"])
def test_a_sitemap_is_known_by_its_body(named, form, content_type):
    named["/map.gz"] = Reply(FORMS[form], content_type=content_type)
    assert named.add_products(*PATHS) == (result := named.crawl()).skus
    assert sorted(result.asked) == sorted(["/", "/robots.txt", "/map.gz", *PATHS])


def test_indexes_nest_and_loop_and_a_linked_page_is_fetched_once(named):
    named.update({"/map.gz": index("/map.gz", "/two"), "/two": index("/map.gz", "/x"), "/x": XML})
    named["/"] = page(links("/a"))
    assert named.add_products(*PATHS) == (result := named.crawl()).skus
    assert len(result.asked) == len(set(result.asked))


@pytest.mark.parametrize("robots", [404, 403, "User-agent: *", "Sitemap: https://other.example/m"])
def test_the_usual_place_is_tried(site, robots):
    site.update({"/": page("Hello"), "/robots.txt": robots, "/sitemap.xml": XML})
    assert site.add_products(*PATHS) == site.crawl().skus


def test_a_pasted_sitemap_is_read(site):
    site["/products.xml"] = XML
    assert site.add_products(*PATHS) == site.crawl("/products.xml").skus


@pytest.mark.parametrize("answer", [401, 403, CAPTCHA, "", page("Not found"), redirect("/")])
def test_a_guess_never_fails_the_run(site, answer):
    site.update({"/": page(links("/a")), "/robots.txt": answer, "/sitemap.xml": answer})
    site.add_products("/a")
    result = site.crawl()
    assert (result.skus, result.failures) == ({"/a"}, {})


@pytest.mark.parametrize(
    ("answer", "failure"),
    [
        (CAPTCHA, "blocked"),
        (403, 403),
        ("", "server"),
        (XML[:-20], "network"),
        (gzip.compress(XML.encode())[:-20], "network"),
        (gzip.compress(b" " * 2**20) * 51, "validation"),
    ],
    ids=["captcha", "403", "blank", "cut off", "damaged gzip", "gzip bomb"],
)
def test_a_named_sitemap_that_cannot_be_read_fails(named, answer, failure):
    named["/map.gz"] = answer
    assert named.crawl().failures == {"/map.gz": failure}


def test_entities_are_not_expanded(named):
    named["/map.gz"] = (
        '<!DOCTYPE urlset [<!ENTITY x "expanded">]>'
        f"<urlset><url><loc>{ORIGIN}/&x;/a</loc></url></urlset>"
    )
    assert named.crawl().asked[-1] == "/&x;/a"


def test_urls_past_the_limit_are_reported(named, monkeypatch):
    monkeypatch.setattr(sitemaps, "MAX_SITEMAP_URLS", 1)
    named["/map.gz"] = XML
    named.add_products(*PATHS)
    result = named.crawl()
    assert result.skus == {"/a"}
    assert "sitemap" in result.readings["/map.gz"].cut_short
