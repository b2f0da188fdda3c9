"""Threads share work, within `jobs`, and stop at the first error."""

import threading
import weakref

import numpy as np
import pytest

from arftool.workers import working


@pytest.mark.parametrize("jobs", [1, 2, 3])
def test_nested_work_keeps_its_order_and_uses_at_most_jobs_threads(jobs):
    threads = set()

    def product(pair):
        threads.add(threading.get_ident())
        return np.full(50_000, pair[0] * pair[1]).mean()

    with working(jobs, True) as workers:
        table = workers.map(lambda i: workers.map(product, [(i, j) for j in range(9)]), range(9))
    assert table == np.outer(range(9), range(9)).tolist()
    assert len(threads) <= jobs


def test_a_helpers_error_reaches_the_caller_and_ends_the_work():
    caller, failing, taken = threading.get_ident(), threading.Event(), []

    def work(item):
        taken.append(item)
        if threading.get_ident() != caller:
            failing.set()
            raise ZeroDivisionError
        failing.wait()
        workers.threads.submit(int).result()

    with working(2, True) as workers, pytest.raises(ZeroDivisionError):
        workers.map(work, range(100))
    assert len(taken) <= 2


def test_finished_work_is_released_while_the_helper_is_busy():
    done, array = threading.Event(), np.arange(3)
    held = weakref.ref(array)
    with working(2, True) as workers:
        workers.threads.submit(done.wait)
        taken = workers.map(array.item, range(3))
        del array
        released = held() is None
        done.set()
    assert (taken, released) == ([0, 1, 2], True)
