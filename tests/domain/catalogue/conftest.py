import pytest

from tests.domain.catalogue.harness import Watch


@pytest.fixture
def watch():
    return Watch()
