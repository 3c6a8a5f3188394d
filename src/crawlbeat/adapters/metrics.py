"""Prometheus metrics. They come from the database, so every instance gives the whole service's."""

from collections.abc import Iterator, Mapping
from itertools import accumulate

from prometheus_client import generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector

from crawlbeat.application.engine.statistics import BUCKETS_MS
from crawlbeat.application.unit_of_work import Transaction
from crawlbeat.domain.execution.run import ENDED_WELL, OPEN, Status
from crawlbeat.domain.execution.task import OutboxStatus

MEDIA_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_BOUNDS = [bound / 1000 for bound in BUCKETS_MS]


def metrics_text(tx: Transaction) -> bytes:
    return generate_latest(_DatabaseCollector(tx))


class _DatabaseCollector(Collector):
    def __init__(self, tx: Transaction) -> None:
        self._tx = tx

    def collect(self) -> Iterator[Metric]:
        status = self._tx.status
        schedules = GaugeMetricFamily("schedule_count", "Schedules.", labels=["state"])
        counts = status.schedule_counts()
        schedules.add_metric(["active"], counts.get(True, 0))
        schedules.add_metric(["inactive"], counts.get(False, 0))
        yield schedules

        counters = status.counters(("runs:", "duration:", "lateness:"))
        yield from _executions(counters)
        yield _histogram("firing_lateness_seconds", "From due to fired.", counters, "lateness")

        since = status.outbox_ready_since(paced=True)
        age = (self._tx.now - since).total_seconds() if since else 0
        depth, failed = map(status.outbox_count, (OutboxStatus.PENDING, OutboxStatus.FAILED))
        yield GaugeMetricFamily("outbox_depth", "Tasks that wait to be handed out.", depth)
        yield GaugeMetricFamily("outbox_age_seconds", "The longest wait of a ready task.", age)
        yield GaugeMetricFamily("outbox_failed", "Tasks that could not be handed out.", failed)


def _executions(counters: Mapping[str, int]) -> Iterator[Metric]:
    ended = {each: counters.get(f"runs:{each}", 0) for each in Status if each not in OPEN}
    total = CounterMetricFamily("execution_total", "Runs, by how they ended.", labels=["status"])
    for status, count in ended.items():
        total.add_metric([status.value], count)
    yield total
    well = sum(ended[status] for status in ENDED_WELL)
    rate = well / judged if (judged := well + ended[Status.FAILED]) else 1
    yield GaugeMetricFamily("execution_success_rate", "Completed or partial, against failed.", rate)
    yield GaugeMetricFamily(
        "missed_executions", "Due times lost to downtime.", ended[Status.MISSED]
    )
    yield _histogram("execution_duration_seconds", "How long runs took.", counters, "duration")
    p99 = _quantile(_cumulative(counters, "duration"), 0.99)
    yield GaugeMetricFamily("execution_duration_p99", "Seconds, estimated from the histogram.", p99)


def _cumulative(counters: Mapping[str, int], name: str) -> list[int]:
    return list(accumulate(counters.get(f"{name}:{n}", 0) for n in range(len(_BOUNDS) + 1)))


def _histogram(name: str, help_: str, counters: Mapping[str, int], source: str) -> Metric:
    buckets = list(zip([*map(str, _BOUNDS), "+Inf"], _cumulative(counters, source), strict=True))
    return HistogramMetricFamily(name, help_, buckets, counters.get(f"{source}:sum", 0) / 1000)


def _quantile(cumulative: list[int], share: float) -> float:
    """As Prometheus's histogram_quantile does it."""
    if not (rank := cumulative[-1] * share):
        return 0
    lower, below = 0.0, 0
    for upper, count in zip(_BOUNDS, cumulative, strict=False):
        if count >= rank:
            return lower + (upper - lower) * (rank - below) / (count - below)
        lower, below = upper, count
    return lower
