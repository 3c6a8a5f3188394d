"""The last task of a crawl: ask again for what is in doubt, then bring the catalogue up to date.

It writes in short transactions, each under the task's lease. Doing it again after a crash is
safe, since an item and its changes are committed together.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from crawlbeat.application.crawling import frontier
from crawlbeat.application.engine.handler import Done, LeasedTask, hold_lease
from crawlbeat.application.unit_of_work import Store, Transaction
from crawlbeat.domain.catalogue.coverage import Coverage
from crawlbeat.domain.catalogue.diff.census import Census
from crawlbeat.domain.catalogue.diff.comparison import Comparison
from crawlbeat.domain.catalogue.diff.facts import CrawlFacts
from crawlbeat.domain.catalogue.diff.findings import BATCH
from crawlbeat.domain.catalogue.diff.identity.evidence import ItemSummary, summary_of
from crawlbeat.domain.catalogue.diff.snapshot import CrawlSnapshot
from crawlbeat.domain.catalogue.diff.unread import why_nothing_was_found
from crawlbeat.domain.catalogue.diff.updates import Update, Updates, stale_marks
from crawlbeat.domain.catalogue.item import Catalogue, Item
from crawlbeat.domain.common.text import counted
from crawlbeat.domain.crawling.pages import PageRequest
from crawlbeat.domain.crawling.recipe_digest import discovery_digest
from crawlbeat.domain.crawling.visit import Visit, visit_from
from crawlbeat.domain.execution.failures import Postponed
from crawlbeat.domain.execution.run import OPEN, Status
from crawlbeat.domain.execution.task import Task, TaskStatus

# A run's row is read with every list of runs, so it names fewer unread pages than its seller does.
MAX_UNREAD_IN_RUN = 100


def sync_catalogue(store: Store, work: LeasedTask) -> Done:
    return _Sync(store, work).run()


class _StoredRecords:
    def __init__(self, store: Store) -> None:
        self._store = store

    def items(self, ids: Collection[int]) -> dict[int, Item]:
        return self._store.read(lambda tx: tx.catalogue_queries.items(ids))

    def visits(self, task_ids: Collection[int]) -> dict[int, tuple[PageRequest, Visit]]:
        tasks = self._store.read(lambda tx: tx.task_queries.find(task_ids))
        return {task.id: (frontier.request_of(task), visit_from(task.result)) for task in tasks}


class _Sync:
    def __init__(self, store: Store, work: LeasedTask) -> None:
        self.store, self.work, self.notes = store, work, work.state.crawl
        self.catalogue = store.write(self._take_catalogue)
        self.snapshot = CrawlSnapshot()
        self.is_outdated = False  # a crawl that began later has been compared
        self.cut_short = self._why_cut_short()

    def run(self) -> Done:
        comparison = self._compare()
        if not self.notes.get("rechecked") and (requests := comparison.rechecks()):
            return self._fetch_first(requests, {"rechecked": True})
        if not self.notes.get("confirmed") and (requests := comparison.confirmations()):
            return self._fetch_first(requests, {"rechecked": True, "confirmed": True})

        coverage, is_patchy = comparison.coverage()
        coverage.other_markets = sorted(comparison.census.market.others)
        if refusal := comparison.refusal():
            self._write(stale_marks(comparison))
            is_fault = self.snapshot.failures or not self.snapshot.sightings
            cause = f" ({self._why_nothing_was_found()})" if is_fault else ""
            reason = (
                f"suspect: {refusal}{cause}; the catalogue stays as it was unless you accept"
                " this run"
            )
            return self._end(
                Done(ending=(Status.FAILED, reason), notes={"suspect": True}), coverage
            )

        run = self.work.run
        self._write(Updates(comparison, (self.catalogue.id, run.seller_id or 0, run.user_id)))
        return self._end(self._conclude(comparison, coverage, is_patchy), coverage)

    def _take_catalogue(self, tx: Transaction) -> Catalogue:
        run = self.work.run
        hold_lease(tx, self.work.task)
        catalogue = tx.catalogues.lock(run.seller_id or 0, self.work.task.step)
        other = catalogue.comparing_run_id
        if (
            other
            and other != run.id
            and any(r.status in OPEN for r in tx.run_queries.find([other]))
        ):
            raise Postponed(1, "another run is comparing this catalogue")
        catalogue.comparing_run_id = run.id
        tx.catalogues.save(catalogue)
        return catalogue

    def _let_go(self, tx: Transaction) -> None:
        self.catalogue.comparing_run_id = None
        tx.catalogues.save(self.catalogue)

    def _compare(self) -> Comparison:
        self._take_snapshot()
        crawl = self.work.step.crawl
        assert crawl
        facts = CrawlFacts(
            self.work.run.id,
            self.notes["recipe"],
            discovery_digest(crawl),
            self.notes["began"],
            self.work.time(),
            is_automatic=not crawl.pages,
            is_cut_short=bool(self.cut_short) or self.is_outdated,
            is_accepted=bool(self.notes.get("accepted")),
        )
        census = Census(self.snapshot, list(self._known_items()), self.catalogue.places, facts)
        return Comparison(census, _StoredRecords(self.store))

    def _take_snapshot(self) -> None:
        newest = self.catalogue.observed_at.timestamp() if self.catalogue.observed_at else 0.0
        if newest > self.work.time():  # the clock was set back
            newest = 0.0
        after, limit = 0, 16
        while tasks := self.store.read(self._tasks_after, after, limit):
            after = tasks[-1].id
            # Fewer pages at a time where each holds many products.
            products = sum(len(task.result["products"]) for task in tasks if task.result)
            limit = max(1, min(limit * 2, BATCH, len(tasks) * BATCH * 4 // (products + 1)))
            for task in (task for task in tasks if task.kind == "page"):
                request, is_start = frontier.request_of(task), "is_start" in task.payload
                if task.status != TaskStatus.SUCCESS:
                    kind, reason = task.error_class, task.error or ""
                    self.snapshot.add_failure(task.id, request, kind, reason, is_start)
                elif task.result["at"] < newest:
                    self.is_outdated = True
                else:
                    self.snapshot.add(task.id, request, visit_from(task.result), is_start)

    def _tasks_after(self, tx: Transaction, after: int, limit: int) -> list[Task]:
        return tx.task_queries.of_step(self.work.run.id, self.work.task.step, after, limit)

    def _known_items(self) -> Iterator[ItemSummary]:
        def after(tx: Transaction, key: int | None) -> list[Item]:
            return tx.catalogue_queries.page_of_items(self.catalogue.id, key, BATCH * 4)

        key = None
        while batch := self.store.read(after, key):
            yield from map(summary_of, batch)
            key = batch[-1].key

    def _why_cut_short(self) -> str | None:
        too_deep = set(self.notes.get("too_deep", ()))
        reached = self.store.read(lambda tx: tx.task_queries.existing_keys(too_deep))
        if too_deep - reached or len(too_deep) > frontier.MOST_TOO_DEEP:
            return self.notes.get("cut_short") or "left links past its depth cap unread"
        return self.notes.get("cut_short")

    def _why_nothing_was_found(self) -> str:
        return self.cut_short or why_nothing_was_found(self.snapshot)

    def _fetch_first(self, requests: list[PageRequest], notes: dict[str, Any]) -> Done:
        """The comparison starts again when these have been read."""
        state, retries = self.work.state, self.work.step.max_retries
        tasks = [frontier.task_for(state, request, retries) for request in requests]
        return Done(follow=frontier.in_portions(tasks), notes=notes, effect=self._let_go)

    def _write(self, updates: Iterable[Update]) -> None:
        def write(tx: Transaction, update: Update, new: list[Item]) -> None:
            hold_lease(tx, self.work.task)
            for item in new:
                item.id = 0  # an attempt that deadlocked may have given it one
            tx.catalogues.save_items(update.items)
            tx.catalogues.mark_seen(update.seen)
            tx.catalogues.add_corrections(update.history.corrections)
            tx.catalogues.add_changes(self.work.run.id, update.history.changes)

        for update in updates:
            self.store.write(write, update, [item for item in update.items if not item.id])

    def _conclude(self, comparison: Comparison, coverage: Coverage, is_patchy: bool) -> Done:
        catalogue, census, run_id = self.catalogue, comparison.census, self.work.run.id
        kinds = self.store.read(lambda tx: tx.catalogue_queries.count_changes(run_id, catalogue.id))
        catalogue.item_count = self.store.read(
            lambda tx: tx.catalogue_queries.count_live(catalogue.id)
        )
        if not (census.groups or kinds or self.is_outdated or self.notes.get("accepted")):
            reason = f"found nothing: {self._why_nothing_was_found()}"
            return Done(ending=(Status.FAILED, reason))
        pages = self.work.state.counts.get("pages", 0)
        if not self.is_outdated:
            catalogue.places = census.next_baseline()
            catalogue.observed_at = datetime.fromtimestamp(self.notes["began"], UTC)
            catalogue.page_count = pages
        problems = [self.cut_short] if self.cut_short else []
        if failures := self.snapshot.failures:
            commonest = failures.most_common(1)[0][0]
            problems.append(f"{counted(failures.total(), 'page')} failed: {commonest}")
        if is_patchy:
            problems.append(f"{coverage.unread:,} of {coverage.found:,} product pages went unread")
        counts = {"items": catalogue.item_count, "changes": sum(kinds.values())} | kinds
        return Done(
            output=counts | {"pages": pages},
            counts=counts,
            ending=(Status.PARTIAL, "; ".join(problems)) if problems else (Status.COMPLETED, None),
        )

    def _end(self, done: Done, coverage: Coverage) -> Done:
        if not self.is_outdated:
            self.catalogue.coverage = coverage
            self.catalogue.read_count, self.catalogue.unread_count = coverage.read, coverage.unread
        self.catalogue.has_stuck_validators |= bool(self.notes.get("has_stuck_validators"))
        done.notes["coverage"] = asdict(coverage.first(MAX_UNREAD_IN_RUN))
        done.effect = self._let_go
        return done
