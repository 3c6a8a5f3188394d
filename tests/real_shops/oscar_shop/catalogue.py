"""What the shop sells, before and after its owner's edits. It is the truth for the tests."""

from dataclasses import dataclass, replace

CURRENCY = "GBP"


@dataclass(frozen=True)
class Product:
    id: int
    title: str
    price: str | None  # a parent of variants has none of its own
    stock: int = 0
    upc: str | None = None
    category: str | None = None
    parent: int | None = None
    slug: str | None = None
    is_public: bool = True

    @property
    def availability(self):
        return "in_stock" if self.stock else "out_of_stock"


# Title, price, stock, and whether it has a UPC.
_SHELVES = {
    "Garden > Tools": [
        ("Ash-handled spade", "42.00", 12, True),
        ("Border fork", "39.50", 7, True),
        ("Dutch hoe", "27.95", 3, True),
        ("Bypass secateurs", "24.99", 31, True),
        ("Folding pruning saw", "18.75", 0, True),
        ("Copper trowel", "32.00", 9, False),
        ("Oak dibber", "8.50", 44, False),
        ("Hedge shears", "36.20", 5, True),
        ("Leaf rake, 22 tines", "21.00", 16, True),
        ("Half-moon edger", "29.99", 1, True),
        ("Watering can 9 l", "34.00", 20, True),
        ("Brass hose nozzle", "12.40", 0, False),
        ("Wheelbarrow", "119.00", 4, True),
        ("Cedar greenhouse 6 x 8", "1249.00", 2, True),
    ],
    "Garden > Seeds": [
        ("Sweet pea mix", "2.95", 140, True),
        ("Purple carrot", "2.45", 85, True),
        ("Runner bean", "3.25", 60, True),
        ("Wild rocket", "1.99", 0, True),
        ("Giant sunflower", "2.95", 72, False),
        ("Lemon basil", "2.45", 18, True),
        ("Rainbow chard", "2.75", 33, True),
        ("Cornflower", "0.99", 210, False),
        ("Winter squash", "3.60", 27, True),
        ("Meadow mix for 10 m²", "14.00", 11, True),
    ],
    "Kitchen": [
        ("Preserving pan", "64.00", 6, True),
        ("Jam jars, box of 12", "15.60", 48, True),
        ("Jelly bag & stand", "13.25", 14, True),
        ("Sugar thermometer", "11.80", 0, True),
        ("Apple press", "189.00", 2, True),
        ("Cherry stoner", "9.95", 22, False),
        ("Fermenting crock", "58.50", 8, True),
        ("Herb drying rack", "19.00", 13, False),
        ("Crème brûlée dishes", "22.00", 10, True),
        ("Baker's linen cloth", "12.40", 25, True),
        ("Beech chopping board", "28.00", 17, True),
    ],
    "Books": [
        ("A Year on a Small Plot", "16.99", 19, True),
        ("Compost Without Tears", "9.99", 26, True),
        ("The Patient Orchard", "25.00", 0, True),
        ("Pickles for Beginners", "12.99", 15, True),
        ("Notes on Slugs", "6.50", 38, False),
        ("Hedges and Their Birds", "18.99", 4, True),
    ],
    "Clothing": [
        ("Canvas apron", "26.00", 21, True),
        ("Straw hat", "17.50", 9, False),
        ("Goatskin gloves", "19.95", 30, True),
    ],
}


def _upc(id):
    """With a right check digit, in the range kept for a shop's own use."""
    body = f"4{7310000000 + id * 137}"
    total = 3 * sum(map(int, body[::2])) + sum(map(int, body[1::2]))
    return f"{body}{-total % 10}"


def _before():
    rows = [(category, *row) for category, shelf in _SHELVES.items() for row in shelf]
    for id, (category, title, price, stock, has_upc) in enumerate(rows, 1):
        yield Product(id, title, price, stock, _upc(id) if has_upc else None, category)
    yield Product(50, "Waxed jacket", None, category="Clothing")
    yield Product(51, "Waxed jacket, small", "89.00", 5, _upc(51), parent=50)
    yield Product(52, "Waxed jacket, medium", "92.00", 8, _upc(52), parent=50)
    yield Product(53, "Waxed jacket, large", "95.00", 3, parent=50)


_EDITS = {
    2: {"price": "44.50"},
    26: {"price": "12.00"},
    52: {"price": "93.50"},  # not the variant whose price the parent's page shows
    17: {"stock": 0},
    38: {"stock": 6},
    31: {"is_public": False},
    # These are no change: new addresses, with and without a UPC, and a sale that leaves stock.
    4: {"slug": "garden-snips"},
    7: {"slug": "seed-planter"},
    15: {"stock": 139},
}

BEFORE = {product.id: product for product in _before()}
AFTER = {id: replace(product, **_EDITS.get(id, {})) for id, product in BEFORE.items()}
AFTER[60] = Product(60, "Bulb planter", "14.25", 12, _upc(60), "Garden > Tools")
STATES = {"before": BEFORE, "after": AFTER}
