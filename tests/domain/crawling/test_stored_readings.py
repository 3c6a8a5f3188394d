from crawlbeat.domain.crawling.visit import reading_from, visit_from

PRODUCT = {"fields": {"name": "Cap"}, "sources": {}, "listed": False, "from_the_future": 1}


def test_a_visit_that_an_older_or_a_newer_version_stored_opens():
    visit = visit_from({"outcome": "read", "at": 1.0, "products": [PRODUCT], "extra": True})
    assert (visit.products[0].fields, visit.links, visit.reader) == ({"name": "Cap"}, [], 1)


def test_so_does_a_cached_reading():
    reading = reading_from({"follow": [{"page": "page", "urls": ["x"], "extra": 1}], "extra": 1})
    assert (reading.follow[0].urls, reading.products) == (["x"], [])
