"""Reads products from any shop's pages, without a recipe. Start at `products`.

It merges what `structured`, `visible` and `platforms` find in a page. It follows no link and does
no I/O.
"""

from crawlbeat.domain.catalogue.money.prices import display_price, machine_price
from crawlbeat.extraction.reading.block_detection import challenge, needs_browser
from crawlbeat.extraction.reading.diagnosis import why_nothing, why_unread
from crawlbeat.extraction.reading.products import read_products
from crawlbeat.extraction.reading.stock import availability
from crawlbeat.extraction.reading.values import clean_text

__all__ = [
    "availability",
    "challenge",
    "clean_text",
    "display_price",
    "machine_price",
    "needs_browser",
    "read_products",
    "why_nothing",
    "why_unread",
]
