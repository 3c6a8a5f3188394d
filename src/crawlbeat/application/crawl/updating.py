"""Writing a comparison's findings into the catalogue, a batch at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from crawlbeat.application.crawl.frontier import request_of
from crawlbeat.application.engine.work import Assignment, hold_lease
from crawlbeat.application.ports import Store, Transaction
from crawlbeat.domain.catalogue import Change, Item, Known, Visit, visit_from
from crawlbeat.domain.comparison import merging
from crawlbeat.domain.comparison.absence import Absence
from crawlbeat.domain.comparison.matching import Match
from crawlbeat.domain.comparison.novelty import Novelty
from crawlbeat.domain.comparison.survey import Sighting, Survey
from crawlbeat.domain.crawling.pages import PageRequest
from crawlbeat.domain.keys import digest_of


@dataclass(slots=True)
class _Finding:
    match: Match
    sightings: list[Sighting]  # best first
    lacks_its_page: bool
    digest: int
    at: datetime


@dataclass
class CatalogueUpdate:
    store: Store
    work: Assignment
    survey: Survey
    novelty: Novelty

    def apply_sightings(self, matches: Sequence[Match]) -> None:
        recipe, now = self.work.state.crawl["recipe"], self.work.time()
        unchanged: list[tuple[int, datetime]] = []
        findings: list[_Finding] = []
        for match in matches:
            known, sightings = match.known, merging.ranked(match)
            seen_at = max(sighting.at for sighting in sightings)
            if known and seen_at + 1e-5 < known.seen_at <= now:
                continue  # another run has seen it since
            lacks_page = merging.lacks_its_page(match, self.survey)
            digest = digest_of(([s.digest for s in sightings], lacks_page, recipe))
            if known and known.digest == digest:
                unchanged.append((known.id, _moment(seen_at)))
            else:
                findings.append(_Finding(match, sightings, lacks_page, digest, _moment(seen_at)))

        stored = self._items([f.match.known for f in findings if f.match.known])
        visits = self._visits({s.task_id for finding in findings for s in finding.sightings})
        items: list[Item] = []
        changes: list[Change] = []
        for finding in findings:
            known = finding.match.known
            items.append(stored[known.id] if known else self._blank_item(finding))
            changes += self._refresh(items[-1], finding, visits)
        self._write(items, changes, unchanged)

    def apply_absences(self, absences: Sequence[tuple[Known, Absence, float]]) -> None:
        stored = self._items([known for known, _, _ in absences])
        changes = []
        for known, absence, at in absences:
            item = stored[known.id]
            item.digest = 0  # so that its next sighting is looked at
            item.is_stale = absence is Absence.STALE
            if absence is Absence.MISSED:
                item.misses, item.missed_run_id = 1, self.work.run.id
            elif absence is Absence.REMOVED:
                item.removed_at = item.seen_at = _moment(at)
                changes.append(Change(item, "removed", old=item.fields.get("price")))
        self._write(list(stored.values()), changes)

    def retire_quietly(self, replaced: Sequence[Known]) -> None:
        items = list(self._items(replaced).values())
        for item in items:
            item.digest, item.removed_at = 0, _moment(self.work.time())
        self._write(items, [])

    def _refresh(
        self, item: Item, finding: _Finding, visits: dict[int, tuple[PageRequest, Visit]]
    ) -> list[Change]:
        recipe, best = self.work.state.crawl["recipe"], finding.sightings[0]
        before, was_live = dict(item.fields), bool(item.id) and not item.removed_at
        sources = dict(item.sources)
        is_same_recipe = bool(item.home and item.home["recipe"] == recipe)
        products = [visits[s.task_id][1].products[s.position] for s in finding.sightings]
        request, visit = visits[best.task_id]
        merging.merge(item, products, keep_own_fields=finding.lacks_its_page)
        item.fields.setdefault("url", request.url)
        if not finding.lacks_its_page:
            merging.settle_home(item, products[0], request, visit, recipe)
            item.place = best.place
        item.key, item.digest, item.seen_at = finding.match.key, finding.digest, finding.at
        item.misses, item.missed_run_id, item.is_stale, item.removed_at = 0, None, False, None
        if not was_live:
            is_news = self.novelty.is_news(finding.match)
            changes = [Change(item, "new", new=item.fields.get("price"))] if is_news else []
        elif is_same_recipe:
            changes = merging.true_changes(item, before, sources, products)
        else:  # it spells names and extra fields its own way
            changes = [c for c in merging.changes_between(before, item) if c.kind != "updated"]
        merging.end_sale(item, products)
        return changes

    def _blank_item(self, finding: _Finding) -> Item:
        run, catalogue_id = self.work.run, self.work.state.crawl["catalogue"]
        owners = (catalogue_id, run.seller_id or 0, run.user_id)
        return Item(*owners, finding.match.key, 0, {}, finding.at, finding.at)

    def _items(self, known: Sequence[Known]) -> dict[int, Item]:
        ids = [item.id for item in known]
        return self.store.read(lambda tx: tx.catalogue_queries.items(ids)) if ids else {}

    def _visits(self, task_ids: set[int]) -> dict[int, tuple[PageRequest, Visit]]:
        tasks = self.store.read(lambda tx: tx.task_queries.find(task_ids)) if task_ids else []
        return {task.id: (request_of(task), visit_from(task.result)) for task in tasks}

    def _write(
        self, items: list[Item], changes: list[Change], seen: Sequence[tuple[int, datetime]] = ()
    ) -> None:
        new = [item for item in items if not item.id]

        def write(tx: Transaction) -> None:
            hold_lease(tx, self.work.task)
            for item in new:
                item.id = 0  # an attempt that deadlocked may have given it one
            tx.catalogues.save_items(items)
            tx.catalogues.mark_seen(seen)
            tx.catalogues.add_changes(self.work.run.id, changes)

        self.store.write(write)


def _moment(unix_time: float) -> datetime:
    return datetime.fromtimestamp(unix_time, UTC)
