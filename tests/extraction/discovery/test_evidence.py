"""What a reading tells the comparison about its page."""

import pytest

from tests.extraction.discovery.site import ORIGIN, links, page, product


def cards(*numbers):
    card = '<li><a href="/mug-{0}"><img></a><a href="/mug-{0}">Mug</a> $4</li>'
    return f"<ul>{''.join(map(card.format, numbers))}</ul>"


def lookups(result):
    follows = [each for reading in result.readings.values() for each in reading.follow]
    return {url.removeprefix(ORIGIN) for each in follows if each.is_lookup for url in each.urls}


def test_only_the_places_where_the_crawl_chose_to_look_are_lookups(site):
    site["/"] = page(links("/a"))
    site["/robots.txt"] = "Sitemap: /index.xml"
    site["/index.xml"] = "<sitemapindex><loc>/child.xml</loc></sitemapindex>"
    site["/child.xml"] = "<urlset><loc>/b</loc></urlset>"
    assert lookups(site.crawl()) == {"/robots.txt", "/index.xml"}
    site["/robots.txt"] = "User-agent: *"
    assert lookups(site.crawl()) == {"/robots.txt", "/sitemap.xml"}


def test_a_root_that_is_passed_over_for_json_mentions_its_links(site):
    api = f'<link rel="https://api.w.org/" href="{ORIGIN}/wp-json/">'
    style = '<link rel="stylesheet" href="/wp-content/plugins/woocommerce/a.css">'
    site["/"] = page(links("/a", "/cart"), api + style)
    reading = site.read("/", "root")
    assert reading.mentions == [f"{ORIGIN}/a"]
    assert [each.is_lookup for each in reading.follow] == [True]


@pytest.mark.parametrize(
    ("html", "language"),
    [
        (product("A").replace("<html>", '<html lang="en_GB">'), "en-gb"),
        (page("Hallo", '<meta http-equiv="Content-Language" content="de, en">'), "de"),
        ('<html lang="{{ lang }}"><p>Hello', None),
    ],
)
def test_a_page_gives_its_language(site, html, language):
    site["/a"] = html
    assert site.read("/a").language == language


@pytest.mark.parametrize("start", ["/", "/all"])
@pytest.mark.parametrize("link", ["/all?page={}", "/all/page/{}/", "/all?after=x{}", "/all/{}"])
def test_the_pages_of_a_listing_share_a_name_and_list_only_their_grid(site, start, link):
    boxes = f'<aside>{cards(7)}</aside><div id="featuredProducts">{cards(7, 8, 9)}</div>'
    paths = ["/all", link.format(2), link.format(3)]
    site["/"] = page(links("/all"))
    for path, shown, after in zip(paths, [(2, 1), (3, 4), (5,)], [*paths[1:], ""], strict=True):
        site[path] = page(f'<h1>All</h1>{boxes}{cards(*shown)}<a href="{after}">Next</a>')
    readings = site.crawl(start).readings
    listings = [readings[path].listing for path in paths]
    assert len({listing.name for listing in listings}) == 1
    assert [url[-1] for listing in listings for url in listing.entries] == list("21345")
    assert not any(listing.may_be_copy for listing in listings)


def test_repeats_of_a_page_are_marked(site):
    def listing(path):
        number = int(path.partition("=")[2] or 1)
        return page(f'{cards(min(number, 2))}<a href="?page={number + 1}">Next</a>')

    site.otherwise = lambda path: listing(path) if path.startswith("/all") else 404
    readings = site.crawl("/all").readings
    originals = [path for path, each in readings.items() if not each.listing.may_be_copy]
    assert originals == ["/all", "/all?page=2"]
    assert site.read("/all?page=1").listing.may_be_copy


def test_an_empty_page_past_the_end_is_part_of_its_listing_but_a_post_is_not(site):
    site.update({"/all?page=9": page("Nothing"), "/?p=9": page("A post")})
    assert site.read("/all?page=9").listing.entries == []
    assert site.read("/?p=9").listing is None
