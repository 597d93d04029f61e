"""Runs long work that frees the GIL on another thread, so that the caller can go on polling.

This is for one call of LAPACK or of a kernel on data that is too large to send to a child process.
"""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import copy_context
from typing import TypeVar

from compopt_gui.contract.errors import Cancelled, Interrupted, heed

ResultT = TypeVar("ResultT")
_POLL_SECONDS = 0.02


def call(
    work: Callable[[Interrupted], ResultT], interrupted: Interrupted, *, large: bool = True
) -> ResultT:
    """Return `work(is_abandoned)`, or raise `Cancelled` as soon as `interrupted` is true.

    Abandoned work runs on until it next polls `is_abandoned`, so it must change nothing that the
    caller reads afterwards. Work that is not `large` is simply called, and polls `interrupted`.
    """
    if not large:
        return work(interrupted)
    heed(interrupted)
    abandoned, pool = threading.Event(), ThreadPoolExecutor(1)
    outcome = pool.submit(copy_context().run, work, abandoned.is_set)
    try:
        while not wait([outcome], _POLL_SECONDS).done:
            if interrupted():
                raise Cancelled
    finally:
        abandoned.set()
        pool.shutdown(wait=False)
    return outcome.result()
