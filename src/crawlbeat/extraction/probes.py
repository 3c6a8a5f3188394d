"""A request of no kind only asks whether a page is still there."""

from crawlbeat.domain.common.web import WebResponse
from crawlbeat.domain.crawling.pages import PageReading
from crawlbeat.extraction.document import parse_html
from crawlbeat.extraction.reading.block_detection import says_not_found
from crawlbeat.extraction.reading.subject import Subject
from crawlbeat.extraction.visible.elements import short_text

_NOT_READ = "it is no longer linked, and the recipe does not say how to read its page"


def read_probe(response: WebResponse) -> PageReading:
    """Without a reason, the page is taken to say that its product is gone."""
    if response.redirected:
        return PageReading()
    document = parse_html(response.body, response.content_type, response.url)
    notices = map(short_text, document.tree.css("h1 + p")[:1])
    is_missing = Subject(document).is_missing or any(map(says_not_found, notices))
    return PageReading(unread_reason=None if is_missing else _NOT_READ)
