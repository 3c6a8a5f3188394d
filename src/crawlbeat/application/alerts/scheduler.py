"""Queues the alerts that depend on time: daily digests, and notices of broken crawls."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta

from crawlbeat.application.alerts.delivery import delivery_task, queue
from crawlbeat.application.alerts.run_ended import Observation, record_incidents
from crawlbeat.application.engine.heartbeat import Heartbeat
from crawlbeat.application.ports import Label
from crawlbeat.application.unit_of_work import Store, Transaction
from crawlbeat.domain.alerts.deliveries import ChangeRange, ChangeSource, Delivery, MessageText
from crawlbeat.domain.alerts.incidents import Incident, notice

BATCH = 200
LATE = timedelta(minutes=5)
# Sellers on one host fail one after another. The first failure is reported promptly. Later ones are
# grouped into notices this far apart.
BETWEEN_NOTICES = timedelta(minutes=10)
# A process that has just started also waits this long, so the schedulers can catch up.
_BETWEEN_STALL_CHECKS = timedelta(minutes=1)


@dataclass
class AlertScheduler:
    """Several may run at once, because each locks the rules and incidents that it reports."""

    store: Store
    heartbeat: Heartbeat
    gather: timedelta
    _checked_at: datetime | None = None

    def step(self) -> float:
        now, digests, incident = self.store.read(
            lambda tx: (
                tx.now,
                tx.rule_queries.due(BATCH),
                tx.incident_queries.due(tx.now - self.gather),
            )
        )
        if digests:
            self.store.write(queue_digests, digests)
        if incident:
            self.store.write(queue_notices, incident, self.gather)
        up_since = self.heartbeat.up_since(now)
        if now - max(up_since, self._checked_at or up_since) >= _BETWEEN_STALL_CHECKS:
            self._checked_at = now
            while self.store.read(_stalls):
                self.store.write(lambda tx: record_incidents(tx, _stalls(tx)))
        return 0.01 if digests or incident else 1


def queue_digests(tx: Transaction, rule_ids: list[int]) -> None:
    """Queues the due digests. Each covers all changes since the last, even after downtime."""
    rules = [r for r in tx.rules.lock(rule_ids) if r.next_digest_at and r.next_digest_at <= tx.now]
    deliveries = []
    for rule in rules:
        whose = {"user_id": rule.user_id}
        if (last_id := tx.item_queries.last_change_id(**whose)) > rule.digested_id:
            source = ChangeSource(seller_id=rule.seller_id)
            changes = ChangeRange(rule.digested_id, last_id, [rule.criteria], source)
            digest = Delivery(rule.channel_id, changes=changes, digest=True)
            deliveries.append(delivery_task(rule.user_id, digest))
            rule.digested_id = last_id
        rule.plan_digest(tx.now)
    tx.rules.save(rules)
    queue(tx, deliveries)


def queue_notices(tx: Transaction, like: Incident, gather: timedelta) -> None:
    """Queues one message per channel for all incidents with the same owner, cause and state."""
    incidents = tx.incidents.lock_untold(like)
    told_at = tx.incident_queries.last_told(like)
    if told_at and tx.now < told_at + BETWEEN_NOTICES:
        for incident in incidents:
            incident.untold_since = told_at + BETWEEN_NOTICES - gather
    else:
        _queue_messages(tx, like, incidents)
        for incident in incidents:
            incident.mark_told(tx.now)
    tx.incidents.save(incidents)


def _queue_messages(tx: Transaction, like: Incident, incidents: list[Incident]) -> None:
    reasons = {incident.seller_id: incident.reason for incident in incidents}
    sellers = tx.directory.labels(sellers=list(reasons))["sellers"]
    by_channel: dict[int, dict[Label, str]] = defaultdict(dict)
    for rule in tx.rule_queries.covering([like.user_id], reasons):
        for id_ in [rule.seller_id] if rule.seller_id else reasons:
            if rule.on_broken and id_ in sellers:
                by_channel[rule.channel_id][sellers[id_]] = reasons[id_]
    event = "crawl.broken" if like.is_broken else "crawl.recovered"
    deliveries = []
    for channel_id, its in by_channel.items():
        title, body = notice({seller.name: why for seller, why in its.items()}, like.is_broken)
        listed = [{"seller_id": s.uuid, "seller": s.name, "reason": why} for s, why in its.items()]
        message = MessageText(event, title, body, {"sellers": listed})
        deliveries.append(delivery_task(like.user_id, Delivery(channel_id, message)))
    queue(tx, deliveries)


def _stalls(tx: Transaction) -> list[Observation]:
    return [
        (
            stall["user_id"],
            stall["seller_id"],
            stall["workflow_id"],
            f"its schedule cannot fire: {stall['error']}"
            if stall["error"]
            else "it is late: no scheduler has fired it",
        )
        for stall in tx.incident_queries.new_stalls(tx.now - LATE, BATCH)
    ]
