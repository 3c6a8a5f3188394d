"""What happens to a generated shop between two crawls, and what goes wrong during one."""

from decimal import Decimal

from tests.simulation.pages import FAULTS
from tests.simulation.shop import Faults


def reprice(shop, product):
    offer = shop.chance.choice(list(product.offers.values()))
    factor = Decimal(shop.chance.choice(["0.3", "0.85", "0.97", "1.04", "1.19", "1.7"]))
    offer.price = max(offer.price * factor, Decimal(1)).quantize(Decimal("0.01"))
    offer.list_price = None


def toggle_sale(shop, product):
    offer = shop.chance.choice(list(product.offers.values()))
    if offer.list_price:
        offer.price, offer.list_price = offer.list_price, None
    else:
        offer.list_price, offer.price = offer.price, round(offer.price * Decimal("0.8"), 2)


def toggle_stock(shop, product):
    offer = shop.chance.choice(list(product.offers.values()))
    offer.in_stock = not offer.in_stock


def reprice_everything(shop, _):
    for product in shop.products.values():
        for offer in product.offers.values():
            offer.price, offer.list_price = round(offer.price * Decimal("1.03"), 2), None


def add_product(shop, _):
    shop.add_product()


def add_category(shop, _):
    shop.categories.append(f"range-{shop.next_id()}")
    shop.add_product().category = shop.categories[-1]


def add_variant(shop, product):
    if shop.can_show_variants:
        shop.add_variant(product)


def remove_variant(shop, product):
    if len(product.offers) > 2:
        product.offers.popitem()


def remove_product(shop, product):
    if len(shop.products) > 3:
        shop.ended[shop.path_of(product)] = how = shop.chance.choice([404, 404, 410, 301, 302, 200])
        shop.fading |= {product.id} if how in (200, 302) else set()
        del shop.products[product.id]


def rename_slug(shop, product):
    if shop.traits.addresses == "slug":
        status = shop.chance.choice([301, 302, 404])
        shop.old_addresses[shop.path_of(product)] = (product.id, status)
        product.slug += f"-{shop.next_id()}"


def correct_sku(shop, product):
    if product.sku:
        product.sku = f"C-{shop.next_id()}"


def move_to_another_category(shop, product):
    product.category = shop.chance.choice(shop.categories)


def turn_on_pretty_urls(shop, _):
    if shop.traits.addresses == "query":
        status = 200 if shop.traits.canonical == "right" else 301
        shop.old_addresses |= {shop.path_of(p): (p.id, status) for p in shop.products.values()}
        shop.traits.addresses = "slug"


_EVENTS = {
    reprice: 8, toggle_sale: 3, toggle_stock: 6, reprice_everything: 0.3, add_product: 4,
    add_category: 0.5, add_variant: 1.5, remove_variant: 1.5, remove_product: 3, rename_slug: 2,
    correct_sku: 1, move_to_another_category: 1, turn_on_pretty_urls: 0.5,
}  # fmt: skip


def let_time_pass(shop):
    """Returns what happened, for the report of a failure."""
    chance, happened = shop.chance, []
    for event in chance.choices(list(_EVENTS), list(_EVENTS.values()), k=chance.randint(0, 3)):
        product = chance.choice(list(shop.products.values()))
        event(shop, product)
        happened.append(f"{event.__name__}({product.name})")
    return happened


def draw_faults(shop, is_first):
    """Only passing ones: a page that is missing twice in a row is gone, as far as anyone knows."""
    chance, faults, before = shop.chance, Faults(), shop.faults
    kind = chance.choice(["none"] * 14 + ["products"] * 2 + ["feed"] * 2 + list("scmhwud"))
    passing = FAULTS if before == Faults() else [each for each in FAULTS if each != "missing"]
    if kind == "products":
        ids = chance.sample(list(shop.products), chance.randint(1, 2))
        faults.products = {id_: chance.choice(passing) for id_ in ids}
    elif kind == "c":
        category = chance.choice(shop.categories)
        faults.category = (category, chance.randint(1, 2), chance.choice(passing))
    elif kind == "w":
        faults.whole_site = chance.choice(FAULTS)
    faults.is_feed_closed = shop.traits.has_feed and (kind == "feed" or chance.random() < 0.1)
    faults.is_shifted, faults.has_no_markup = kind in "sh", kind == "m"
    # Nothing can tell these from the truth before there is a catalogue.
    faults.is_in_cents, faults.is_in_dollars = (kind == each and not is_first for each in "ud")
    return faults
