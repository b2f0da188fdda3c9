"""Running independent pieces of work on several cores, with progress on a terminal."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np

T = TypeVar("T")
R = TypeVar("R")

THREAD_CELLS = 1 << 18
"""The rows × predictors from which trees, grown side by side, gain from threads."""


@dataclass(frozen=True)
class Workers:
    """`spare` threads help the calling one. `batches` takes whole resamples, unless an executor
    was `given`. Threads are not `worthwhile` for small arrays, as they then wait on each other."""

    spare: int = 0
    threads: Executor | None = None
    batches: Executor | None = None
    given: Executor | None = None
    show_progress: bool = False

    def map(self, work: Callable[[T], R], items: Sequence[T], worthwhile: bool = True) -> list[R]:
        """The caller works too, and idle threads join it, so `work` may itself call `map`."""
        if self.threads is None or len(items) < 2 or not worthwhile:
            return [work(item) for item in items]
        # A helper that never starts stays queued, so `drain` must hold nothing once all is done.
        pending = iter([(index, partial(work, item)) for index, item in enumerate(items)])
        results: dict[int, R] = {}

        def drain() -> None:
            try:
                results.update((index, task()) for index, task in pending)
            finally:
                deque(pending, 0)  # after an error or Ctrl-C, no thread takes another item

        helpers = [self.threads.submit(drain) for _ in range(min(self.spare, len(items) - 1))]
        drain()
        for helper in helpers:
            if not helper.cancel():
                helper.result()
        return [results.pop(index) for index in range(len(items))]

    def map_batches(
        self, work: Callable[[T], R], items: Sequence[T], label: str, worthwhile: bool = True
    ) -> Iterator[R]:
        """Results in order. Batches are cut before they get here, so cores never change them."""
        executor = self.given or (self.batches if worthwhile else None)
        results = executor.map(work, items) if executor else map(work, items)
        return iter(self.progress(results, label, len(items)))

    def progress(self, items: Iterable[T], label: str, total: int | None = None) -> Iterable[T]:
        if not (self.show_progress and sys.stderr.isatty()):
            return items
        from tqdm import tqdm

        return tqdm(items, label, total, leave=False, delay=1, unit="step")


SERIAL = Workers()


@contextmanager
def working(jobs: int | None, quiet: bool, executor: Executor | None = None) -> Iterator[Workers]:
    # Freeing one large block makes glibc keep, and reuse, smaller ones. Without it, every
    # temporary array is returned to the system and faulted in again, at several times the cost.
    np.empty(31 << 20, np.uint8)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    count = jobs or cores or 1
    pools = [ThreadPoolExecutor(count - 1), ThreadPoolExecutor(count)] if count > 1 else []
    threads, batches = pools or (None, None)
    try:
        yield Workers(count - 1, threads, batches, executor, not quiet)
    finally:
        for pool in pools:
            pool.shutdown(wait=False, cancel_futures=True)
