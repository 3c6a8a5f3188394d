from contextlib import ExitStack

import pytest

from crawlbeat.entrypoints.api import create_app
from tests.support.api import CALL, Client, serving, settings, token_of


@pytest.fixture
def app(store):
    return create_app(store, settings(), known_functions={"work"})


@pytest.fixture
def url(app):
    with serving(app) as url:
        yield url


@pytest.fixture
def client_of(store, url):
    """By a user's name; None is nobody."""
    with ExitStack() as stack:
        yield lambda name: stack.enter_context(Client(url, name and token_of(store, name)))


@pytest.fixture
def owner(client_of):
    """Has a workflow named "call"."""
    client = client_of("owner")
    client.ok("POST", "/workflows", CALL)
    return client
