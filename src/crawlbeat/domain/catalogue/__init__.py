"""A seller's items, and how a crawl brings them up to date. Pure rules, with no I/O."""
