"""What became of a request for a page, as it is stored with its task and between crawls."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from crawlbeat.domain.common.codec import Stored
from crawlbeat.domain.crawling.pages import Listing, PageReading, Product

# Raise it when pages come to be read differently. No 304 then confirms an old reading, and what
# differs only because of the reader is a correction.
READER_VERSION = 2


class Outcome(StrEnum):
    READ = "read"
    GONE = "gone"  # 404 or 410
    MOVED = "moved"  # redirected for good, and read there
    UNREAD = "unread"  # answered, but says nothing about what lived there
    DISALLOWED = "disallowed"
    FAILED = "failed"


@dataclass(slots=True)
class Visit:
    """The result of a page's task."""

    outcome: str
    at: float  # Unix time, by the database's clock
    url: str | None = None  # where it redirects to
    products: list[Product] = field(default_factory=list)
    listing: Listing | None = None
    needs_browser: bool = False
    is_blank: bool = False  # neither products nor links
    is_cut_short: bool = False  # a limit or a fault left part of it unread
    # The page keys of its links. A product's page leaves out those that the crawl had already.
    links: list[int] = field(default_factory=list)
    next_pages: list[int] = field(default_factory=list)  # of its listing
    unread_reason: str | None = None
    language: str | None = None
    other_markets: dict[str, str] = field(default_factory=dict)
    has_canonical_link: bool = False
    overrules_bulk: bool = False
    reader: int = READER_VERSION

    @staticmethod
    def upgrade(stored: Stored, written_as: int) -> Stored:
        return {"reader": 1} | stored


@dataclass(slots=True)
class CachedPage:
    """A page's last reading, which a 304 confirms."""

    key: int
    catalogue_id: int
    version: int  # of everything but the page that the reading depends on
    etag: str | None
    last_modified: str | None
    reading: PageReading
    fetched_at: datetime | None = None  # set when it is stored
