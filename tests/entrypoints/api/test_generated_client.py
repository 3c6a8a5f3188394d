"""A client made from the OpenAPI document manages schedules, which fire across a restart."""

import json
import subprocess
import sys
from contextlib import contextmanager
from importlib import import_module

import pytest

from crawlbeat.adapters.sql.store import SqlStore
from crawlbeat.bootstrap import build_engine
from crawlbeat.entrypoints.api import create_app
from tests.support.api import CALL, serving, settings, token_of
from tests.support.world import eventually


@pytest.fixture
def generated(app, tmp_path, monkeypatch):
    """Imports a module of the client."""
    (tmp_path / "openapi.json").write_text(json.dumps(app.openapi()))
    (tmp_path / "config.json").write_text('{"post_hooks": []}')
    options = "--path openapi.json --config config.json --meta none --output-path made_client"
    command = [sys.executable, "-m", "openapi_python_client", "generate", "--fail-on-warning"]
    if "made_client" not in sys.modules:
        result = subprocess.run(command + options.split(), cwd=tmp_path, capture_output=True)
        assert result.returncode == 0, (result.stdout + result.stderr).decode()
        monkeypatch.syspath_prepend(tmp_path)
    return lambda name: import_module(f"made_client.{name}")


def test_schedules_fire_rightly_across_a_restart(generated, database_url, store, clock):
    models, token = generated("models"), token_of(store, "owner")

    @contextmanager
    def server():
        own = SqlStore(database_url, clock)
        engine = build_engine(settings(), own, ["scheduler"])
        engine.start()
        try:
            with (
                serving(create_app(own, settings(), {"work"})) as url,
                generated("client").AuthenticatedClient(url, token) as client,
            ):

                def call(name, *args, **named):
                    answer = generated(f"api.{name}").sync_detailed(*args, client=client, **named)
                    assert answer.status_code < 300, answer.content
                    return answer.parsed

                yield call
        finally:
            engine.stop(1)
            own.close()

    def history(call, id_, count):
        """The seconds at which its runs were due, once there are so many."""
        eventually(lambda: len(call("schedules.schedule_history", id_).items) >= count)
        runs = call("schedules.schedule_history", id_).items
        return sorted((run.scheduled_for.second, run.status, run.covers) for run in runs)

    with server() as call:
        workflow = call("workflows.create_workflow", body=models.CreateWorkflowBody.from_dict(CALL))
        new = models.NewSchedule(workflow_id=workflow.id, interval_seconds=5, max_instances=9)
        kept, paused, deleted = (call("schedules.create_schedule", body=new).id for _ in range(3))
        call("schedules.pause_schedule", paused)
        call("schedules.delete_schedule", deleted)
        clock.advance(5)
        assert history(call, kept, 1) == [(5, "running", 1)]
        call("schedules.update_schedule", kept, body=models.ScheduleEdit(interval_seconds=10))

    clock.advance(32)
    with server() as call:
        assert history(call, kept, 3) == [(5, "running", 1), (15, "missed", 2), (35, "running", 1)]
        assert call("schedules.resume_schedule", paused).next_run_at.second == 40
        clock.advance(3)
        assert history(call, paused, 1) == [(40, "running", 1)]
        assert {run.schedule_id for run in call("runs.list_runs").items} == {kept, paused}
