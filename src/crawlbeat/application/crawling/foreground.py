"""The crawl that an operator waits for at a terminal."""

from dataclasses import replace

from crawlbeat.application.accounts import access
from crawlbeat.application.catalogue.sellers import seller_at
from crawlbeat.application.runs import control
from crawlbeat.application.unit_of_work import Transaction
from crawlbeat.application.workflows.workflows import lock_workflow
from crawlbeat.domain.accounts.scope import OwnerScope
from crawlbeat.domain.accounts.users import User
from crawlbeat.domain.common.urls import host_of
from crawlbeat.domain.execution.run import Run, RunOptions, Status


def begin_crawl(
    tx: Transaction, user: User, url: str, workflow: str, limits: RunOptions
) -> tuple[Run, bool]:
    """The run, and whether it is an interrupted one that goes on.

    The URL's host is allowed for this run.
    """
    access.require_admin(user)
    owned = lock_workflow(tx, user, workflow)
    seller = seller_at(tx, owned.user_id, url)
    subject = tx.definitions.sellers([seller.id])[seller.id]
    options = replace(limits, seller=subject, allow_host=host_of(seller.url), is_awaited=True)
    running = tx.run_queries.newest(
        OwnerScope(owned.user_id),
        100,
        status=Status.RUNNING,
        seller_id=seller.id,
        workflow_id=owned.id,
    )
    for run in tx.runs.lock([each.id for each in running if each.options.is_awaited]):
        if run.status != Status.RUNNING:
            continue
        is_alike = options == replace(
            run.options, rate=options.rate, connections=options.connections
        )
        if is_alike and run.definition_id == owned.definition_id:
            run.options = options
            tx.runs.save([run])
            return run, True
        # What it has read was read under other rules.
        control.cancel(tx, run.id, "replaced by a crawl with another recipe or page cap")
    return control.start(tx, owned.user_id, owned.id, seller.id, options), False
