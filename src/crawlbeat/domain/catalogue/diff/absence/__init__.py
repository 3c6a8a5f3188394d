"""Whether an item that a crawl did not see is gone. Start at `rules`."""
