from urllib.parse import parse_qs, urlsplit

import pytest

from tests.extraction.discovery.site import ORIGIN, links, page, product
from tests.support.shop import redirect


def spoken(language, html):
    return html.replace("<html>", f'<html lang="{language}">') if language else html


def alternates(**hrefs):
    return "".join(
        f'<link rel="alternate" hreflang="{tag.replace("_", "-")}" href="{href}">'
        for tag, href in hrefs.items()
    )


def add_market(site, prefix, language, body="", head=""):
    """Two products, which it gives as SKUs, and a share of the sitemap."""
    paths = [f"{prefix}/mug", f"{prefix}/jug"]
    site[f"{prefix}/"] = spoken(language, page(body + links(paths[0]), head))
    site.update({path: spoken(language, product(path, body)) for path in paths})
    site["/sitemap.xml"] = site.get("/sitemap.xml", "") + "".join(f"{ORIGIN}{p}\n" for p in paths)
    return set(paths)


def others(result):
    return {k: v for each in result.readings.values() for k, v in each.other_markets.items()}


@pytest.mark.parametrize(
    ("prefix", "body", "head"),
    [
        ("/ch", '<a href="/ch/">Schweiz</a>', ""),
        ("/ch", '<a href="/ch/">CHF</a>', ""),
        ("/ch", '<a href="/ch/">CH</a>', ""),
        ("/ch", '<ul class="country-list"><li><a href="/ch/"><img></a></ul>', ""),
        ("/ch", links("/ch/"), alternates(de="/", de_ch="/ch/")),
        ("/de-ch", links("/de-ch/"), ""),
        ("/swiss", links("/swiss/"), alternates(de="/", de_ch="/swiss/")),
    ],
)
def test_a_default_market_leaves_out_a_prefixed_one(site, prefix, body, head):
    wanted = add_market(site, "", "de", body, head)
    add_market(site, prefix, "de")
    result = site.crawl()
    assert result.skus == wanted
    assert not any(path.startswith(prefix) for path in result.asked)
    assert others(result) == {prefix[1:]: f"{ORIGIN}{prefix}/"}


@pytest.mark.parametrize(("prefix", "language"), [("/fr", "fr"), ("/ch", "de-CH")])
def test_an_unannounced_market_is_known_by_its_pages(site, prefix, language):
    wanted = add_market(site, "", "de", links(f"{prefix}/"))
    add_market(site, prefix, language)
    result = site.crawl()
    assert (result.skus, list(others(result))) == (wanted, [prefix[1:]])


@pytest.mark.parametrize("name", ["tv", "pc", "it", "cd", "hr", "hi-fi"])
@pytest.mark.parametrize("language", ["en", ""])
def test_a_short_category_is_no_market(site, name, language):
    menu = f'<nav><a href="/{name}/">{name.upper()}</a></nav><a href="/de/">Deutsch</a>'
    wanted = add_market(site, "", language, menu) | add_market(site, f"/{name}", language)
    add_market(site, "/de", "de")
    assert site.crawl().skus == wanted


def test_a_doubtful_code_among_markets_is_one(site):
    row = "".join(f'<li><a href="/{code}/">{code}</a>' for code in ("de", "fr", "it"))
    wanted = add_market(site, "", "en", f"<ul>{row}</ul>")
    add_market(site, "/it", "en")
    assert site.crawl().skus == wanted


@pytest.mark.parametrize("start", ["/", "/de/"])
def test_a_prefixed_market_keeps_its_short_categories_and_nothing_else(site, start):
    add_market(site, "", "en")
    add_market(site, "/fr", "fr")
    wanted = add_market(site, "/de", "de", links("/fr/", "/de/it/"))
    wanted |= add_market(site, "/de/it", "de")
    site["/"] = redirect("/de/")
    result = site.crawl(start)
    assert result.skus == wanted
    assert not any(path.startswith("/fr") for path in result.asked)


def test_a_country_with_several_languages(site):
    head = alternates(de_ch="/ch/de/", fr_ch="/ch/fr/")
    wanted = add_market(site, "/ch/de", "de", links("/ch/fr/"), head)
    add_market(site, "/ch/fr", "de")
    site["/"] = redirect("/ch/de/")
    assert site.crawl().skus == wanted


def test_a_root_that_serves_a_prefixed_market(site):
    wanted = add_market(site, "/en", "en")
    add_market(site, "/de", "en")
    site["/"] = spoken("en", page(links("/en/mug", "/en/about", "/de/")))
    assert site.crawl().skus == wanted


@pytest.mark.parametrize(
    ("language", "head", "chosen"),
    [("", "", "/de"), ("en", "", "/en-gb"), ("de", alternates(x_default="/en-gb/"), "/en-gb")],
)
def test_a_chooser_leads_to_one_market(site, language, head, chosen):
    markets = {p: add_market(site, p, p[1:]) for p in ("/de", "/en-gb")}
    choices = '<a href="/de/">Deutsch</a><a href="/en-gb/">English</a>'
    site["/"] = spoken(language, page(choices + links("/imprint"), head))
    result = site.crawl()
    assert result.skus == markets.pop(chosen)
    assert list(others(result).values()) == [f"{ORIGIN}{prefix}/" for prefix in markets]


def test_translated_addresses_without_a_prefix(site):
    head = alternates(en="/mug", de="/tasse")
    site["/"] = spoken("en", page(links("/tasse")))
    site["/mug"] = spoken("en", product("mug", '<a hreflang="fr" href="/bol">FR</a>', head))
    site["/tasse"] = spoken("de", product("tasse", links("/krug"), head))
    result = site.crawl()
    assert (result.skus, others(result)) == ({"mug"}, {"de": ""})
    assert not {"/krug", "/bol"} & set(result.asked)


def test_templates_that_disagree_about_the_language_lose_nothing(site):
    site.update({"/": spoken("en", page(links("/mug"))), "/mug": spoken("de", product("mug"))})
    assert site.crawl().skus == {"mug"}


@pytest.mark.parametrize("key", ["language", "id_lang", "currency", "___store"])
@pytest.mark.parametrize(
    ("start", "on_links", "wanted"), [("/", False, "0"), ("/", True, "1"), ("/?{}=2", False, "2")]
)
def test_markets_by_parameter(site, key, start, on_links, wanted):
    def answer(address):
        path, query = urlsplit(address)[2:4]
        value = parse_qs(query).get(key, ["1" if on_links else "0"])[0]
        suffix = f"?{key}={value}" if on_links else ""
        body = links(f"/mug{suffix}", f"/jug{suffix}", *(f"{path}?{key}={n}" for n in (1, 2, 3)))
        if path in ("/mug", "/jug"):
            return product(f"{path} {value}", body)
        return page(body) if path == "/" else 404

    site.otherwise = answer
    site["/sitemap.xml"] = f"{ORIGIN}/mug?{key}=3"
    result = site.crawl(start.format(key))
    assert sorted(p.fields["sku"] for p in result.products) == [f"/jug {wanted}", f"/mug {wanted}"]
    assert f"{key}=3" in others(result).values()
    assert f"{key}={wanted}" not in others(result).values()


def test_a_chooser_by_parameter(site):
    site["/"] = spoken("en", page(links("/?lang=de", "/?lang=en")))
    site["/?lang=en"] = page(links("/mug?lang=en", "/?lang=de"))
    wanted = site.add_products("/mug?lang=en")
    result = site.crawl()
    assert (result.skus, others(result)) == (wanted, {"de": "lang=de"})


def test_more_markets_than_a_kind_can_name(site):
    prefixes = [f"/en-{a}{b}" for a in "abcdef" for b in "abcdef"]
    wanted = add_market(site, "", "en", links(*(f"{prefix}/" for prefix in prefixes)))
    add_market(site, prefixes[-1], "en")
    assert site.crawl().skus == wanted
