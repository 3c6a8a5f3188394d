import pytest

from tests.extraction.discovery.site import ORIGIN, described, json_ld, links, page
from tests.support.shop import redirect

MENU = links("/", "/deals", "/sellers/rival", "/p/promoted")
RIVAL = '<div class="card"><a href="/p/rivals"><img src="r.jpg">Other</a> <b>$5.00</b></div>'

CARDS = {
    "classes": '<li class="product-card"><a href="{}">Mug</a><a href="/brand/x">X</a></li>',
    "prices": '<div><h3><a href="{}">Mug</a></h3><span>9,50 €</span></div>',
    "headers": '<article><header><a href="{}"><h2>Recommended mug</h2></a></header></article>',
    "table": '<table><tr><td><a href="{}">Mug</a></td><td>$9.50</td></tr></table>',
    "bare": '<a href="{}">Mug</a>',
}
FRAMES = {
    "semantic": f"<header>{MENU}</header><main><h1>Acme</h1>{{}}</main><aside>{RIVAL}</aside>",
    "divs": f'<div id="header">{MENU}</div><div class="with sidebar"><h1>Acme</h1>{{}}'
    f'<div class="recommendedItems">{RIVAL}</div></div><div class="site-footer">{MENU}</div>',
    "headings": f'<div role="navigation">{MENU}</div><h1>Acme</h1>{{}}'
    f"<div><h2>More from other sellers</h2></div><div>{RIVAL}</div>",
    "sponsored first": f"<section><h2>Sponsored</h2>{RIVAL}</section>{{}}{links('/sellers/rival')}",
}
ADDRESSES = [
    ("/sellers/acme", "/sellers/acme?page=2", "/p/{}"),
    ("/sellers/acme/", "/sellers/acme/page/2/", "/mug-{}.html"),
    ("/acme", "/acme/2", "/acme/products/{}"),
    ("/search?seller=acme&sort=new", "/search?seller=acme&sort=new&page=2", "/view?item_id={}"),
    ("/?shop=acme", "/?shop=acme&after=Zm9v", "/?product_id={}"),
]


@pytest.mark.parametrize("card", CARDS)
@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize(("first", "second", "item"), ADDRESSES)
def test_one_seller_of_a_marketplace(site, card, frame, first, second, item):
    paths = [item.format(n) for n in range(4)]
    cards = [CARDS[card].format(path) for path in paths]
    pager = f'<nav><a href="{first}">1</a><a href="{second}" rel="next">2</a></nav>'
    site[first] = page(FRAMES[frame].format("".join(cards[:2]) + pager))
    site[second] = page(FRAMES[frame].format("".join(cards[2:]) + links(first)))
    site.add_products(*paths, body=MENU + RIVAL)
    result = site.crawl(first)
    assert result.skus == set(paths)
    assert sorted(result.asked) == sorted([first, second, *paths])


def test_a_menu_without_markup_is_left_and_a_sold_out_entry_is_kept(site):
    grid = "<ul><li><a href='/mug'>Mug</a> $4</li><li><a href='/jug'>Jug</a> Sold out</li></ul>"
    site["/acme"] = page(f"<div>{links('/deals', '/help')}</div>{grid}")
    site.add_products("/mug", "/jug")
    assert site.crawl("/acme").asked == ["/acme", "/mug", "/jug"]


def test_a_product_page_is_just_that_product(site):
    site.add_products("/p/1", "/p/2", body=links("/p/2", "/p/1/more"))
    result = site.crawl("/p/1")
    assert (result.asked, result.skus) == (["/p/1"], {"/p/1"})


def test_entries_in_markup_are_listed_and_followed(site):
    items = [{"@type": "ListItem", "item": described(p, url=p)} for p in ("/a", "/b")]
    site["/acme"] = page(json_ld({"@type": "ItemList", "itemListElement": items}))
    site.add_products("/a", "/b")
    first, _, own, _ = site.crawl("/acme").products
    assert (first.listed, first.home_url) == (True, f"{ORIGIN}/a")
    assert site.recheck(first) == [own]


@pytest.mark.parametrize("start", ["/{}/", "/{}", "/{}/index.html"])
@pytest.mark.parametrize("folder", ["shop", "en", "laden"])
def test_a_shop_in_a_folder(site, folder, start):
    menu = f"<nav>{links('/blog/', '/de/', f'/{folder}/mugs/', f'/{folder}/cart/add')}</nav>"
    site[start.format(folder)] = page(menu)
    site[f"/{folder}/mugs/"] = page(menu + links("tall/", "/product/outside"))
    site[f"/{folder}/mugs/tall/"] = page(menu + links("inside"))
    wanted = site.add_products("/product/outside", f"/{folder}/mugs/tall/inside", body=menu)
    result = site.crawl(start.format(folder))
    assert result.skus == wanted
    assert not {"/blog/", "/de/", f"/{folder}/cart/add"} & set(result.asked)
    assert len(result.asked) == len(set(result.asked))


def test_a_language_folder_takes_its_share_of_the_sitemap(site):
    site["/en/"] = page(links("/en/a"))
    site["/sitemap.xml"] = "\n".join(ORIGIN + path for path in ("/en/a", "/en/b", "/de/a"))
    site.add_products("/en/a", "/en/b", "/de/a")
    assert sorted(item.fields["sku"] for item in site.crawl("/en/").products) == ["/en/a", "/en/b"]


def test_a_later_page_gives_the_whole_listing(site):
    pager = "".join(f'<a href="/acme?page={n}">{n}</a>' for n in (1, 2, 3))
    site["/acme"] = redirect("/acme?page=1")
    site.update({f"/acme?page={n}": page(links(f"/p/{n}") + pager) for n in (1, 2, 3)})
    assert site.add_products("/p/1", "/p/2", "/p/3") == site.crawl("/acme?page=2").skus


def test_a_closed_seller_does_not_become_the_marketplace(site):
    site.update({"/sellers/acme": redirect("/"), "/": page(links("/p/1"))})
    result = site.crawl("/sellers/acme")
    assert (result.asked, result.products) == (["/sellers/acme"], [])


def test_a_page_of_the_folder_that_redirects_out_of_it_lists_nothing(site):
    site["/sellers/acme/"] = page(f"<nav>{links('sale')}</nav>{links('/p/1')}")
    site.update({"/sellers/acme/sale": redirect("/deals"), "/deals": page(links("/p/2"))})
    site.add_products("/p/1", "/p/2")
    assert site.crawl("/sellers/acme/").skus == {"/p/1"}


def test_a_language_that_lives_at_the_root_is_the_whole_site(site):
    site.update({"/en/": redirect("/"), "/": page(links("/p/1"))})
    assert site.add_products("/p/1") == site.crawl("/en/").skus


def test_a_page_of_many_headings_and_repeated_links_is_read(site):
    headings = "<div><h4>Related</h4></div><p>Nothing</p>" * 5000
    site["/acme"] = page(f"<div>{links('/mug') * 5000}</div><div>{headings}</div>")
    assert site.add_products("/mug") == site.crawl("/acme").skus
