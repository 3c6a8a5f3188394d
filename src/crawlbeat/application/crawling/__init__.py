"""The crawl step: fetches pages as tasks. It hands what they show to `catalogue`."""
