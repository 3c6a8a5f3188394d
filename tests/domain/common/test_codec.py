import orjson
import pytest

from crawlbeat.domain.catalogue.coverage import Coverage, UnreadPage
from crawlbeat.domain.catalogue.item import SourceRequest
from crawlbeat.domain.common.codec import Unreadable, decode, encode
from crawlbeat.domain.crawling.crawl_state import CrawlState
from crawlbeat.domain.crawling.pages import PageReading, PageRequest, Product, Seller
from crawlbeat.domain.crawling.visit import READER_VERSION, Visit
from crawlbeat.domain.execution.run import Call, JobSpec, RunOptions, StepState

PRODUCT = {"fields": {"name": "Cap"}, "sources": {}, "listed": False, "from_the_future": 1}
RECORDS = [
    RunOptions(),
    RunOptions(Seller("Shop", "https://shop.example/", {"a": "b"}), timeout=5, rate=0.0),
    RunOptions(job=JobSpec("app:work", 0, calls=[Call([1, None], {"to": {"v": 1.0}})])),
    StepState(output=0),
    StepState(output=[], crawl=CrawlState("id", coverage=Coverage(1, 1, [UnreadPage("u", "r")]))),
    Visit("read", 1.5, products=[Product({"name": "Cap"})], links=[-(2**63), 2**63 - 1]),
    PageRequest("https://shop.example/", "", method="POST", body=""),
]


def stored(record):
    return orjson.loads(orjson.dumps(encode(record)))


@pytest.mark.parametrize("record", RECORDS)
def test_a_record_comes_back_as_it_was(record):
    assert repr(decode(type(record), stored(record))) == repr(record)


@pytest.mark.parametrize("record", RECORDS)
def test_what_a_newer_version_added_is_ignored(record):
    assert decode(type(record), stored(record) | {"v": 99, "added": [1]}) == record


def test_unknown_and_missing_keys_are_tolerated_at_any_depth():
    document = {"products": [PRODUCT], "follow": [{"page": "p", "urls": ["x"], "added": 1}]}
    reading = decode(PageReading, document)
    assert (reading.products[0].fields, reading.follow[0].urls) == ({"name": "Cap"}, ["x"])


def test_the_first_format_is_upgraded():
    assert decode(Visit, {"outcome": "read", "at": 1}).reader == 1
    assert decode(Visit, stored(Visit("read", 1))).reader == READER_VERSION
    assert decode(PageRequest, {"url": "u", "page": "p", "carry": {"a": 1}}).meta == {"a": 1}
    assert decode(SourceRequest, {"carry": {"a": 1}}).meta == {"a": 1}
    assert decode(StepState, {"status": "running", "crawl": {}}).crawl is None


@pytest.mark.parametrize("document", [{}, {"outcome": "read", "at": "noon"}, [], None, {"v": "2"}])
def test_a_broken_record_is_named(document):
    with pytest.raises(Unreadable, match="a stored Visit cannot be read"):
        decode(Visit, document)
