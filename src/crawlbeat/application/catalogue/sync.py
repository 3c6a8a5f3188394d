"""The last task of a crawl: ask again for what is in doubt, then bring the catalogue up to date.

It writes in short transactions, each under the task's lease. Doing it again after a crash is
safe, since an item and its changes are committed together.
"""

from collections.abc import Collection, Iterable, Iterator
from copy import deepcopy
from dataclasses import replace
from datetime import UTC, datetime

from crawlbeat.application.crawling import frontier
from crawlbeat.application.engine.handler import Done, LeasedTask, hold_lease
from crawlbeat.application.unit_of_work import Store, Transaction
from crawlbeat.domain.catalogue.coverage import Coverage
from crawlbeat.domain.catalogue.diff.comparison import Comparison
from crawlbeat.domain.catalogue.diff.findings import BATCH
from crawlbeat.domain.catalogue.diff.identity.evidence import ItemSummary, summary_of
from crawlbeat.domain.catalogue.diff.reconciliation import Reconciliation
from crawlbeat.domain.catalogue.diff.snapshot import CrawlMetadata, CrawlSnapshot
from crawlbeat.domain.catalogue.diff.unread_pages import why_nothing_was_found
from crawlbeat.domain.catalogue.diff.updates import Update, Updates, stale_marks
from crawlbeat.domain.catalogue.item import Catalogue, Item
from crawlbeat.domain.common.codec import decode
from crawlbeat.domain.common.text import counted
from crawlbeat.domain.crawling.pages import PageRequest
from crawlbeat.domain.crawling.recipe_digest import discovery_digest
from crawlbeat.domain.crawling.visit import Visit
from crawlbeat.domain.execution.failures import Postponed
from crawlbeat.domain.execution.run import OPEN, Status, StepState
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
        return {task.id: (frontier.request_of(task), decode(Visit, task.result)) for task in tasks}


class _Sync:
    def __init__(self, store: Store, work: LeasedTask) -> None:
        self.store, self.work = store, work
        # No other task of the step is open, so this copy is stored whole at the end.
        self.crawl = replace(frontier.crawl_of(work.state))
        self.catalogue = store.write(self._take_catalogue)
        self.snapshot = CrawlSnapshot()
        self.is_outdated = False  # a crawl that began later has been compared
        self.cut_short = self._why_cut_short()

    def run(self) -> Done:
        comparison = self._compare()
        if not self.crawl.rechecked and (requests := comparison.rechecks()):
            self.crawl.rechecked = True
            return self._fetch_first(requests)
        if not self.crawl.confirmed and (requests := comparison.confirmations()):
            self.crawl.rechecked = self.crawl.confirmed = True
            return self._fetch_first(requests)

        coverage, is_patchy = comparison.coverage()
        coverage.other_markets = sorted(comparison.reconciliation.market.others)
        if refusal := comparison.refusal():
            self._write(stale_marks(comparison))
            is_fault = self.snapshot.failures or not self.snapshot.sightings
            cause = f" ({self._why_nothing_was_found()})" if is_fault else ""
            reason = (
                f"suspect: {refusal}{cause}; the catalogue stays as it was unless you accept"
                " this run"
            )
            self.crawl.suspect = True
            return self._end(Done(ending=(Status.FAILED, reason)), coverage)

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

    def _release_catalogue(self, tx: Transaction) -> None:
        self.catalogue.comparing_run_id = None
        tx.catalogues.save(self.catalogue)

    def _compare(self) -> Comparison:
        self._take_snapshot()
        crawl = self.work.step.crawl
        assert crawl
        metadata = CrawlMetadata(
            self.work.run.id,
            self.crawl.recipe,
            discovery_digest(crawl),
            self.crawl.began,
            self.work.time(),
            is_automatic=not crawl.pages,
            is_cut_short=bool(self.cut_short) or self.is_outdated,
            is_accepted=self.crawl.accepted,
        )
        reconciliation = Reconciliation(
            self.snapshot, list(self._known_items()), self.catalogue.baseline, metadata
        )
        return Comparison(reconciliation, _StoredRecords(self.store))

    def _take_snapshot(self) -> None:
        newest = self.catalogue.observed_at.timestamp() if self.catalogue.observed_at else 0.0
        if newest > self.work.time():  # the clock was set back
            newest = 0.0
        after, limit = 0, 16
        while tasks := self.store.read(self._tasks_after, after, limit):
            after = tasks[-1].id
            products = sum(self._add_page(task, newest) for task in tasks if task.kind == "page")
            # Load fewer pages at a time where each holds many products.
            limit = max(1, min(limit * 2, BATCH, len(tasks) * BATCH * 4 // (products + 1)))

    def _add_page(self, task: Task, newest: float) -> int:
        """Returns how many products it showed."""
        request = frontier.request_of(task)
        if task.status != TaskStatus.SUCCESS:
            kind, reason = task.error_class, task.error or ""
            self.snapshot.add_failure(task.id, request, kind, reason, request.is_start)
            return 0
        visit = decode(Visit, task.result)
        if visit.at < newest:
            self.is_outdated = True
        else:
            self.snapshot.add(task.id, request, visit, request.is_start)
        return len(visit.products)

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
        too_deep = set(self.crawl.too_deep)
        reached = self.store.read(lambda tx: tx.task_queries.existing_keys(too_deep))
        if too_deep - reached or len(too_deep) > frontier.MAX_TOO_DEEP:
            return self.crawl.cut_short or "left links past its depth cap unread"
        return self.crawl.cut_short

    def _why_nothing_was_found(self) -> str:
        return self.cut_short or why_nothing_was_found(self.snapshot)

    def _fetch_first(self, requests: list[PageRequest]) -> Done:
        """The comparison starts again when these have been read."""
        retries, tasks = self.work.step.max_retries, []
        for request in requests:
            direct = replace(request, depth=0, only_if_changed=False, is_start=False)
            tasks += frontier.page_tasks(self.crawl, direct, [request.url], retries)
        return Done(
            follow=frontier.pack(tasks), update=self._save_state, effect=self._release_catalogue
        )

    def _save_state(self, state: StepState) -> None:
        state.crawl = deepcopy(self.crawl)  # the transaction may be repeated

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
        catalogue, reconciliation, run_id = (
            self.catalogue,
            comparison.reconciliation,
            self.work.run.id,
        )
        kinds = self.store.read(lambda tx: tx.catalogue_queries.count_changes(run_id, catalogue.id))
        catalogue.item_count = self.store.read(
            lambda tx: tx.catalogue_queries.count_live(catalogue.id)
        )
        if not (reconciliation.groups or kinds or self.is_outdated or self.crawl.accepted):
            reason = f"found nothing: {self._why_nothing_was_found()}"
            return Done(ending=(Status.FAILED, reason))
        pages = self.work.state.counts.get("pages", 0)
        if not self.is_outdated:
            catalogue.baseline = reconciliation.next_baseline()
            catalogue.observed_at = datetime.fromtimestamp(self.crawl.began, UTC)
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
        self.catalogue.has_stuck_validators |= self.crawl.has_stuck_validators
        self.crawl.coverage = coverage.first(MAX_UNREAD_IN_RUN)
        done.update, done.effect = self._save_state, self._release_catalogue
        return done
