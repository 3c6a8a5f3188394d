import os
import subprocess
import sys
import uuid
from contextlib import ExitStack
from pathlib import Path

import pytest

from crawlbeat.adapters.broker.app import declared, make_app, queue_name
from crawlbeat.adapters.sql.store import SqlStore
from crawlbeat.domain.execution.broker import CONSUMES
from tests.support.databases import server_url
from tests.support.world import World, eventually


@pytest.fixture(params=["redis", "rabbitmq", "sqs"])
def broker_kind(request):
    return request.param


@pytest.fixture
def broker_url(broker_kind, monkeypatch):
    if broker_kind != "sqs":
        yield server_url(f"CRAWLBEAT_TEST_{broker_kind.upper()}")
        return
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    address = f"127.0.0.1:{server.get_host_and_port()[1]}"
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in {
        "ACCESS_KEY_ID": "testing",
        "SECRET_ACCESS_KEY": "testing",
        "DEFAULT_REGION": "us-east-1",
        "EC2_METADATA_DISABLED": "true",
        "ENDPOINT_URL": f"http://{address}",
        "CONFIG_FILE": os.devnull,
        "SHARED_CREDENTIALS_FILE": os.devnull,
    }.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    yield f"sqs://testing:testing@{address}"
    server.stop()


class Cluster:
    """A relay in this process, and Celery workers in processes of their own."""

    def __init__(self, database_url, broker_url, stack):
        self.world = World(SqlStore(database_url))
        stack.callback(self.world.store.close)
        self.queue = f"crawlbeat-test-{uuid.uuid4().hex}"
        self.app = make_app(broker_url, self.queue)
        self.settings = {
            "database_url": database_url,
            "broker_url": broker_url,
            "broker_queue": self.queue,
            "allow_networks": "127.0.0.0/8",
            "host_rate": 0,
        }
        self._stack = stack
        self._queues = {""}
        self._processes = []
        stack.callback(self._delete_queues)

    def serve(self):
        return self._stack.enter_context(self.world.engine(**self.settings))

    def workers(self, *steps_of_each):
        env = os.environ | {f"CRAWLBEAT_{k.upper()}": str(v) for k, v in self.settings.items()}
        script = Path(__file__).with_name("worker_process.py")
        new = [subprocess.Popen([sys.executable, script, *s], env=env) for s in steps_of_each]
        for process in new:
            self._stack.callback(process.wait)
            self._stack.callback(process.kill)
        self._queues.update(f"step:{name}" for steps in steps_of_each for name in steps)
        self._processes += new
        alive = sum(process.poll() is None for process in self._processes)
        eventually(
            lambda: sum(CONSUMES in i.functions for i in self.world.rows("instances")) == alive, 60
        )
        return new

    def purge(self):
        with self.app.connection_for_write() as connection:
            queue = declared(self.queue)(connection.default_channel)
            count = queue.queue_declare().message_count
            queue.purge()
            return count

    def _delete_queues(self):
        with self.app.connection_for_write() as connection:
            channel = connection.default_channel
            if connection.transport.driver_type == "redis":
                for key in channel.client.scan_iter(f"*{self.queue}*"):
                    channel.client.delete(key)
            elif connection.transport.driver_type == "amqp":
                for queue in self._queues:
                    channel.queue_delete(queue_name(self.queue, queue))


@pytest.fixture
def cluster(database_url, broker_url):
    with ExitStack() as stack:
        yield Cluster(database_url, broker_url, stack)
