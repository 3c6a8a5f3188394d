"""Queues alerts and records incidents, in the transaction that ends a run."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from crawlbeat.application.alerts.delivery import delivery_task, queue
from crawlbeat.application.unit_of_work import Transaction
from crawlbeat.domain.alerts.channels import Criteria, Rule
from crawlbeat.domain.alerts.deliveries import ChangeRange, ChangeSource, Delivery
from crawlbeat.domain.alerts.incidents import Incident, keeps_skipping, why_broken
from crawlbeat.domain.execution.run import ENDED_WELL, Run
from crawlbeat.domain.execution.task import Task
from crawlbeat.domain.scheduling.schedule import Schedule

# A user, a seller and a workflow, and why the crawl is broken, or None if it works.
Observation = tuple[int, int, int, str | None]


def report_endings(
    tx: Transaction, ended: Sequence[Run], schedules: Mapping[int, Schedule]
) -> None:
    """Call it before the runs are saved. Runs without a seller cost no query."""
    if not (runs := [run for run in ended if run.seller_id]):
        return
    rules: dict[tuple[int, int | None], list[Rule]] = defaultdict(list)
    for rule in tx.rule_queries.covering(
        {r.user_id for r in runs}, {r.seller_id or 0 for r in runs}
    ):
        rules[rule.user_id, rule.seller_id].append(rule)
    deliveries: list[Task] = []
    seen: list[Observation] = []
    for run in runs:
        its = rules[run.user_id, None] + rules[run.user_id, run.seller_id]
        deliveries += _of_changes(tx, run, [r for r in its if r.on_changes and not r.digest_at])
        schedule = schedules.get(run.schedule_id or 0)
        reason = why_broken(run, schedule)
        works = run.status in ENDED_WELL and not keeps_skipping(schedule)
        if works or (reason and any(rule.on_broken for rule in its)):
            seen.append((run.user_id, run.seller_id or 0, run.workflow_id, reason))
    queue(tx, deliveries)
    record_incidents(tx, seen)


def record_incidents(tx: Transaction, seen: Sequence[Observation]) -> None:
    if not seen:
        return
    tx.incidents.add_if_missing([Incident(*who) for who in sorted({e[:3] for e in seen if e[3]})])
    known = {
        (incident.seller_id, incident.workflow_id): incident
        for incident in tx.incidents.lock_of_sellers({each[1] for each in seen})
    }
    for _, seller_id, workflow_id, reason in seen:
        if incident := known.get((seller_id, workflow_id)):
            incident.observe(reason, tx.now)
    tx.incidents.save(known.values())


def _of_changes(tx: Transaction, run: Run, rules: Sequence[Rule]) -> Iterator[Task]:
    """One for each channel. Only a range of ids is queued, however many changes there are."""
    if not rules or not run.started_at:
        return
    after, run.reported_id = run.reported_id, tx.item_queries.last_change_id(run_id=run.id)
    if run.reported_id <= after:
        return
    criteria: dict[int, list[Criteria]] = defaultdict(list)
    for rule in rules:
        criteria[rule.channel_id].append(rule.criteria)
    for channel_id, wanted in criteria.items():
        changes = ChangeRange(after, run.reported_id, wanted, ChangeSource(run_id=run.id))
        delivery = Delivery(channel_id, changes=changes, data={"run_id": run.uuid})
        yield delivery_task(run.user_id, delivery)
