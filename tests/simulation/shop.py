"""A generated shop that knows its own truth. `pages.py` shows it to a crawler."""

import random
from dataclasses import dataclass, field
from decimal import Decimal

ORIGIN = "https://shop.example"
SIZES = ("S", "M", "L", "XL")
_COLOURS = ["Amber", "Birch", "Cobalt", "Dune", "Ember", "Fern", "Granite", "Heather", "Indigo"]
_THINGS = ["kettle", "lantern", "blanket", "satchel", "trowel", "compass", "teapot", "hammock"]


@dataclass
class Offer:
    id: int
    price: Decimal
    in_stock: bool = True
    list_price: Decimal | None = None


@dataclass
class Product:
    id: int
    name: str
    slug: str
    sku: str | None
    category: str
    offers: dict[str, Offer]  # by size; a product without variants has "S" alone
    has_variants: bool = False


@dataclass
class Traits:
    """What stays the same for the life of a shop."""

    skus: str  # own, none, some or shared
    addresses: str  # slug, or query, which may turn into slug
    canonical: str  # none, right, or without_id
    shown: str  # markup, text, or tax, where the markup is net
    etags: str  # none, honest or stuck
    has_feed: bool
    has_sitemap: bool
    has_languages: bool
    has_link_tokens: bool
    has_forbidden_link: bool
    has_deep_blog: bool
    drops_sold_out_offers: bool
    page_size: int

    @classmethod
    def drawn(cls, chance):
        has_feed = chance.random() < 0.25
        return cls(
            skus=chance.choice(["own", "own", "none", "some", "shared"]),
            addresses="slug" if has_feed else chance.choice(["slug", "slug", "query"]),
            canonical=chance.choice(["none", "right", "right", "without_id"]),
            shown=chance.choice(["markup", "markup", "text", "tax"]),
            etags=chance.choice(["none", "honest", "honest", "stuck"]),
            has_feed=has_feed,
            has_sitemap=chance.random() < 0.3,
            has_languages=chance.random() < 0.25,
            has_link_tokens=chance.random() < 0.15,
            has_forbidden_link=chance.random() < 0.1,
            has_deep_blog=chance.random() < 0.1,
            drops_sold_out_offers=chance.random() < 0.2,
            page_size=chance.choice([3, 5, 50]),
        )


@dataclass
class Faults:
    """What goes wrong during one crawl."""

    whole_site: str | None = None
    products: dict[int, str] = field(default_factory=dict)
    category: tuple[str, int, str] | None = None  # its name, a page's number, and the fault
    is_feed_closed: bool = False
    is_shifted: bool = False
    has_no_markup: bool = False
    is_in_cents: bool = False
    is_in_dollars: bool = False


class Shop:
    def __init__(self, seed):
        self.chance = chance = random.Random(seed)
        self.traits, self.faults = Traits.drawn(chance), Faults()
        self.categories = ["kitchen", "garden"]
        self.products = {}
        self.old_addresses = {}  # path → the product's id, and the status that it answers with
        self.ended = {}  # the path of a product that is gone → how the shop says so
        self.fading = set()  # the ids of those among them whose pages still answer
        self._names = [f"{colour} {thing}" for colour in _COLOURS for thing in _THINGS]
        chance.shuffle(self._names)
        self._last_id = 0
        for _ in range(chance.randint(4, 14)):
            self.add_product()

    def add_product(self):
        chance, id_, name = self.chance, self.next_id(), self._names.pop()
        sku = {
            "own": f"K-{id_}",
            "none": None,
            "some": chance.choice([f"K-{id_}", None]),
            "shared": chance.choice([f"K-{id_}", "K-1000"]),
        }[self.traits.skus]
        slug, category = name.lower().replace(" ", "-"), chance.choice(self.categories)
        offer = Offer(self.next_id(), Decimal(chance.randint(900, 9000)) / 100 + Decimal("0.00"))
        self.products[id_] = product = Product(id_, name, slug, sku, category, {"S": offer})
        if self.can_show_variants and chance.random() < 0.2:
            self.add_variant(product)
        return product

    def add_variant(self, product):
        if size := next((size for size in SIZES if size not in product.offers), None):
            dearest = max(offer.price for offer in product.offers.values())
            product.offers[size], product.has_variants = Offer(self.next_id(), dearest + 2), True

    def next_id(self):
        self._last_id += 1
        return self._last_id

    @property
    def can_show_variants(self):
        return self.traits.shown == "markup"

    def path_of(self, product):
        if self.traits.addresses == "query":
            return f"/product.php?id={product.id}"
        return f"/products/{product.slug}"

    def truth(self):
        """(product, size) → price and whether it is in stock."""
        return {
            (product.id, size): (offer.price, offer.in_stock)
            for product in self.products.values()
            for size, offer in product.offers.items()
        }
