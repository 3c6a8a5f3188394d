"""What earlier crawls saw of a shop's pages, by which a later one tells what is new."""

from dataclasses import dataclass, field
from typing import NamedTuple


class BaselinePage(NamedTuple):
    """A page that was linked or read. A known item's own page needs no entry."""

    read_at: float | None = None  # when it was last read in full, with the rest of its listing
    is_new: bool = False  # it first turned up on a place that had been read in full
    times_dead: int = 0  # the crawls in a row in which it answered 404
    is_shuffled: bool = False  # its listing was read, but repeated entries
    # Its last entry, until its listing is read again: the next one may have slipped through.
    last_entry: int | None = None


@dataclass(slots=True)
class Baseline:
    reader: int  # the version that found the links
    recipe: int | None = None  # the digest of how it finds products
    language: str | None = None
    places: dict[int, BaselinePage] = field(
        default_factory=dict
    )  # by page key, the latest seen first
    # Its pages were not kept. All that is known is that a crawl once read the whole shop.
    is_summary: bool = False
