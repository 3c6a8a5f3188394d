import asyncio
import threading

import pytest

from crawlbeat.adapters.files.workflows.document import workflow_from
from crawlbeat.application.runs import control
from crawlbeat.application.workflows import workflows
from crawlbeat.application.workflows.steps.calling import current_job
from crawlbeat.application.workflows.steps.functions import register
from tests.support.world import CRAWL


def call(name, function="fine", **more):
    return {"name": name, "python": {"function": function}, "retry_delay": 0.01} | more


def statuses(run):
    return {name: state.status for name, state in run.steps.items()}


@pytest.fixture(autouse=True)
def usual_functions(office):
    register("fine", lambda: current_job().job_id)
    register("broken", lambda: 1 / 0)


def test_steps_run_in_parallel_and_the_next_has_their_outputs(office):
    meeting = threading.Barrier(2, timeout=20)
    register("meet", lambda: meeting.wait() + 1)
    register("add", lambda: sum(current_job().outputs.values()))
    steps = [call("a", "meet"), call("b", "meet"), call("c", "add", needs=["a", "b"])]
    run = office.perform(steps)
    assert (run.status, run.steps["c"].output) == ("completed", 3)


def test_a_failure_skips_what_needs_it_and_starts_what_waits_for_it(office):
    steps = [
        call("a", "broken"),
        call("b", needs="a"),
        call("rescue", needs="b", when="failure"),
        call("tidy", needs="b", when="always"),
        call("apart"),
        call("unneeded", needs="apart", when="failure"),
    ]
    run = office.perform(steps)
    assert run.error == "a: ZeroDivisionError: division by zero"
    assert statuses(run) == {"a": "failed", "b": "skipped", "unneeded": "skipped"} | dict.fromkeys(
        ("rescue", "tidy", "apart"), "completed"
    )


def test_steps_depend_on_changes_and_a_partial_crawl_counts(office, shop):
    steps = [*CRAWL, *(call(str(b), needs="products", if_changes=b) for b in (True, False))]
    seller = office.seller(shop.url)
    first = statuses(office.perform(steps, seller))
    assert (first["True"], first["False"]) == ("skipped", "completed")
    shop.products["SKU-0001"].price = "1.00"
    shop.misbehave = lambda path: 500 if path.endswith("0002") else None
    second = statuses(office.perform(steps, seller))
    assert second == {"products": "partial", "True": "completed", "False": "skipped"}


def test_each_attempt_has_its_timeout(office):
    attempts = []

    async def hang():
        attempts.append(current_job().attempt)
        await asyncio.sleep(60)

    register("hang", hang)
    run = office.perform([call("a", "hang", timeout=0.2, retries=1)])
    assert (run.status, run.error, attempts) == ("failed", "timed out after 0.2 s", [1, 2])


def test_a_run_keeps_the_definition_it_started_with(office):
    go = threading.Event()
    register("wait", lambda: go.wait(20))
    workflow = office.workflow([call("a", "wait"), call("b", needs="a")])
    run_id, name = office.start(workflow), office.rows("workflows")[0].name
    edited = workflow_from({"name": name, "steps": [call("other")]})
    office.do(workflows.update_workflow, name, edited, {"fine"})
    go.set()
    assert statuses(office.ended(run_id)) == {"a": "completed", "b": "completed"}
    assert statuses(office.ended(office.start(workflow))) == {"other": "completed"}


def test_cancelling_interrupts_an_async_function(office):
    began, stopped = threading.Event(), threading.Event()

    async def hang():
        began.set()
        try:
            await asyncio.sleep(60)
        finally:
            stopped.set()

    register("hang", hang)
    run_id = office.start(office.workflow([call("a", "hang"), call("b", needs="a", when="always")]))
    assert began.wait(20)
    office.store.write(control.cancel, run_id)
    assert stopped.wait(20)
    assert statuses(office.run(run_id)) == {"a": "cancelled", "b": "cancelled"}


def test_a_retry_repeats_only_what_failed_under_the_same_key(office, shop):
    def post(name, **more):
        return {"name": name, "http": {"method": "POST", "url": shop.url + name}} | more

    shop.pages |= {"/a": 200, "/b": 404, "/c": 200}
    run = office.perform([post("a"), post("b", needs="a"), post("c", needs="b")])
    assert run.error == "b: HTTP 404 Not Found"
    shop.pages["/b"] = 200
    office.store.write(control.retry, run.id)
    assert office.ended(run.id).status == "completed"
    assert shop.paths() == ["/a", "/b", "/b", "/c"]
    keys = [visit.headers["Idempotency-Key"] for visit in shop.requests]
    assert keys[1] == keys[2] and len(set(keys)) == 3
