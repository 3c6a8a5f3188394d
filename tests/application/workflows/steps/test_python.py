import asyncio
import sys
import threading

import pytest

from crawlbeat.application.workflows.steps import functions
from crawlbeat.application.workflows.steps.calling import current_job
from crawlbeat.application.workflows.steps.functions import register, step
from crawlbeat.bootstrap import known_functions
from crawlbeat.domain.common.errors import Invalid
from crawlbeat.settings import Settings
from tests.support.world import CALL

pytestmark = pytest.mark.parametrize("database_kind", ["sqlite"])


def test_a_function_gets_its_arguments_and_context(office):
    @step
    async def work(code, *, margin):
        job = current_job()
        return [code, margin, job.job_id, job.run_id, job.seller.url]

    python = {"function": "work", "args": ["{seller.code}"], "kwargs": {"margin": 0.5}}
    seller = office.seller("https://shop.example/", code="007")
    run = office.perform([{"name": "call", "python": python}], seller)
    assert run.steps["call"].output == ["007", 0.5, "call", run.uuid, "https://shop.example/"]


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize(
    ("error", "retries", "attempts"),
    [
        (ValueError("no"), None, 1),
        (ValueError("no"), 2, 3),
        (ConnectionError("no"), None, 4),
        (TimeoutError("no"), 0, 1),
        (SystemExit("no"), None, 1),
        (asyncio.CancelledError("no"), None, 1),
    ],
    ids=repr,
)
def test_what_is_retried(office, is_async, error, retries, attempts):
    keys = []

    def fail():
        keys.append(current_job().idempotency_key)
        raise error

    async def fail_later():
        fail()

    register("work", fail_later if is_async else fail)
    run = office.perform([CALL[0] | {"retries": retries, "retry_delay": 0}])
    assert (run.status, run.error) == ("failed", f"{type(error).__name__}: no")
    assert keys == keys[:1] * attempts


def test_functions_that_block_stall_nothing(office):
    go, began = threading.Event(), threading.Semaphore(0)

    @step
    def blocks():
        began.release()
        go.wait(60)

    @step
    async def blocks_its_loop():
        blocks()

    @step
    async def work():
        return "through"

    stuck = [{"name": n, "python": {"function": n}} for n in ("blocks", "blocks_its_loop")]
    run_id = office.start(office.workflow(stuck))
    assert began.acquire(timeout=20) and began.acquire(timeout=20)
    assert office.perform(CALL).steps["call"].output == "through"
    go.set()
    assert office.ended(run_id).status == "completed"


@pytest.mark.parametrize(
    ("result", "reason"), [("x" * 70_000, "the limit is 65,536"), ({1}, "not JSON")], ids=("a", "b")
)
def test_an_output_is_small_json(office, result, reason):
    register("work", lambda: result)
    assert reason in office.perform(CALL).error


def test_a_process_claims_only_the_functions_it_has(office):
    register("other", lambda: None)
    run_id = office.start(office.workflow(CALL))
    assert office.perform([{"name": "a", "python": {"function": "other"}}]).status == "completed"
    assert [task.status for task in office.rows("crawl_tasks", run_id=run_id)] == ["WAITING"]


def test_modules_and_entry_points_register(office, tmp_path, monkeypatch):
    (tmp_path / "own_steps.py").write_text(
        f"from {functions.__name__} import step\n@step('named')\ndef a(): ...\ndef b(): ..."
    )
    (package := tmp_path / "own-1.dist-info").mkdir()
    (package / "METADATA").write_text("Name: own\nVersion: 1")
    (package / "entry_points.txt").write_text("[crawlbeat.steps]\npointed = own_steps:b")
    monkeypatch.syspath_prepend(tmp_path)
    assert set(known_functions(Settings(step_modules="own_steps"))) == {"named", "pointed"}
    del sys.modules["own_steps"]
    with pytest.raises(Invalid, match="two step functions"):
        register("named", print)
    with pytest.raises(Invalid, match="CRAWLBEAT_STEP_MODULES: cannot import absent_steps"):
        known_functions(Settings(step_modules="absent_steps"))
