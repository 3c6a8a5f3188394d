import ssl

import pytest

from crawlbeat.adapters.broker.app import make_app
from crawlbeat.adapters.broker.publisher import CeleryPublisher
from crawlbeat.bootstrap import broker_app, open_store
from crawlbeat.domain.common.errors import Invalid, MissingExtra, Unavailable
from crawlbeat.entrypoints.cli import run
from crawlbeat.settings import Settings
from tests.support.servers import spare_port


def test_each_database_has_a_queue_of_its_own(tmp_path):
    def queue(name):
        settings = Settings(home=tmp_path / name, broker_url="redis://127.0.0.1/0")
        store = open_store(settings)
        try:
            return broker_app(settings, store).conf.task_default_queue
        finally:
            store.close()

    assert queue("a") == queue("a") != queue("b")


@pytest.mark.parametrize(
    "url", ["localhost", "memory://", "redis://h:port/0", "redis://[", "http://u:hush@h"]
)
def test_a_wrong_url_is_refused_without_being_shown(url):
    with pytest.raises(
        Invalid, match=r"^CRAWLBEAT_BROKER_URL: write it as redis://HOST/0"
    ) as caught:
        make_app(url, "queue")
    assert "hush" not in str(caught.value)


@pytest.mark.parametrize(("url", "extra"), [("amqp://h", "celery"), ("sqs://", "sqs")])
def test_a_missing_extra_is_named(monkeypatch, url, extra):
    monkeypatch.setattr("crawlbeat.adapters.broker.app.find_spec", lambda name: None)
    with pytest.raises(MissingExtra, match=f'"{extra}" extra'):
        make_app(url, "queue")


def test_another_applications_celery_settings_are_ignored(monkeypatch):
    monkeypatch.setenv("CELERY_BROKER_URL", "redis://other.example/0")
    app = make_app("amqp://ours.example", "queue")
    assert {app.connection_for_read().hostname, app.connection_for_write().hostname} == {
        "ours.example"
    }
    assert app.connection_for_write().transport_options["confirm_publish"]


@pytest.mark.parametrize(("scheme", "key"), [("rediss", "ssl_cert_reqs"), ("amqps", "cert_reqs")])
def test_certificates_are_verified(scheme, key):
    connection = make_app(f"{scheme}://broker.example", "queue").connection_for_write()
    assert connection.ssl[key] == ssl.CERT_REQUIRED


@pytest.mark.parametrize("scheme", ["redis", "amqp"])
def test_a_broker_that_is_down_is_reported_without_its_password(scheme):
    publisher = CeleryPublisher(make_app(f"{scheme}://u:hush@127.0.0.1:{spare_port()}", "queue"))
    with pytest.raises(Unavailable, match="refused") as caught:
        publisher.publish("open", [1])
    assert "hush" not in str(caught.value)


def test_a_worker_without_a_broker_says_what_to_do(capsys):
    assert run(["worker"]) == 2
    assert "CRAWLBEAT_BROKER_URL: set it" in capsys.readouterr().err
