"""Loads and saves cached pages in the engine's own transactions, so that they cost no others."""

from collections.abc import Sequence
from contextlib import suppress

from crawlbeat.application.crawling import frontier
from crawlbeat.application.engine.handler import Done, LeasedTask
from crawlbeat.application.unit_of_work import Transaction
from crawlbeat.domain.common.codec import Unreadable
from crawlbeat.domain.common.ids import key_of
from crawlbeat.domain.crawling.crawl_state import CrawlState
from crawlbeat.domain.crawling.pages import PageRequest
from crawlbeat.domain.crawling.visit import CachedPage


def key_for(crawl: CrawlState, request: PageRequest) -> int:
    method = None if request.method == "GET" else request.method
    return key_of(f"{crawl.catalogue} {request.page} {request.url} {method} {request.body or None}")


def load(tx: Transaction, leased_tasks: Sequence[LeasedTask]) -> None:
    keys = {}
    for leased in leased_tasks:
        if leased.task.kind == "page" and (crawl := leased.state.crawl):
            # An unreadable task fails in its handler. Here it would stop the whole claim.
            with suppress(Unreadable):
                keys[leased] = key_for(crawl, frontier.request_of(leased.task))
    if keys:
        cached = tx.catalogue_queries.cached_pages(keys.values())
        for leased, key in keys.items():
            leased.prefetched = cached.get(key)


def save(tx: Transaction, results: Sequence[Done]) -> None:
    tx.catalogues.cache_pages([d.record for d in results if isinstance(d.record, CachedPage)])
