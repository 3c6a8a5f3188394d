import asyncio

import orjson
import pytest

from crawlbeat.adapters.files.workflows.document import workflow_from
from crawlbeat.adapters.readers.pool import Readers
from crawlbeat.domain.catalogue.item import Availability
from crawlbeat.domain.common.codec import decode, encode
from crawlbeat.domain.common.web import WebResponse
from crawlbeat.domain.crawling.pages import PageReading, PageRequest, Seller
from crawlbeat.domain.execution.failures import TaskFailure

URL = "https://shop.example/p"
PAGES = {"product": {"items": {"fields": {"sku": {"css": "b", "regex": r"^((?:a|aa)+)$"}}}}}


async def test_a_page_that_takes_too_long_fails_alone():
    crawl = workflow_from({"name": "x", "steps": [{"name": "x", "crawl": {"pages": PAGES}}]})
    readers = Readers(max_seconds=0.5)
    read = readers.reader_for(crawl.steps[0].crawl, Seller("x", URL))

    def page(text):
        response = WebResponse(URL, 200, f"<b>{text}</b>".encode(), "text/html")
        return read(PageRequest(URL, "product"), response, False)

    try:
        before, slow, after = page("a"), page("a" * 80 + "!"), page("aa")
        readings = await asyncio.gather(before, after)
        assert [reading.products[0].fields["sku"] for reading in readings] == ["a", "aa"]
        with pytest.raises(TaskFailure, match=r"more than 0\.5 s"):
            await slow
    finally:
        await readers.close()


async def test_availability_leaves_a_reader_and_is_stored_as_plain_text():
    pages = {"product": {"items": {"fields": {"sku": "b", "availability": "i"}}}}
    crawl = workflow_from({"name": "x", "steps": [{"name": "x", "crawl": {"pages": pages}}]})
    readers = Readers()
    read = readers.reader_for(crawl.steps[0].crawl, Seller("x", URL))
    response = WebResponse(URL, 200, b"<b>A1</b><i>Sold out</i>", "text/html")
    try:
        reading = await read(PageRequest(URL, "product"), response, False)
    finally:
        await readers.close()

    stored = orjson.loads(orjson.dumps(encode(reading)))
    assert reading.products[0].fields["availability"] == Availability.OUT_OF_STOCK
    assert stored["products"][0]["fields"]["availability"] == "out_of_stock"
    assert decode(PageReading, stored) == reading
