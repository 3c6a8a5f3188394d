"""A pytest plugin: how many workers there are, and which tests each is given."""

import gc
import os

import pytest

MOST_WORKERS = 12


@pytest.hookimpl(tryfirst=True)
def pytest_xdist_auto_num_workers(config):
    """Two for each core, as many tests wait. None for one file, which would wait for them."""
    if "PYTEST_XDIST_AUTO_NUM_WORKERS" in os.environ:
        return None
    files = {argument.partition("::")[0] for argument in config.args}
    if config.option.capture == "no" or (len(files) == 1 and files.pop().endswith(".py")):
        return 0
    return min(2 * (os.process_cpu_count() or 1), MOST_WORKERS)


def pytest_configure(config):
    config.addinivalue_line("markers", "long: starts early, so that the run does not end on it")
    # Else every worker, and every command that a test starts, compiles the sources again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def pytest_collection_modifyitems(items):
    """The tests that share a module's fixture go to one worker, which makes it once."""
    items.sort(key=lambda item: not item.get_closest_marker("long"))
    for item in items:
        for name, definitions in item._fixtureinfo.name2fixturedefs.items():
            if definitions[-1].scope == "module":
                case = item.callspec.params.get(name, "") if hasattr(item, "callspec") else ""
                item.add_marker(pytest.mark.xdist_group(f"{item.path.stem}-{name}-{case}"))


def pytest_collection_finish():
    gc.freeze()  # all that was imported stays, so no collection need go through it
