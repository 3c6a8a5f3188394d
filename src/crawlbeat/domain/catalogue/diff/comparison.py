"""One crawl against one catalogue: what to fetch again, whether to believe it, and what to write.

The whole crawl is judged before anything is written. Values are looked up a batch at a time, and
only for the items whose sightings differ from last time.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from crawlbeat.domain.catalogue.coverage import Coverage
from crawlbeat.domain.catalogue.diff import checks
from crawlbeat.domain.catalogue.diff.absence import Absence
from crawlbeat.domain.catalogue.diff.census import Census
from crawlbeat.domain.catalogue.diff.findings import Finding, Findings, Records
from crawlbeat.domain.catalogue.diff.identity import BULK, PAGE, ItemSummary
from crawlbeat.domain.catalogue.diff.snapshot import PageSummary, Round
from crawlbeat.domain.catalogue.diff.unread import measure_coverage
from crawlbeat.domain.catalogue.diff.verdicts import Changed, Judge, Unsure, Verdict
from crawlbeat.domain.crawling.addresses import page_key
from crawlbeat.domain.crawling.pages import PageRequest
from crawlbeat.domain.crawling.visit import Outcome

# When bulk JSON takes over from pages, this many items that differ are read both ways.
MOST_READ_BOTH_WAYS = 20
_GONE = (Absence.REMOVED, Absence.MISSED)
_UNCONFIRMED = (Absence.FADING, Absence.UNREAD)


class Move(NamedTuple):
    """A price or stock state that differs and is no correction."""

    finding: Finding
    field: str
    verdict: Verdict
    new: str
    was_held: bool  # an earlier crawl saw it differ too


class Comparison:
    def __init__(self, census: Census, records: Records) -> None:
        self.census, self.records = census, records
        self.snapshot, self.facts = census.snapshot, census.facts
        self.findings = Findings(census, records)
        self._compared = sum(group.is_live for group in census.groups)

    def rechecks(self) -> list[PageRequest]:
        """The own pages of known items that the crawl did not come by."""
        requests = self._own_pages(self.census.to_recheck())
        if self.census.unseen and not self.census.groups and not self.snapshot.is_shut_out:
            # Only the front page can tell a dead product from a dead shop.
            fronts = {_front(page.url) for page in self.snapshot.start_pages}
            unasked = (url for url in fronts if page_key(url) not in self.snapshot.pages)
            requests += [PageRequest(url, "", recheck=True) for url in unasked]
        return requests

    def confirmations(self) -> list[PageRequest]:
        """The pages to fetch once more, before what they showed is reported."""
        if self.facts.is_accepted or self._loss():
            return []
        pages = [self.snapshot.pages[move.finding.best.page] for move in self._doubts]
        both_ways = self._to_read_both_ways()
        pages += [self.snapshot.pages[finding.best.page] for finding in both_ways]
        for item, absence in self._judged_absences.items():
            pages += self._pages_that_lack(item) if absence is Absence.REMOVED else ()
        asked = {page.key: page.task_id for page in pages}
        requests = [replace(each, confirm=True) for each in self.findings.requests(asked.values())]
        requests += self._own_pages([each.group.known for each in both_ways if each.group.known])
        return [replace(each, recheck=True, only_if_changed=False) for each in requests]

    def refusal(self) -> str | None:
        """Why the crawl is suspect, so that its values enter the catalogue only if accepted."""
        if self.facts.is_accepted:
            return None
        if loss := self._loss():
            return loss
        moves = [_prices(move) for move in self._moves if _is_new_price(move)]
        priced = sum(group.is_live and bool(group.identity.price) for group in self.census.groups)
        if checks.have_changed_unit(moves, priced):
            count = f"{len(moves)} of {priced} prices moved"
            return f"{count}, most of them tenfold or more"
        return None

    @cached_property
    def absences(self) -> dict[ItemSummary, Absence]:
        """Of the items not seen. Nothing counts towards a removal unless the shop is healthy."""
        if self.facts.is_accepted:
            return self._judged_absences
        if not self._is_healthy:
            return dict.fromkeys(self._judged_absences, Absence.UNREAD)
        if not self.census.groups and all(map(_is_front, self.snapshot.start_pages)):
            # A notice in place of the whole shop looks like a soft 404 on each of its pages.
            return {
                item: absence if absence in _GONE and self._is_vacated(item) else Absence.UNREAD
                for item, absence in self._judged_absences.items()
            }
        return {
            item: Absence.MISSED if absence is Absence.REMOVED and self._wavers(item) else absence
            for item, absence in self._judged_absences.items()
        }

    @cached_property
    def held(self) -> set[tuple[Finding, str]]:
        """The moves that wait for another crawl."""
        doubted = {(move.finding, move.field) for move in self._doubts}
        return {
            (move.finding, move.field)
            for move in self._moves
            if not (move.was_held or self.facts.is_accepted)
            and (
                isinstance(move.verdict, Unsure)
                or not self._is_confirmed(move, (move.finding, move.field) in doubted)
            )
        }

    @cached_property
    def judge(self) -> Judge:
        judge = Judge(self._compared)
        for _, old, new in self.findings.compared():
            judge.observe(old, new)
        return judge

    @property
    def unbelieved(self) -> list[ItemSummary]:
        """The items that a refused crawl leaves unconfirmed."""
        moved = (move.finding.group.known for move in self._moves)
        return [*self._judged_absences, *{item: None for item in moved if item}]

    def coverage(self) -> tuple[Coverage, bool]:
        """With whether too much went unread."""
        unread = [item for item, each in self._judged_absences.items() if each is Absence.UNREAD]
        unread += [g.known for g in self.census.groups if g.known and self.census.lacks_its_page(g)]
        # A recipe may well read stock alone.
        needs_price = self.facts.is_automatic or any(
            each.identity.price for each in self.snapshot.sightings
        )
        pages = (item.page for item in unread if item.page)
        return measure_coverage(self.snapshot, self.census.groups, pages, needs_price)

    @cached_property
    def _judged_absences(self) -> dict[ItemSummary, Absence]:
        """Without the items that another run has seen since."""
        return {
            item: absence
            for item, absence in self.census.absences.items()
            if not self.missed_at(item) < item.seen_at <= self.facts.now
        }

    def missed_at(self, item: ItemSummary) -> float:
        page = self.census.page_of(item)
        return (page and page.at) or self.facts.began

    @cached_property
    def _live(self) -> int:
        """How many products there were, without those that were fading already."""
        absences = self.census.absences
        return len(
            {
                item.product
                for item in self.census.known
                if not item.is_removed
                and absences.get(item) is not Absence.SUPERSEDED
                and not self._was_fading(item)
            }
        )

    def _is_vacated(self, item: ItemSummary) -> bool:
        page = self.census.page_of(item)
        return page is None or page.is_vacated

    def _was_fading(self, item: ItemSummary) -> bool:
        page = self.census.page_of(item)
        is_dead = page is not None and page.is_vacated
        return item.misses > 0 and item in self.census.absences and not is_dead

    @cached_property
    def _is_healthy(self) -> bool:
        pages = self.snapshot.pages
        starts = list(self.snapshot.start_pages)
        fronts = [pages.get(page_key(_front(page.url))) for page in starts]
        is_up = any(page.has_content for page in starts) or any(
            front and not front.is_start and front.landing.outcome == Outcome.READ
            for front in fronts
        )
        if not self.census.groups:
            return is_up and self._live <= 1
        return is_up or self._compared * 2 >= self._live

    def _loss(self) -> str | None:
        seen = {group.known.product for group in self.census.groups if group.known}
        absences = self._judged_absences
        lost = {
            item.product
            for item, absence in absences.items()
            if not self._was_fading(item)
            and (absence in _GONE or (absence in _UNCONFIRMED and not item.is_stale))
        } - seen
        is_outage = not self._is_healthy and any(each in _GONE for each in absences.values())
        if not checks.has_lost_too_much(len(lost), self._live, not is_outage):
            return None
        return f"{len(lost)} of {self._live} products vanished or turned unreadable"

    def _own_pages(self, known: Sequence[ItemSummary]) -> list[PageRequest]:
        requests = []
        for item in self.findings.items(known):
            if request := item.own_page():
                if item.home.recipe != self.facts.recipe:
                    request.page = ""  # it cannot be read as before, but a 404 still tells
                requests.append(replace(request, recheck=True))
        return requests

    def _to_read_both_ways(self) -> list[Finding]:
        """Items that differ now that bulk JSON has taken over from their pages."""
        moved = {move.finding for move in self._moves}
        differing = [
            finding
            for finding in self.findings.all
            if (known := finding.group.known)
            and (known.identity.witness, finding.best.identity.witness) == (PAGE, BULK)
            and (finding in moved or _differ(known.identity.price, finding.best.identity.price))
            and self.census.page_of(known) is None
        ]
        return differing[:MOST_READ_BOTH_WAYS]

    def _pages_that_lack(self, item: ItemSummary) -> list[PageSummary]:
        if page := self.census.page_of(item):
            return [page]
        listing = self.snapshot.listings.get(item.listing or "")
        return [self.snapshot.pages[key] for key in listing.pages] if listing else []

    def _wavers(self, item: ItemSummary) -> bool:
        """Whether the second fetch failed to bear the first out."""
        return any(
            page.outcome_again not in (None, page.outcome) for page in self._pages_that_lack(item)
        )

    @cached_property
    def _moves(self) -> list[Move]:
        moves = []
        for finding, old, new in self.findings.compared():
            verdicts = self.judge.price(old, new), self.judge.availability(old, new)
            for name, verdict in zip(("price", "availability"), verdicts, strict=True):
                if isinstance(verdict, Changed | Unsure):
                    was_held = old.evidence.held.get(name, self.facts.run_id) != self.facts.run_id
                    moves.append(Move(finding, name, verdict, new.fields[name], was_held))
        return moves

    @cached_property
    def _doubts(self) -> list[Move]:
        """A move of more than half, or one that most of the shop made."""
        counts = Counter(move.field for move in self._moves)
        return [
            move
            for move in self._moves
            if checks.is_most_of_the_shop(counts[move.field], self._compared)
            or (_is_new_price(move) and checks.is_large_move(*_prices(move)))
        ]

    def _is_confirmed(self, move: Move, is_doubted: bool) -> bool:
        best = move.finding.best
        if best.round != Round.CONFIRM:
            return not is_doubted and self.snapshot.pages[best.page].outcome_again is None
        firsts = [s for s in move.finding.group.sightings if s.page == best.page and s is not best]
        return all(
            (each.identity.price, each.is_sold_out) == (best.identity.price, best.is_sold_out)
            for each in firsts
        )


def _differ(price: str, other: str) -> bool:
    return bool(price and other) and Decimal(price) != Decimal(other)


def _is_new_price(move: Move) -> bool:
    return move.field == "price" and isinstance(move.verdict, Changed)


def _prices(move: Move) -> tuple[Decimal, Decimal]:
    assert isinstance(move.verdict, Changed)
    return Decimal(move.verdict.old), Decimal(move.new)


def _is_front(page: PageSummary) -> bool:
    return page.key == page_key(_front(page.url))


def _front(url: str) -> str:
    return "/".join(url.split("/", 3)[:3]) + "/"
