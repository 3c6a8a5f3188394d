"""The items whose sightings differ from last time, with their values looked up in batches."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from crawlbeat.domain.catalogue.diff.identity.evidence import PAGE, ItemSummary
from crawlbeat.domain.catalogue.diff.identity.grouping import Group
from crawlbeat.domain.catalogue.diff.reconciliation import Reconciliation
from crawlbeat.domain.catalogue.diff.snapshot import Sighting
from crawlbeat.domain.catalogue.diff.values.reading import Reading, merged, ranked, stored_reading
from crawlbeat.domain.catalogue.item import Item, SourceRequest
from crawlbeat.domain.common.ids import digest_of
from crawlbeat.domain.crawling.pages import PageRequest
from crawlbeat.domain.crawling.visit import Visit

BATCH = 500


class DetailLookup(Protocol):
    """Where the comparison looks up what it does not keep in memory."""

    def items(self, ids: Collection[int]) -> dict[int, Item]: ...

    def visits(self, task_ids: Collection[int]) -> dict[int, tuple[PageRequest, Visit]]: ...


@dataclass(slots=True, eq=False)
class Finding:
    group: Group
    sightings: list[Sighting]  # best first
    digest: int
    at: float

    @property
    def best(self) -> Sighting:
        return self.sightings[0]

    @property
    def is_as_before(self) -> bool:
        return self.group.known is not None and self.group.known.digest == self.digest


class Loaded(NamedTuple):
    finding: Finding
    item: Item | None
    reading: Reading
    source_request: SourceRequest


class Findings:
    def __init__(self, reconciliation: Reconciliation, records: DetailLookup) -> None:
        self._reconciliation, self._records = reconciliation, records
        metadata, currency = reconciliation.metadata, reconciliation.market.currency
        self.all: list[Finding] = []
        for group in reconciliation.groups:
            sightings, known = ranked(group, currency), group.known
            at = max(each.at for each in sightings)
            if known and at + 1e-5 < known.seen_at <= metadata.now:
                continue  # another run has seen it since
            how = (metadata.recipe, sightings[0].identity.reader, group.is_canonical)
            digest = digest_of(([each.digest for each in sightings], how))
            self.all.append(Finding(group, sightings, digest, at))

    def compared(self) -> Iterator[tuple[Finding, Reading, Reading]]:
        """The old and the new reading of each item whose values may have changed."""
        wanted = [each for each in self.all if not each.is_as_before and self.is_compared(each)]
        for batch in batches(wanted):
            for finding, item, reading, _ in self.load(batch):
                assert item
                yield finding, stored_reading(item), reading

    def is_compared(self, finding: Finding) -> bool:
        """Whether the item's stored values can be compared with the new ones."""
        group, item = finding.group, finding.group.known
        if item is None or self._reconciliation.lacks_its_page(group):
            return False
        if item.is_removed:
            # A superseded product's changes were reported on its variants, so do not repeat them.
            return item.is_superseded and (bool(item.identity.variant) or not group.is_quiet)
        return not (group.is_quiet and item in self._reconciliation.regrouping.inherited)

    def load(self, findings: Sequence[Finding]) -> list[Loaded]:
        recipe = self._reconciliation.metadata.recipe
        ids = [each.group.known.id for each in findings if each.group.known]
        items = self._records.items(ids) if ids else {}
        task_ids = {each.task_id for finding in findings for each in finding.sightings}
        visits = self._records.visits(task_ids) if task_ids else {}
        loaded = []
        for finding in findings:
            group, best = finding.group, finding.best
            request, visit = visits[best.task_id]
            products = [visits[s.task_id][1].products[s.position] for s in finding.sightings]
            reading = merged(products, recipe, visit.reader, visit.language)
            url, product = visit.url or request.url, products[0]
            if best.identity.seen_in == PAGE:
                # Keep the values that the listing passed on, so that a recheck reads the page
                # alike.
                source_request = SourceRequest(
                    recipe, url, request.page, request.method, request.body, request.meta
                )
            else:
                source_request = SourceRequest(recipe, is_bulk=product.is_bulk)
                source_request.listing = visit.listing.name if visit.listing else None
                if not product.is_bulk:
                    source_request.url, source_request.page = (
                        product.home_url,
                        product.home_page or "",
                    )
            if "url" not in reading.fields or not group.is_canonical:
                reading.fields["url"] = url
            loaded.append(
                Loaded(
                    finding, items[group.known.id] if group.known else None, reading, source_request
                )
            )
        return loaded

    def items(self, known: Sequence[ItemSummary]) -> Iterator[Item]:
        for batch in batches(known):
            found = self._records.items([each.id for each in batch])
            yield from (found[each.id] for each in batch)

    def requests(self, task_ids: Iterable[int]) -> Iterator[PageRequest]:
        for batch in batches(sorted(set(task_ids))):
            yield from (request for request, _ in self._records.visits(batch).values())


def batches[T](values: Sequence[T]) -> Iterator[Sequence[T]]:
    return (values[start : start + BATCH] for start in range(0, len(values), BATCH))
