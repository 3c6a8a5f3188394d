"""What earlier crawls saw of a shop's pages. The next crawl uses it to tell what is new."""

from dataclasses import dataclass, field
from typing import NamedTuple


class BaselinePage(NamedTuple):
    """A page that was linked or read. A known item's own page needs no entry."""

    read_at: float | None = None  # when it was last read in full, with the rest of its listing
    is_new: bool = False  # it was first linked from a page that had been read in full before
    times_dead: int = 0  # consecutive crawls in which it answered 404
    is_shuffled: bool = False  # its listing was read, but repeated entries
    # Kept after a listing's first reading. If the listing shifted between two fetches, the entry
    # after this one was missed, and is not new when it appears.
    last_entry: int | None = None


@dataclass(slots=True)
class Baseline:
    reader: int  # the version that found the links
    recipe: int | None = None  # the recipe's `discovery_digest`
    language: str | None = None
    # By page key, the latest seen first. The field's name is a key of the stored JSON.
    places: dict[int, BaselinePage] = field(default_factory=dict)
    # True if no pages were recorded, only that a crawl once read the whole shop.
    is_summary: bool = False
