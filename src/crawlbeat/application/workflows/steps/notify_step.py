"""The `notify` step. It ends once its delivery is queued, and does not wait for the channel."""

from crawlbeat.application.alerts.delivery import delivery_task, queue
from crawlbeat.application.engine.handler import Done, LeasedTask
from crawlbeat.application.unit_of_work import Transaction
from crawlbeat.application.workflows.steps import attempts
from crawlbeat.domain.accounts.scope import OwnerScope
from crawlbeat.domain.alerts.channels import Criteria
from crawlbeat.domain.alerts.deliveries import ChangeRange, ChangeSource, Delivery, MessageText
from crawlbeat.domain.execution.failures import ErrorClass, TaskFailure
from crawlbeat.domain.execution.run import Status
from crawlbeat.domain.workflows.model import Notify
from crawlbeat.domain.workflows.templates import render


def notify(tx: Transaction, work: LeasedTask) -> Done:
    run, wish = work.run, work.step.notify
    assert wish
    if not (found := tx.channel_queries.matching(OwnerScope(run.user_id), name=wish.channel)):
        raise TaskFailure(ErrorClass.VALIDATION, f'there is no channel "{wish.channel}"')
    if not (delivery := _delivery(tx, work, wish, found[0].id)):
        return Done()
    return Done(effect=lambda tx: queue(tx, [delivery_task(run.user_id, delivery)]))


def _delivery(tx: Transaction, work: LeasedTask, wish: Notify, channel_id: int) -> Delivery | None:
    run, values = work.run, attempts.template_values(work)
    earlier = attempts.earlier_steps(work)
    title = render(wish.title or "", values, "header")
    body = render(wish.message or "", values, "text")
    files = [s.output for n, s in earlier.items() if work.workflow.step(n).export and s.output]
    data = {"run_id": run.uuid, "exports": files}
    subject = run.seller.name if run.seller else work.workflow.name

    criteria = Criteria(wish.kinds, wish.min_drop_percent, wish.price_below)
    if criteria == Criteria():
        failures = [f"{n}: {s.error}" for n, s in earlier.items() if s.status == Status.FAILED]
        if failures and not body:
            title, body = title or f"{subject}: a run failed", "\n".join(failures)
        elif title and not body and not any(step.crawl for step in work.workflow.steps):
            body = title  # there will never be changes to list under it
        if body:
            return Delivery(
                channel_id, MessageText("workflow.message", title or subject, body, data)
            )
    if not (last_id := tx.item_queries.last_change_id(run_id=run.id)):
        return None
    changes = ChangeRange(0, last_id, [criteria], ChangeSource(run_id=run.id))
    footer = "".join(f"\n\nExport: {file['link']}" for file in files)
    return Delivery(channel_id, changes=changes, title=title, body=body, footer=footer, data=data)
