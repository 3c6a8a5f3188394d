"""Decides when a page's cached reading can be reused."""

from crawlbeat.domain.common.web import WebResponse
from crawlbeat.domain.crawling.pages import PageReading
from crawlbeat.domain.crawling.visit import CachedPage

MAX_AGE_SECONDS = 24 * 3600


def is_fresh(page: CachedPage, now: float) -> bool:
    """Each page lasts between half the limit and all of it, so that they do not expire at once."""
    age = now - page.fetched_at.timestamp() if page.fetched_at else -1.0
    return 0 <= age < MAX_AGE_SECONDS * (0.5 + page.key % 1000 / 2000)


def has_stuck_validator(page: CachedPage, response: WebResponse, reading: PageReading) -> bool:
    """Whether a conditional request would have hidden a change."""
    if page.etag:
        is_same = page.etag == response.etag
    else:
        is_same = page.last_modified is not None and page.last_modified == response.last_modified
    return is_same and bool(reading.products) and _offers(page.reading) != _offers(reading)


def _offers(reading: PageReading) -> set[tuple[str | None, ...]]:
    return {(p.fields.get("price"), p.fields.get("availability")) for p in reading.products}
