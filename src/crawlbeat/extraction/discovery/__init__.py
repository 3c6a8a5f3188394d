"""The automatic crawl, which finds a shop's products from nothing but its URL.

It chooses which links to follow, and leaves each page's products to `reading` and `platforms`. It
does no I/O. Start at `plan`.
"""

from crawlbeat.extraction.discovery.plan import AutoPlan

__all__ = ["AutoPlan"]
