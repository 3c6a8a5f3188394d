import gc

import pytest

from crawlbeat.entrypoints.library.collector import THRESHOLD, collecting_less_often


@pytest.mark.parametrize(("before", "during"), [(700, THRESHOLD), (123, 123), (0, 0)])
def test_only_a_default_threshold_is_raised_and_it_is_put_back(before, during):
    original = gc.get_threshold()
    gc.set_threshold(before)
    try:
        with collecting_less_often():
            assert gc.get_threshold()[0] == during
        assert gc.get_threshold()[0] == before
    finally:
        gc.set_threshold(*original)
