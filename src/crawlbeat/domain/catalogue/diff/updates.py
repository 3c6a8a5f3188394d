"""What a comparison writes, in batches that can each be committed alone."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from crawlbeat.domain.catalogue.diff.absence.rules import Absence
from crawlbeat.domain.catalogue.diff.comparison import Comparison
from crawlbeat.domain.catalogue.diff.findings import BATCH, Finding, Loaded, batches
from crawlbeat.domain.catalogue.diff.identity.evidence import LISTED, ItemSummary
from crawlbeat.domain.catalogue.diff.new_items.announcements import NewItems
from crawlbeat.domain.catalogue.diff.values.reading import Reading, stored_reading
from crawlbeat.domain.catalogue.diff.values.revision import History, revise
from crawlbeat.domain.catalogue.diff.values.verdicts import Changed, Corrected, Unsure, Verdict
from crawlbeat.domain.catalogue.item import Availability, Change, Item

Owners = tuple[int, int, int]  # the ids of the catalogue, the seller and the user

_COUNTED = (Absence.MISSED, Absence.FADING)


@dataclass(slots=True)
class Update:
    items: list[Item] = field(default_factory=list)
    seen: list[tuple[int, datetime]] = field(default_factory=list)  # items that are as they were
    history: History = field(default_factory=History)


def stale_marks(comparison: Comparison) -> Iterator[Update]:
    """Marks unconfirmed items as stale. A suspect crawl writes nothing else."""
    for batch in batches([item for item in comparison.unconfirmed if not item.is_stale]):
        items = list(comparison.findings.items(batch))
        for item in items:
            item.is_stale, item.digest = True, 0
        yield Update(items)


class Updates:
    def __init__(self, comparison: Comparison, owners: Owners) -> None:
        self._comparison, self._owners = comparison, owners
        self._reconciliation, self._run_id = comparison.reconciliation, comparison.metadata.run_id
        self._new_items = NewItems(comparison.reconciliation)

    def __iter__(self) -> Iterator[Update]:
        """Keeps a product's items in one batch, so that a crash never leaves it half written."""
        products: defaultdict[object, list[Finding | ItemSummary]] = defaultdict(list)
        for finding in self._comparison.findings.all:
            identity = finding.best.identity
            products[identity.address if identity.has_page else finding].append(finding)
        for item in self._comparison.losses.absences:
            products[item.product].append(item)
        batch: list[Finding | ItemSummary] = []
        for entries in products.values():
            batch += entries
            if len(batch) >= BATCH:
                yield self._update(batch)
                batch = []
        if batch:
            yield self._update(batch)

    def _update(self, batch: Sequence[Finding | ItemSummary]) -> Update:
        update, findings = Update(), self._comparison.findings
        differing = []
        for each in batch:
            if isinstance(each, ItemSummary):
                continue
            if each.group.known and each.is_as_before and not self._new_items.is_new(each.group):
                update.seen.append((each.group.known.id, _moment(each.at)))
            else:
                differing.append(each)
        update.items = [self._seen(each, update.history) for each in findings.load(differing)]
        absent = [each for each in batch if isinstance(each, ItemSummary)]
        for summary, item in zip(absent, findings.items(absent), strict=True):
            update.items.append(self._absent(summary, item, update.history))
        return update

    def _seen(self, loaded: Loaded, history: History) -> Item:
        finding, item, reading, source_request = loaded
        group, at = finding.group, _moment(finding.at)
        is_new = self._new_items.is_new(group)
        if item is not None and self._reconciliation.lacks_its_page(group):
            item.is_stale, item.digest = True, 0
            return item
        if item is None:
            item = Item(*self._owners, reading.fields, at, at, reading.sources)
            item.evidence = reading.evidence
            item.may_be_new = not is_new and self._new_items.may_prove_new(group)
            if item.may_be_new:  # so that this crawl's listings do not count as read before it
                item.first_seen_at = _moment(self._reconciliation.metadata.began)
        elif item.removed_at and not self._comparison.findings.is_compared(finding):
            item.fields, item.sources = reading.fields, reading.sources
            item.evidence, item.is_stale = reading.evidence, False
        else:
            is_successor = group.known in self._reconciliation.regrouping.inherited
            verdicts = self._verdicts(finding, stored_reading(item), reading)
            # A new item's old values were never reported, so discard its changes.
            told = History() if is_new else history
            is_regrouped = is_successor or ("variant" in item.fields) != (
                "variant" in reading.fields
            )
            revise(item, reading, verdicts, self._run_id, told, is_regrouped=is_regrouped)
            item.shop_id = None if is_successor else item.shop_id
        ids = (each.identity.shop_id for each in finding.sightings)
        item.shop_id = next(filter(None, ids), item.shop_id)
        # While a price change is held, keep the old request: its page may be read again.
        if not (source_request.is_bulk and "price" in item.evidence.held):
            item.source_request, item.listed = (
                source_request,
                source_request.is_bulk or finding.best.identity.seen_in == LISTED,
            )
        item.digest, item.seen_at = 0 if item.evidence.held else finding.digest, at
        item.misses, item.missed_run_id, item.missed_since = 0, None, None
        item.removed_at, item.is_superseded = None, False
        if is_new:
            item.may_be_new = False
            history.changes.append(Change(item, "new", new=item.fields.get("price")))
        return item

    def _verdicts(self, finding: Finding, old: Reading, new: Reading) -> dict[str, Verdict]:
        comparison = self._comparison
        if not comparison.findings.is_compared(finding):
            reason = "read as one of its variants"
            return dict.fromkeys(("price", "availability"), Corrected(reason))
        verdicts = {
            "price": comparison.classifier.price(old, new),
            "availability": comparison.classifier.availability(old, new),
        }
        for name, verdict in verdicts.items():
            if (finding, name) in comparison.held:
                verdicts[name] = Unsure()
            elif isinstance(verdict, Unsure):  # for the second time
                verdicts[name] = Changed(old.fields[name])
        return verdicts

    def _absent(self, summary: ItemSummary, item: Item, history: History) -> Item:
        absence = self._comparison.losses.absences[summary]
        at = _moment(self._comparison.losses.missed_at(summary))
        item.digest, item.is_stale = 0, True  # makes the next crawl compare it
        if absence in _COUNTED and item.missed_run_id != self._run_id:
            item.misses, item.missed_run_id = item.misses + 1, self._run_id
            item.missed_since = item.missed_since or at
        elif absence is Absence.WAITING:
            item.evidence.held.setdefault("variant", self._run_id)
        elif absence is Absence.SOLD_OUT:
            before = item.fields.get("availability")
            item.fields["availability"] = Availability.OUT_OF_STOCK
            if before not in (None, Availability.OUT_OF_STOCK):
                history.changes.append(
                    Change(item, "availability", before, Availability.OUT_OF_STOCK)
                )
        elif absence in (Absence.REMOVED, Absence.SUPERSEDED):
            item.removed_at = item.seen_at = at
            item.is_stale, item.is_superseded = False, absence is Absence.SUPERSEDED
            if not item.is_superseded:
                history.changes.append(Change(item, "removed", old=item.fields.get("price")))
        return item


def _moment(unix_time: float) -> datetime:
    return datetime.fromtimestamp(unix_time, UTC)
