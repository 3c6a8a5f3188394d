"""The sample shop: invented goods whose prices and stock move when told to."""

import random
import threading
from collections import deque
from decimal import Decimal
from typing import Self

from crawlbeat.demo.server import Reply, Request, ShopServer, with_etag
from crawlbeat.demo.storefront import Article, Storefront
from crawlbeat.domain.catalogue.item import Availability

_GOODS = {
    "FW-101": ("Ridgeline Two-Person Tent", "249.00", "⛺"),
    "FW-102": ("Switchback Daypack", "89.00", "🎒"),
    "FW-103": ("Scree Walking Boots", "159.00", "🥾"),
    "FW-104": ("Brass Pocket Compass", "34.50", "🧭"),
    "FW-105": ("Glowworm Torch", "27.90", "🔦"),
    "FW-106": ("Enamel Camp Mug", "14.00", "☕"),
    "FW-107": ("Drizzle Waxed Jacket", "189.00", "🧥"),
    "FW-108": ("Merino Trail Socks", "19.50", "🧦"),
    "FW-109": ("Cast-Iron Skillet", "44.00", "🍳"),
    "FW-110": ("Kindling Hatchet", "62.00", "🪓"),
    "FW-111": ("Stargazer Telescope", "319.00", "🔭"),
    "FW-112": ("Lambswool Scarf", "39.00", "🧣"),
    "FW-113": ("Millpond Canoe", "899.00", "🛶"),
    "FW-114": ("Brook Fishing Rod", "74.00", "🎣"),
    "FW-115": ("Waterproof Field Notebook", "12.50", "📓"),
    "FW-116": ("Hilltop Kite", "29.00", "🪁"),
}
_ON_SALE = 12
_ROBOTS = "User-agent: *\nDisallow: /cart\n"
_RANGE_CHANGES_EVERY = 4  # moves


class SampleShop:
    """Serves on 127.0.0.1 inside a `with` block. Port 0 takes any free port."""

    def __init__(self, port: int = 0) -> None:
        self._port = port
        self._random = random.Random(7)
        self._moves = 0
        self._lock = threading.Lock()
        goods = [
            Article(sku, name, price, icon=icon) for sku, (name, price, icon) in _GOODS.items()
        ]
        self._articles = {article.sku: article for article in goods[:_ON_SALE]}
        self._stockroom = deque(goods[_ON_SALE:])
        self._storefront = Storefront("Fernway Outfitters", self._articles, page_size=6)

    def __enter__(self) -> Self:
        self._server = ShopServer("127.0.0.1", self._port, self._answer)
        return self

    def __exit__(self, *_: object) -> None:
        self._server.stop()

    @property
    def url(self) -> str:
        return self._server.url

    def advance(self) -> None:
        """Move a price and a stock state. Every fourth call, from the first, swaps a product."""
        with self._lock:
            repriced, restocked, retired = self._random.sample(list(self._articles.values()), 3)
            self._reprice(repriced)
            self._restock(restocked)
            if self._moves % _RANGE_CHANGES_EVERY == 0:
                self._stockroom.append(self._articles.pop(retired.sku))
                arrival = self._stockroom.popleft()
                self._articles[arrival.sku] = arrival
            self._moves += 1

    def _reprice(self, article: Article) -> None:
        """Prices wander round their usual level, so that a long demo stays plausible."""
        usual = Decimal(_GOODS[article.sku][1])
        percents = range(70, 120, 5) if self._moves else range(70, 90, 5)
        prices = [f"{usual * percent / 100:.2f}" for percent in percents]
        article.price = self._random.choice([price for price in prices if price != article.price])

    def _restock(self, article: Article) -> None:
        sold_out = [
            each for each in self._articles.values() if each.availability != Availability.IN_STOCK
        ]
        if article in sold_out or len(sold_out) >= 3:
            self._random.choice(sold_out).availability = Availability.IN_STOCK
        else:
            article.availability = Availability.OUT_OF_STOCK

    def _answer(self, request: Request) -> Reply:
        if request.path == "/robots.txt":
            return Reply(_ROBOTS, content_type="text/plain")
        with self._lock:
            return with_etag(self._storefront.reply(request.path), request)
