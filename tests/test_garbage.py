import gc

import pytest

from eventdetect.garbage import SELDOM, seldom_collected


def test_the_callers_threshold_is_put_back_after_an_error():
    usual = gc.get_threshold()
    with pytest.raises(KeyError), seldom_collected():
        raise KeyError
    assert gc.get_threshold() == usual


def test_it_is_put_back_when_two_jobs_end_in_the_order_that_they_began():
    usual, first, second = gc.get_threshold(), seldom_collected(), seldom_collected()
    first.__enter__()
    second.__enter__()
    assert gc.get_threshold()[0] == SELDOM
    first.__exit__(None, None, None)
    second.__exit__(None, None, None)
    assert gc.get_threshold() == usual
