"""Handlers of the steps other than the crawl. They work outside any transaction."""
