"""Decides whether an item that a crawl did not see is gone. It does no I/O. Start at `rules`."""
