"""How much of a shop a run, or a seller's last crawl, could read."""

from collections.abc import Iterable
from itertools import chain

from crawlbeat.application.accounts import access
from crawlbeat.application.catalogue.views import CoverageCounts, CoverageView
from crawlbeat.application.unit_of_work import Transaction
from crawlbeat.domain.accounts.users import User
from crawlbeat.domain.catalogue.coverage import Coverage
from crawlbeat.domain.execution.run import StepState


def run_coverage(tx: Transaction, user: User, ref: str) -> CoverageView:
    return _view(of_steps(access.run(tx, user, ref).steps.values()))


def seller_coverage(tx: Transaction, user: User, ref: str) -> CoverageView:
    return _view(tx.catalogue_queries.coverages(access.seller(tx, user, ref).id))


def of_steps(steps: Iterable[StepState]) -> list[Coverage]:
    return [step.crawl.coverage for step in steps if step.crawl and step.crawl.coverage]


def counts(parts: list[Coverage]) -> CoverageCounts | None:
    return _counts(parts) if parts else None


def _counts(parts: list[Coverage]) -> CoverageCounts:
    read, unread = sum(each.read for each in parts), sum(each.unread for each in parts)
    return {"found": read + unread, "read": read, "unread": unread}


def _view(parts: list[Coverage]) -> CoverageView:
    pages = chain.from_iterable(each.unread_pages for each in parts)
    return {
        **_counts(parts),
        "unread_pages": [{"url": page.url, "reason": page.reason} for page in pages],
        "other_markets": sorted({market for each in parts for market in each.other_markets}),
    }
