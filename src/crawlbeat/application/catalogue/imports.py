"""Adds a seller together with its schedule, or a whole list of them. Repeating adds nothing.

`timing` is a schedule's spec, as `typed_timing` returns it. `workflow` is a name or an id, and None
means the automatic crawl. `host_rate` is the default rate from the settings.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from crawlbeat.application.catalogue.sellers import owned_seller, seller_at, seller_views
from crawlbeat.application.catalogue.views import Imported, Watched
from crawlbeat.application.crawling.capacity import capacity_warnings, period_of
from crawlbeat.application.ports import Demand
from crawlbeat.application.schedules import schedules
from crawlbeat.application.schedules.views import schedule_views
from crawlbeat.application.unit_of_work import Store, Transaction
from crawlbeat.application.workflows.workflows import ensure_workflow, lock_workflow
from crawlbeat.domain.accounts.users import User
from crawlbeat.domain.catalogue.seller import OwnedSeller, checked_seller, name_for
from crawlbeat.domain.common.errors import Invalid
from crawlbeat.domain.common.urls import host_of
from crawlbeat.domain.crawling.pages import Seller
from crawlbeat.domain.scheduling.schedule import TICK, Schedule
from crawlbeat.domain.scheduling.spec import Spec, every, new_schedule, timing_of, with_spec
from crawlbeat.domain.workflows.model import OwnedWorkflow, Workflow

_BATCH = 500
# A cron expression names a time of day, so its firings are spread over an hour at most.
_WIDEST_CRON_SPREAD = 3600


def watch(
    tx: Transaction,
    user: User,
    url: str,
    timing: Spec,
    workflow: str | None = None,
    name: str | None = None,
    *,
    host_rate: float,
    at_once: bool = False,
) -> Watched:
    """Adds a seller and schedules it. An existing schedule takes the new timing.

    With `at_once`, a new interval schedule fires now.
    """
    owned = _workflow(tx, user, workflow)
    seller = seller_at(tx, owned.user_id, url, name)
    if found := _schedules_of(tx, owned, [seller]).get(seller.id):
        schedule = schedules.edit_schedule(tx, schedules.lock_schedule(tx, found), timing)
        tx.schedules.save([schedule])
    else:
        schedule = schedules.draft_schedule(tx, user, owned, seller, timing)
        if at_once and every(schedule) and not schedule.start_at:
            schedule.anchor_at = tx.now
            schedule.plan_after(tx.now - TICK)
        schedules.store_schedules(tx, [schedule])
    return {
        "seller": seller_views(tx, [seller])[0],
        "schedule": schedule_views(tx, [schedule])[0],
        "warnings": list(capacity_warnings(tx, host_rate, [seller.host]).values()),
    }


def import_sellers(
    store: Store,
    user: User,
    sellers: Sequence[Seller],
    timing: Spec | None = None,
    workflow: Workflow | str | None = None,
    dry_run: bool = False,
    *,
    host_rate: float,
    known_functions: Collection[str] = (),
) -> Imported:
    """Adds or updates sellers by name. With a timing, it spreads their firings over the interval.

    A long list uses several transactions, so that it does not block other writers. All batches get
    a dry run first, so a refusal stores nothing. Calling it again finishes an interrupted import.
    """
    if workflow and not timing:
        raise Invalid("say how often the workflow is to run", field="every")
    if timing:
        store.read(lambda tx: new_schedule(timing, tx.now))  # reject a bad timing before any work
    listed = list(
        {each.name: checked_seller(each.url, each.name, each.vars) for each in sellers}.values()
    )
    batches = _Import(user, listed, timing, workflow, known_functions)
    if len(listed) > _BATCH and not dry_run:
        batches.run(store, dry_run=True)
    counts, planned = batches.run(store, dry_run)
    hosts = {host_of(each.url) for each in listed} if timing else set()
    warnings = store.read(capacity_warnings, host_rate, hosts, planned=planned)
    return Imported(
        created=counts["created"],
        updated=counts["updated"],
        unchanged=counts["unchanged"],
        schedules_created=counts["schedules_created"],
        schedules_updated=counts["schedules_updated"],
        dry_run=dry_run,
        warnings=list(warnings.values()),
    )


@dataclass
class _Import:
    user: User
    listed: Sequence[Seller]
    timing: Spec | None
    workflow: Workflow | str | None
    known_functions: Collection[str]

    def run(self, store: Store, dry_run: bool) -> tuple[Counter[str], list[Demand]]:
        """Returns the counts and, for a dry run, the demand that it would add to the hosts."""
        counts: Counter[str] = Counter()
        planned: list[Demand] = []
        for start in range(0, len(self.listed) or 1, _BATCH):
            if start:
                store.yield_write_lock()
            done, added = store.write(self._batch, start, dry_run, counts["schedules_created"])
            counts += done
            planned += added
        return counts, planned

    def _batch(
        self, tx: Transaction, start: int, dry_run: bool, scheduled: int
    ) -> tuple[Counter[str], list[Demand]]:
        batch = self.listed[start : start + _BATCH]
        counts: Counter[str] = Counter()
        # A dry run writes and rolls back, so it finds the same errors and warnings as a real run.
        with tx.dry_run(dry_run):
            tx.users.lock([self.user.id])
            owned = self._workflow(tx) if self.timing else None
            owner_id = owned.user_id if owned else self.user.id
            named = _named(tx, owner_id, batch)
            known = {named[each.name].id for each in batch if each.name in named}
            before = tx.status.demand_of(known) if dry_run else []
            stored = _store(tx, owner_id, batch, named, counts)
            if owned and self.timing and stored:
                shares = [(start + n + 1) / len(self.listed) for n in range(len(stored))]
                _schedule(tx, self.user, owned, stored, shares, self.timing, counts)
            if not dry_run:
                return counts, []
            # Also count the earlier batches, which were rolled back.
            if counts["schedules_created"]:
                schedules.reserve_quota(tx, owner_id, scheduled)
            gone = [Demand(*d[:3], -d.schedules, -d.crawled, -d.pages) for d in before]
            return counts, gone + tx.status.demand_of([each.id for each in stored])

    def _workflow(self, tx: Transaction) -> OwnedWorkflow:
        ref = self.workflow
        if isinstance(ref, Workflow):
            ref = ensure_workflow(tx, self.user, ref, self.known_functions)["id"]
        return _workflow(tx, self.user, ref)


def _workflow(tx: Transaction, user: User, ref: str | None) -> OwnedWorkflow:
    owned = lock_workflow(tx, user, ref or ensure_workflow(tx, user)["id"])
    schedules.refuse_disabled_owner(tx, owned.user_id)
    return owned


def _schedules_of(
    tx: Transaction, workflow: OwnedWorkflow, sellers: Sequence[OwnedSeller]
) -> dict[int | None, Schedule]:
    """Returns each seller's oldest repeating schedule of the workflow."""
    found = tx.schedule_queries.of_sellers([each.id for each in sellers])
    return {s.seller_id: s for s in found[::-1] if s.workflow_id == workflow.id and not s.run_date}


def _named(tx: Transaction, user_id: int, batch: Sequence[Seller]) -> dict[str, OwnedSeller]:
    named = {each.name: each for each in tx.seller_queries.named(user_id, [s.name for s in batch])}
    nameless = {s.url for s in batch if s.name == name_for(s.url) and s.name not in named}
    for found in tx.seller_queries.with_urls(user_id, nameless):
        named.setdefault(name_for(found.url), found)
    return named


def _store(
    tx: Transaction,
    user_id: int,
    batch: Sequence[Seller],
    named: dict[str, OwnedSeller],
    report: Counter[str],
) -> list[OwnedSeller]:
    stored, changed = [], []
    for seller in batch:
        if not (before := named.get(seller.name)):
            stored.append(owned_seller(tx, user_id, seller))
            continue
        after = replace(before, url=seller.url, vars=before.vars | dict(seller.vars))
        if after != before:
            after.host, after.updated_at = host_of(after.url), tx.now
            changed.append(after)
        stored.append(after)
    new = [each for each in stored if not each.id]
    tx.sellers.save(changed)
    tx.sellers.add(new)
    report["created"] += len(new)
    report["updated"] += len(changed)
    report["unchanged"] += len(batch) - len(new) - len(changed)
    return list({each.id: each for each in stored}.values())


def _schedule(
    tx: Transaction,
    user: User,
    workflow: OwnedWorkflow,
    sellers: Sequence[OwnedSeller],
    shares: Sequence[float],
    timing: Spec,
    report: Counter[str],
) -> None:
    if (cron := timing.get("cron_expression")) and shares[0] < 1:
        spread = min(int(period_of(cron, tx.now)), _WIDEST_CRON_SPREAD)
        timing = {"jitter_seconds": spread, **timing}
    existing = _schedules_of(tx, workflow, sellers)
    stale = [
        s.id for s in existing.values() if timing_of(with_spec(s, timing, tx.now)) != timing_of(s)
    ]
    locked = {each.seller_id: each for each in tx.schedules.lock(stale) if not each.deleted_at}
    new, edited = [], []
    for seller, share in zip(sellers, shares, strict=True):
        if seller.id in locked:
            edited.append(schedule := schedules.edit_schedule(tx, locked[seller.id], timing))
        elif seller.id not in existing:
            new.append(schedule := schedules.draft_schedule(tx, user, workflow, seller, timing))
        else:
            continue
        if (length := every(schedule)) and not schedule.start_at:
            schedule.anchor_at = tx.now + length * share
            if schedule.is_active:
                schedule.plan_after(tx.now)
    tx.schedules.save(edited)
    schedules.store_schedules(tx, new)
    report["schedules_created"] += len(new)
    report["schedules_updated"] += len(edited)
