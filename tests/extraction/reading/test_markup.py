import json
import random

import pytest

from crawlbeat.domain.execution.failures import TaskFailure
from crawlbeat.extraction.reading import read_products

URL = "https://shop.example/p/stool"
H1 = "<h1>Oak Stool</h1>"


def offer(price, stock="InStock", **more):
    return {"@type": "Offer", "price": price, "priceCurrency": "EUR", "availability": stock} | more


def product(name="Oak Stool", **more):
    return {"@type": "Product", "name": name} | more


STOOL = product(sku="OS-1", offers=offer("40.00"))


def test_sources_merge_field_by_field(page):
    head = (
        '<link rel="canonical" href="/stool"><meta property="og:image" content="/s.jpg">'
        '<meta property="product:price:amount" content="99">'
    )
    body = (
        '<div itemscope itemtype="https://schema.org/Product"><h1 itemprop="name">Oak Stool</h1>'
        '<meta itemprop="gtin13" content="4006381333931"><p>SKU: OS-1</p><p>In stock</p></div>'
    )
    block = product(brand={"name": "Elm"}, offers={"price": 40, "priceCurrency": "eur"})
    [stool] = read_products(page(body, block, head=head))
    assert {name: (value, stool.sources[name]) for name, value in stool.fields.items()} == {
        "name": ("Oak Stool", "json-ld"),
        "brand": ("Elm", "json-ld"),
        "price": ("40", "json-ld"),
        "currency": ("EUR", "json-ld"),
        "url": ("https://shop.example/stool", "json-ld"),
        "gtin": ("4006381333931", "microdata"),
        "image": ("https://shop.example/s.jpg", "opengraph"),
        "sku": ("OS-1", "text"),
        "availability": ("in_stock", "text"),
    }


def test_variants_that_name_their_group(read):
    group = {"@type": "ProductGroup", "@id": "#g", "name": "Oak Stool", "brand": "Elm"}
    variants = [
        {"@type": "Product", "sku": sku, "isVariantOf": {"@id": "#g"}, "offers": offer(price)}
        for sku, price in (("A", "1"), ("B", "2"))
    ]
    assert read("sku name brand price", H1, [group, *variants]) == [
        ("A", "Oak Stool", "Elm", "1"),
        ("B", "Oak Stool", "Elm", "2"),
    ]


def test_offers_inside_an_aggregate_are_variants(read):
    inner = [{"sku": "A", "price": "5"}, {"sku": "B", "price": "7"}]
    aggregate = {"@type": "AggregateOffer", "lowPrice": 5, "priceCurrency": "USD", "offers": inner}
    assert read("sku price currency", H1, product(sku="P", offers=aggregate)) == [
        ("A", "5", "USD"),
        ("B", "7", "USD"),
    ]


def test_a_variant_keeps_its_label_in_any_order_and_alone(read):
    offers = [offer(str(n), url=f"{URL}?variant={n}0") for n in (1, 2, 3)]
    expected = [("10", "1", URL), ("20", "2", URL), ("30", "3", URL)]
    assert read("variant price url", H1, product(offers=offers)) == expected
    assert read("variant price url", H1, product(offers=offers[::-1])) == expected[::-1]
    assert read("variant price url", H1, product(offers=offers[:1])) == expected[:1]


def test_variants_that_share_a_sku_stay_apart_and_keep_it(read):
    offers = [offer("1", name="Low"), offer("2", name="High")]
    assert read("sku variant name", H1, product(sku="P", offers=offers)) == [
        ("P", "Low", "Oak Stool - Low"),
        ("P", "High", "Oak Stool - High"),
    ]


def test_of_rival_offers_the_cheapest_that_can_be_bought_counts(read):
    offers = [offer("9"), offer("5", "OutOfStock"), offer("7")]
    for order in (offers, offers[::-1]):
        assert read("sku price", H1, product(sku="P", offers=order)) == [("P", "7")]


def test_unit_shipping_member_and_former_prices_are_not_the_price(read):
    specifications = [
        {"price": "1.20", "referenceQuantity": {"value": 100, "unitCode": "GRM"}},
        {"@type": "DeliveryChargeSpecification", "price": "4.90"},
        {"price": "5", "validForMemberTier": {"@id": "#gold"}},
        {"price": "4", "eligibleQuantity": {"minValue": 10}},
        {"price": "8", "priceType": "https://schema.org/ListPrice"},
        {"price": "6", "priceCurrency": "EUR"},
    ]
    offers = {"priceSpecification": specifications, "shippingDetails": {"price": 3}}
    assert read("price list_price", H1, product(sku="P", offers=offers)) == [("6", "8")]


@pytest.mark.parametrize("price", ["0.00", "", -5, "1e999999", None, [], {"a": 1}, True, "ask"])
def test_what_is_no_price_is_left_out(read, price):
    assert read("sku price", H1, product(sku="P", offers=offer(price))) == [("P", None)]


@pytest.mark.parametrize(
    "wrapper",
    ["//<![CDATA[\n%s\n//]]>", "/*<![CDATA[*/%s/*]]>*/", "<![CDATA[%s]]>", "<!--%s-->", "%s;"],
)
def test_wrapped_blocks(read, wrapper):
    assert read("sku price", "", wrapper % json.dumps(STOOL)) == [("OS-1", "40.00")]


def test_other_products_never_change_the_reading(page):
    rng = random.Random(1)
    expected = read_products(page(H1, STOOL))
    for _ in range(40):
        others = [
            product(
                rng.choice(["Oak Stool Cushion", "Lamp", "Oak Stool"]),
                sku=f"X{n}",
                url=f"/p/{n}",
                offers=offer(n + 1),
            )
            for n in range(rng.randrange(5))
        ]
        blocks = [STOOL, *others[1:], {"@type": "ItemList", "itemListElement": others}]
        rng.shuffle(blocks)
        assert read_products(page(H1, *blocks)) == expected


def test_the_main_entity_is_the_pages_own(read):
    other = product("Lamp", sku="L", offers=offer("3"))
    assert read("sku", "", other, {"@type": "WebPage", "mainEntity": STOOL}, head="") == [("OS-1",)]


@pytest.mark.parametrize("large", [{"offers": [offer("1")] * 1000}, {"name": "a " * 50_000}])
def test_references_that_multiply_are_refused(page, large):
    shared = {"@id": "#o"} | large
    with pytest.raises(TaskFailure, match="too large"):
        read_products(page(H1, [shared, *[product(offers={"@id": "#o"})] * 1000]))


def test_a_review_widgets_copy_is_the_same_product(read):
    copy = product(aggregateRating={"ratingValue": 5}, brand="Elm")
    assert read("sku price brand", H1, copy, STOOL) == [("OS-1", "40.00", "Elm")]


def test_a_categorys_products_are_listed_with_their_own_pages(page):
    blocks = [product(name, url=f"/p/{name}", offers=offer("3")) for name in ("Lamp", "Rug")]
    for shown in (blocks, blocks[:1]):
        products = read_products(page("<h1>Home goods</h1>", *shown, head=""))
        assert [
            (one.listed, one.home_url, one.home_page, one.fields["url"]) for one in products
        ] == [
            (True, f"https://shop.example{one['url']}", None, f"https://shop.example{one['url']}")
            for one in shown
        ]


@pytest.mark.parametrize(
    "block",
    [
        product(offers={"@type": "AggregateOffer", "lowPrice": 5, "highPrice": 90}),
        product(aggregateRating={"ratingValue": 5}),
        {"@type": "Review", "itemReviewed": STOOL},
        {"@type": "Article", "about": STOOL},
        {"@type": "ItemList", "itemListElement": [{"item": product(url="/p/1")}]},
    ],
)
def test_markup_that_sells_nothing(read, block):
    assert read("name", H1, block) == []


def test_a_price_range_that_can_be_ordered_gives_its_lower_end(read):
    block = product(offers={"@type": "AggregateOffer", "lowPrice": 5, "highPrice": 90})
    assert read("price", f"{H1}<button>Add to cart</button>", block) == [("5",)]


def test_a_missing_pages_suggestions_are_not_its_product(read):
    assert read("sku", "<h1>Page not found</h1>", STOOL, head="<title>404</title>") == []


def test_itemref_with_a_loop(read):
    body = """<div id="p" itemscope itemtype="https://schema.org/Product" itemref="o n p"></div>
    <h1 id="n" itemprop="name">Oak Stool</h1>
    <p id="o" itemprop="offers" itemscope itemtype="https://schema.org/Offer" itemref="o">
    <span itemprop="price"><del>1 500,00 €</del> 1 299,50 €</span></p>"""
    assert read("name price currency", body) == [("Oak Stool", "1299.50", "EUR")]


def test_reference_cycles_end(read):
    nodes = [
        {"@id": "#a", "@type": "WebPage", "mainEntity": {"@id": "#b"}},
        {"@id": "#b", "@type": "WebPage", "mainEntity": [{"@id": "#a"}, {"@id": "#p"}]},
        STOOL | {"@id": "#p", "isVariantOf": {"@id": "#p"}, "isRelatedTo": {"@id": "#p"}},
    ]
    assert read("sku price", H1, {"@graph": nodes}) == [("OS-1", "40.00")]


def test_any_shape_of_markup_gives_storable_text(page):
    rng = random.Random(2)
    keys = "@id @type @graph @value name sku offers price lowPrice priceSpecification hasVariant "
    keys += (
        "isVariantOf itemOffered itemListElement item url image brand availability priceCurrency"
    )
    leaves = [
        "Product",
        "Offer",
        "#a",
        "Oak Stool",
        "\x00\ud800",
        "//[",
        "",
        1e300,
        5,
        "9.5",
        None,
        True,
    ]

    def value(depth):
        if depth == 0 or rng.random() < 0.4:
            return rng.choice(leaves)
        if rng.random() < 0.3:
            return [value(depth - 1) for _ in range(rng.randrange(4))]
        return node(depth - 1)

    def node(depth):
        return {"@type": "Product"} | {key: value(depth) for key in rng.sample(keys.split(), 7)}

    found = 0
    for _ in range(400):
        record = node(2) | {"name": "Oak Stool", "variants": value(2)}
        state = f"<script>var s = {json.dumps(record)}</script>"
        for one in read_products(page(H1 + state, node(3), [value(2)])):
            found += 1
            assert one.fields.keys() == one.sources.keys()
            assert all(text and text.isprintable() for text in one.fields.values())
    assert found > 100
