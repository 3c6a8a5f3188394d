"""Reads shops: bytes in, products and links out. Start at `plans`.

It does no I/O, so it can run in the reader processes. It may import the domain and the
application's `CrawlPlan` protocol, but no adapter.
"""
