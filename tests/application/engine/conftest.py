import pytest

from tests.support.world import World


@pytest.fixture
def world(store):
    """On the injected clock: the tests step the engine by hand."""
    return World(store)
