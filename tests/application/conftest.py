import pytest

from crawlbeat.adapters.files.workflows.document import workflow_from
from crawlbeat.application.workflows import workflows
from tests.support.api import CALL, user_named


@pytest.fixture
def user(store):
    """Has a workflow named "call"."""
    user = user_named(store, "owner")
    store.write(workflows.create_workflow, user, workflow_from(CALL), {"work"})
    return user


@pytest.fixture
def do(store, user):
    """Calls a use case as that user."""
    return lambda work, /, *args, **named: store.write(work, user, *args, **named)
