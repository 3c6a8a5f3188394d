"""A crawl's requests, its state and what it learns from each page.

It fetches and parses nothing; `extraction` and the adapters do.
"""
