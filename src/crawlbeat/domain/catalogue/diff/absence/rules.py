"""Classifies an item that a crawl did not see. A removal needs evidence."""

from dataclasses import dataclass
from enum import Enum, auto

from crawlbeat.domain.catalogue.diff.identity.evidence import ItemSummary
from crawlbeat.domain.catalogue.diff.snapshot import PageSummary, Round
from crawlbeat.domain.crawling.visit import Outcome

# An item whose unlinked page shows no product is removed after this many crawls and seconds.
FADING_CRAWLS, FADING_SECONDS = 3, 7 * 24 * 3600


class Absence(Enum):
    REMOVED = auto()
    MISSED = auto()  # a second miss in a row removes the item
    FADING = auto()  # a soft 404, or a passing redirect elsewhere
    UNREAD = auto()  # its page was requested, but the response proves nothing
    UNASKED = auto()  # the crawl ended before it was looked for
    SUPERSEDED = auto()  # other items replace it, or it belongs to another market
    WAITING = auto()  # its page now shows other variants; a second crawl must confirm that
    SOLD_OUT = auto()  # its page shows no variants any more, only that none is left


@dataclass(frozen=True, slots=True)
class AbsenceEvidence:
    """What a crawl found on the page or listing where an item was last seen."""

    page: PageSummary | None
    # Its page or listing was read in full, in the same way as before, and showed only others.
    shows_only_others: bool
    # Something still links it, or a page that could not be read may show it at a new address.
    may_be_listed: bool
    # It has no page of its own, and a crawl without failures no longer reached its listing.
    is_cut_off: bool = False
    # Its siblings were seen, in a source that may leave out those that are sold out.
    shows_siblings: bool = False
    has_left_its_feed: bool = False  # the bulk JSON that it came from was read in full


def classify_absence(item: ItemSummary, found: AbsenceEvidence, run_id: int, now: float) -> Absence:
    # The same run can be compared again, after a crash or a retry. It still counts once.
    earlier_misses = item.misses - (item.missed_run_id == run_id)
    twice = Absence.REMOVED if earlier_misses else Absence.MISSED
    is_long = now - (item.missed_since or now) >= FADING_SECONDS
    fading = Absence.REMOVED if is_long and earlier_misses + 1 >= FADING_CRAWLS else Absence.FADING
    page = found.page
    if page and page.is_gone_or_moved:
        is_sure = page.round != Round.LINKED and not found.may_be_listed
        # A redirect to a page without items may be the product's new page, failing for now.
        is_sure &= page.target is None or page.target.shows_items
        return Absence.REMOVED if is_sure else twice
    if found.shows_only_others:
        return twice
    if page is None:
        if item.page is not None:
            return Absence.UNASKED
        return fading if found.is_cut_off else Absence.UNREAD
    has_answered = page.outcome in (Outcome.READ, Outcome.UNREAD) and not page.landing.reason
    is_linked = page.round == Round.LINKED and not page.is_start
    if not has_answered or (is_linked and not found.shows_siblings):
        return Absence.UNREAD
    return twice if found.has_left_its_feed and not page.landing.is_product else fading
