"""A small shop on 127.0.0.1, for trying crawlbeat without crawling anyone.

It keeps its goods in memory, and imports only the domain.
"""

from crawlbeat.demo.shop import SampleShop

__all__ = ["SampleShop"]
