"""A pytest plugin: runs that take a sample of the tests."""

from collections import Counter

import pytest


def pytest_addoption(parser):
    parser.addoption(
        "--all-faults", action="store_true", help="run each fault on every database and broker"
    )
    parser.addoption(
        "--one-in", type=int, default=1, metavar="N", help="run every Nth test of each file"
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "sampled(*ids): the cases that run without --all-faults")
    if config.option.one_in < 1:
        raise pytest.UsageError("--one-in must be 1 or more")


def pytest_collection_modifyitems(config, items):
    kept, left, seen = [], [], Counter()
    for item in items:
        is_kept = config.option.all_faults or _is_in_sample(item)
        if is_kept:
            is_kept = seen[item.path] % config.option.one_in == 0
            seen[item.path] += 1
        (kept if is_kept else left).append(item)
    config.hook.pytest_deselected(items=left)
    items[:] = kept


def _is_in_sample(item):
    mark = item.get_closest_marker("sampled")
    return not mark or item.callspec.id in mark.args
