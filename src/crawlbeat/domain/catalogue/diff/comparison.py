"""Compares one crawl with one catalogue: what to fetch again, and whether to believe the crawl.

The whole crawl is judged before anything is written. Values are loaded in batches, and only for the
items whose sightings differ from last time.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from crawlbeat.domain.catalogue.coverage import Coverage
from crawlbeat.domain.catalogue.diff.absence.losses import LossCheck, home_page_of
from crawlbeat.domain.catalogue.diff.absence.missing_items import MissingItems
from crawlbeat.domain.catalogue.diff.absence.rules import Absence
from crawlbeat.domain.catalogue.diff.findings import DetailLookup, Finding, Findings
from crawlbeat.domain.catalogue.diff.identity.evidence import BULK, PAGE, ItemSummary
from crawlbeat.domain.catalogue.diff.reconciliation import Reconciliation
from crawlbeat.domain.catalogue.diff.snapshot import Round
from crawlbeat.domain.catalogue.diff.unread_pages import measure_coverage
from crawlbeat.domain.catalogue.diff.values.relations import Pair, is_another_unit
from crawlbeat.domain.catalogue.diff.values.verdicts import (
    FEW,
    ChangeClassifier,
    Changed,
    Unsure,
    Verdict,
)
from crawlbeat.domain.common.url_keys import page_key
from crawlbeat.domain.crawling.pages import PageRequest

# When bulk JSON takes over from pages, this many items that differ are read both ways.
MOST_READ_BOTH_WAYS = 20


class Move(NamedTuple):
    """A price or stock state that differs and is no correction."""

    finding: Finding
    field: str
    verdict: Verdict
    new: str
    was_held: bool  # an earlier crawl saw it differ too


class Comparison:
    def __init__(self, reconciliation: Reconciliation, records: DetailLookup) -> None:
        self.reconciliation = reconciliation
        self.snapshot, self.metadata = reconciliation.snapshot, reconciliation.metadata
        self.findings = Findings(reconciliation, records)
        self._missing = MissingItems(reconciliation)
        self.losses = LossCheck(reconciliation, self._missing)
        self._compared = sum(group.is_live for group in reconciliation.groups)

    def rechecks(self) -> list[PageRequest]:
        """Requests for the pages of known items that the crawl did not reach."""
        requests = self._own_pages(self._missing.to_recheck())
        if (
            self.reconciliation.unseen
            and not self.reconciliation.groups
            and not self.snapshot.is_locked_out
        ):
            # Only the home page can tell a dead product from a dead shop.
            home_pages = {home_page_of(page.url) for page in self.snapshot.start_pages}
            unasked = (url for url in home_pages if page_key(url) not in self.snapshot.pages)
            requests += [PageRequest(url, "", recheck=True) for url in unasked]
        return requests

    def confirmations(self) -> list[PageRequest]:
        """The pages to fetch once more, before what they showed is reported."""
        if self.metadata.is_accepted or self.losses.loss():
            return []
        pages = [self.snapshot.pages[move.finding.best.page] for move in self._doubts]
        both_ways = self._to_read_both_ways()
        pages += [self.snapshot.pages[finding.best.page] for finding in both_ways]
        for item, absence in self.losses.judged.items():
            pages += self.losses.pages_that_lack(item) if absence is Absence.REMOVED else ()
        asked = {page.key: page.task_id for page in pages}
        requests = [replace(each, confirm=True) for each in self.findings.requests(asked.values())]
        requests += self._own_pages([each.group.known for each in both_ways if each.group.known])
        return [replace(each, recheck=True, only_if_changed=False) for each in requests]

    def refusal(self) -> str | None:
        """Why the crawl is suspect, or None.

        A suspect crawl is stored only if a user accepts it.
        """
        if self.metadata.is_accepted:
            return None
        if loss := self.losses.loss():
            return loss
        moves = [_prices(move) for move in self._moves if _is_new_price(move)]
        priced = sum(
            group.is_live and bool(group.identity.price) for group in self.reconciliation.groups
        )
        if have_changed_unit(moves, priced):
            count = f"{len(moves)} of {priced} prices moved"
            return f"{count}, most of them tenfold or more"
        return None

    @cached_property
    def held(self) -> set[tuple[Finding, str]]:
        """The moves that wait for another crawl."""
        doubted = {(move.finding, move.field) for move in self._doubts}
        return {
            (move.finding, move.field)
            for move in self._moves
            if not (move.was_held or self.metadata.is_accepted)
            and (
                isinstance(move.verdict, Unsure)
                or not self._is_confirmed(move, (move.finding, move.field) in doubted)
            )
        }

    @cached_property
    def classifier(self) -> ChangeClassifier:
        classifier = ChangeClassifier(self._compared)
        for _, old, new in self.findings.compared():
            classifier.observe(old, new)
        return classifier

    @property
    def unconfirmed(self) -> list[ItemSummary]:
        """The items that a refused crawl leaves unconfirmed."""
        moved = (move.finding.group.known for move in self._moves)
        return [*self.losses.judged, *{item: None for item in moved if item}]

    def coverage(self) -> tuple[Coverage, bool]:
        """The coverage, and whether too much went unread."""
        unread = [item for item, each in self.losses.judged.items() if each is Absence.UNREAD]
        unread += [
            g.known
            for g in self.reconciliation.groups
            if g.known and self.reconciliation.lacks_its_page(g)
        ]
        # A recipe may well read stock alone.
        needs_price = self.metadata.is_automatic or any(
            each.identity.price for each in self.snapshot.sightings
        )
        pages = (item.page for item in unread if item.page)
        return measure_coverage(self.snapshot, self.reconciliation.groups, pages, needs_price)

    def _own_pages(self, known: Sequence[ItemSummary]) -> list[PageRequest]:
        requests = []
        for item in self.findings.items(known):
            if request := item.own_page():
                if item.source_request.recipe != self.metadata.recipe:
                    # The recipe changed, so only check that the page still exists.
                    request.page = ""
                requests.append(replace(request, recheck=True))
        return requests

    def _to_read_both_ways(self) -> list[Finding]:
        """Items that differ now that bulk JSON has taken over from their pages."""
        moved = {move.finding for move in self._moves}
        differing = [
            finding
            for finding in self.findings.all
            if (known := finding.group.known)
            and (known.identity.seen_in, finding.best.identity.seen_in) == (PAGE, BULK)
            and (finding in moved or _differ(known.identity.price, finding.best.identity.price))
            and self.reconciliation.page_of(known) is None
        ]
        return differing[:MOST_READ_BOTH_WAYS]

    @cached_property
    def _moves(self) -> list[Move]:
        moves = []
        for finding, old, new in self.findings.compared():
            verdicts = self.classifier.price(old, new), self.classifier.availability(old, new)
            for name, verdict in zip(("price", "availability"), verdicts, strict=True):
                if isinstance(verdict, Changed | Unsure):
                    was_held = (
                        old.evidence.held.get(name, self.metadata.run_id) != self.metadata.run_id
                    )
                    moves.append(Move(finding, name, verdict, new.fields[name], was_held))
        return moves

    @cached_property
    def _doubts(self) -> list[Move]:
        """The moves to confirm: a price that moved by over half, or a move that most items made."""
        counts = Counter(move.field for move in self._moves)
        return [
            move
            for move in self._moves
            if is_most_of_the_shop(counts[move.field], self._compared)
            or (_is_new_price(move) and is_large_move(*_prices(move)))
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


def is_large_move(old: Decimal, new: Decimal) -> bool:
    return abs(new - old) * 2 > old


def is_most_of_the_shop(count: int, compared: int) -> bool:
    return count >= FEW and count * 2 > compared


def have_changed_unit(moves: Sequence[Pair], compared: int) -> bool:
    """Whether most prices moved tenfold. That means cents were read as euros, or the reverse."""
    count = sum(is_another_unit(old, new) for old, new in moves)
    return count >= 2 and count * 2 > compared
